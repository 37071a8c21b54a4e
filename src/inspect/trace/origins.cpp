// Generates the shadow of each instruction.
#include "inspect/trace/origins.h"

#include <limits>

#include "ir/op_info.h"

namespace tessera::inspect {

using ir::Int;
using ir::Op;

ir::Bool isNonFinite(Int bits) { return !(abs(floatFromBits(bits)) < std::numeric_limits<float>::infinity()); }

Int Origins::itself(ir::Value at) const {
    return ignored_.contains(code_.placeOf(code_.source.code.code[at])) ? kIgnored : at;
}

Int Origins::of(ir::Value value, ir::Value user) const {
    if (shadows_[value].present()) return shadows_[value];
    return itself(code_.source.code.code[value].op == Op::Constant ? user : value);
}

Int Origins::inherited(ir::Value at) const {
    const std::array<ir::Value, 4>& operands = code_.source.code.code[at].operands;
    Int origin = itself(at);
    for (auto operand = operands.rbegin(); operand != operands.rend(); ++operand) {
        if (*operand != ir::kNoValue)
            origin = select(isNonFinite(ir::as<Int>(out_.translate(*operand))), of(*operand, at), origin);
    }
    return origin;
}

void Origins::follow(ir::Value at) {
    const std::vector<ir::Instruction>& code = code_.source.code.code;
    ir::Instruction shadow = code[at];
    const auto [a, b, c, d] = shadow.operands;
    const bool isStore = shadow.op == Op::Set || shadow.op == Op::SetElement;
    if (code[isStore ? a : at].type != ir::Type::Word) return;
    if (hasTrait(shadow.op, ir::trait::kReal)) {
        shadows_[at] = inherited(at);
        return;
    }
    // These only move a value, and the same instruction moves its shadow.
    switch (shadow.op) {
    case Op::Variable:
    case Op::Array: break;
    case Op::Get:
    case Op::QuadSwizzle: shadow.operands[0] = of(a, at).id; break;
    case Op::Set: shadow.operands = {of(a, at).id, of(b, at).id, c, d}; break;
    case Op::GetElement: shadow.operands = {of(a, at).id, out_.translate(b), c, d}; break;
    case Op::SetElement: shadow.operands = {of(a, at).id, out_.translate(b), of(c, at).id, d}; break;
    case Op::Select: shadow.operands = {out_.translate(a), of(b, at).id, of(c, at).id, d}; break;
    default: return;
    }
    shadows_[at] = ir::as<Int>(out_.emit(shadow));
}

}  // namespace tessera::inspect
