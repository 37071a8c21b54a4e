// x86: arithmetic on doubles, with every operand in a register.
#if defined(__x86_64__)
#include "codegen/x86/x86_assembler.h"

namespace tessera::codegen::x86 {

void X86Assembler::emitDouble(const MachineInstruction& instruction, const Ymm& result, const Operands& operands) {
    const Ymm a = vector(operands[0].number), b = vector(operands[1].number), c = vector(operands[2].number);
    const Xmm floats = wide_ ? Xmm(Ymm(scratch_.getIdx())) : Xmm(scratch_.getIdx());
    const auto compareBy = [&](uint8_t predicate) {
        if (!wide_) return vcmppd(result, a, b, predicate);
        vcmppd(Opmask(kMaskScratch), a, b, predicate);
        vpmovm2q(result, Opmask(kMaskScratch));
    };
    switch (instruction.code) {
    case Code::Interleave: return instruction.variant == 0 ? vunpcklps(result, a, b) : vunpckhps(result, a, b);
    case Code::DAdd: return vaddpd(result, a, b);
    case Code::DSub: return vsubpd(result, a, b);
    case Code::DMul: return vmulpd(result, a, b);
    case Code::DDiv: return vdivpd(result, a, b);
    case Code::DSqrt: return vsqrtpd(result, a);
    case Code::DFma:
        if (result == a || result == b) return vfmadd213pd(result, result == a ? b : a, c);
        if (result != c) vmovaps(result, c);
        return vfmadd231pd(result, a, b);
    case Code::DRound: {
        // ir::Rounding is in the processor's order. The next bit but one suppresses the inexact exception.
        const auto mode = static_cast<uint8_t>(instruction.immediate | 8);
        return wide_ ? vrndscalepd(result, a, mode) : vroundpd(result, a, mode);
    }
    case Code::DEqual: return compareBy(0);
    case Code::DLess: return compareBy(1);
    case Code::DLessEqual: return compareBy(2);
    case Code::FloatToDouble: {
        std::array<uint32_t, 16> sources = {};
        for (uint32_t i = 0; i < laneCount_ / 2; ++i) sources[i] = i / 2 * 4 + 2 * instruction.variant + i % 2;
        vmovups(scratch_, ptr[pooled(pool_.add(std::span(sources).first(laneCount_)))]);
        vpermd(scratch_, scratch_, a);
        return vcvtps2pd(result, floats);
    }
    default: vcvtpd2ps(floats, a); return vpmovzxdq(result, floats);
    }
}

}  // namespace tessera::codegen::x86
#endif
