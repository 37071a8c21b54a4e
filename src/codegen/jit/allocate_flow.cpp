// Register allocation across jumps and loops.
#include <algorithm>

#include "codegen/jit/allocator.h"

namespace tessera::codegen {
namespace {

constexpr Bank kBanks[] = {Bank::Scalar, Bank::Vector, Bank::Mask};
// Registers that a loop leaves free for operands on their way from memory.
constexpr int kHeadroom[] = {1, 2, 0};

}  // namespace

uint8_t Allocator::File::find(Virtual value) const {
    uint8_t found = kNowhere;
    forEachBit(taken, [&](unsigned number) {
        if (holders[number] == value) found = static_cast<uint8_t>(number);
    });
    return found;
}

void Allocator::measureLoops() {
    using Counts = std::array<int, kBankCount>;
    std::vector<Counts> changes(function_.code.size() + 1);
    for (Virtual value = 0; value < function_.registers.size(); ++value) {
        if (function_.registers[value].isRereadable()) continue;
        ++changes[liveness_.ranges[value].begin][indexOf(bankOf(value))];
        --changes[endOf(value)][indexOf(bankOf(value))];
    }
    loopPressure_.resize(function_.labelCount);
    std::vector<std::pair<uint32_t, Counts>> open;  // label, and what was alive at its start
    Counts alive = {};
    for (uint32_t i = 0; i < function_.code.size(); ++i) {
        if (!open.empty() && liveness_.labels[open.back().first].loopEnd == i) open.pop_back();
        for (size_t bank = 0; bank < kBankCount; ++bank) {
            alive[bank] += changes[i][bank];
            if (changes[i][bank] <= 0) continue;
            for (const auto& [label, before] : open) {
                loopPressure_[label][bank] = std::max(loopPressure_[label][bank], alive[bank] - before[bank]);
            }
        }
        if (function_.code[i].code == Code::Loop) open.emplace_back(function_.code[i].immediate, alive);
    }
}

void Allocator::adopt(const State& state) {
    for (const File& file : state_) {
        forEachBit(file.taken, [&](unsigned number) { registerOf_[file.holders[number]] = kNowhere; });
    }
    state_ = state;
    for (const File& file : state_) {
        forEachBit(file.taken,
                   [&](unsigned number) { registerOf_[file.holders[number]] = static_cast<uint8_t>(number); });
    }
}

// Appends to moves_ what turns the current state into `target`, for the values that are alive at `position`.
void Allocator::planMoves(const State& target, uint32_t position) {
    for (const Bank bank : kBanks) {
        const File &now = state_[indexOf(bank)], &then = target[indexOf(bank)];
        forEachBit(now.dirty, [&](unsigned number) {
            const Virtual value = now.holders[number];
            if (endOf(value) < position || liveness_.ranges[value].begin > position) return;
            const unsigned destination = then.find(value);
            if (destination == kNowhere || (then.dirty >> destination & 1) == 0) {
                moves_.push_back({bank, slotOf(value), inRegister(number)});
            }
        });
        planShuffle(bank, then);
        forEachBit(then.taken, [&](unsigned number) {
            if (registerOf_[then.holders[number]] == kNowhere) planLoad(then.holders[number], number, target);
        });
    }
}

// The moves between registers, which happen as if all at once.
void Allocator::planShuffle(Bank bank, const File& target) {
    std::array<uint8_t, 32> sources = {};
    uint32_t pending = 0, read = 0;
    forEachBit(target.taken, [&](unsigned number) {
        sources[number] = registerOf_[target.holders[number]];
        if (sources[number] == kNowhere || sources[number] == number) return;
        pending |= 1u << number;
        read |= 1u << sources[number];
    });
    while (pending != 0) {
        const uint32_t ready = pending & ~read;
        const unsigned number = std::countr_zero(ready != 0 ? ready : pending);
        if (ready != 0) {
            moves_.push_back({bank, inRegister(number), inRegister(sources[number])});
            pending &= ~(1u << number);
            read &= ~(1u << sources[number]);
            continue;
        }
        // Only cycles are left.
        const uint8_t scratch = set_.scratch[indexOf(bank)];
        forEachBit(pending, [&](unsigned to) {
            if (sources[to] != number) return;
            moves_.push_back({bank, inRegister(scratch), inRegister(number)});
            sources[to] = scratch;
        });
        read &= ~(1u << number);
    }
}

void Allocator::planLoad(Virtual value, unsigned number, const State& target) {
    const VirtualRegister& description = function_.registers[value];
    if (description.source != Source::Memory)
        return moves_.push_back({description.bank, inRegister(number), homeOf(value)});
    uint8_t base = target[indexOf(Bank::Scalar)].find(description.base);
    if (base == kNowhere) {
        base = set_.scratch[indexOf(Bank::Scalar)];
        moves_.push_back({Bank::Scalar, inRegister(base), slotOf(description.base)});
    }
    moves_.push_back(
        {Bank::Vector, inRegister(number), {Operand::Word, base, static_cast<int32_t>(description.value)}});
}

void Allocator::conform(const State& target, uint32_t position) {
    const size_t first = moves_.size();
    planMoves(target, position);
    for (size_t i = first; i < moves_.size(); ++i) assembler_.move(moves_[i].bank, moves_[i].to, moves_[i].from);
    moves_.resize(first);
    adopt(target);
}

// Gives a label the current state, unless it has one.
bool Allocator::fixState(uint32_t label) {
    if (labels_[label].hasState) return false;
    labels_[label] = {true, state_};
    for (File& file : labels_[label].state) {
        forEachBit(file.taken, [&](unsigned number) {
            if (endOf(file.holders[number]) < liveness_.labels[label].position) file.taken &= ~(1u << number);
        });
        file.dirty &= file.taken;
    }
    return true;
}

void Allocator::jump(const MachineInstruction& instruction) {
    const auto label = static_cast<uint32_t>(instruction.immediate);
    if (!loops_.empty() && loops_.back() == label) loops_.pop_back();
    if (!reachable_) return;
    if (!fixState(label)) conform(labels_[label].state, liveness_.labels[label].position);
    assembler_.emit(instruction, 0, {});
    edges_.push_back({assembler_.position(), label, 0, 0});
    reachable_ = false;
}

void Allocator::branch(const MachineInstruction& instruction) {
    const auto label = static_cast<uint32_t>(instruction.immediate);
    assembler_.emit(instruction, 0, prepareOperands(instruction, assembler_.constraints(instruction)));
    releaseDead(instruction);
    const auto firstMove = static_cast<uint32_t>(moves_.size());
    if (!fixState(label)) planMoves(labels_[label].state, liveness_.labels[label].position);
    edges_.push_back({assembler_.position(), label, firstMove, static_cast<uint32_t>(moves_.size())});
}

void Allocator::bind(uint32_t label) {
    State& state = labels_[label].state;
    if (reachable_ && !fixState(label)) {
        // A value that the jumps also have in memory need not come back to its register.
        for (File& file : state) {
            forEachBit(file.taken & ~file.dirty, [&](unsigned number) {
                if (registerOf_[file.holders[number]] == kNowhere) file.taken &= ~(1u << number);
            });
        }
        conform(state, position_);
    }
    reachable_ = labels_[label].hasState;
    if (reachable_) adopt(state);
    labels_[label].address = assembler_.position();
}

// The values from before a loop that might have a register all through it, the most deserving first.
std::vector<Virtual> Allocator::rankForLoop(LabelPlace loop) {
    std::vector<Virtual> candidates;
    const auto credit = [&](Virtual value, uint32_t score) {
        if (liveness_.ranges[value].begin > loop.position) return;
        if (scores_[value] == 0) candidates.push_back(value);
        scores_[value] += score;
    };
    for (uint32_t i = loop.position; i < loop.loopEnd; ++i) {
        const MachineInstruction& instruction = function_.code[i];
        function_.forEachUse(instruction, [&](Virtual value) {
            const VirtualRegister& description = function_.registers[value];
            if (!description.isRereadable()) return credit(value, 4);
            if (description.bank == Bank::Vector) credit(value, 2);
        });
        if (instruction.result != kNone) credit(instruction.result, 32);
    }
    for (const File& file : state_) {
        forEachBit(file.dirty, [&](unsigned number) { credit(file.holders[number], 1); });
    }
    std::ranges::sort(candidates,
                      [&](Virtual a, Virtual b) { return std::pair(scores_[b], a) < std::pair(scores_[a], b); });
    return candidates;
}

void Allocator::enterLoop(uint32_t label) {
    const std::vector<Virtual> candidates = rankForLoop(liveness_.labels[label]);
    State header;
    for (const Bank bank : kBanks) {
        const size_t index = indexOf(bank);
        const int room = std::popcount(set_.allocatable[index]) - loopPressure_[label][index] - kHeadroom[index];
        File& file = header[index];
        std::array<Virtual, 32> newcomers = {};
        int kept = 0, newcomerCount = 0;
        for (const Virtual value : candidates) {
            if (bankOf(value) != bank || kept >= room) continue;
            ++kept;
            if (const unsigned number = registerOf_[value]; number != kNowhere) {
                file.taken |= 1u << number;
                file.holders[number] = value;
            } else {
                newcomers[newcomerCount++] = value;
            }
        }
        file.dirty = state_[index].dirty & file.taken;
        for (const Virtual value : std::span(newcomers).first(newcomerCount)) {
            const int number = 31 - std::countl_zero(set_.allocatable[index] & ~file.taken);
            file.taken |= 1u << number;
            file.holders[number] = value;
        }
        forEachBit(file.taken, [&](unsigned number) {
            file.dirty |= uint32_t{function_.registers[file.holders[number]].source == Source::Variable} << number;
        });
    }
    for (const Virtual value : candidates) scores_[value] = 0;
    conform(header, position_);
    labels_[label] = {true, header, assembler_.position()};
    loops_.push_back(label);
}

void Allocator::linkEdges() {
    for (const Edge& edge : edges_) {
        uint32_t jumpEnd = edge.jumpEnd;
        if (edge.firstMove != edge.endMove) {
            assembler_.link(jumpEnd, assembler_.position());
            for (uint32_t i = edge.firstMove; i < edge.endMove; ++i) {
                assembler_.move(moves_[i].bank, moves_[i].to, moves_[i].from);
            }
            assembler_.emit({.code = Code::Jump}, 0, {});
            jumpEnd = assembler_.position();
        }
        assembler_.link(jumpEnd, labels_[edge.label].address);
    }
}

}  // namespace tessera::codegen
