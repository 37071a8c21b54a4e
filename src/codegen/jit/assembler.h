// What an instruction set supplies: its registers, the operands that it can take, and encodings.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "codegen/jit/machine.h"

namespace tessera::codegen {

struct Operand {
    enum Kind : uint8_t {
        Absent,
        Register,
        Constant,  // `value`, in every lane
        Slot,      // the whole value, `value` bytes into the frame
        Word,      // the word at scalar register `number` plus `value`, in every lane
    };
    Kind kind = Absent;
    uint8_t number = 0;
    int32_t value = 0;

    bool present() const { return kind != Absent; }
    bool isRegister() const { return kind == Register; }
    bool isRegister(unsigned which) const { return kind == Register && number == which; }
};

using Operands = std::array<Operand, 4>;

// Sets of operand positions, one bit each. Any operand that is in none of them arrives in a register. The result may
// get the register of any operand.
struct Constraints {
    uint8_t foldable = 0;     // one of these may be a Slot or a Constant,
    bool foldsWords = false;  // or a Word
    uint8_t immediate = 0;    // any of these may be a Constant
    uint8_t inSlot = 0;       // these must be Slots
    uint8_t tied = 0;         // it saves a move if the result gets the register of one of these
};

struct Assembly {
    std::vector<uint8_t> constants;  // go directly before the code, which is aligned to 64 bytes
    std::span<const uint8_t> code;   // a C function whose one argument is the frame
};

class Assembler {
public:
    virtual ~Assembler() = default;

    virtual Constraints constraints(const MachineInstruction& instruction) const = 0;
    // A Jump or Branch must be linked afterwards.
    virtual void emit(const MachineInstruction& instruction, unsigned result, const Operands& operands) = 0;
    // From anything to a register, or from a register to a slot. Uses no scratch register of the vector or mask banks.
    virtual void move(Bank bank, Operand to, Operand from) = 0;
    virtual void emitReturn() = 0;

    virtual uint32_t position() const = 0;
    // Points the jump that ends at `jumpEnd` to `target`.
    virtual void link(uint32_t jumpEnd, uint32_t target) = 0;
    virtual Assembly finish() = 0;
};

struct InstructionSet {
    std::string_view name;
    std::string_view objdumpMachine;
    unsigned lanes;
    std::array<uint32_t, kBankCount> allocatable;  // one bit for each register
    std::array<uint8_t, kBankCount> scratch;       // free between instructions
    bool hasTernaryLogic = false;
    unsigned permutedWords;  // of LoadPermuted: 8 or 16
    std::unique_ptr<Assembler> (*makeAssembler)();

    bool hasMasks() const { return allocatable[static_cast<size_t>(Bank::Mask)] != 0; }
    unsigned vectorBytes() const { return 4 * lanes; }
};

// Those that this processor runs, fastest first.
std::vector<const InstructionSet*> hostInstructionSets();

}  // namespace tessera::codegen
