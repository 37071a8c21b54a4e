// The register allocator, as allocate.cpp (straight code) and allocate_flow.cpp (jumps and loops) share it.
//
// One pass over the code, which emits as it goes. Each live value is in a register, in its slot of the frame, or in
// both; when registers run out, the value that is needed last gives way. The first jump to a label fixes what the
// registers hold there, and every other way in moves values to match.
#pragma once

#include <bit>
#include <queue>

#include "codegen/jit/assembler.h"
#include "codegen/jit/liveness.h"

namespace tessera::codegen {

template <class Visit>
void forEachBit(uint32_t bits, Visit visit) {
    for (; bits != 0; bits &= bits - 1) visit(static_cast<unsigned>(std::countr_zero(bits)));
}

class Allocator {
public:
    Allocator(const MachineFunction& function, const InstructionSet& set, Assembler& assembler);
    uint32_t run();

private:
    static constexpr uint8_t kNowhere = 0xff;

    // One bank's registers. The sets have one bit for each.
    struct File {
        uint32_t taken = 0;
        uint32_t dirty = 0;  // the slot does not have the value
        std::array<Virtual, 32> holders;

        uint8_t find(Virtual value) const;
    };
    using State = std::array<File, kBankCount>;

    struct Move {
        Bank bank;
        Operand to, from;
    };

    struct Label {
        bool hasState = false;
        State state;
        uint32_t address = 0;
    };

    // A jump to link at the end, by way of moves_[firstMove, endMove) if there are any.
    struct Edge {
        uint32_t jumpEnd, label, firstMove, endMove;
    };

    // Slots of one size, with the one whose value dies first on top.
    using SlotPool =
        std::priority_queue<std::pair<uint32_t, int32_t>, std::vector<std::pair<uint32_t, int32_t>>, std::greater<>>;

    static size_t indexOf(Bank bank) { return static_cast<size_t>(bank); }
    static Operand inRegister(unsigned number) { return {Operand::Register, static_cast<uint8_t>(number)}; }
    Bank bankOf(Virtual value) const { return function_.registers[value].bank; }
    File& fileOf(Virtual value) { return state_[indexOf(bankOf(value))]; }
    uint32_t endOf(Virtual value) const { return liveness_.ranges[value].end; }
    uint32_t freeIn(Bank bank) const { return set_.allocatable[indexOf(bank)] & ~state_[indexOf(bank)].taken; }

    // allocate.cpp
    Operand slotOf(Virtual value);
    Operand homeOf(Virtual value);
    void hold(Virtual value, unsigned number, bool dirty);
    void release(Virtual value);
    void save(Virtual value);
    unsigned makeRoom(Bank bank);
    Operand load(Virtual value);
    int chooseFolded(const MachineInstruction& instruction, const Constraints& constraints);
    Operands prepareOperands(const MachineInstruction& instruction, const Constraints& constraints);
    void releaseDead(const MachineInstruction& instruction);
    void allocateInstruction(const MachineInstruction& instruction);
    void allocateCopy(const MachineInstruction& instruction);

    // allocate_flow.cpp
    void measureLoops();
    void adopt(const State& state);
    void planMoves(const State& target, uint32_t position);
    void planShuffle(Bank bank, const File& target);
    void planLoad(Virtual value, unsigned number, const State& target);
    void conform(const State& target, uint32_t position);
    bool fixState(uint32_t label);
    void jump(const MachineInstruction& instruction);
    void branch(const MachineInstruction& instruction);
    void bind(uint32_t label);
    void enterLoop(uint32_t label);
    std::vector<Virtual> rankForLoop(LabelPlace loop);
    void linkEdges();

    const MachineFunction& function_;
    const InstructionSet& set_;
    Assembler& assembler_;
    const Liveness liveness_;
    NextUses nextUses_;

    uint32_t position_ = 0;
    bool reachable_ = true;
    State state_;
    std::array<uint32_t, kBankCount> pinned_ = {};  // by the current instruction
    std::vector<uint8_t> registerOf_;

    std::vector<int32_t> slots_;
    std::array<SlotPool, 2> slotPools_;  // words, then vectors
    uint32_t frameBytes_ = kArgumentCount * sizeof(void*), nextWord_ = 0;

    std::vector<Label> labels_;
    std::vector<uint32_t> loops_;                            // the open ones' labels
    std::vector<std::array<int, kBankCount>> loopPressure_;  // by label: the most values born in it that live at once
    std::vector<uint32_t> scores_;
    std::vector<Move> moves_;
    std::vector<Edge> edges_;
};

}  // namespace tessera::codegen
