// Uniformity analysis. Everything starts out uniform, and flags are raised until a sweep changes no variable or region.
#include "ir/uniformity.h"

#include "ir/op_info.h"

namespace tessera::ir {
namespace {

class Analysis {
public:
    using Sources = FunctionRef<bool(const Instruction&)>;

    Analysis(const Function& function, const Regions& regions, std::vector<uint8_t>& flags, const Sources* sources)
        : code_(function.code),
          regions_(regions),
          lastReads_(lastReads(function, regions)),
          flags_(flags),
          sources_(sources) {}

    void run() {
        while (sweep()) {
        }
    }

private:
    bool sweep() {
        changed_ = false;
        for (Value i = 0; i < code_.size(); ++i) {
            const auto& [a, b, c, d] = code_[i].operands;
            if (code_[i].op == Op::Set) {
                if (code_[a].type == Type::Pointer && !sources_) continue;
                flags_[i] = hasWaitingReaders(i, a);
                if (flags_[i] || flags_[b]) raise(a);
            } else if (code_[i].op == Op::Exit) {
                flags_[i] = flags_[b] || leavesLanesBehind(i, a);
                if (flags_[i]) raise(a);
            } else if (!flags_[i]) {
                flags_[i] = varies(code_[i]);
            }
        }
        return changed_;
    }

    void raise(Value earlier) {
        changed_ |= !flags_[earlier];
        flags_[earlier] = true;
    }

    bool varies(const Instruction& instruction) const {
        if (instruction.type == Type::Pointer && !sources_) return false;
        if (hasTrait(instruction.op, trait::kVarying)) return true;
        switch (instruction.op) {
        case Op::Ballot:
        case Op::FirstWhere: return false;
        case Op::Parameter:
        case Op::Input:
        case Op::System: return !sources_ || (*sources_)(instruction);
        default: break;
        }
        for (const Value operand : instruction.operands) {
            if (operand != kNoValue && flags_[operand]) return true;
        }
        return false;
    }

    bool hasWaitingReaders(Value set, Value variable) const {
        for (Value arm = regions_.armOf(set); arm != kNoValue && arm > variable; arm = regions_.armOf(arm)) {
            if (flags_[regions_.headOf(arm)] && lastReads_[variable] > regions_.closerOf(arm)) return true;
        }
        return false;
    }

    bool leavesLanesBehind(Value exit, Value target) const {
        for (Value arm = regions_.armOf(exit); arm != target; arm = regions_.armOf(arm)) {
            if (flags_[regions_.headOf(arm)]) return true;
        }
        return false;
    }

    const std::vector<Instruction>& code_;
    const Regions& regions_;
    const std::vector<Value> lastReads_;
    std::vector<uint8_t>& flags_;
    const Sources* sources_;  // null where pointers never vary
    bool changed_ = false;
};

}  // namespace

Uniformity::Uniformity(const Function& function, const Regions& regions) : flags_(function.code.size()) {
    Analysis(function, regions, flags_, nullptr).run();
}

Uniformity::Uniformity(const Function& function, const Regions& regions, Analysis::Sources sourceVaries)
    : flags_(function.code.size()) {
    Analysis(function, regions, flags_, &sourceVaries).run();
}

}  // namespace tessera::ir
