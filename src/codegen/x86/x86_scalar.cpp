// x86: general registers and branches.
#if defined(__x86_64__)
#include <utility>

#include "codegen/x86/x86_assembler.h"

namespace tessera::codegen::x86 {
namespace {

// The low four bits of the opcodes of jcc and setcc.
int conditionCode(Condition condition) {
    constexpr int kCodes[] = {0x4, 0x5, 0xc, 0xd, 0x2, 0x3};
    return kCodes[static_cast<size_t>(condition)];
}

Operand inRegister(const Xbyak::Reg& reg) { return {Operand::Register, static_cast<uint8_t>(reg.getIdx())}; }

}  // namespace

Source X86Assembler::scalar(Operand operand) const {
    return operand.isRegister() ? Source(Reg32(operand.number)) : Source(dword[slot(operand)]);
}

// May use rax.
Xbyak::RegExp X86Assembler::address(const MachineInstruction& instruction, const Operands& operands) {
    const Xbyak::RegExp base = Reg64(operands[0].number) + instruction.immediate;
    const Operand index = operands[1];
    if (!index.present()) return base;
    if (index.kind == Operand::Constant) {
        if (instruction.immediate == 0) return base + index.value;
        mov(rax, index.value);
    } else if (index.isRegister() && instruction.variant == kUnsignedIndex) {
        return base + Reg64(index.number);
    } else {
        movsxd(rax, scalar(index));
    }
    return base + rax;
}

// Leaves the flags alone.
void X86Assembler::moveScalar(Operand to, Operand from) {
    if (!to.isRegister()) return mov(qword[slot(to)], Reg64(from.number));
    if (from.kind == Operand::Constant) return mov(Reg32(to.number), static_cast<uint32_t>(from.value));
    if (from.kind == Operand::Slot) return mov(Reg64(to.number), qword[slot(from)]);
    if (from.number != to.number) mov(Reg64(to.number), Reg64(from.number));
}

void X86Assembler::compare(Operand a, Operand b) {
    if (a.kind == Operand::Constant) moveScalar(inRegister(rax), std::exchange(a, inRegister(rax)));
    if (b.kind != Operand::Constant) return cmp(scalar(a), scalar(b));
    if (b.value == 0 && a.isRegister()) return test(Reg32(a.number), Reg32(a.number));
    cmp(scalar(a), static_cast<uint32_t>(b.value));
}

void X86Assembler::emitScalar(const MachineInstruction& instruction, unsigned number, const Operands& operands) {
    const Reg64 pointer(static_cast<int>(number));
    const Reg32 result = pointer.cvt32();
    const Operand a = operands[0], b = operands[1];
    switch (instruction.code) {
    case Code::OffsetQuadwords:
        mov(eax, scalar(b));
        add(rax, rax);
        return lea(pointer, ptr[Reg64(a.number) + rax * 8]);
    case Code::Prefetch: return prefetcht0(ptr[Reg64(a.number)]);
    case Code::Offset: return lea(pointer, ptr[address(instruction, operands)]);
    case Code::Load: return scalarLoad(instruction.size, pointer, address(instruction, operands));
    case Code::Store: return scalarStore(instruction.size, address(instruction, operands), operands[2]);
    case Code::Atomic: {
        const bool adds = static_cast<ir::AtomicOp>(instruction.variant) == ir::AtomicOp::Add;
        mov(eax, Reg32(operands[adds ? 1 : 2].number));
        lock();
        adds ? xadd(dword[Reg64(a.number)], eax) : cmpxchg(dword[Reg64(a.number)], Reg32(b.number));
        return mov(result, eax);
    }
    case Code::Fence: lock(); return or_(dword[rsp], 0);  // faster than mfence
    case Code::Select: return scalarSelect(instruction.condition, pointer, operands);
    case Code::Compare:
        compare(a, b);
        dw(0x900f | conditionCode(instruction.condition) << 8);  // setcc al
        db(0xc0);
        return movzx(result, al);
    case Code::FirstLane: return vmovd(result, Xmm(a.number));
    case Code::Ballot: return wide_ ? kmovw(result, Opmask(a.number)) : vmovmskps(result, Ymm(a.number));
    case Code::FirstWhere:
        tzcnt(eax, scalar(b));
        and_(eax, laneCount_ - 1);
        return mov(result, dword[slot(a) + rax * 4]);
    case Code::ShiftLeft:
    case Code::ShiftRight:
    case Code::ShiftRightSigned: return scalarShift(instruction.code, result, a, b);
    default: return scalarBinary(instruction.code, result, a, b);
    }
}

void X86Assembler::scalarBinary(Code code, const Reg32& result, Operand a, Operand b) {
    const unsigned number = result.getIdx();
    if (code != Code::ISub && b.isRegister(number)) std::swap(a, b);
    if (code == Code::IAdd && a.isRegister() && !a.isRegister(number) && b.kind != Operand::Slot) {
        return lea(result, ptr[b.isRegister() ? Reg64(a.number) + Reg64(b.number) : Reg64(a.number) + b.value]);
    }
    if (b.isRegister(number) && !a.isRegister(number)) moveScalar(inRegister(rax), std::exchange(b, inRegister(rax)));
    moveScalar(inRegister(result), a);
    const auto apply = [&](const auto& second) {
        switch (code) {
        case Code::IAdd: return add(result, second);
        case Code::ISub: return sub(result, second);
        case Code::And: return and_(result, second);
        case Code::Or: return or_(result, second);
        default: return xor_(result, second);
        }
    };
    if (b.kind == Operand::Constant) {
        return code == Code::IMul ? imul(result, result, b.value) : apply(static_cast<uint32_t>(b.value));
    }
    code == Code::IMul ? imul(result, scalar(b)) : apply(scalar(b));
}

void X86Assembler::scalarShift(Code code, const Reg32& result, Operand a, Operand count) {
    if (count.kind == Operand::Constant) {
        moveScalar(inRegister(result), a);
        const int bits = count.value & 31;
        return code == Code::ShiftLeft    ? shl(result, bits)
               : code == Code::ShiftRight ? shr(result, bits)
                                          : sar(result, bits);
    }
    if (a.kind == Operand::Constant) moveScalar(inRegister(rax), std::exchange(a, inRegister(rax)));
    if (code == Code::ShiftLeft) return shlx(result, scalar(a), Reg32(count.number));
    code == Code::ShiftRight ? shrx(result, scalar(a), Reg32(count.number))
                             : sarx(result, scalar(a), Reg32(count.number));
}

void X86Assembler::scalarSelect(Condition condition, const Reg64& result, const Operands& operands) {
    compare(operands[0], operands[1]);
    Operand chosen = operands[2], otherwise = operands[3];
    if (chosen.isRegister(result.getIdx()) ||
        (chosen.kind == Operand::Constant && !otherwise.isRegister(result.getIdx()))) {
        std::swap(chosen, otherwise);
        condition = opposite(condition);
    }
    if (chosen.kind == Operand::Constant) moveScalar(inRegister(rax), std::exchange(chosen, inRegister(rax)));
    moveScalar(inRegister(result), otherwise);
    const Source source = chosen.isRegister() ? Source(Reg64(chosen.number)) : Source(qword[slot(chosen)]);
    switch (condition) {
    case Condition::Equal: return cmove(result, source);
    case Condition::NotEqual: return cmovne(result, source);
    case Condition::Less: return cmovl(result, source);
    case Condition::NotLess: return cmovge(result, source);
    case Condition::Below: return cmovb(result, source);
    case Condition::NotBelow: return cmovae(result, source);
    }
}

void X86Assembler::scalarLoad(unsigned size, const Reg64& result, const Xbyak::RegExp& from) {
    if (size < 4) return movzx(result.cvt32(), size == 1 ? byte[from] : word[from]);
    mov(result.changeBit(static_cast<int>(8 * size)), ptr[from]);
}

void X86Assembler::scalarStore(unsigned size, const Xbyak::RegExp& to, Operand value) {
    const Xbyak::Address destination(8 * size, false, to);
    if (value.isRegister()) return mov(destination, Reg64(value.number).changeBit(static_cast<int>(8 * size)));
    mov(destination, size < 4 ? value.value & ((1 << 8 * size) - 1) : value.value);
}

void X86Assembler::emitBranch(const MachineInstruction& instruction, const Operands& operands) {
    if (instruction.code == Code::Jump) {
        db(0xe9);
        return dd(0);
    }
    const int tested = operands[0].number;
    switch (instruction.bank) {
    case Bank::Scalar: compare(operands[0], operands[1]); break;
    case Bank::Vector: vtestps(Ymm(tested), Ymm(tested)); break;
    case Bank::Mask: kortestw(Opmask(tested), Opmask(tested)); break;
    }
    dw(0x800f | conditionCode(instruction.condition) << 8);
    dd(0);
}

}  // namespace tessera::codegen::x86
#endif
