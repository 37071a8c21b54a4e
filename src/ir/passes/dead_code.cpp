// Removes what no store or shader output depends on. A live instruction needs its operands and the region around it; a
// live variable or array needs its writes, unless nothing can read them; a live region needs its Exits. Blocks that no
// Exit is left for, and empty Else arms, lose their markers.
#include <utility>

#include "ir/op_info.h"
#include "ir/passes/passes.h"
#include "ir/passes/rewriter.h"
#include "ir/regions.h"

namespace tessera::ir {
namespace {

class DeadCode {
public:
    explicit DeadCode(const Function& function)
        : code_(function.code), regions_(function), live_(code_.size()), nextDependant_(code_.size(), kNoValue) {
        linkDependants(lastReads(function, regions_));
        while (!work_.empty()) {
            const Value value = work_.back();
            work_.pop_back();
            markNeedsOf(value);
        }
    }

    std::vector<Value> survivors() {
        std::vector<Value> kept;
        kept.reserve(code_.size());
        for (Value i = 0; i < code_.size(); ++i) {
            const Op op = code_[i].op;
            if (op == Op::Block && live_[i] && nextDependant_[i] == kNoValue) {
                live_[i] = false;
                dissolvedBlock_ = true;
            }
            if (live_[op == Op::End ? regions_.headOf(i) : i]) kept.push_back(i);
        }
        return kept;
    }

    bool dissolvedBlock() const { return dissolvedBlock_; }

private:
    // Chains writes to their variable and Exits to their region, and marks the effects. Goes backwards to see which
    // Sets a later one overwrites.
    void linkDependants(const std::vector<Value>& lastReads) {
        std::vector<Value> overwriter(code_.size(), kNoValue);
        Value nextExit = kNoValue;
        for (auto i = static_cast<Value>(code_.size()); i-- > 0;) {
            const Value owner = code_[i].operands[0];
            switch (code_[i].op) {
            case Op::Get: overwriter[owner] = kNoValue; break;
            case Op::Set: {
                const Value later = std::exchange(overwriter[owner], i);
                const bool overwritten = later < nextExit && regions_.armOf(later) == regions_.armOf(i);
                if (!overwritten && i < lastReads[owner]) link(i, owner);
                break;
            }
            case Op::Exit:
                nextExit = i;
                if (code_[owner].op == Op::Loop || regions_.closerOf(owner) != i + 1) link(i, owner);
                break;
            case Op::SetElement: link(i, owner); break;
            case Op::Variable:
            case Op::Array: break;
            default:
                if (info(code_[i].op).effect == Effect::Write) mark(i);
            }
        }
    }

    void link(Value dependant, Value owner) {
        nextDependant_[dependant] = std::exchange(nextDependant_[owner], dependant);
    }

    void mark(Value value) {
        if (value != kNoValue && !std::exchange(live_[value], true)) work_.push_back(value);
    }

    void markNeedsOf(Value value) {
        if (code_[value].op == Op::Constant) return;
        for (const Value operand : code_[value].operands) mark(operand);
        mark(code_[value].op == Op::Else ? regions_.headOf(value) : regions_.armOf(value));
        mark(nextDependant_[value]);
    }

    const std::vector<Instruction>& code_;
    const Regions regions_;
    std::vector<uint8_t> live_;
    std::vector<Value> nextDependant_, work_;
    bool dissolvedBlock_ = false;
};

}  // namespace

bool removeDeadCode(Function& function) {
    DeadCode analysis(function);
    rearrange(function, analysis.survivors());
    return analysis.dissolvedBlock();
}

}  // namespace tessera::ir
