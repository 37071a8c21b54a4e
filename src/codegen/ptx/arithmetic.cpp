// The lane-wise operations. Floating-point instructions name their rounding, which forbids the assembler to fuse them.
#include <utility>

#include "codegen/ptx/writer.h"
#include "ir/fold.h"

namespace tessera::codegen::ptx {

using namespace ir;

namespace {

constexpr uint32_t kOne = 0x3f800000, kSign = 0x80000000, kInfinity = 0x7f800000, kLeastNormal = 0x00800000;

// The instruction that has an operation's meaning, where there is one.
std::string_view opcodeOf(Op op) {
    switch (op) {
    case Op::FAdd: return "add.rn.ftz.f32";
    case Op::FSub: return "sub.rn.ftz.f32";
    case Op::FMul: return "mul.rn.ftz.f32";
    case Op::Fma: return "fma.rn.ftz.f32";
    case Op::Sqrt: return "sqrt.rn.ftz.f32";
    case Op::Floor: return "cvt.rmi.ftz.f32.f32";
    case Op::Ceil: return "cvt.rpi.ftz.f32.f32";
    case Op::Trunc: return "cvt.rzi.ftz.f32.f32";
    case Op::RoundEven: return "cvt.rni.ftz.f32.f32";
    case Op::IntToFloat: return "cvt.rn.f32.s32";
    case Op::IAdd: return "add.s32";
    case Op::ISub: return "sub.s32";
    case Op::IMul: return "mul.lo.s32";
    case Op::IMin: return "min.s32";
    case Op::IMax: return "max.s32";
    case Op::UMin: return "min.u32";
    case Op::UMax: return "max.u32";
    case Op::IEqual: return "setp.eq.s32";
    case Op::ILess: return "setp.lt.s32";
    case Op::ULess: return "setp.lt.u32";
    default: return {};
    }
}

// Selects from the operand and a second word of zeros.
uint32_t byteSelector(uint32_t sources) {
    uint32_t selector = 0;
    for (unsigned i = 0; i < 4; ++i) selector |= std::min(sources >> 8 * i & 0xff, 4u) << 4 * i;
    return selector;
}

}  // namespace

// Everything starts out flushed, and is cleared until a sweep changes no variable.
void Writer::findFlushedValues() {
    flushed_.assign(code_.size(), true);
    for (bool changed = true; std::exchange(changed, false);) {
        for (Value i = 0; i < code_.size(); ++i) {
            const auto& [a, b, c, d] = code_[i].operands;
            switch (const Op op = code_[i].op) {
            case Op::Variable: break;
            case Op::Set:
                if (flushed_[a] && !flushed_[b]) flushed_[a] = false, changed = true;
                break;
            case Op::Constant: flushed_[i] = (code_[i].immediate & ~kSign) - 1 >= kLeastNormal - 1; break;
            case Op::Get:
            case Op::QuadSwizzle:
            case Op::FNeg:
            case Op::FAbs: flushed_[i] = flushed_[a]; break;
            case Op::Select: flushed_[i] = flushed_[b] && flushed_[c]; break;
            default: flushed_[i] = hasTrait(op, trait::kReal) || op == Op::IntToFloat || op == Op::HalfToFloat;
            }
        }
    }
}

Writer::Name Writer::flushedReal(Value value) {
    if (flushed_[value]) return real(value);
    Name result = temporary(Type::Word);
    line("add.rn.ftz.f32 {}, {}, 0f80000000", result, real(value));
    return result;
}

bool Writer::isNormalConstant(Value value) const {
    const uint32_t magnitude = code_[value].immediate & ~kSign;
    return code_[value].op == Op::Constant && magnitude >= kLeastNormal && magnitude <= kInfinity;
}

// ptxas 13.0 can drop the .ftz of a comparison, so the operands are flushed first wherever that could matter.
void Writer::writeComparison(Value at) {
    const auto& [a, b, c, d] = code_[at].operands;
    constexpr std::string_view kRelations[] = {"lt", "le", "eq", "neu"};
    const Name first = isNormalConstant(b) ? real(a) : flushedReal(a),
               second = isNormalConstant(a) ? real(b) : flushedReal(b);
    line("setp.{}.f32 {}, {}, {}", kRelations[static_cast<int>(code_[at].op) - static_cast<int>(Op::FLess)], name(at),
         first, second);
}

// The GPU's own minimum and maximum differ from the IR's where b is a NaN, and in ordering the two zeros.
void Writer::writeExtreme(Value at) {
    const auto& [a, b, c, d] = code_[at].operands;
    const bool least = code_[at].op == Op::FMin;
    if (isNormalConstant(b) || (code_[b].op == Op::Constant && code_[b].immediate == (least ? kSign : 0)))
        return line("{}.ftz.f32 {}, {}, {}", least ? "min" : "max", name(at), real(a), real(b));
    const Name first = flushedReal(a), second = flushedReal(b), takesFirst = temporary(Type::Bool);
    line("setp.{}.f32 {}, {}, {}", least ? "lt" : "gt", takesFirst, first, second);
    line("selp.f32 {}, {}, {}, {}", name(at), first, second, takesFirst);
}

// Such as a colour times a clamped cosine.
bool Writer::isOftenZero(Value value, unsigned depth) const {
    const auto& [a, b, c, d] = code_[value].operands;
    const auto isZero = [&](Value each) { return code_[each].op == Op::Constant && code_[each].immediate == 0; };
    switch (depth == 0 ? Op::Constant : code_[value].op) {
    case Op::FMax: return isZero(a) || isZero(b);
    case Op::Select: return isZero(b) || isZero(c);
    case Op::FMin:
    case Op::FMul: return isOftenZero(a, depth - 1) || isOftenZero(b, depth - 1);
    default: return false;
    }
}

// One lane that divides zero sends the warp through a slow subroutine. Zero times the reciprocal gives the same.
void Writer::writeDivision(Value at) {
    const auto& [a, b, c, d] = code_[at].operands;
    if (code_[a].op == Op::Constant && code_[a].immediate == kOne)
        return line("rcp.rn.ftz.f32 {}, {}", name(at), real(b));
    if (!isOftenZero(a)) return line("div.rn.ftz.f32 {}, {}, {}", name(at), real(a), real(b));
    const Name isZero = temporary(Type::Bool), numerator = temporary(Type::Word);
    line("setp.eq.f32 {}, {}, 0f00000000", isZero, real(a));
    line("selp.f32 {}, 0f3F800000, {}, {}", numerator, real(a), isZero);
    line("div.rn.ftz.f32 {}, {}, {}", name(at), numerator, real(b));
    line("@{0} mul.rn.ftz.f32 {1}, {1}, {2}", isZero, name(at), real(a));
}

void Writer::writeArithmetic(Value at) {
    const Instruction& instruction = code_[at];
    const auto& [a, b, c, d] = instruction.operands;
    const Op op = instruction.op;
    const Name result = name(at);
    if (op == Op::FDiv) return writeDivision(at);
    if (hasTrait(op, trait::kRealTest)) return writeComparison(at);
    // ptxas 13.0 takes this for a signed maximum, and concludes that the result is not negative.
    if (op == Op::UMax && name(b) == "0") return line("mov.b32 {}, {}", result, name(a));
    // The assembler keeps both shifts of a sign extension, which filtering has many of.
    if (op == Op::ShiftRightSigned && code_[a].op == Op::ShiftLeft && name(b) == "16" && code_[a].operands[1] == b)
        return line("bfe.s32 {}, {}, 0, 16", result, name(code_[a].operands[0]));
    if (const std::string_view opcode = opcodeOf(op); !opcode.empty()) {
        std::string operands;
        for (const Value operand : instruction.operands)
            if (operand != kNoValue) operands += ", " + (hasTrait(op, trait::kReal) ? real(operand) : name(operand));
        return line("{} {}{}", opcode, result, operands);
    }

    const auto isComputed = [&](Value value) { return code_[value].op >= Op::FAdd && code_[value].op <= Op::Fma; };
    switch (op) {
    case Op::FMin:
    case Op::FMax: return writeExtreme(at);
    // These cost nothing as part of the next instruction, but may replace a NaN, so only arithmetic's results get them.
    case Op::FNeg:
        return isComputed(a) ? line("neg.ftz.f32 {}, {}", result, real(a))
                             : line("xor.b32 {}, {}, {}", result, name(a), kSign);
    case Op::FAbs:
        return isComputed(a) ? line("abs.ftz.f32 {}, {}", result, real(a))
                             : line("and.b32 {}, {}, {}", result, name(a), ~kSign);
    case Op::TruncToInt:
    case Op::RoundToInt: {
        const Name fits = temporary(Type::Bool);
        line("cvt.{}.ftz.s32.f32 {}, {}", op == Op::TruncToInt ? "rzi" : "rni", result, real(a));
        line("setp.lt.f32 {}, {}, 0f4F000000", fits, real(a));
        return line("selp.b32 {0}, {0}, {1}, {2}", result, kSign, fits);
    }
    case Op::HalfToFloat: return line("cvt.u16.u32 %half, {1};\n  cvt.f32.f16 {0}, %half", result, name(a));
    // If the half is widened by a conversion, ptxas 13.0 may go on to use its value in place of its bits.
    case Op::FloatToHalf: return line("cvt.rn.f16.f32 %half, {1};\n  mov.b32 {0}, {{%half, 0}}", result, real(a));
    case Op::UDiv: {
        const Name defined = temporary(Type::Bool);
        line("div.u32 {}, {}, {}", result, name(a), name(b) == "0" ? "1" : name(b));
        line("setp.ne.u32 {}, {}, 0", defined, name(b));
        return line("selp.b32 {0}, {0}, -1, {1}", result, defined);
    }
    case Op::ShiftLeft:
    case Op::ShiftRight:
    case Op::ShiftRightSigned: {
        Name count = name(b);
        if (possibleBits(code_, b) > 31) line("and.b32 {}, {}, 31", count = temporary(Type::Word), name(b));
        return line("{} {}, {}, {}",
                    op == Op::ShiftLeft    ? "shl.b32"
                    : op == Op::ShiftRight ? "shr.u32"
                                           : "shr.s32",
                    result, name(a), count);
    }
    case Op::Not: return line("not.{} {}, {}", suffix(instruction.type), result, name(a));
    case Op::Select:
        spaces_[at] = spaces_[b];
        if (instruction.type != Type::Bool)
            return line("selp.{} {}, {}, {}, {}", suffix(instruction.type), result, name(b), name(c), name(a));
        line("mov.pred {}, {}", result, name(c));
        return line("@{} mov.pred {}, {}", name(a), result, name(b));
    case Op::PickBytes: return line("prmt.b32 {}, {}, 0, {}", result, name(a), byteSelector(instruction.immediate));
    default: return line("{}.{} {}, {}, {}", info(op).name, suffix(instruction.type), result, name(a), name(b));
    }
}

}  // namespace tessera::codegen::ptx
