// Rebuilds a function, replacing each Get by the value that the variable is known to hold, so that the builder folds
// what follows from it. Drops the arms that constant conditions rule out and whatever follows a certain Exit.
//
// What is known inside an arm is undone at its end, and the variables that a region sets are forgotten after it (for a
// loop, before it too). Variables that no Get is left for fall to removeDeadCode().
#include "ir/op_info.h"
#include "ir/passes/passes.h"
#include "ir/passes/rewriter.h"
#include "ir/regions.h"

namespace tessera::ir {
namespace {

class Propagation {
public:
    explicit Propagation(const Function& function)
        : code_(function.code),
          regions_(function),
          out_(function),
          known_(code_.size(), kNoValue),
          isExited_(code_.size()),
          isKeptSet_(code_.size()) {
        for (Value i = 0; i < code_.size(); ++i) {
            if (code_[i].op == Op::Exit && !isIdle(i)) isExited_[code_[i].operands[0]] = true;
        }
    }

    Function run() {
        for (Value next = 0; next < code_.size();) next = visit(next);
        return out_.finish();
    }

private:
    struct Change {
        Value variable, before;
    };
    struct OpenRegion {
        bool dissolved;  // its one arm continues the arm around it
        size_t changeCount;
    };

    // An Exit from the very end of a block.
    bool isIdle(Value exit) const {
        const Value target = code_[exit].operands[0];
        return code_[target].op == Op::Block && regions_.closerOf(target) == exit + 1;
    }

    // Returns the next instruction to visit.
    Value visit(Value at) {
        const auto& [a, b, c, d] = code_[at].operands;
        switch (code_[at].op) {
        case Op::Variable:
            out_.copy(at);
            known_[at] = code_[at].type == Type::Pointer ? kNoValue : out_.constant(0, code_[at].type);
            break;
        case Op::Get:
            if (known_[a] == kNoValue) learn(a, out_.copy(at));
            out_.replace(at, known_[a]);
            break;
        case Op::Set:
            if (const Value value = out_.translate(b); value != known_[a]) {
                out_.copy(at);
                learn(a, value);
                isKeptSet_[at] = true;
            }
            break;
        case Op::If: return openIf(at);
        case Op::Loop: forgetWhatIsSetIn(at, false); [[fallthrough]];
        case Op::Block: open(at, code_[at].op == Op::Block && !isExited_[at]); break;
        case Op::Else: return otherwise(at);
        case Op::End: return close(at);
        case Op::Exit: return exit(at);
        default: out_.copy(at);
        }
        return at + 1;
    }

    void learn(Value variable, Value value) {
        changes_.push_back({variable, known_[variable]});
        known_[variable] = value;
    }

    void undoArm() {
        for (; changes_.size() > open_.back().changeCount; changes_.pop_back()) {
            known_[changes_.back().variable] = changes_.back().before;
        }
        unreachable_ = false;
    }

    // Before a loop every Set counts, and after a region only those that were kept.
    void forgetWhatIsSetIn(Value head, bool visited) {
        for (Value i = head, end = regions_.endOf(head); i < end; ++i) {
            const Value variable = code_[i].operands[0];
            if ((visited ? isKeptSet_[i] != 0 : code_[i].op == Op::Set) && known_[variable] != kNoValue)
                learn(variable, kNoValue);
        }
    }

    void open(Value head, bool dissolved) {
        open_.push_back({dissolved, changes_.size()});
        if (!dissolved) out_.copy(head);
    }

    Value openIf(Value at) {
        const Instruction condition = out_[out_.translate(code_[at].operands[0])];
        open(at, condition.op == Op::Constant);
        if (condition.op != Op::Constant || condition.immediate != 0) return at + 1;
        const Value closer = regions_.closerOf(at);
        return code_[closer].op == Op::Else ? closer + 1 : closer;
    }

    Value otherwise(Value at) {
        if (open_.back().dissolved) return regions_.closerOf(at);
        undoArm();
        out_.copy(at);
        return at + 1;
    }

    Value close(Value at) {
        if (!open_.back().dissolved) {
            undoArm();
            forgetWhatIsSetIn(regions_.headOf(at), true);
            out_.copy(at);
        }
        open_.pop_back();
        return unreachable_ ? regions_.closerOf(regions_.armOf(at)) : at + 1;
    }

    Value exit(Value at) {
        const Instruction condition = out_[out_.translate(code_[at].operands[1])];
        if (isIdle(at) || (condition.op == Op::Constant && condition.immediate == 0)) return at + 1;
        out_.copy(at);
        unreachable_ = condition.op == Op::Constant;
        return unreachable_ ? regions_.closerOf(regions_.armOf(at)) : at + 1;
    }

    const std::vector<Instruction>& code_;
    const Regions regions_;
    Rewriter out_;
    std::vector<Value> known_;  // by old variable, a new value
    std::vector<uint8_t> isExited_, isKeptSet_;
    std::vector<Change> changes_;
    std::vector<OpenRegion> open_;
    bool unreachable_ = false;
};

}  // namespace

Function propagate(const Function& function) { return Propagation(function).run(); }

}  // namespace tessera::ir
