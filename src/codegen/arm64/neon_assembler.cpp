// AArch64: the instruction set's description, general registers and branches.
#if defined(__aarch64__)
#include "codegen/arm64/neon_assembler.h"

namespace tessera::codegen {
namespace arm64 {
namespace {

// x19 to x28, and the low halves of v8 to v15.
constexpr unsigned kFirstSavedScalar = 19, kSavedScalars = 10, kFirstSavedVector = 8, kSavedVectors = 8;
constexpr int32_t kSavedBytes = 8 * (kSavedScalars + kSavedVectors);

constexpr InstructionSet kNeon = {
    .name = "neon",
    .objdumpMachine = "aarch64",
    .lanes = kLanes,
    .allocatable = {((1u << kCodeStart) - 2) | ((1u << kSavedScalars) - 1) << kFirstSavedScalar, (1u << kIndices) - 1,
                    0},
    .scratch = {kScalarScratch, kScratch, 0},
    .permutedWords = 16,
    .makeAssembler = []() -> std::unique_ptr<Assembler> { return std::make_unique<NeonAssembler>(); },
};

unsigned conditionCode(Condition condition) {
    constexpr unsigned kCodes[] = {0x0, 0x1, 0xb, 0xa, 0x3, 0x2};
    return kCodes[static_cast<size_t>(condition)];
}

bool isSmallConstant(Operand operand) {
    return operand.kind == Operand::Constant && operand.value >= 0 && operand.value < 4096;
}

}  // namespace

NeonAssembler::NeonAssembler() {
    put(kAdr | kCodeStart);
    addOffset(kStackPointer, kStackPointer, -kSavedBytes);
    transferSavedRegisters(false);
}

void NeonAssembler::emitReturn() {
    transferSavedRegisters(true);
    addOffset(kStackPointer, kStackPointer, kSavedBytes);
    put(kRet);
}

void NeonAssembler::transferSavedRegisters(bool loads) {
    for (unsigned i = 0; i < kSavedScalars + kSavedVectors; ++i) {
        const bool isVector = i >= kSavedScalars;
        const unsigned number = isVector ? kFirstSavedVector + i - kSavedScalars : kFirstSavedScalar + i;
        transfer({loads, isVector, 8}, number, kStackPointer, static_cast<int32_t>(8 * i));
    }
}

Assembly NeonAssembler::finish() {
    return {pool_.bytes(), {reinterpret_cast<const uint8_t*>(words().data()), position()}};
}

Constraints NeonAssembler::constraints(const MachineInstruction& instruction) const {
    if (instruction.code == Code::FirstWhere) return {.inSlot = 0b01};
    if (instruction.code == Code::Atomic) return {};
    if (instruction.bank == Bank::Scalar) return {.immediate = 0b10};
    if (instruction.code == Code::Fma || instruction.code == Code::DFma) return {.tied = 0b100};
    return {.tied = static_cast<uint8_t>(instruction.code == Code::Select ? 0b111 : 0)};
}

void NeonAssembler::emit(const MachineInstruction& instruction, unsigned result, const Operands& operands) {
    if (instruction.isFlow()) return emitBranch(instruction, operands);
    if (instruction.bank == Bank::Scalar) return emitScalar(instruction, result, operands);
    if (instruction.isOnDoubles()) return emitDouble(instruction, result, operands);
    instruction.accessesVectorMemory() ? emitMemory(instruction, result, operands)
                                       : emitVector(instruction, result, operands);
}

void NeonAssembler::move(Bank bank, Operand to, Operand from) {
    const bool isVector = bank == Bank::Vector;
    const unsigned bytes = isVector ? 16 : 8;
    if (!to.isRegister()) return transfer({false, isVector, bytes}, from.number, kFrame, to.value);
    const auto bits = static_cast<uint32_t>(from.value);
    switch (from.kind) {
    case Operand::Slot: return transfer({true, isVector, bytes}, to.number, kFrame, from.value);
    case Operand::Word: return splatFrom(to.number, from.number, from.value);
    case Operand::Constant: return isVector ? splatConstant(to.number, bits) : moveConstant(to.number, bits);
    default: return isVector ? copy(to.number, from.number) : put(kOrr64, to.number, kZeroRegister, from.number);
    }
}

unsigned NeonAssembler::inScalarRegister(Operand operand) {
    if (operand.isRegister()) return operand.number;
    moveConstant(kScalarScratch, static_cast<uint32_t>(operand.value));
    return kScalarScratch;
}

unsigned NeonAssembler::indexedBase(const Operands& operands) {
    if (!operands[1].present()) return operands[0].number;
    put(kAddSigned64, kScalarScratch, operands[0].number, inScalarRegister(operands[1]));
    return kScalarScratch;
}

void NeonAssembler::compare(Operand a, Operand b) {
    if (isSmallConstant(b)) return put(kSubsImmediate | b.value << 10, kZeroRegister, a.number);
    put(kSubs, kZeroRegister, a.number, inScalarRegister(b));
}

void NeonAssembler::emitScalar(const MachineInstruction& instruction, unsigned d, const Operands& operands) {
    const Operand a = operands[0], b = operands[1];
    const unsigned condition = conditionCode(instruction.condition);
    switch (instruction.code) {
    case Code::OffsetQuadwords: return put(kAddQuadwords64, d, a.number, b.number);
    case Code::Prefetch: return put(kPrefetch, 0, a.number);
    case Code::Offset:
        return b.isRegister() ? put(kAddSigned64, d, a.number, b.number) : addOffset(d, a.number, b.value);
    case Code::Load: return transfer({true, false, instruction.size}, d, indexedBase(operands), instruction.immediate);
    case Code::Store:
        return transfer({false, false, instruction.size}, operands[2].number, indexedBase(operands),
                        instruction.immediate);
    case Code::Atomic: return atomic(static_cast<ir::AtomicOp>(instruction.variant), d, operands);
    case Code::Fence: return put(kDmb);
    case Code::Select: compare(a, b); return put(kCsel64 | condition << 12, d, operands[2].number, operands[3].number);
    case Code::Compare: compare(a, b); return put(kCsinc | (condition ^ 1) << 12, d, kZeroRegister, kZeroRegister);
    case Code::FirstLane: return extractWord(d, a.number, 0);
    case Code::Ballot:
        loadPooled(kScratch, pool_.add(std::array{1u, 2u, 4u, 8u}));
        put(kAndLanes, kScratch, kScratch, a.number);
        put(kAddv, kScratch, kScratch);
        return extractWord(d, kScratch, 0);
    case Code::FirstWhere:
        put(kRbit, kScalarScratch, inScalarRegister(b));
        put(kClz, kScalarScratch, kScalarScratch);
        put(kUbfm | 30 << 16 | 1 << 10, kScalarScratch, kScalarScratch);  // the low two bits, times four
        put(kAddSigned64, kScalarScratch, kFrame, kScalarScratch);
        return transfer({true, false, 4}, d, kScalarScratch, a.value);
    default: return scalarBinary(instruction.code, d, a.number, b);
    }
}

void NeonAssembler::scalarBinary(Code code, unsigned d, unsigned a, Operand second) {
    const bool isSmall = isSmallConstant(second);
    const auto count = static_cast<uint32_t>(second.value) & 31;
    const auto withRegister = [&](Opcode opcode) { put(opcode, d, a, inScalarRegister(second)); };
    switch (code) {
    case Code::IAdd: return isSmall ? put(kAddImmediate | second.value << 10, d, a) : withRegister(kAdd);
    case Code::ISub: return withRegister(kSub);
    case Code::IMul: return withRegister(kMul);
    case Code::And: return withRegister(kAnd);
    case Code::Or: return withRegister(kOrr);
    case Code::Xor: return withRegister(kEor);
    case Code::ShiftLeft: return isSmall ? put(kUbfm | (31 - count) << 10, d, a, -count & 31) : withRegister(kLslv);
    case Code::ShiftRight: return isSmall ? put(kUbfm | 31 << 10, d, a, count) : withRegister(kLsrv);
    default: return isSmall ? put(kSbfm | 31 << 10, d, a, count) : withRegister(kAsrv);
    }
}

// With exclusive loads and stores, which every AArch64 processor has.
void NeonAssembler::atomic(ir::AtomicOp op, unsigned d, const Operands& operands) {
    const unsigned address = operands[0].number, operand = operands[1].number;
    put(kLdaxr, kScalarScratch, address);
    if (op == ir::AtomicOp::Add) {
        // The store's status needs a register, so the old word is worked out again.
        put(kAdd, kScalarScratch, kScalarScratch, operand);
        put(kStlxr, kScalarScratch, address, kOffsetScratch);
        put(kCbnz | nearField(-12) | kOffsetScratch);
        return put(kSub, d, kScalarScratch, operand);
    }
    put(kSubs, kZeroRegister, kScalarScratch, operands[2].number);
    put(kBCondition | nearField(12) | conditionCode(Condition::NotEqual));
    put(kStlxr, operand, address, kOffsetScratch);
    put(kCbnz | nearField(-16) | kOffsetScratch);
    put(kOrr, d, kZeroRegister, kScalarScratch);
}

void NeonAssembler::emitBranch(const MachineInstruction& instruction, const Operands& operands) {
    if (instruction.code == Code::Jump) return jump();
    if (instruction.bank == Bank::Scalar) {
        compare(operands[0], operands[1]);
    } else {
        put(kUmaxv, kScratch, operands[0].number);
        extractWord(kScalarScratch, kScratch, 0);
        compare({Operand::Register, kScalarScratch}, {Operand::Constant});
    }
    jumpIf(conditionCode(instruction.condition));
}

}  // namespace arm64

std::vector<const InstructionSet*> hostInstructionSets() { return {&arm64::kNeon}; }

}  // namespace tessera::codegen
#endif
