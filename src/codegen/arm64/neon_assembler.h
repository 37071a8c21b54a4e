// The assembler for AArch64 with NEON: one quad to a vector, and every operand in a register.
#pragma once

#include "codegen/arm64/encoder.h"
#include "codegen/jit/assembler.h"
#include "codegen/jit/constant_pool.h"

namespace tessera::codegen::arm64 {

constexpr unsigned kLanes = 4;
constexpr unsigned kFrame = 0, kCodeStart = 15;
// The last five vector registers are scratch: a table of four, and its indices.
constexpr unsigned kIndices = 27, kTable = 28, kScratch = 30, kSecondScratch = 31;

class NeonAssembler final : public Assembler, private Encoder {
public:
    NeonAssembler();

    Constraints constraints(const MachineInstruction& instruction) const override;
    void emit(const MachineInstruction& instruction, unsigned result, const Operands& operands) override;
    void move(Bank bank, Operand to, Operand from) override;
    void emitReturn() override;
    uint32_t position() const override { return Encoder::position(); }
    void link(uint32_t jumpEnd, uint32_t target) override { Encoder::link(jumpEnd, target); }
    Assembly finish() override;

private:
    // neon_assembler.cpp
    void transferSavedRegisters(bool loads);
    unsigned inScalarRegister(Operand operand);
    unsigned indexedBase(const Operands& operands);
    void compare(Operand a, Operand b);
    void emitScalar(const MachineInstruction& instruction, unsigned d, const Operands& operands);
    void scalarBinary(Code code, unsigned d, unsigned a, Operand second);
    void atomic(ir::AtomicOp op, unsigned d, const Operands& operands);
    void emitBranch(const MachineInstruction& instruction, const Operands& operands);

    // neon_vector.cpp
    void copy(unsigned d, unsigned from);
    void extractWord(unsigned d, unsigned from, unsigned lane);
    void loadPooled(unsigned d, int32_t offset);
    void splatConstant(unsigned d, uint32_t word);
    void splatFrom(unsigned d, unsigned base, int32_t offset);
    void emitVector(const MachineInstruction& instruction, unsigned d, const Operands& operands);
    void emitDouble(const MachineInstruction& instruction, unsigned d, const Operands& operands);
    void choose(unsigned d, unsigned where, unsigned a, unsigned b);
    void toInteger(Opcode conversion, unsigned d, unsigned a);
    void multiplyAdd(uint8_t negation, unsigned d, const Operands& operands, uint32_t precision = 0);
    void multiplyHalves(Code code, unsigned d, unsigned a, unsigned b);
    void shift(const MachineInstruction& instruction, unsigned d, const Operands& operands);
    void swizzle(uint32_t sources, unsigned d, unsigned a);
    void emitMemory(const MachineInstruction& instruction, unsigned d, const Operands& operands);
    void loadPermuted(int32_t offset, unsigned d, const Operands& operands);
    void gather(const MachineInstruction& instruction, unsigned d, const Operands& operands);
    void scatter(const MachineInstruction& instruction, const Operands& operands);

    ConstantPool pool_;
};

}  // namespace tessera::codegen::arm64
