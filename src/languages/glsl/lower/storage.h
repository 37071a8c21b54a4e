// Where the components of a variable or value live while a shader runs.
#pragma once

#include <memory>
#include <span>

#include "languages/glsl/builtin/components.h"
#include "languages/glsl/types.h"

namespace tessera::glsl {

// A distance in words that is not known until the shader runs: a multiple of `step` up to `range`, or kOutOfRange.
struct Displacement {
    static constexpr uint32_t kOutOfRange = 1 << 28;

    ir::Int words;  // absent for none
    uint32_t step = 0, range = 0;

    uint32_t choices() const { return words.present() ? range / step + 1 : 1; }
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
};

class MutableStorage : public Storage {
public:
    virtual void store(uint32_t word, const Displacement& by, const Type& leaf, Component value) const = 0;
    const MutableStorage* asMutable() const final { return this; }
};

// Where the linker has put a uniform or a block of them.
struct UniformAddress {
    const Type* type = nullptr;
    Layout layout = Layout::Tight;
    uint32_t block = 0, firstWord = 0;  // each element of an array of blocks has the next block
    std::span<const uint8_t> samplers;  // by word: a sampler's value is the index of its texture
};

std::unique_ptr<Storage> valueStorage(Components values);
std::unique_ptr<Storage> constantStorage(std::span<const uint32_t> words);
// Its Input instructions name the global as their vertex, and the word as their component, for the linker to replace.
std::unique_ptr<Storage> inputStorage(uint32_t global);
std::unique_ptr<Storage> uniformStorage(const UniformAddress& address);
// These two start as zeros. Only the array can be written with a displacement.
std::unique_ptr<Storage> variableStorage(const Type& type);
std::unique_ptr<Storage> arrayStorage(const Type& type);

}  // namespace tessera::glsl
