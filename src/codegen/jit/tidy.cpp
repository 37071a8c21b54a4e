// Clears up after lowering: drops the temporaries that nobody uses, and most copies to and from variables.
#include <algorithm>
#include <numeric>

#include "codegen/jit/liveness.h"
#include "codegen/jit/stages.h"

namespace tessera::codegen {
namespace {

class Coalescer {
public:
    explicit Coalescer(MachineFunction& function)
        : function_(function),
          code_(function.code),
          ranges_(Liveness(function).ranges),
          aliases_(function.registers.size()),
          nextWrite_(code_.size()) {
        std::iota(aliases_.begin(), aliases_.end(), 0);
    }

    void run() {
        readInPlace();
        writeInPlace();
        for (VirtualRegister& each : function_.registers) rename(each.base);
        for (MachineInstruction& instruction : code_) {
            rename(instruction.result);
            for (Virtual& operand : instruction.operands) rename(operand);
        }
        std::erase_if(code_, [](const MachineInstruction& instruction) {
            return instruction.code == Code::Copy && instruction.result == instruction.operands[0];
        });
    }

private:
    bool is(Virtual value, Source source) const {
        return value != kNone && function_.registers[value].source == source;
    }

    void rename(Virtual& value) const {
        if (value != kNone) value = aliases_[value];
    }

    // A copy of a variable can be the variable itself, if that does not change while the copy lives.
    void readInPlace() {
        std::vector<uint32_t> nextWrite(aliases_.size(), ~0u);
        for (auto i = static_cast<uint32_t>(code_.size()); i-- > 0;) {
            const Virtual to = code_[i].result, from = code_[i].operands[0];
            if (is(to, Source::Variable)) {
                nextWrite_[i] = nextWrite[to];
                nextWrite[to] = i;
            } else if (code_[i].code == Code::Copy && is(from, Source::Variable) &&
                       ranges_[to].end <= nextWrite[from]) {
                aliases_[to] = from;
            }
        }
    }

    // A value that goes to a variable can be computed there, if nothing looks at the variable in between.
    void writeInPlace() {
        std::vector<uint32_t> lastMention(aliases_.size());
        uint32_t straightSince = 0;
        for (uint32_t i = 0; i < code_.size(); ++i) {
            const Virtual to = code_[i].result, from = code_[i].operands[0];
            if (code_[i].isFlow()) straightSince = i;
            if (code_[i].code == Code::Copy && is(to, Source::Variable) && is(from, Source::Temporary) &&
                aliases_[from] == from && ranges_[from].begin >= std::max(straightSince, lastMention[to]) &&
                ranges_[from].end <= nextWrite_[i]) {
                aliases_[from] = to;
            }
            function_.forEachUse(code_[i], [&](Virtual value) { lastMention[aliases_[value]] = i; });
            if (to != kNone) lastMention[aliases_[to]] = i;
        }
    }

    MachineFunction& function_;
    std::vector<MachineInstruction>& code_;
    const std::vector<LiveRange> ranges_;
    std::vector<Virtual> aliases_;
    std::vector<uint32_t> nextWrite_;  // for a write to a variable, the next one
};

}  // namespace

void removeUnused(MachineFunction& function) {
    std::vector<uint8_t> used(function.registers.size());
    auto kept = function.code.end();
    for (auto each = function.code.rbegin(); each != function.code.rend(); ++each) {
        const Virtual result = each->result;
        const bool isUnused = result != kNone && !used[result] && function.registers[result].source != Source::Variable;
        if (isUnused && each->code != Code::Atomic) continue;
        function.forEachUse(*each, [&](Virtual value) { used[value] = true; });
        *--kept = *each;
    }
    function.code.erase(function.code.begin(), kept);
}

void coalesceCopies(MachineFunction& function) { Coalescer(function).run(); }

}  // namespace tessera::codegen
