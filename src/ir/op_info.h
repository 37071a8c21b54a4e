// The opcode table, as data.
#pragma once

#include <bit>
#include <span>
#include <string_view>

#include "ir/function.h"

namespace tessera::ir {

enum class Effect : uint8_t { Pure, Read, Write, Flow };

namespace trait {

constexpr unsigned kReal = 1 << 0;        // floats to a float
constexpr unsigned kRealTest = 1 << 1;    // floats to a bool
constexpr unsigned kConversion = 1 << 2;  // to or from a float
constexpr unsigned kInteger = 1 << 3;
constexpr unsigned kLogic = 1 << 4;   // on words and bools alike
constexpr unsigned kPacked = 1 << 5;  // on halves or bytes
constexpr unsigned kDouble = 1 << 6;
constexpr unsigned kAccess = 1 << 7;        // its immediate is a MemoryAccess
constexpr unsigned kLocal = 1 << 8;         // on a variable or array
constexpr unsigned kShader = 1 << 9;        // a device replaces it
constexpr unsigned kCommutative = 1 << 10;  // in its first two operands
constexpr unsigned kVarying = 1 << 11;      // its result may differ between lanes, whatever its operands

constexpr unsigned kFloating = kReal | kRealTest | kConversion;

}  // namespace trait

// ops.def explains the letters of `operands` and `result`.
struct OpInfo {
    std::string_view name, operands;
    char result;
    Effect effect;
    unsigned traits;
};

inline constexpr auto kOpInfo = [] {
    using namespace trait;
    return std::to_array<OpInfo>({
#define OP(enumerator, name, operands, result, effect, traits) {name, operands, result, Effect::effect, traits},
#include "ir/ops.def"
#undef OP
    });
}();

constexpr const OpInfo& info(Op op) { return kOpInfo[static_cast<size_t>(op)]; }
constexpr bool hasTrait(Op op, unsigned anyOf) { return (info(op).traits & anyOf) != 0; }

// Each lane's word or bool is a function of that lane's words and bools.
constexpr bool isLaneWise(Op op) {
    return hasTrait(op, trait::kFloating | trait::kInteger | trait::kLogic | trait::kPacked);
}
constexpr bool isDoubleOp(Op op) { return hasTrait(op, trait::kDouble); }
constexpr bool isMemoryAccess(Op op) { return hasTrait(op, trait::kAccess); }
constexpr bool isShaderOp(Op op) { return hasTrait(op, trait::kShader); }
constexpr bool isCommutative(Op op) { return hasTrait(op, trait::kCommutative); }
constexpr bool opensRegion(Op op) { return op == Op::If || op == Op::Block || op == Op::Loop; }
constexpr bool isAddress(Op op, size_t operand) { return (info(op).operands[operand] | 0x20) == 'p'; }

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
