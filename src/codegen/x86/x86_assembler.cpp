// The two x86 instruction sets: their registers, their operand rules, and which processors have them.
#if defined(__x86_64__)
#include "codegen/x86/x86_assembler.h"

#include <xbyak/xbyak_util.h>

namespace tessera::codegen {
namespace x86 {
namespace {

constexpr size_t kInitialCodeBytes = 32 << 10;
constexpr int kCalleeSaved[] = {Xbyak::Operand::RBX, Xbyak::Operand::RBP, Xbyak::Operand::R12,
                                Xbyak::Operand::R13, Xbyak::Operand::R14, Xbyak::Operand::R15};
constexpr uint32_t kScalars = 0xffff & ~(1 << kScalarScratch | 1 << Xbyak::Operand::RSP | 1 << Xbyak::Operand::RBP);

template <bool kWide>
constexpr InstructionSet kSet = {
    .name = kWide ? "avx512" : "avx2",
    .objdumpMachine = "i386:x86-64",
    .lanes = kWide ? 16 : 8,
    .allocatable = {kScalars, (1u << vectorScratch(kWide)) - 1, kWide ? 0x7e : 0},
    .scratch = {kScalarScratch, vectorScratch(kWide), kMaskScratch},
    .hasTernaryLogic = kWide,
    .permutedWords = 8,
    .makeAssembler = []() -> std::unique_ptr<Assembler> { return std::make_unique<X86Assembler>(kWide); },
};

Constraints scalarConstraints(Code code) {
    switch (code) {
    case Code::Ballot:
    case Code::Prefetch:
    case Code::Atomic:
    case Code::FirstLane: return {};
    case Code::FirstWhere: return {.inSlot = 0b01};
    case Code::OffsetQuadwords: return {.foldable = 0b010};
    case Code::Offset:
    case Code::Load: return {.foldable = 0b010, .immediate = 0b010};
    case Code::Store: return {.foldable = 0b010, .immediate = 0b110};
    case Code::Select: return {.foldable = 0b1111, .immediate = 0b1110, .tied = 0b1100};
    case Code::ShiftLeft:
    case Code::ShiftRight:
    case Code::ShiftRightSigned: return {.foldable = 0b01, .immediate = 0b10, .tied = 0b01};
    default: return {.foldable = 0b11, .immediate = 0b11, .tied = 0b11};
    }
}

}  // namespace

X86Assembler::X86Assembler(bool wide)
    : CodeGenerator(kInitialCodeBytes, Xbyak::AutoGrow, this),
      wide_(wide),
      laneCount_(wide ? 16 : 8),
      scratch_(vector(vectorScratch(wide))) {
    L(start_);
    for (const int saved : kCalleeSaved) push(Reg64(saved));
    mov(rbp, rdi);
}

void X86Assembler::emitReturn() {
    for (size_t i = std::size(kCalleeSaved); i-- > 0;) pop(Reg64(kCalleeSaved[i]));
    vzeroupper();
    ret();
}

Constraints X86Assembler::constraints(const MachineInstruction& instruction) const {
    const Code code = instruction.code;
    if (instruction.bank == Bank::Scalar) return scalarConstraints(code);
    if (instruction.isOnDoubles()) return {.tied = static_cast<uint8_t>(code == Code::DFma ? 0b111 : 0)};
    const auto folding = [&](unsigned positions, uint8_t tied = 0) {
        return Constraints{
            .foldable = static_cast<uint8_t>(positions), .foldsWords = wide_ && !isPacked(code), .tied = tied};
    };
    if (isComparison(code)) return folding(code == Code::ILess && !wide_ ? 0b01 : 0b11);
    if (instruction.bank == Bank::Mask) return {.immediate = static_cast<uint8_t>(code == Code::Xor ? 0b10 : 0)};
    switch (code) {
    case Code::PermutePair: return {.tied = 0b011};
    case Code::TernaryLogic:
    case Code::Fma: return folding(0b111, 0b111);
    case Code::Select: return wide_ ? folding(0b110, 0b100) : folding(0b010);
    case Code::AndNot: return folding(0b01);
    case Code::Splat: return {.foldable = 0b1};
    case Code::Gather: return {.inSlot = 0b10};
    case Code::Scatter: return {.inSlot = static_cast<uint8_t>(wide_ && instruction.size == 4 ? 0 : 0b1110)};
    case Code::Branch:
    case Code::HalfToFloat:
    case Code::FloatToHalf:
    case Code::PickBytes:
    case Code::LoadPermuted:
    case Code::LoadLanes:
    case Code::StoreLanes:
    case Code::LoadQuads:
    case Code::StoreQuad: return {};
    case Code::ShiftLeft:
    case Code::ShiftRight:
    case Code::ShiftRightSigned: return folding(instruction.operands[1] == kNone && wide_ ? 0b01 : 0b10);
    default: return folding(instruction.operands[1] == kNone ? 0b01 : isCommutative(code) ? 0b11 : 0b10);
    }
}

void X86Assembler::emit(const MachineInstruction& instruction, unsigned result, const Operands& operands) {
    const Code code = instruction.code;
    if (instruction.isFlow()) return emitBranch(instruction, operands);
    if (instruction.bank == Bank::Scalar) return emitScalar(instruction, result, operands);
    if (instruction.isOnDoubles()) return emitDouble(instruction, vector(result), operands);
    if (isComparison(code)) return vectorCompare(code, result, operands[0], operands[1]);
    if (instruction.bank == Bank::Mask) return emitMask(code, Opmask(static_cast<int>(result)), operands);
    instruction.accessesVectorMemory() ? emitMemory(instruction, vector(result), operands)
                                       : emitVector(instruction, vector(result), operands);
}

void X86Assembler::move(Bank bank, Operand to, Operand from) {
    if (from.isRegister() && to.isRegister(from.number)) return;
    bank == Bank::Scalar ? moveScalar(to, from) : bank == Bank::Vector ? moveVector(to, from) : moveMask(to, from);
}

}  // namespace x86

std::vector<const InstructionSet*> hostInstructionSets() {
    using Cpu = Xbyak::util::Cpu;
    const Cpu cpu;
    std::vector<const InstructionSet*> sets;
    if (!cpu.has(Cpu::tAVX2) || !cpu.has(Cpu::tFMA) || !cpu.has(Cpu::tF16C) || !cpu.has(Cpu::tBMI2)) return sets;
    if (cpu.has(Cpu::tAVX512F) && cpu.has(Cpu::tAVX512BW) && cpu.has(Cpu::tAVX512DQ) && cpu.has(Cpu::tAVX512VL)) {
        sets.push_back(&x86::kSet<true>);
    }
    sets.push_back(&x86::kSet<false>);
    return sets;
}

}  // namespace tessera::codegen
#endif
