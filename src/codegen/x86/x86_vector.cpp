// x86: arithmetic on vectors and masks.
#if defined(__x86_64__)
#include <algorithm>
#include <utility>

#include "codegen/x86/x86_assembler.h"

namespace tessera::codegen::x86 {
namespace {

// Immediates of vroundps, without the inexact exception.
constexpr uint8_t kToNearest = 8, kDown = 9, kUp = 10, kTowardZero = 11;

bool isZero(Operand operand) { return operand.kind == Operand::Constant && operand.value == 0; }

}  // namespace

Source X86Assembler::lanes(Operand operand, bool canBroadcast) {
    switch (operand.kind) {
    case Operand::Slot: return ptr[slot(operand)];
    case Operand::Word: return ptr_b[Reg64(operand.number) + operand.value];
    case Operand::Constant:
        if (wide_ && canBroadcast) return ptr_b[pooled(pool_.addRepeated(operand.value, 1))];
        return ptr[pooled(pool_.addRepeated(operand.value, laneCount_))];
    default: return vector(operand.number);
    }
}

void X86Assembler::moveVector(Operand to, Operand from) {
    if (!to.isRegister()) return vmovaps(ptr[slot(to)], vector(from.number));
    const Ymm result = vector(to.number);
    if (isZero(from)) return vxorps(Xmm(to.number), Xmm(to.number), Xmm(to.number));
    if (from.kind == Operand::Constant) return vbroadcastss(result, ptr[pooled(pool_.addRepeated(from.value, 1))]);
    if (from.kind == Operand::Word) return vbroadcastss(result, ptr[Reg64(from.number) + from.value]);
    if (!from.isRegister(to.number)) vmovaps(result, lanes(from));
}

void X86Assembler::moveMask(Operand to, Operand from) {
    if (!to.isRegister()) return kmovw(ptr[slot(to)], Opmask(from.number));
    const Opmask result(to.number);
    if (from.kind == Operand::Constant) return from.value == 0 ? kxorw(result, k0, k0) : kxnorw(result, k0, k0);
    from.isRegister() ? kmovw(result, Opmask(from.number)) : kmovw(result, ptr[slot(from)]);
}

void X86Assembler::emitVector(const MachineInstruction& instruction, const Ymm& result, const Operands& operands) {
    const Code code = instruction.code;
    const Operand a = operands[0];
    if (code == Code::Fma) return multiplyAdd(instruction.variant, result, operands);
    if (code == Code::TernaryLogic) return ternaryLogic(instruction.variant, result, operands);
    if (code == Code::PermutePair) return permutePair(result, operands);
    if (code == Code::Select) return vectorSelect(result, operands);
    if (operands[1].present()) return vectorBinary(code, result, a, operands[1]);

    const auto immediate = static_cast<uint8_t>(instruction.immediate);
    const auto round = [&](uint8_t mode) {
        wide_ ? vrndscaleps(result, lanes(a), mode) : vroundps(result, lanes(a), mode);
    };
    const Xmm halves = wide_ ? Xmm(Ymm(scratch_.getIdx())) : Xmm(scratch_.getIdx());
    switch (code) {
    case Code::Sqrt: return vsqrtps(result, lanes(a));
    case Code::Floor: return round(kDown);
    case Code::Ceil: return round(kUp);
    case Code::Trunc: return round(kTowardZero);
    case Code::RoundEven: return round(kToNearest);
    case Code::TruncToInt: return vcvttps2dq(result, lanes(a));
    case Code::RoundToInt: return vcvtps2dq(result, lanes(a));
    case Code::IntToFloat: return vcvtdq2ps(result, lanes(a));
    case Code::HalfToFloat: narrow(vector(a.number), 2); return vcvtph2ps(result, halves);
    case Code::FloatToHalf: vcvtps2ph(halves, vector(a.number), 0); return vpmovzxwd(result, halves);
    case Code::ShiftLeft: return vpslld(result, lanes(a), immediate);
    case Code::ShiftRight: return vpsrld(result, lanes(a), immediate);
    case Code::ShiftRightSigned: return vpsrad(result, lanes(a), immediate);
    case Code::QuadSwizzle: return vpshufd(result, lanes(a), immediate);
    case Code::PickBytes:
        return vpshufb(result, vector(a.number), ptr[pooled(pool_.addBytePicker(instruction.immediate, laneCount_))]);
    case Code::Lane: return vmovaps(result, ptr[pooled(pool_.addLaneIndices(laneCount_))]);
    default:
        assert(code == Code::Splat);
        if (a.kind == Operand::Constant)
            return moveVector({Operand::Register, static_cast<uint8_t>(result.getIdx())}, a);
        if (!a.isRegister()) return vpbroadcastd(result, ptr[slot(a)]);
        if (wide_) return vpbroadcastd(result, Reg32(a.number));
        vmovd(Xmm(result.getIdx()), Reg32(a.number));
        return vpbroadcastd(result, Xmm(result.getIdx()));
    }
}

void X86Assembler::vectorBinary(Code code, const Ymm& result, Operand first, Operand second) {
    if (code == Code::AndNot || !first.isRegister()) std::swap(first, second);
    const Ymm a = vector(first.number);
    const Source b = lanes(second, !isPacked(code));
    switch (code) {
    case Code::FAdd: return vaddps(result, a, b);
    case Code::FSub: return vsubps(result, a, b);
    case Code::FMul: return vmulps(result, a, b);
    case Code::FDiv: return vdivps(result, a, b);
    case Code::FMin: return vminps(result, a, b);
    case Code::FMax: return vmaxps(result, a, b);
    case Code::IAdd: return vpaddd(result, a, b);
    case Code::ISub: return vpsubd(result, a, b);
    case Code::IMul: return vpmulld(result, a, b);
    case Code::IMin: return vpminsd(result, a, b);
    case Code::IMax: return vpmaxsd(result, a, b);
    case Code::UMin: return vpminud(result, a, b);
    case Code::UMax: return vpmaxud(result, a, b);
    case Code::ShiftLeft: return vpsllvd(result, a, b);
    case Code::ShiftRight: return vpsrlvd(result, a, b);
    case Code::ShiftRightSigned: return vpsravd(result, a, b);
    case Code::And: return wide_ ? vpandd(result, a, b) : vpand(result, a, b);
    case Code::AndNot: return wide_ ? vpandnd(result, a, b) : vpandn(result, a, b);
    case Code::Or: return wide_ ? vpord(result, a, b) : vpor(result, a, b);
    case Code::Xor: return wide_ ? vpxord(result, a, b) : vpxor(result, a, b);
    case Code::Add16: return vpaddw(result, a, b);
    case Code::Sub16: return vpsubw(result, a, b);
    case Code::Mul16: return vpmullw(result, a, b);
    case Code::MulHigh16: return vpmulhuw(result, a, b);
    case Code::MulRound16: return vpmulhrsw(result, a, b);
    case Code::Dot16: return vpmaddwd(result, a, b);
    case Code::AddSaturate8: return vpaddusb(result, a, b);
    case Code::SubSaturate8: return vpsubusb(result, a, b);
    case Code::Evens: return vshufps(result, a, b, 0x88);
    default: assert(code == Code::Odds); return vshufps(result, a, b, 0xdd);
    }
}

void X86Assembler::vectorCompare(Code code, unsigned number, Operand first, Operand second) {
    if (code == Code::ILess && !wide_) return vpcmpgtd(vector(number), vector(second.number), lanes(first));
    const bool swapped = !first.isRegister();
    if (swapped) std::swap(first, second);
    const Ymm a = vector(first.number);
    const Source b = lanes(second);
    const Opmask mask(wide_ ? static_cast<int>(number) : 0);
    const auto compareFloats = [&](uint8_t predicate) {
        wide_ ? vcmpps(mask, a, b, predicate) : vcmpps(vector(number), a, b, predicate);
    };
    constexpr uint8_t kEqual = 0, kLess = 1, kLessEqual = 2, kNotLessEqual = 6, kGreaterEqual = 13, kGreater = 14;
    switch (code) {
    case Code::FLess: return compareFloats(swapped ? kGreater : kLess);
    case Code::FLessEqual: return compareFloats(swapped ? kGreaterEqual : kLessEqual);
    case Code::FEqual: return compareFloats(kEqual);
    case Code::IEqual: return wide_ ? vpcmpeqd(mask, a, b) : vpcmpeqd(vector(number), a, b);
    case Code::ILess: return vpcmpd(mask, a, b, swapped ? kNotLessEqual : kLess);
    default: return vpcmpud(mask, a, b, swapped ? kNotLessEqual : kLess);
    }
}

// Sees to it that one of three operands is in the result's register, for an instruction that overwrites it.
void X86Assembler::claimResult(uint8_t result, Operands& operands) {
    Operand &a = operands[0], &b = operands[1], &c = operands[2];
    if (a.isRegister(result) || b.isRegister(result) || c.isRegister(result)) return;
    Operand& replaced = !a.isRegister() ? a : !b.isRegister() ? b : c;
    moveVector({Operand::Register, result}, std::exchange(replaced, {Operand::Register, result}));
}

void X86Assembler::ternaryLogic(uint8_t truth, const Ymm& result, Operands operands) {
    const auto number = static_cast<uint8_t>(result.getIdx());
    claimResult(number, operands);
    // The result comes first and memory last, and the table's rows follow their operands.
    std::array<unsigned, 3> order = {0, 1, 2};
    while (!operands[order[0]].isRegister(number) || !operands[order[1]].isRegister())
        std::ranges::next_permutation(order);
    unsigned reordered = 0;
    for (unsigned row = 0; row < 8; ++row) {
        unsigned original = 0;
        for (unsigned i = 0; i < 3; ++i) original |= (row >> (2 - i) & 1) << (2 - order[i]);
        reordered |= (truth >> original & 1u) << row;
    }
    vpternlogd(result, vector(operands[order[1]].number), lanes(operands[order[2]]), static_cast<uint8_t>(reordered));
}

// The three forms differ in which operand the result overwrites and which may be in memory.
void X86Assembler::multiplyAdd(uint8_t negation, const Ymm& result, Operands operands) {
    using Form = void (CodeGenerator::*)(const Xmm&, const Xmm&, const Xbyak::Operand&);
    static constexpr Form kForms[4][3] = {
        {&CodeGenerator::vfmadd132ps, &CodeGenerator::vfmadd213ps, &CodeGenerator::vfmadd231ps},
        {&CodeGenerator::vfnmadd132ps, &CodeGenerator::vfnmadd213ps, &CodeGenerator::vfnmadd231ps},
        {&CodeGenerator::vfmsub132ps, &CodeGenerator::vfmsub213ps, &CodeGenerator::vfmsub231ps},
        {&CodeGenerator::vfnmsub132ps, &CodeGenerator::vfnmsub213ps, &CodeGenerator::vfnmsub231ps},
    };
    const auto number = static_cast<uint8_t>(result.getIdx());
    Operand &a = operands[0], &b = operands[1], &c = operands[2];
    claimResult(number, operands);
    if (b.isRegister(number) || !a.isRegister()) std::swap(a, b);
    const auto& [form132, form213, form231] = kForms[negation];
    if (c.isRegister(number)) return (this->*form231)(result, vector(a.number), lanes(b));
    if (b.isRegister()) return (this->*form213)(result, vector(b.number), lanes(c));
    (this->*form132)(result, vector(c.number), lanes(b));
}

void X86Assembler::vectorSelect(const Ymm& result, const Operands& operands) {
    const Operand chosen = operands[1];
    Operand otherwise = operands[2];
    if (!wide_) return vblendvps(result, vector(otherwise.number), lanes(chosen), vector(operands[0].number));
    const Opmask where(operands[0].number);
    if (isZero(otherwise)) return vmovaps(result | where | T_z, vector(chosen.number));
    if (!otherwise.isRegister()) {
        const Operand scratch = {Operand::Register, vectorScratch(wide_)};
        moveVector(scratch, std::exchange(otherwise, scratch));
    }
    vblendmps(result | where, vector(otherwise.number), lanes(chosen));
}

void X86Assembler::permutePair(const Ymm& result, const Operands& operands) {
    const Ymm indices = vector(operands[0].number), a = vector(operands[1].number), b = vector(operands[2].number);
    if (result == a) return vpermt2d(result, indices, b);
    const Ymm work = result == b ? scratch_ : result;
    if (work != indices) vmovaps(work, indices);
    vpermi2d(work, a, b);
    if (work != result) vmovaps(result, work);
}

void X86Assembler::emitMask(Code code, const Opmask& result, const Operands& operands) {
    if (code == Code::Splat) return kmovw(result, Reg32(operands[0].number));
    const Opmask a(operands[0].number), b(operands[1].number);
    switch (code) {
    case Code::And: return kandw(result, a, b);
    case Code::AndNot: return kandnw(result, b, a);
    case Code::Or: return korw(result, a, b);
    default:
        if (operands[1].isRegister()) return kxorw(result, a, b);
        return isZero(operands[1]) ? kmovw(result, a) : knotw(result, a);
    }
}

}  // namespace tessera::codegen::x86
#endif
