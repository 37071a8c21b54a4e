// The opcode table, as data.
#pragma once

#include <bit>
#include <span>
#include <string_view>

#include "ir/function.h"

namespace tessera::ir {

enum class Effect : uint8_t { Pure, Read, Write, Flow };

// ops.def explains the letters of `operands` and `result`.
struct OpInfo {
    std::string_view name, operands;
    char result;
    Effect effect;
};

inline constexpr OpInfo kOpInfo[] = {
#define OP(enumerator, name, operands, result, effect) {name, operands, result, Effect::effect},
#include "ir/ops.def"
#undef OP
};

constexpr const OpInfo& info(Op op) { return kOpInfo[static_cast<size_t>(op)]; }

// Each lane's result is a function of that lane's operands.
constexpr bool isLaneWise(Op op) { return op >= Op::FAdd && op <= Op::PickBytes; }
constexpr bool isMemoryAccess(Op op) { return op >= Op::Load && op <= Op::StoreQuad; }
constexpr bool isShaderOp(Op op) { return op >= Op::Input; }
constexpr bool opensRegion(Op op) { return op == Op::If || op == Op::Block || op == Op::Loop; }
constexpr bool isAddress(Op op, size_t operand) { return (info(op).operands[operand] | 0x20) == 'p'; }
bool isCommutative(Op op);  // in its first two operands

// From the table and the operands, which are in `code`; or else the type that the instruction states, or a word.
Type resultType(const Instruction& instruction, std::span<const Instruction> code);

// MemoryAccess as an immediate. Its bit-fields fill 32 bits.
inline MemoryAccess accessOf(uint32_t immediate) { return std::bit_cast<MemoryAccess>(immediate); }
inline MemoryAccess accessOf(const Instruction& instruction) { return accessOf(instruction.immediate); }
inline uint32_t immediateOf(MemoryAccess access) { return std::bit_cast<uint32_t>(access); }
constexpr bool fitsAccessOffset(int64_t offset) { return offset >= -(1 << 19) && offset < (1 << 19); }

// Equal operands give an equal result, whenever it runs.
inline bool isShareable(const Instruction& instruction) {
    const Effect effect = info(instruction.op).effect;
    if (effect == Effect::Read && isMemoryAccess(instruction.op)) {
        return accessOf(instruction).stable || accessOf(instruction).anytime;
    }
    return effect == Effect::Pure;
}

// May run even where control flow would not have reached it.
inline bool isSpeculable(const Instruction& instruction) {
    const Effect effect = info(instruction.op).effect;
    if (effect == Effect::Read && isMemoryAccess(instruction.op)) return accessOf(instruction).anytime;
    return effect == Effect::Pure;
}

}  // namespace tessera::ir
