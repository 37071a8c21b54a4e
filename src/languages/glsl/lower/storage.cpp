// The kinds of storage. In memory a bool is a word that is true unless it is zero.
#include "languages/glsl/lower/storage.h"

#include <optional>

#include "ir/shader_ops.h"
#include "languages/glsl/builtin/operators.h"

namespace tessera::glsl {
namespace {

using ir::Builder;
using ir::Int;
using ir::Op;

Component fromWord(Int word, const Type& leaf) {
    return leaf.isOf(Scalar::Bool) ? Component(word != Int(0)) : Component(word);
}
Component toWord(Component value, const Type& leaf) {
    return leaf.isOf(Scalar::Bool) ? convert(value, Scalar::Bool, Scalar::Int) : value;
}
Int displace(uint32_t word, const Displacement& by) { return by.words.present() ? by.words + Int(word) : Int(word); }

class ValueStorage final : public Storage {
public:
    explicit ValueStorage(Components values) : values_(std::move(values)) {}
    Component load(uint32_t word, const Type&) const override { return values_[word]; }

private:
    Components values_;
};

class ConstantStorage final : public Storage {
public:
    explicit ConstantStorage(std::span<const uint32_t> words) : words_(words) {}
    bool isIndexable() const override { return true; }
    Component load(uint32_t word, const Type& leaf) const override {
        return constantComponent(leaf.basic.scalar, words_[word]);
    }

    Component loadDisplaced(uint32_t word, const Displacement& by, const Type& leaf) const override {
        constexpr uint32_t kMostSelections = 4;
        if (by.choices() <= kMostSelections) return Storage::loadDisplaced(word, by, leaf);
        if (!table_) {
            std::vector<uint32_t> padded(words_.begin(), words_.end());
            padded.push_back(0);
            table_ = Builder::current().addData(padded);
        }
        const auto table = ir::as<ir::Pointer>(Builder::current().emit({.op = Op::Data, .immediate = *table_}));
        const Int index = minUnsigned(displace(word, by), Int(static_cast<uint32_t>(words_.size())));
        return fromWord(ir::load(table, index << 2, {.memory = ir::Memory::Anytime}), leaf);
    }

private:
    std::span<const uint32_t> words_;
    mutable std::optional<uint32_t> table_;
};

class InputStorage final : public Storage {
public:
    explicit InputStorage(uint32_t global) : global_(static_cast<uint16_t>(global)) {}
    Component load(uint32_t word, const Type&) const override {
        return ir::input({static_cast<uint16_t>(word), global_});
    }

private:
    uint16_t global_;
};

class UniformStorage final : public Storage {
public:
    explicit UniformStorage(const UniformAddress& address) : address_(address) {}
    bool isIndexable() const override { return address_.samplers.empty(); }

    Component load(uint32_t word, const Type& leaf) const override {
        return leaf.isSampler() ? Component(Int(uint32_t{address_.samplers[word]})) : loadDisplaced(word, {}, leaf);
    }

    Component loadDisplaced(uint32_t word, const Displacement& by, const Type& leaf) const override {
        if (leaf.isSampler()) return Storage::loadDisplaced(word, by, leaf);
        const Type& element = address_.type->withoutArray();
        const uint32_t blockWords = sizeOf(element.isBlock() ? element : *address_.type, address_.layout);
        const Int bytes = Int(4 * (address_.firstWord + word % blockWords));
        return fromWord(
            ir::uniform(address_.block + word / blockWords, by.words.present() ? (by.words << 2) + bytes : bytes),
            leaf);
    }

private:
    UniformAddress address_;
};

class VariableStorage final : public MutableStorage {
public:
    explicit VariableStorage(const Type& type) {
        variables_.reserve(type.components);
        forEachComponent(type, Layout::Tight, 0, [&](uint32_t, const Type& leaf) {
            variables_.push_back(ir::declareVariable(leaf.isOf(Scalar::Bool) ? ir::Type::Bool : ir::Type::Word));
        });
    }

    Component load(uint32_t word, const Type&) const override {
        return ir::Handle{Builder::current().emit(Op::Get, variables_[word])};
    }

    void store(uint32_t word, const Displacement&, const Type&, Component value) const override {
        Builder::current().emit(Op::Set, variables_[word], value.id);
    }

private:
    std::vector<ir::Value> variables_;
};

class ArrayStorage final : public MutableStorage {
public:
    explicit ArrayStorage(const Type& type)
        : array_(Builder::current().emit({.op = Op::Array, .immediate = type.components})) {}
    bool isIndexable() const override { return true; }
    Component load(uint32_t word, const Type& leaf) const override { return loadDisplaced(word, {}, leaf); }

    Component loadDisplaced(uint32_t word, const Displacement& by, const Type& leaf) const override {
        return fromWord(ir::as<Int>(Builder::current().emit(Op::GetElement, array_, displace(word, by).id)), leaf);
    }

    void store(uint32_t word, const Displacement& by, const Type& leaf, Component value) const override {
        const Int index = displace(word, by);
        Builder::current().emit(Op::SetElement, array_, index.id, toWord(value, leaf).id);
    }

private:
    ir::Value array_;
};

}  // namespace

Component Storage::loadDisplaced(uint32_t word, const Displacement& by, const Type& leaf) const {
    Component result = constantComponent(leaf.basic.scalar, 0);
    for (uint32_t choice = 0; choice <= by.range; choice += by.step) {
        const Component candidate = load(word + choice, leaf);
        // With two subscripts, some choices lie on other members, which the displacement never names.
        if (Builder::current()[candidate.id].type != Builder::current()[result.id].type) continue;
        result = choose(by.words == Int(choice), candidate, result);
    }
    return result;
}

std::unique_ptr<Storage> valueStorage(Components values) { return std::make_unique<ValueStorage>(std::move(values)); }
std::unique_ptr<Storage> constantStorage(std::span<const uint32_t> words) {
    return std::make_unique<ConstantStorage>(words);
}
std::unique_ptr<Storage> inputStorage(uint32_t global) { return std::make_unique<InputStorage>(global); }
std::unique_ptr<Storage> uniformStorage(const UniformAddress& address) {
    return std::make_unique<UniformStorage>(address);
}
std::unique_ptr<Storage> variableStorage(const Type& type) { return std::make_unique<VariableStorage>(type); }
std::unique_ptr<Storage> arrayStorage(const Type& type) { return std::make_unique<ArrayStorage>(type); }

}  // namespace tessera::glsl
