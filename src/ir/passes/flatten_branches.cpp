// Replaces small innermost Ifs and Blocks by straight code: everything in them runs, each Set selects between the old
// and the new value, and each Exit takes the arm's condition into its own. Their other instructions must be safe to
// run unasked.
#include "ir/op_info.h"
#include "ir/passes/passes.h"
#include "ir/passes/rewriter.h"

namespace tessera::ir {
namespace {

// About what a mispredicted branch costs, spread over the times that it is predicted well.
constexpr unsigned kMaxCost = 14;

// The End of the region at `head` if it is to be flattened, else kNoValue.
Value endIfSmall(const std::vector<Instruction>& code, Value head) {
    if (code[head].op != Op::If && code[head].op != Op::Block) return kNoValue;
    unsigned cost = 0;
    for (Value i = head + 1; cost <= kMaxCost; ++i) {
        const Instruction& instruction = code[i];
        switch (instruction.op) {
        case Op::End: return i;
        case Op::Set:
            if (code[instruction.operands[0]].type == Type::Pointer) return kNoValue;
            ++cost;
            break;
        case Op::Else:
        case Op::Exit:
        case Op::Variable:
        case Op::Get: break;
        default:
            if (!isSpeculable(instruction)) return kNoValue;
            const bool mayGather = instruction.op == Op::Load && instruction.operands[1] != kNoValue;
            cost += mayGather ? kMaxCost : costOf(instruction.op);
        }
    }
    return kNoValue;
}

void flatten(const std::vector<Instruction>& code, Value head, Value end, Rewriter& out) {
    Value taken = code[head].op == Op::If ? out.translate(code[head].operands[0]) : out.constant(1, Type::Bool);
    for (Value i = head + 1; i < end; ++i) {
        const auto& [a, b, c, d] = code[i].operands;
        out.setPosition(code[i].position);
        if (code[i].op == Op::Else) {
            taken = out.emit(Op::Not, taken);
        } else if (code[i].op == Op::Set) {
            const Value variable = out.translate(a), value = out.translate(b);
            out.emit(Op::Set, variable, out.emit(Op::Select, taken, value, out.emit(Op::Get, variable)));
        } else if (code[i].op == Op::Exit && a == head) {
            taken = out.emit(Op::And, taken, out.emit(Op::Not, out.translate(b)));
        } else if (code[i].op == Op::Exit) {
            out.emit(Op::Exit, out.translate(a), out.emit(Op::And, taken, out.translate(b)));
        } else {
            out.copy(i);
        }
    }
    out.setPosition({});
}

}  // namespace

bool flattenBranches(Function& function) {
    const std::vector<Instruction>& code = function.code;
    Value first = 0;
    while (first < code.size() && endIfSmall(code, first) == kNoValue) ++first;
    if (first == code.size()) return false;

    Rewriter out(function);
    for (Value i = 0; i < code.size(); ++i) {
        if (const Value end = endIfSmall(code, i); end != kNoValue) {
            flatten(code, i, end, out);
            i = end;
        } else {
            out.copy(i);
        }
    }
    function = out.finish();
    return true;
}

}  // namespace tessera::ir
