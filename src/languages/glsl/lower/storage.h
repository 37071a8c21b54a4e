// Where the components of a variable or value live while a shader runs.
#pragma once

#include <memory>
#include <span>

#include "languages/glsl/builtin/components.h"
#include "languages/glsl/types.h"

namespace tessera::glsl {

// A distance in words that is not known until the shader runs: a multiple of `step` up to `range`, or kOutOfRange.
struct Displacement {
    static constexpr uint32_t kOutOfRange = 1 << 29;

    ir::Int words;  // absent for none
    uint32_t step = 0, range = 0;
    ir::Int instance;  // which block of an array of them, or which vertex; absent for none

    uint32_t choices() const { return words.present() ? range / step + 1 : 1; }
};

struct MemoryAddress {
    uint8_t block = 0;
    ir::Int bytes;
};

// Reads out of range give zero, and writes there do nothing. `leaf` is the basic type that holds the word.
class Storage {
public:
    virtual ~Storage() = default;
    virtual Component load(uint32_t word, const Type& leaf) const = 0;
    // Unless the storage is indexable, this tries each choice in turn.
    virtual Component loadDisplaced(uint32_t word, const Displacement& by, const Type& leaf) const;
    virtual bool isIndexable() const { return false; }
    virtual const class MutableStorage* asMutable() const { return nullptr; }
    virtual bool mayChange() const { return asMutable() != nullptr; }
    // With other invocations, so that a write must touch no more than it names.
    virtual bool isShared() const { return false; }
    // How many outer levels of arrays choose an instance, not a word. Unless it takes any, that must be a constant.
    virtual uint8_t instanceLevels() const { return 0; }
    virtual bool takesAnyInstance() const { return false; }
    // Only of memory.
    virtual MemoryAddress addressOf(uint32_t, const Displacement&) const { return {}; }

protected:
    static Component tryEachChoice(uint32_t word, const Displacement& by, const Type& leaf,
                                   FunctionRef<Component(uint32_t)> load);
    // In memory a bool is a word that is true unless it is zero.
    static Component fromWord(ir::Int word, const Type& leaf);
    static Component toWord(Component value, const Type& leaf);
};

class MutableStorage : public Storage {
public:
    virtual void store(uint32_t word, const Displacement& by, const Type& leaf, Component value) const = 0;
    const MutableStorage* asMutable() const final { return this; }
};

// Where the linker has put a uniform, an atomic counter, a shared variable, or a uniform or storage block.
struct UniformAddress {
    const Type* type = nullptr;
    Layout layout = Layout::Tight;
    uint32_t block = 0, firstWord = 0;  // each element of an array of blocks has the next block
    std::span<const uint8_t> samplers;  // by word: the value of a sampler or image is the index of its texture
};

std::unique_ptr<Storage> valueStorage(Components words);
std::unique_ptr<Storage> constantStorage(std::span<const uint32_t> words);
// The instructions of these four name the global as their vertex, and the word as their component, until replaced.
std::unique_ptr<Storage> inputStorage(uint32_t global);
// At the centroid, at a sample or at an offset, as `where` has no, one or two components.
std::unique_ptr<Storage> interpolatedStorage(uint32_t global, std::span<const Component> where);
std::unique_ptr<Storage> controlPointStorage(uint32_t global);
std::unique_ptr<Storage> controlOutputStorage(uint32_t global, bool perVertex);
std::unique_ptr<Storage> uniformStorage(const UniformAddress& address);
std::unique_ptr<Storage> memoryStorage(const UniformAddress& address, bool changes);
// These two start as zeros. Only the array can be written with a displacement.
std::unique_ptr<Storage> variableStorage(const Type& type);
std::unique_ptr<Storage> arrayStorage(const Type& type);

}  // namespace tessera::glsl
