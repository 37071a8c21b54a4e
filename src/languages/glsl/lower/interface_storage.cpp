// The storage that a shader shares with the pipeline: inputs, a control shader's outputs, uniforms and memory.
#include <bit>

#include "ir/shader_ops.h"
#include "languages/glsl/lower/storage.h"

namespace tessera::glsl {
namespace {

using ir::Int;
using ir::Op;

Component emitStandIn(Op op, uint32_t global, uint32_t word, ir::Handle a = {}, ir::Handle b = {}) {
    const ir::InputSlot slot = {static_cast<uint16_t>(word), static_cast<uint16_t>(global)};
    return ir::Handle{ir::Builder::current().emit(
        {.op = op, .immediate = std::bit_cast<uint32_t>(slot), .operands = {a.id, b.id, ir::kNoValue, ir::kNoValue}})};
}

class InputStorage final : public Storage {
public:
    InputStorage(uint32_t global, Op op, ir::Handle a, ir::Handle b) : global_(global), op_(op), a_(a), b_(b) {}
    Component load(uint32_t word, const Type&) const override { return emitStandIn(op_, global_, word, a_, b_); }

private:
    uint32_t global_;
    Op op_;
    ir::Handle a_, b_;
};

class ControlPointStorage final : public Storage {
public:
    explicit ControlPointStorage(uint32_t global) : global_(global) {}
    uint8_t instanceLevels() const override { return 1; }
    bool takesAnyInstance() const override { return true; }
    Component load(uint32_t word, const Type& leaf) const override { return loadDisplaced(word, {}, leaf); }

    Component loadDisplaced(uint32_t word, const Displacement& by, const Type& leaf) const override {
        return tryEachChoice(word, by, leaf,
                             [&](uint32_t each) { return emitStandIn(Op::InputOf, global_, each, by.instance); });
    }

private:
    uint32_t global_;
};

class ControlOutputStorage final : public MutableStorage {
public:
    ControlOutputStorage(uint32_t global, bool perVertex) : global_(global), perVertex_(perVertex) {}
    uint8_t instanceLevels() const override { return perVertex_ ? 1 : 0; }
    bool takesAnyInstance() const override { return true; }
    bool isShared() const override { return true; }
    Component load(uint32_t word, const Type& leaf) const override { return loadDisplaced(word, {}, leaf); }

    Component loadDisplaced(uint32_t word, const Displacement& by, const Type& leaf) const override {
        return tryEachChoice(word, by, leaf,
                             [&](uint32_t each) { return emitStandIn(Op::ReadOutput, global_, each, by.instance); });
    }

    void store(uint32_t word, const Displacement& by, const Type&, Component value) const override {
        for (uint32_t i = 0; i < by.choices(); ++i) {
            when(by.words.present() ? by.words == Int(i * by.step) : ir::Bool(true),
                 [&] { emitStandIn(Op::WriteOutput, global_, word + i * by.step, value, by.instance); });
        }
    }

private:
    uint32_t global_;
    bool perVertex_;
};

uint8_t levelsOfBlocks(const Type& type) {
    return type.isArray() && type.withoutArray().isBlock() ? levelsOfBlocks(*type.element) + 1 : 0;
}

uint32_t blockAt(const UniformAddress& address, const Displacement& by) {
    return address.block + (by.instance.present() ? constantBits(by.instance).value() : 0);
}

Int bytesAt(const UniformAddress& address, uint32_t word, const Displacement& by) {
    const Int bytes = Int(4 * (address.firstWord + word));
    return by.words.present() ? (by.words << 2) + bytes : bytes;
}

class UniformStorage final : public Storage {
public:
    explicit UniformStorage(const UniformAddress& address) : address_(address) {}
    bool isIndexable() const override { return address_.samplers.empty(); }
    uint8_t instanceLevels() const override { return levelsOfBlocks(*address_.type); }

    Component load(uint32_t word, const Type& leaf) const override {
        return leaf.isTexture() ? Component(Int(uint32_t{address_.samplers[word]})) : loadDisplaced(word, {}, leaf);
    }

    Component loadDisplaced(uint32_t word, const Displacement& by, const Type& leaf) const override {
        if (leaf.isTexture()) return Storage::loadDisplaced(word, by, leaf);
        return fromWord(ir::uniform(blockAt(address_, by), bytesAt(address_, word, by)), leaf);
    }

private:
    UniformAddress address_;
};

class MemoryStorage final : public MutableStorage {
public:
    MemoryStorage(const UniformAddress& address, bool changes) : address_(address), changes_(changes) {}
    bool isIndexable() const override { return true; }
    bool isShared() const override { return true; }
    bool mayChange() const override { return changes_; }
    uint8_t instanceLevels() const override { return levelsOfBlocks(*address_.type); }
    Component load(uint32_t word, const Type& leaf) const override { return loadDisplaced(word, {}, leaf); }

    MemoryAddress addressOf(uint32_t word, const Displacement& by) const override {
        return {static_cast<uint8_t>(blockAt(address_, by)), bytesAt(address_, word, by)};
    }

    Component loadDisplaced(uint32_t word, const Displacement& by, const Type& leaf) const override {
        const auto [block, bytes] = addressOf(word, by);
        return fromWord(ir::readBuffer(block, bytes), leaf);
    }

    void store(uint32_t word, const Displacement& by, const Type& leaf, Component value) const override {
        const auto [block, bytes] = addressOf(word, by);
        ir::writeBuffer(block, bytes, toWord(value, leaf));
    }

private:
    UniformAddress address_;
    bool changes_;
};

}  // namespace

std::unique_ptr<Storage> inputStorage(uint32_t global) {
    return std::make_unique<InputStorage>(global, Op::Input, ir::Handle(), ir::Handle());
}
std::unique_ptr<Storage> interpolatedStorage(uint32_t global, std::span<const Component> where) {
    const auto operand = [&](size_t i) { return i < where.size() ? ir::Handle(where[i]) : ir::Handle(); };
    return std::make_unique<InputStorage>(global, Op::InputAt, operand(0), operand(1));
}
std::unique_ptr<Storage> controlPointStorage(uint32_t global) { return std::make_unique<ControlPointStorage>(global); }
std::unique_ptr<Storage> controlOutputStorage(uint32_t global, bool perVertex) {
    return std::make_unique<ControlOutputStorage>(global, perVertex);
}
std::unique_ptr<Storage> uniformStorage(const UniformAddress& address) {
    return std::make_unique<UniformStorage>(address);
}
std::unique_ptr<Storage> memoryStorage(const UniformAddress& address, bool changes) {
    return std::make_unique<MemoryStorage>(address, changes);
}

}  // namespace tessera::glsl
