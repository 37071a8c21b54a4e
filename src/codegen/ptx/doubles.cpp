// Doubles. A GPU always keeps their denormals, so each is flushed where it may arise.
#include "codegen/ptx/writer.h"

namespace tessera::codegen::ptx {

using namespace ir;

void Writer::flushDouble(Value at) {
    const Name magnitude = temporary(Type::Double), isTiny = temporary(Type::Bool);
    line("abs.f64 {}, {}", magnitude, name(at));
    line("setp.lt.f64 {}, {}, 0d0010000000000000", isTiny, magnitude);
    line("@{0} and.b64 {1}, {1}, 0x8000000000000000", isTiny, name(at));
}

void Writer::writeDouble(Value at) {
    constexpr std::string_view kRoundings[] = {"cvt.rni.f64", "cvt.rmi.f64", "cvt.rpi.f64", "cvt.rzi.f64"};
    const Instruction& instruction = code_[at];
    const Value a = instruction.operands[0];
    const auto apply = [&](std::string_view opcode) {
        std::string operands;
        for (const Value operand : instruction.operands)
            if (operand != kNoValue) operands += ", " + name(operand);
        line("{}.f64 {}{}", opcode, name(at), operands);
    };
    switch (instruction.op) {
    case Op::MakeDouble: line("mov.b64 {}, {{{}, {}}}", name(at), name(a), name(instruction.operands[1])); break;
    case Op::DAdd: apply("add.rn"); break;
    case Op::DSub: apply("sub.rn"); break;
    case Op::DMul: apply("mul.rn"); break;
    case Op::DDiv: apply("div.rn"); break;
    case Op::DFma: apply("fma.rn"); break;
    case Op::DSqrt: return apply("sqrt.rn");
    case Op::DRound: return apply(kRoundings[instruction.immediate]);
    case Op::DLess: return apply("setp.lt");
    case Op::DLessEqual: return apply("setp.le");
    case Op::DEqual: return apply("setp.eq");
    case Op::DoubleToFloat: return apply("cvt.rn.ftz.f32");
    case Op::FloatToDouble: return line("cvt.f64.f32 {}, {}", name(at), flushedReal(a));
    default: {
        const std::array words = {temporary(Type::Word), temporary(Type::Word)};
        const Name isNan = temporary(Type::Bool);
        line("mov.b64 {{{}, {}}}, {}", words[0], words[1], name(a));
        line("setp.nan.f64 {0}, {1}, {1}", isNan, name(a));
        return line("selp.b32 {}, {}, {}, {}", name(at),
                    static_cast<uint32_t>(kDoubleNan >> 32 * instruction.immediate), words[instruction.immediate],
                    isNan);
    }
    }
    flushDouble(at);
}

}  // namespace tessera::codegen::ptx
