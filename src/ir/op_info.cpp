// What follows from the opcode table.
#include "ir/op_info.h"

namespace tessera::ir {

Type resultType(const Instruction& instruction, std::span<const Instruction> code) {
    switch (info(instruction.op).result) {
    case 'w': return Type::Word;
    case 'b': return Type::Bool;
    case 'p': return Type::Pointer;
    case 't': return Type::Tuple;
    case '-': return Type::Void;
    default: break;
    }
    const Value model = instruction.operands[instruction.op == Op::Select ? 1 : 0];
    if ((instruction.op == Op::Get || isLaneWise(instruction.op)) && model < code.size()) return code[model].type;
    return instruction.type == Type::Void ? Type::Word : instruction.type;
}

bool isCommutative(Op op) {
    switch (op) {
    case Op::FAdd:
    case Op::FMul:
    case Op::Fma:
    case Op::FEqual:
    case Op::FNotEqual:
    case Op::IAdd:
    case Op::IMul:
    case Op::IMin:
    case Op::IMax:
    case Op::UMin:
    case Op::UMax:
    case Op::IEqual:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Add16:
    case Op::Mul16:
    case Op::MulHigh16:
    case Op::MulRound16:
    case Op::Dot16:
    case Op::AddSaturate8: return true;
    default: return false;
    }
}

}  // namespace tessera::ir
