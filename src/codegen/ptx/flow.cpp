// Control flow. Every branch is taken by the whole warp. A divergent region keeps its active lanes in the predicate
// named after its first instruction, and a vote skips what is left of an arm when there are none.
#include "codegen/ptx/writer.h"

namespace tessera::codegen::ptx {

using namespace ir;

Writer::Name Writer::mask() const { return maskedArms_.empty() ? "%true" : name(regions_.headOf(maskedArms_.back())); }
std::string Writer::guard() const { return maskedArms_.empty() ? "" : text("@{} ", mask()); }

// Where an Else's arm begins, where a loop repeats, or just after an End.
void Writer::label(Value at) { body_ += text("L{}:\n", at); }

void Writer::skipIfIdle() {
    if (maskedArms_.empty()) return;
    const Name any = temporary(Type::Bool);
    line("vote.sync.any.pred {}, {}, -1", any, mask());
    line("@!{} bra.uni L{}", any, regions_.closerOf(maskedArms_.back()));
}

void Writer::writeFlow(Value at) {
    flushStores();
    const Op op = code_[at].op;
    if (op == Op::Exit) return writeExit(at);
    const Value head = regions_.headOf(at), condition = code_[head].operands[0];
    const bool divergent = uniformity_.isDivergent(head);
    if (divergent && !opensRegion(op)) maskedArms_.pop_back();
    const Name outer = mask();
    if (divergent && op != Op::End) maskedArms_.push_back(at);

    switch (op) {
    case Op::If:
        if (!divergent) return line("@!{} bra.uni L{}", name(condition), regions_.closerOf(at));
        line("and.pred {}, {}, {}", mask(), outer, name(condition));
        return skipIfIdle();
    case Op::Else:
        if (!divergent) line("bra.uni L{}", regions_.closerOf(at));
        label(at);
        if (!divergent) return;
        line("not.pred {}, {}", mask(), name(condition));
        line("and.pred {0}, {0}, {1}", mask(), outer);
        return skipIfIdle();
    case Op::End:
        if (code_[head].op == Op::Loop) line("bra.uni L{}", head);
        label(at);
        if (divergent && escaped_[head]) skipIfIdle();
        return;
    default:
        if (divergent) line("mov.pred {}, {}", mask(), outer);
        return label(at);
    }
}

// Lanes leave the mask of every region on their way out, so no region has to gather its lanes again at its End.
void Writer::writeExit(Value at) {
    const auto& [target, condition, c, d] = code_[at].operands;
    if (!uniformity_.isDivergent(at)) return line("@{} bra.uni L{}", name(condition), regions_.closerOf(target));
    const Name staying = temporary(Type::Bool);
    line("and.pred {}, {}, {}", staying, mask(), name(condition));
    line("not.pred {0}, {0}", staying);
    for (const Value arm : maskedArms_) {
        if (arm < target) continue;
        const Value head = regions_.headOf(arm);
        line("and.pred {0}, {0}, {1}", name(head), staying);
        if (head != target) escaped_[head] = true;
    }
    skipIfIdle();
}

}  // namespace tessera::codegen::ptx
