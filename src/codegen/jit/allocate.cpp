// Register allocation within straight code.
#include <algorithm>
#include <cassert>

#include "codegen/jit/allocator.h"
#include "codegen/jit/stages.h"

namespace tessera::codegen {
namespace {

constexpr int32_t kNoSlot = -1;
// A value that is needed again this soon is worth a register, if this many are free.
constexpr uint32_t kSoon = 32;
constexpr int kPlentyFree = 4;

}  // namespace

Allocator::Allocator(const MachineFunction& function, const InstructionSet& set, Assembler& assembler)
    : function_(function),
      set_(set),
      assembler_(assembler),
      liveness_(function),
      nextUses_(function),
      registerOf_(function.registers.size(), kNowhere),
      slots_(function.registers.size(), kNoSlot),
      labels_(function.labelCount),
      scores_(function.registers.size()) {
    measureLoops();
}

uint32_t Allocator::run() {
    for (; position_ < function_.code.size(); ++position_) {
        const MachineInstruction& instruction = function_.code[position_];
        pinned_ = {};
        if (instruction.code == Code::Label) {
            bind(instruction.immediate);
        } else if (instruction.code == Code::Jump) {
            jump(instruction);
        } else if (!reachable_ || instruction.code == Code::Define) {
            continue;
        } else if (instruction.code == Code::Loop) {
            enterLoop(instruction.immediate);
        } else if (instruction.code == Code::Branch) {
            branch(instruction);
        } else if (instruction.code == Code::Copy) {
            allocateCopy(instruction);
        } else {
            allocateInstruction(instruction);
        }
    }
    assembler_.emitReturn();
    linkEdges();
    return frameBytes_;
}

// A value keeps its slot for its whole live range, since paths differ in when they spill it.
Operand Allocator::slotOf(Virtual value) {
    const VirtualRegister& description = function_.registers[value];
    if (description.source == Source::Argument) {
        return {Operand::Slot, 0, static_cast<int32_t>(description.value * sizeof(void*))};
    }
    int32_t& slot = slots_[value];
    if (slot != kNoSlot) return {Operand::Slot, 0, slot};

    const bool isVector = description.bank == Bank::Vector;
    SlotPool& pool = slotPools_[isVector];
    if (!pool.empty() && pool.top().first < liveness_.ranges[value].begin) {
        slot = pool.top().second;
        pool.pop();
    } else if (isVector || nextWord_ % set_.vectorBytes() == 0) {
        const uint32_t size = set_.vectorBytes(), begin = (frameBytes_ + size - 1) / size * size;
        frameBytes_ = begin + size;
        slot = static_cast<int32_t>(begin);
        if (!isVector) nextWord_ = begin + sizeof(void*);
    } else {
        slot = static_cast<int32_t>(nextWord_);
        nextWord_ += sizeof(void*);
    }
    pool.emplace(endOf(value), slot);
    return {Operand::Slot, 0, slot};
}

// Where a value is when it has no register.
Operand Allocator::homeOf(Virtual value) {
    const VirtualRegister& description = function_.registers[value];
    const auto bits = static_cast<int32_t>(description.value);
    if (description.source == Source::Constant) return {Operand::Constant, 0, bits};
    if (description.source == Source::Memory) return {Operand::Word, load(description.base).number, bits};
    return slotOf(value);
}

void Allocator::hold(Virtual value, unsigned number, bool dirty) {
    File& file = fileOf(value);
    file.taken |= 1u << number;
    file.dirty |= uint32_t{dirty} << number;
    file.holders[number] = value;
    registerOf_[value] = static_cast<uint8_t>(number);
}

void Allocator::release(Virtual value) {
    if (registerOf_[value] == kNowhere) return;
    File& file = fileOf(value);
    file.taken &= ~(1u << registerOf_[value]);
    file.dirty &= file.taken;
    registerOf_[value] = kNowhere;
}

void Allocator::save(Virtual value) {
    const unsigned number = registerOf_[value];
    if (number == kNowhere || (fileOf(value).dirty >> number & 1) == 0) return;
    assembler_.move(bankOf(value), slotOf(value), inRegister(number));
    fileOf(value).dirty &= ~(1u << number);
}

// Returns a free register.
unsigned Allocator::makeRoom(Bank bank) {
    if (const uint32_t free = freeIn(bank)) return std::countr_zero(free);
    const File& file = state_[indexOf(bank)];
    const uint32_t loopEnd = loops_.empty() ? NextUses::kNever : liveness_.labels[loops_.back()].loopEnd;
    const File* header = loops_.empty() ? nullptr : &labels_[loops_.back()].state[indexOf(bank)];
    unsigned victim = kNowhere;
    uint64_t highest = 0;
    forEachBit(file.taken & ~pinned_[indexOf(bank)], [&](unsigned number) {
        const Virtual value = file.holders[number];
        uint32_t next = nextUses_.after(value, position_);
        if (header && (header->taken >> number & 1) != 0 && header->holders[number] == value) {
            next = std::min(next, loopEnd);
        }
        // One that needs no store goes at half the distance.
        const uint64_t score = uint64_t{next - position_} << ((~file.dirty >> number) & 1);
        if (score >= highest) {
            highest = score;
            victim = number;
        }
    });
    assert(victim != kNowhere);
    save(file.holders[victim]);
    release(file.holders[victim]);
    return victim;
}

// Into a register, which the current instruction keeps.
Operand Allocator::load(Virtual value) {
    const Bank bank = bankOf(value);
    if (registerOf_[value] == kNowhere) {
        const Operand home = homeOf(value);
        hold(value, makeRoom(bank), false);
        assembler_.move(bank, inRegister(registerOf_[value]), home);
    }
    pinned_[indexOf(bank)] |= 1u << registerOf_[value];
    return inRegister(registerOf_[value]);
}

// The operand to leave in memory, or -1.
int Allocator::chooseFolded(const MachineInstruction& instruction, const Constraints& constraints) {
    int chosen = -1;
    uint32_t latest = 0;
    forEachBit(constraints.foldable, [&](unsigned i) {
        const Virtual value = instruction.operands[i];
        if (value == kNone || registerOf_[value] != kNowhere) return;
        const Source source = function_.registers[value].source;
        if (source == Source::Memory && !constraints.foldsWords) return;
        if (source == Source::Constant && (constraints.immediate >> i & 1) != 0) return;
        const uint32_t next = nextUses_.after(value, position_);
        if (next - position_ < kSoon && std::popcount(freeIn(bankOf(value))) >= kPlentyFree) return;
        if (next >= latest) {
            latest = next;
            chosen = static_cast<int>(i);
        }
    });
    return chosen;
}

Operands Allocator::prepareOperands(const MachineInstruction& instruction, const Constraints& constraints) {
    function_.forEachUse(instruction, [&](Virtual value) {
        if (registerOf_[value] != kNowhere) pinned_[indexOf(bankOf(value))] |= 1u << registerOf_[value];
    });
    const int folded = chooseFolded(instruction, constraints);
    Operands operands;
    for (int i = 0; i < 4; ++i) {
        const Virtual value = instruction.operands[i];
        if (value == kNone) continue;
        const bool isImmediate =
            (constraints.immediate >> i & 1) != 0 && function_.registers[value].source == Source::Constant;
        if ((constraints.inSlot >> i & 1) != 0) {
            save(value);
            operands[i] = slotOf(value);
        } else {
            operands[i] = i == folded || isImmediate ? homeOf(value) : load(value);
        }
    }
    return operands;
}

void Allocator::releaseDead(const MachineInstruction& instruction) {
    function_.forEachUse(instruction, [&](Virtual value) {
        if (endOf(value) <= position_) release(value);
    });
}

void Allocator::allocateInstruction(const MachineInstruction& instruction) {
    const Constraints constraints = assembler_.constraints(instruction);
    const Operands operands = prepareOperands(instruction, constraints);
    const Virtual result = instruction.result;
    unsigned number = result == kNone ? 0 : registerOf_[result];
    releaseDead(instruction);
    if (number == kNowhere) {
        forEachBit(constraints.tied, [&](unsigned i) {
            const bool isFree = operands[i].isRegister() && (freeIn(instruction.bank) >> operands[i].number & 1) != 0;
            if (isFree && number == kNowhere) number = operands[i].number;
        });
        pinned_ = {};
        if (number == kNowhere) number = makeRoom(instruction.bank);
    }
    assembler_.emit(instruction, number, operands);
    if (result == kNone) return;
    hold(result, number, true);
    if (endOf(result) <= position_) release(result);
}

void Allocator::allocateCopy(const MachineInstruction& instruction) {
    const Virtual to = instruction.result, from = instruction.operands[0];
    const Operand source = registerOf_[from] == kNowhere ? homeOf(from) : load(from);
    releaseDead(instruction);
    if (endOf(to) <= position_) return release(to);
    unsigned number = registerOf_[to];
    if (number == kNowhere) {
        number = source.isRegister() && registerOf_[from] == kNowhere ? source.number : makeRoom(instruction.bank);
    }
    if (!source.isRegister(number)) assembler_.move(instruction.bank, inRegister(number), source);
    hold(to, number, true);
}

uint32_t allocateAndEmit(const MachineFunction& function, const InstructionSet& set, Assembler& assembler) {
    return Allocator(function, set, assembler).run();
}

}  // namespace tessera::codegen
