// AArch64: vectors. The IR's minimum, maximum and conversions mean what x86 does, and take a few instructions here.
#if defined(__aarch64__)
#include <algorithm>

#include "codegen/arm64/neon_assembler.h"

namespace tessera::codegen::arm64 {
namespace {

constexpr uint32_t kBytesOfFirstWord = 0x03020100, kNextWord = 0x04040404;

// Zero for an operation that takes more than one instruction.
uint32_t directOpcode(Code code) {
    switch (code) {
    case Code::FAdd: return kFadd;
    case Code::FSub: return kFsub;
    case Code::FMul: return kFmul;
    case Code::FDiv: return kFdiv;
    case Code::Sqrt: return kFsqrt;
    case Code::Floor: return kFrintm;
    case Code::Ceil: return kFrintp;
    case Code::Trunc: return kFrintz;
    case Code::RoundEven: return kFrintn;
    case Code::FEqual: return kFcmeq;
    case Code::IntToFloat: return kScvtf;
    case Code::IAdd: return kAddLanes;
    case Code::ISub: return kSubLanes;
    case Code::IMul: return kMulLanes;
    case Code::IMin: return kSmin;
    case Code::IMax: return kSmax;
    case Code::UMin: return kUmin;
    case Code::UMax: return kUmax;
    case Code::IEqual: return kCmeq;
    case Code::And: return kAndLanes;
    case Code::AndNot: return kBic;
    case Code::Or: return kOrrLanes;
    case Code::Xor: return kEorLanes;
    case Code::Add16: return kAdd16;
    case Code::Sub16: return kSub16;
    case Code::Mul16: return kMul16;
    case Code::AddSaturate8: return kUqadd8;
    case Code::SubSaturate8: return kUqsub8;
    case Code::Splat: return kDupScalar;
    case Code::Evens: return kUzp1;
    case Code::Odds: return kUzp2;
    default: return 0;
    }
}

// The field that names element `index` of this many bytes.
constexpr unsigned element(unsigned index, unsigned bytes = 4) { return (2 * index + 1) * bytes; }

}  // namespace

void NeonAssembler::copy(unsigned d, unsigned from) {
    if (d != from) put(kOrrLanes, d, from, from);
}

void NeonAssembler::extractWord(unsigned d, unsigned from, unsigned lane) { put(kUmov, d, from, element(lane)); }

void NeonAssembler::loadPooled(unsigned d, int32_t offset) {
    const int32_t distance = offset - static_cast<int32_t>(position());
    isNear(distance) ? put(kLdrLiteral | nearField(distance) | d) : transfer({true, true, 16}, d, kCodeStart, offset);
}

void NeonAssembler::splatConstant(unsigned d, uint32_t word) {
    if (!trySplatConstant(d, word)) loadPooled(d, pool_.addRepeated(word, kLanes));
}

void NeonAssembler::splatFrom(unsigned d, unsigned base, int32_t offset) {
    if (offset != 0) addOffset(kScalarScratch, base, offset);
    put(kLd1r, d, offset != 0 ? kScalarScratch : base);
}

void NeonAssembler::emitVector(const MachineInstruction& instruction, unsigned d, const Operands& operands) {
    const Code code = instruction.code;
    const unsigned a = operands[0].number, b = operands[1].number;
    const auto immediate = static_cast<uint32_t>(instruction.immediate);
    switch (code) {
    case Code::FLess: return put(kFcmgt, d, b, a);
    case Code::FLessEqual: return put(kFcmge, d, b, a);
    case Code::ILess: return put(kCmgt, d, b, a);
    case Code::FMin:
    case Code::FMax:
        code == Code::FMin ? put(kFcmgt, kScratch, b, a) : put(kFcmgt, kScratch, a, b);
        put(kBsl, kScratch, a, b);
        return put(kFmax, d, kScratch, kScratch);  // flushes a denormal
    case Code::Fma: return multiplyAdd(instruction.variant, d, operands);
    case Code::Select: return choose(d, a, b, operands[2].number);
    case Code::TruncToInt: return toInteger(kFcvtzs, d, a);
    case Code::RoundToInt: return toInteger(kFcvtns, d, a);
    case Code::HalfToFloat: put(kXtn16, d, a); return put(kFcvtl, d, d);
    case Code::FloatToHalf: put(kFcvtn, d, a); return put(kUxtl16, d, d);
    case Code::ShiftLeft:
    case Code::ShiftRight:
    case Code::ShiftRightSigned: return shift(instruction, d, operands);
    case Code::MulHigh16:
    case Code::MulRound16:
    case Code::Dot16: return multiplyHalves(code, d, a, b);
    case Code::PickBytes:
        loadPooled(kIndices, pool_.addBytePicker(immediate, kLanes));
        return put(kTbl, d, a, kIndices);
    case Code::QuadSwizzle: return swizzle(immediate, d, a);
    case Code::Lane: return loadPooled(d, pool_.addLaneIndices(kLanes));
    default: return put(directOpcode(code), d, a, b);
    }
}

void NeonAssembler::emitDouble(const MachineInstruction& instruction, unsigned d, const Operands& operands) {
    constexpr uint32_t kRoundings[] = {kFrintn, kFrintm, kFrintp, kFrintz};
    const unsigned a = operands[0].number, b = operands[1].number;
    const auto wide = [&](uint32_t opcode, unsigned n, unsigned m = 0) { put(opcode | kOfDoubles, d, n, m); };
    switch (instruction.code) {
    case Code::Interleave: return put(instruction.variant == 0 ? kZip1 : kZip2, d, a, b);
    case Code::DAdd: return wide(kFadd, a, b);
    case Code::DSub: return wide(kFsub, a, b);
    case Code::DMul: return wide(kFmul, a, b);
    case Code::DDiv: return wide(kFdiv, a, b);
    case Code::DSqrt: return wide(kFsqrt, a);
    case Code::DFma: return multiplyAdd(0, d, operands, kOfDoubles);
    case Code::DRound: return wide(kRoundings[instruction.immediate], a);
    case Code::DEqual: return wide(kFcmeq, a, b);
    case Code::DLess: return wide(kFcmgt, b, a);
    case Code::DLessEqual: return wide(kFcmge, b, a);
    case Code::FloatToDouble: return wide(kFcvtl | uint32_t{instruction.variant} * kUpperHalf, a);
    default: wide(kFcvtn, a); return put(kUxtl32, d, d);
    }
}

void NeonAssembler::choose(unsigned d, unsigned where, unsigned a, unsigned b) {
    if (d == b) return put(kBit, d, a, where);
    if (d == a) return put(kBif, d, b, where);
    copy(d, where);
    put(kBsl, d, a, b);
}

// The conversion saturates, which is only right below the range.
void NeonAssembler::toInteger(Opcode conversion, unsigned d, unsigned a) {
    splatConstant(kScratch, 0x4f000000);
    splatConstant(kSecondScratch, 0x80000000);
    put(kFcmgt, kScratch, kScratch, a);
    put(conversion, d, a);
    put(kBif, d, kSecondScratch, kScratch);
}

void NeonAssembler::multiplyAdd(uint8_t negation, unsigned d, const Operands& operands, uint32_t precision) {
    const unsigned a = operands[0].number, b = operands[1].number, c = operands[2].number;
    const unsigned sum = d == a || d == b ? kScratch : d;
    (negation & kNegateAddend) != 0 ? put(kFneg, sum, c) : copy(sum, c);
    put(((negation & kNegateProduct) != 0 ? kFmls : kFmla) | precision, sum, a, b);
    copy(d, sum);
}

void NeonAssembler::multiplyHalves(Code code, unsigned d, unsigned a, unsigned b) {
    const uint32_t multiply = code == Code::MulHigh16 ? kUmull16 : kSmull16;
    put(multiply, kScratch, a, b);
    put(multiply | kUpperHalf, kSecondScratch, a, b);
    if (code != Code::MulRound16) return put(code == Code::Dot16 ? kAddp : kUzp2Of16, d, kScratch, kSecondScratch);
    put(kRshrn16, d, kScratch, 32 - 15);
    put(kRshrn16 | kUpperHalf, d, kSecondScratch, 32 - 15);
}

void NeonAssembler::shift(const MachineInstruction& instruction, unsigned d, const Operands& operands) {
    const unsigned a = operands[0].number;
    const auto count = static_cast<unsigned>(instruction.immediate);
    const bool isLeft = instruction.code == Code::ShiftLeft, isSigned = instruction.code == Code::ShiftRightSigned;
    if (operands[1].present()) {
        if (!isLeft) put(kNeg, kScratch, operands[1].number);
        return put(isSigned ? kSshl : kUshl, d, a, isLeft ? operands[1].number : kScratch);
    }
    if (count == 0) return copy(d, a);
    isLeft ? put(kShl, d, a, 32 + count) : put(isSigned ? kSshr : kUshr, d, a, 64 - count);
}

void NeonAssembler::swizzle(uint32_t sources, unsigned d, unsigned a) {
    if (sources % 0b01'01'01'01 == 0) return put(kDupElement, d, a, element(sources & 3));
    std::array<uint32_t, kLanes> bytes = {};
    for (unsigned lane = 0; lane < kLanes; ++lane)
        bytes[lane] = kBytesOfFirstWord + (sources >> 2 * lane & 3) * kNextWord;
    loadPooled(kIndices, pool_.add(bytes));
    put(kTbl, d, a, kIndices);
}

void NeonAssembler::emitMemory(const MachineInstruction& instruction, unsigned d, const Operands& operands) {
    const unsigned size = instruction.size, base = operands[0].number;
    switch (instruction.code) {
    case Code::LoadPermuted: return loadPermuted(instruction.immediate, d, operands);
    case Code::Gather: return gather(instruction, d, operands);
    case Code::Scatter: return scatter(instruction, operands);
    case Code::LoadLanes:
    case Code::LoadQuads:
        transfer({true, true, kLanes * size}, d, base, instruction.immediate);
        if (size == 1) put(kUxtl8, d, d);
        if (size <= 2) put(kUxtl16, d, d);
        return;
    default:
        if (size <= 2) put(kXtn16, kScratch, operands[1].number);
        if (size == 1) put(kXtn8, kScratch, kScratch);
        transfer({false, true, kLanes * size}, size <= 2 ? kScratch : operands[1].number, base, instruction.immediate);
    }
}

void NeonAssembler::loadPermuted(int32_t offset, unsigned d, const Operands& operands) {
    const auto withConstant = [&](Opcode opcode, unsigned from, uint32_t word) {
        splatConstant(kScratch, word);
        put(opcode, kIndices, from, kScratch);
    };
    withConstant(kAndLanes, operands[1].number, 15);
    withConstant(kMulLanes, kIndices, kNextWord);
    withConstant(kAddLanes, kIndices, kBytesOfFirstWord);
    addOffset(kScalarScratch, operands[0].number, offset);
    put(kLd1OfFour, kTable, kScalarScratch);
    put(kTblOfFour, d, kTable, kIndices);
}

void NeonAssembler::gather(const MachineInstruction& instruction, unsigned d, const Operands& operands) {
    const unsigned bytes = std::max<unsigned>(instruction.size, 4), count = 16 / bytes;
    const unsigned whole = d == operands[1].number ? kSecondScratch : d;
    for (unsigned i = 0; i < count; ++i) {
        extractWord(kScalarScratch, operands[1].number, instruction.variant * count + i);
        put(kAddSigned64, kScalarScratch, operands[0].number, kScalarScratch);
        transfer({true, true, instruction.size}, i == 0 ? whole : kScratch, kScalarScratch, instruction.immediate);
        if (i != 0) put(kInsElement, whole, kScratch, element(i, bytes));
    }
    copy(d, whole);
}

void NeonAssembler::scatter(const MachineInstruction& instruction, const Operands& operands) {
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        if (operands[3].present()) {
            extractWord(kScalarScratch, operands[3].number, lane);
            put(kCbz | kScalarScratch);
        }
        const uint32_t begin = position();
        extractWord(kScalarScratch, operands[1].number, lane);
        put(kAddSigned64, kScalarScratch, operands[0].number, kScalarScratch);
        put(kDupElement, kScratch, operands[2].number, element(lane));
        transfer({false, true, instruction.size}, kScratch, kScalarScratch, instruction.immediate);
        if (operands[3].present()) words()[begin / 4 - 1] |= nearField(static_cast<int32_t>(position() - begin + 4));
    }
}

}  // namespace tessera::codegen::arm64
#endif
