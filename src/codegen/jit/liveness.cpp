// Live ranges and next uses.
#include "codegen/jit/liveness.h"

namespace tessera::codegen {

Liveness::Liveness(const MachineFunction& function) : ranges(function.registers.size()), labels(function.labelCount) {
    const std::vector<MachineInstruction>& code = function.code;
    for (auto i = static_cast<uint32_t>(code.size()); i-- > 0;) {
        if (code[i].result != kNone) ranges[code[i].result].begin = i;
        if (code[i].code == Code::Label || code[i].code == Code::Loop) labels[code[i].immediate].position = i;
        if (code[i].code == Code::Jump && labels[code[i].immediate].position == 0)
            labels[code[i].immediate].loopEnd = i;
    }

    std::vector<LabelPlace> loops;
    for (uint32_t i = 0; i < code.size(); ++i) {
        const auto mention = [&](Virtual value) {
            LiveRange& range = ranges[value];
            if (range.end >= i) return;
            range.end = i;
            for (auto loop = loops.rbegin(); loop != loops.rend() && loop->position >= range.begin; ++loop) {
                range.end = loop->loopEnd;
            }
        };
        function.forEachUse(code[i], mention);
        if (code[i].result != kNone) mention(code[i].result);
        if (code[i].code == Code::Loop) loops.push_back(labels[code[i].immediate]);
        if (!loops.empty() && loops.back().loopEnd == i) loops.pop_back();
    }
}

NextUses::NextUses(const MachineFunction& function) : cursors_(function.registers.size()) {
    for (const MachineInstruction& instruction : function.code) {
        function.forEachUse(instruction, [&](Virtual value) { ++cursors_[value]; });
    }
    uint32_t total = 0;
    for (uint32_t& cursor : cursors_) {
        cursor += total;
        total = cursor + 1;
    }
    positions_.assign(total, kNever);
    for (auto i = static_cast<uint32_t>(function.code.size()); i-- > 0;) {
        function.forEachUse(function.code[i], [&](Virtual value) { positions_[--cursors_[value]] = i; });
    }
}

}  // namespace tessera::codegen
