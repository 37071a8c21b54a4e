// What follows from the opcode table.
#include "ir/op_info.h"

namespace tessera::ir {

Type resultType(const Instruction& instruction, std::span<const Instruction> code) {
    switch (info(instruction.op).result) {
    case 'w': return Type::Word;
    case 'b': return Type::Bool;
    case 'p': return Type::Pointer;
    case 't': return Type::Tuple;
    case 'd': return Type::Double;
    case '-': return Type::Void;
    default: break;
    }
    const Value model = instruction.operands[instruction.op == Op::Select ? 1 : 0];
    if ((instruction.op == Op::Get || isLaneWise(instruction.op)) && model < code.size()) return code[model].type;
    return instruction.type == Type::Void ? Type::Word : instruction.type;
}

}  // namespace tessera::ir
