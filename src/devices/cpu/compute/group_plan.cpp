#include "devices/cpu/compute/group_plan.h"

#include <algorithm>
#include <utility>

#include "ir/op_info.h"

namespace tessera::cpu {
namespace {

constexpr uint32_t kTooCostly = 12;

uint32_t ownCost(const ir::Instruction& instruction) {
    if (instruction.op == ir::Op::Constant) return 0;
    return info(instruction.op).effect == ir::Effect::Pure && instruction.op != ir::Op::Texture ? 1 : kTooCostly;
}

}  // namespace

GroupPlan::GroupPlan(const ir::Function& function) : regions_(function), notes_(function.code.size()) {
    findCuts(function);
    uint32_t piece = 0;
    for (ir::Value value = 0; value < notes_.size(); ++value) {
        const ir::Instruction& instruction = function.code[value];
        Note& note = notes_[value];
        note.piece = piece;
        note.cost = ownCost(instruction);
        for (const ir::Value operand : instruction.operands) {
            if (operand == ir::kNoValue || isCut(operand)) continue;
            note.cost = std::min(note.cost + notes_[operand].cost, kTooCostly);
            if (notes_[operand].piece != piece) keep(function, operand);
        }
        piece += note.isCut ? 1 : 0;
    }
}

void GroupPlan::findCuts(const ir::Function& function) {
    for (ir::Value value = 0; value < notes_.size(); ++value) {
        if (function.code[value].op != ir::Op::Barrier) continue;
        notes_[value].isCut = true;
        for (ir::Value arm = regions_.armOf(value); arm != ir::kNoValue && !isCut(arm); arm = regions_.armOf(arm)) {
            const ir::Value head = function.code[arm].op == ir::Op::Else ? regions_.headOf(arm) : arm;
            for (const ir::Value cut : {head, regions_.closerOf(head), regions_.endOf(head)}) notes_[cut].isCut = true;
            cutsRegions_ = true;
        }
    }
}

// What is only put together from other values is put together again.
void GroupPlan::keep(const ir::Function& function, ir::Value value) {
    Note& note = notes_[value];
    if (std::exchange(note.isKept, true) || note.cost < kTooCostly) return;
    const ir::Instruction& instruction = function.code[value];
    if (instruction.type == ir::Type::Pointer || instruction.op == ir::Op::Tuple ||
        instruction.op == ir::Op::MakeDouble) {
        for (const ir::Value operand : instruction.operands)
            if (operand != ir::kNoValue) keep(function, operand);
        return;
    }
    note.word = static_cast<uint32_t>(savedWords_);
    const unsigned words = instruction.type == ir::Type::Tuple ? 4 : instruction.type == ir::Type::Double ? 2 : 1;
    savedWords_ += instruction.op == ir::Op::Array ? instruction.immediate : words;
}

}  // namespace tessera::cpu
