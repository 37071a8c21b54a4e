// The assembler for AVX2 and AVX-512, which differ in width, mask registers and embedded broadcasts.
#pragma once

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include "codegen/jit/assembler.h"
#include "codegen/jit/constant_pool.h"

namespace tessera::codegen::x86 {

// rbp points to the frame. rax, the last vector register and k7 are scratch.
constexpr uint8_t kScalarScratch = Xbyak::Operand::RAX, kMaskScratch = 7;
constexpr uint8_t vectorScratch(bool wide) { return wide ? 31 : 15; }

// A register or an address, whichever an operand turns out to be.
class Source {
public:
    Source(const Xbyak::Reg& reg) : register_(reg), address_(0, false, Xbyak::RegExp()), isRegister_(true) {}
    Source(const Xbyak::Address& address) : address_(address), isRegister_(false) {}
    operator const Xbyak::Operand&() const {
        return isRegister_ ? static_cast<const Xbyak::Operand&>(register_) : address_;
    }

private:
    Xbyak::Reg register_;
    Xbyak::Address address_;
    bool isRegister_;
};

// Xbyak writes to ordinary memory, from which the code is copied.
struct PlainMemory : Xbyak::Allocator {
    bool useProtect() const override { return false; }
};

class X86Assembler final : public Assembler, private PlainMemory, private Xbyak::CodeGenerator {
public:
    explicit X86Assembler(bool wide);

    Constraints constraints(const MachineInstruction& instruction) const override;
    void emit(const MachineInstruction& instruction, unsigned result, const Operands& operands) override;
    void move(Bank bank, Operand to, Operand from) override;
    void emitReturn() override;
    uint32_t position() const override { return static_cast<uint32_t>(getSize()); }
    void link(uint32_t jumpEnd, uint32_t target) override { rewrite(jumpEnd - 4, target - jumpEnd, 4); }
    Assembly finish() override { return {pool_.bytes(), {getCode(), getSize()}}; }

private:
    using Xmm = Xbyak::Xmm;
    using Ymm = Xbyak::Ymm;
    using Opmask = Xbyak::Opmask;
    using Reg32 = Xbyak::Reg32;
    using Reg64 = Xbyak::Reg64;

    // As wide as the target's vectors.
    Ymm vector(unsigned number) const {
        return wide_ ? Xbyak::Zmm(static_cast<int>(number)) : Ymm(static_cast<int>(number));
    }
    Xbyak::RegExp slot(Operand operand) const { return rbp + operand.value; }
    using RipAddress = decltype(Xbyak::util::rip + 0);  // which depends on the version of Xbyak
    RipAddress pooled(int32_t offset) const { return rip + start_ + offset; }

    // x86_scalar.cpp
    Source scalar(Operand operand) const;
    Xbyak::RegExp address(const MachineInstruction& instruction, const Operands& operands);
    void moveScalar(Operand to, Operand from);
    void compare(Operand a, Operand b);
    void emitScalar(const MachineInstruction& instruction, unsigned result, const Operands& operands);
    void scalarBinary(Code code, const Reg32& result, Operand a, Operand b);
    void scalarShift(Code code, const Reg32& result, Operand a, Operand count);
    void scalarSelect(Condition condition, const Reg64& result, const Operands& operands);
    void scalarLoad(unsigned size, const Reg64& result, const Xbyak::RegExp& from);
    void scalarStore(unsigned size, const Xbyak::RegExp& to, Operand value);
    void emitBranch(const MachineInstruction& instruction, const Operands& operands);

    // x86_vector.cpp
    Source lanes(Operand operand, bool canBroadcast = true);
    void moveVector(Operand to, Operand from);
    void moveMask(Operand to, Operand from);
    void emitVector(const MachineInstruction& instruction, const Ymm& result, const Operands& operands);
    void vectorBinary(Code code, const Ymm& result, Operand first, Operand second);
    void vectorCompare(Code code, unsigned result, Operand first, Operand second);
    void multiplyAdd(uint8_t negation, const Ymm& result, Operands operands);
    void claimResult(uint8_t result, Operands& operands);
    void ternaryLogic(uint8_t truth, const Ymm& result, Operands operands);
    void permutePair(const Ymm& result, const Operands& operands);
    void vectorSelect(const Ymm& result, const Operands& operands);
    void emitMask(Code code, const Opmask& result, const Operands& operands);

    // x86_double.cpp
    void emitDouble(const MachineInstruction& instruction, const Ymm& result, const Operands& operands);

    // x86_memory.cpp
    void emitMemory(const MachineInstruction& instruction, const Ymm& result, const Operands& operands);
    void narrow(const Ymm& value, unsigned size);
    void packQuads(const Ymm& value, unsigned size);
    void storeLow(const Xbyak::RegExp& to, const Xmm& value, unsigned bytes);
    void insertElement(const Xmm& into, const Xbyak::RegExp& from, unsigned size, unsigned index);
    void insertQuad(const Ymm& into, const Xbyak::Operand& from, unsigned quad);
    void extractQuad(const Xbyak::Operand& to, const Ymm& from, unsigned quad);
    void widen(const Ymm& result, const Xbyak::Operand& from, unsigned size);
    void loadQuads(const MachineInstruction& instruction, const Ymm& result, const Operands& operands);
    void loadLanes(const MachineInstruction& instruction, const Ymm& result, const Operands& operands);

    void storeLanes(const MachineInstruction& instruction, const Operands& operands);
    void storeQuad(const MachineInstruction& instruction, const Operands& operands);
    void gather(const MachineInstruction& instruction, const Ymm& result, const Operands& operands);
    void scatter(const MachineInstruction& instruction, const Operands& operands);

    const bool wide_;
    const unsigned laneCount_;
    const Ymm scratch_;
    mutable Xbyak::Label start_;  // newer versions of Xbyak take no constant label
    ConstantPool pool_;
};

// The 16-bit and 8-bit operations, which have no embedded broadcast.
constexpr bool isPacked(Code code) { return hasTrait(code, ir::trait::kPacked); }
constexpr bool isComparison(Code code) {
    return (code >= Code::FLess && code <= Code::FEqual) || (code >= Code::IEqual && code <= Code::ULess);
}
constexpr bool isCommutative(Code code) { return hasTrait(code, ir::trait::kCommutative); }

}  // namespace tessera::codegen::x86
