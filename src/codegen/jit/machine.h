// Machine code before registers are chosen: a list of instructions over virtual registers, with labels and jumps.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ir/op_info.h"

namespace tessera::codegen {

// The register files. A target without mask registers keeps a bool in a vector, as all ones or all zeros in each lane.
// A scalar is a pointer, a zero-extended word, or a bool as 0 or 1.
enum class Bank : uint8_t { Scalar, Vector, Mask };
constexpr unsigned kBankCount = 3;

// The IR's operations keep their meaning where they appear, with these differences:
//   vector shifts     take their count from `immediate` if they lack a second operand, which is otherwise below 32
//   Fma               negates as `variant` says
//   scalar Select     is (a, b, x, y): x if `condition` holds between a and b, else y
//   FirstWhere        takes the ballot of its condition
//   Offset, Load and  take a scalar index or none; `variant` is kUnsignedIndex if it needs no sign extension
//     Store
//   memory accesses   have the displacement in `immediate`. StoreQuad has its quad in `variant`, and no mask
//   Atomic            is (address, operand, expected) on scalars, with Add or CompareExchange in `variant`
//   doubles           fill a vector with two lanes of each quad. FloatToDouble widens the pair that `variant` says;
//                     DoubleToFloat leaves its result in each low word; a comparison fills both words
//   Loop              is the label `immediate`, and ends at the one Jump back to it
enum class Code : uint8_t {
#define OP(enumerator, name, operands, result, effect, traits) enumerator,
#include "ir/ops.def"
#undef OP
    Copy,
    Define,        // emits nothing: marks where a Source::Memory value begins
    AndNot,        // a & ~b
    TernaryLogic,  // of three words, with the truth table in `variant`
    Compare,       // of two scalars, by `condition`
    Splat,         // a scalar in every lane; 0 or all ones, for a mask
    FirstLane,     // as a scalar
    LoadPermuted,  // (base, indices): lane i reads word indices[i], modulo the InstructionSet's permutedWords
    Gather,        // (base, offsets). With a `size` of 8 or 16, each quad holds part `variant` of its four lanes' reads
    Scatter,       // (base, offsets, values, mask or none)
    PermutePair,   // (indices, a, b): lane i reads lane indices[i] & 31 of a and b together. Only with 16 lanes
    Evens,         // within each quad: a0 a2 b0 b2
    Odds,          // a1 a3 b1 b3
    Interleave,    // a0 b0 a1 b1, or with `variant` a2 b2 a3 b3
    Label,         // these three have the label in `immediate`
    Jump,
    Branch,  // if `condition` holds between two scalars, or between a whole mask and zero
};

constexpr bool hasTrait(Code code, unsigned anyOf) {
    return code < Code::Copy && ir::hasTrait(static_cast<ir::Op>(code), anyOf);
}

// In pairs of opposites.
enum class Condition : uint8_t { Equal, NotEqual, Less, NotLess, Below, NotBelow };
constexpr Condition opposite(Condition condition) {
    return static_cast<Condition>(static_cast<uint8_t>(condition) ^ 1);
}

constexpr uint8_t kNegateProduct = 1, kNegateAddend = 2;
constexpr uint8_t kUnsignedIndex = 1;
constexpr uint8_t kTruthOfOperand[] = {0xf0, 0xcc, 0xaa};

using Virtual = uint32_t;
constexpr Virtual kNone = ~Virtual{0};

// Where a virtual register gets its value.
enum class Source : uint8_t {
    Temporary,  // from one instruction
    Variable,   // from several
    Argument,   // word `value` of the frame, which the caller fills
    Constant,   // `value`, in every lane
    Memory,     // the unchanging word at `base` + `value`, in every lane. Read again, never spilled
};

struct VirtualRegister {
    Bank bank = Bank::Scalar;
    Source source = Source::Temporary;
    uint32_t value = 0;
    Virtual base = kNone;

    bool isRereadable() const { return source == Source::Constant || source == Source::Memory; }
};

struct MachineInstruction {
    Code code = Code::Copy;
    Bank bank = Bank::Scalar;  // of the result, or else of what is stored or tested
    Condition condition = Condition::Equal;
    uint8_t size = 4;  // in bytes, of an element in memory
    uint8_t variant = 0;
    int32_t immediate = 0;
    std::array<Virtual, 4> operands = {kNone, kNone, kNone, kNone};
    Virtual result = kNone;

    bool isFlow() const { return code >= Code::Label || code == Code::Loop; }
    bool isOnDoubles() const { return code == Code::Interleave || hasTrait(code, ir::trait::kDouble); }
    bool accessesVectorMemory() const {
        return (code >= Code::LoadLanes && code <= Code::StoreQuad) ||
               (code >= Code::LoadPermuted && code <= Code::Scatter);
    }
};

// The frame begins with these pointers: the kernel's four parameters, then its tables and its scratch memory.
constexpr uint32_t kDataArgument = 4, kScratchArgument = 5, kArgumentCount = 6;

struct MachineFunction {
    std::vector<MachineInstruction> code;
    std::vector<VirtualRegister> registers;
    uint32_t labelCount = 0;
    uint32_t scratchBytes = 0;

    // Calls `visit` with each register that the instruction needs in order to run.
    template <class Visit>
    void forEachUse(const MachineInstruction& instruction, Visit visit) const {
        for (const Virtual operand : instruction.operands) {
            if (operand == kNone) continue;
            visit(operand);
            if (registers[operand].base != kNone) visit(registers[operand].base);
        }
    }
};

}  // namespace tessera::codegen
