// The lane-wise operations. Floating-point instructions name their rounding, which forbids the assembler to fuse them.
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
    case Op::FDiv: return "div.rn.ftz.f32";
    case Op::Fma: return "fma.rn.ftz.f32";
    case Op::Sqrt: return "sqrt.rn.ftz.f32";
    case Op::Floor: return "cvt.rmi.ftz.f32.f32";
    case Op::Ceil: return "cvt.rpi.ftz.f32.f32";
    case Op::Trunc: return "cvt.rzi.ftz.f32.f32";
    case Op::RoundEven: return "cvt.rni.ftz.f32.f32";
    case Op::FLess: return "setp.lt.ftz.f32";
    case Op::FLessEqual: return "setp.le.ftz.f32";
    case Op::FEqual: return "setp.eq.ftz.f32";
    case Op::FNotEqual: return "setp.neu.ftz.f32";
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

bool Writer::isFlushed(Value value) const {
    const Instruction& instruction = code_[value];
    const uint32_t magnitude = instruction.immediate & ~kSign;
    switch (instruction.op) {
    case Op::Constant: return magnitude == 0 || magnitude >= kLeastNormal;
    case Op::FNeg:
    case Op::FAbs:
        return code_[instruction.operands[0]].op != Op::FNeg && code_[instruction.operands[0]].op != Op::FAbs &&
               isFlushed(instruction.operands[0]);
    default: return (instruction.op >= Op::FAdd && instruction.op <= Op::RoundEven) || instruction.op == Op::IntToFloat;
    }
}

// The GPU's own minimum and maximum differ from the IR's where b is a NaN, and in ordering the two zeros.
void Writer::writeExtreme(Value at) {
    const auto& [a, b, c, d] = code_[at].operands;
    const bool least = code_[at].op == Op::FMin;
    const uint32_t bound = code_[b].immediate, magnitude = bound & ~kSign;
    if (code_[b].op == Op::Constant &&
        (bound == (least ? kSign : 0) || (magnitude >= kLeastNormal && magnitude <= kInfinity)))
        return line("{}.ftz.f32 {}, {}, {}", least ? "min" : "max", name(at), real(a), real(b));
    const Name takesFirst = temporary(Type::Bool);
    line("setp.{}.ftz.f32 {}, {}, {}", least ? "lt" : "gt", takesFirst, real(a), real(b));
    line("selp.f32 {}, {}, {}, {}", name(at), real(a), real(b), takesFirst);
    if (!isFlushed(a) || !isFlushed(b)) line("add.rn.ftz.f32 {0}, {0}, 0f80000000", name(at));
}

void Writer::writeArithmetic(Value at) {
    const Instruction& instruction = code_[at];
    const auto& [a, b, c, d] = instruction.operands;
    const Op op = instruction.op;
    const Name result = name(at);
    if (op == Op::FDiv && code_[a].op == Op::Constant && code_[a].immediate == kOne)
        return line("rcp.rn.ftz.f32 {}, {}", result, real(b));
    if (const std::string_view opcode = opcodeOf(op); !opcode.empty()) {
        std::string operands;
        for (const Value operand : instruction.operands)
            if (operand != kNoValue) operands += ", " + (op <= Op::FNotEqual ? real(operand) : name(operand));
        return line("{} {}{}", opcode, result, operands);
    }

    switch (op) {
    case Op::FMin:
    case Op::FMax: return writeExtreme(at);
    // These cost nothing as part of the next instruction, but may replace a NaN, so only arithmetic's results get them.
    case Op::FNeg:
        return isFlushed(a) ? line("neg.ftz.f32 {}, {}", result, real(a))
                            : line("xor.b32 {}, {}, {}", result, name(a), kSign);
    case Op::FAbs:
        return isFlushed(a) ? line("abs.ftz.f32 {}, {}", result, real(a))
                            : line("and.b32 {}, {}, {}", result, name(a), ~kSign);
    case Op::TruncToInt:
    case Op::RoundToInt: {
        const Name fits = temporary(Type::Bool);
        line("cvt.{}.ftz.s32.f32 {}, {}", op == Op::TruncToInt ? "rzi" : "rni", result, real(a));
        line("setp.lt.ftz.f32 {}, {}, 0f4F000000", fits, real(a));
        return line("selp.b32 {0}, {0}, {1}, {2}", result, kSign, fits);
    }
    case Op::HalfToFloat: return line("cvt.u16.u32 %half, {1};\n  cvt.f32.f16 {0}, %half", result, name(a));
    case Op::FloatToHalf: return line("cvt.rn.f16.f32 %half, {1};\n  cvt.u32.u16 {0}, %half", result, real(a));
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
