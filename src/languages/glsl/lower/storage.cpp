// The storage that is an invocation's own: values, constants, variables and arrays.
#include "languages/glsl/lower/storage.h"

#include <optional>

namespace tessera::glsl {
namespace {

using ir::Builder;
using ir::Int;
using ir::Op;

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
        return constantWord(leaf.basic.scalar, words_[word]);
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

Component Storage::fromWord(Int word, const Type& leaf) {
    return leaf.isOf(Scalar::Bool) ? Component(word != Int(0)) : Component(word);
}

Component Storage::toWord(Component value, const Type& leaf) {
    return leaf.isOf(Scalar::Bool) ? convert(value, Scalar::Bool, Scalar::Int) : value;
}

Component Storage::tryEachChoice(uint32_t word, const Displacement& by, const Type& leaf,
                                 FunctionRef<Component(uint32_t)> load) {
    if (!by.words.present()) return load(word);
    // Out of range there is no texture at all.
    Component result = constantWord(leaf.basic.scalar, leaf.isTexture() ? ~0u : 0);
    for (uint32_t choice = 0; choice <= by.range; choice += by.step) {
        const Component candidate = load(word + choice);
        // With two subscripts, some choices lie on other members, which the displacement never names.
        if (Builder::current()[candidate.id].type != Builder::current()[result.id].type) continue;
        result = choose(by.words == Int(choice), candidate, result);
    }
    return result;
}

Component Storage::loadDisplaced(uint32_t word, const Displacement& by, const Type& leaf) const {
    return tryEachChoice(word, by, leaf, [&](uint32_t each) { return load(each, leaf); });
}

std::unique_ptr<Storage> valueStorage(Components words) { return std::make_unique<ValueStorage>(std::move(words)); }
std::unique_ptr<Storage> constantStorage(std::span<const uint32_t> words) {
    return std::make_unique<ConstantStorage>(words);
}
std::unique_ptr<Storage> variableStorage(const Type& type) { return std::make_unique<VariableStorage>(type); }
std::unique_ptr<Storage> arrayStorage(const Type& type) { return std::make_unique<ArrayStorage>(type); }

}  // namespace tessera::glsl
