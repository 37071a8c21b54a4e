// Loads, stores and arrays. A gather costs about the same for 4, 8 or 16 bytes a lane, so gathers of adjacent words
// become one, followed by a transposition.
#include <algorithm>
#include <new>
#include <utility>

#include "codegen/jit/lowering.h"
#include "ir/fold.h"

namespace tessera::codegen {

using ir::accessOf;
using ir::Instruction;
using ir::kNoValue;
using ir::Op;
using ir::Type;

namespace {

constexpr uint64_t kMaxArrayBytes = 1 << 30;
constexpr uint32_t kMaxUnrolledZeroing = 16;
constexpr unsigned kMaxGatherCandidates = 32;

}  // namespace

// With the base as its only operand.
MachineInstruction Lowering::access(Code code, Bank bank, Value at) {
    const ir::MemoryAccess memory = accessOf(code_[at]);
    return {.code = code,
            .bank = bank,
            .size = static_cast<uint8_t>(memory.size),
            .variant = static_cast<uint8_t>(memory.quad),
            .immediate = memory.offset,
            .operands = {scalar(code_[at].operands[0]), kNone, kNone, kNone}};
}

MachineInstruction Lowering::scalarAccess(Code code, Value at) {
    const Value index = code_[at].operands[1];
    MachineInstruction instruction = access(code, Bank::Scalar, at);
    instruction.operands[1] = scalar(index);
    if (index != kNoValue && ir::possibleBits(code_, index) >> 31 == 0) instruction.variant = kUnsignedIndex;
    const Value data = code == Code::Store ? code_[at].operands[2] : at;
    if (code_[data].type == Type::Pointer) instruction.size = sizeof(void*);
    return instruction;
}

void Lowering::lowerLoad(Value at) {
    const MachineInstruction load = scalarAccess(Code::Load, at);
    // What another thread may change is read once, so that a bounds check and an access see the same word.
    if (load.size != 4 || !isShareable(code_[at])) return defineScalar(at, emit(load));
    forms_[at].scalar = emit(load);
    forms_[at].vector = splatInMemory(at);
}

Virtual Lowering::splatInMemory(Value at) {
    const Value pointer = code_[at].operands[0], index = code_[at].operands[1];
    Virtual base = scalar(pointer);
    if (index != kNoValue) {
        // The members of an array's element share one address.
        const Value previous = std::exchange(forms_[index].detail, at);
        if (previous != kNone && code_[previous].operands[0] == pointer &&
            regions_.contains(regions_.armOf(previous), at)) {
            base = out_.registers[forms_[previous].vector].base;
        } else {
            MachineInstruction offset = scalarAccess(Code::Offset, at);
            offset.immediate = 0;
            base = emit(offset);
        }
    }
    const auto displacement = static_cast<uint32_t>(accessOf(code_[at]).offset);
    const Virtual splat = newRegister({Bank::Vector, Source::Memory, displacement, base});
    assign(splat, Code::Define, kNone);
    return splat;
}

// For an instruction that reads it from its slot, which constants and the like do not have.
Virtual Lowering::inOwnRegister(Value value) {
    const Virtual lanes = value == kNoValue ? constant(Bank::Vector, 0) : vector(value);
    return out_.registers[lanes].isRereadable() ? emit(Code::Copy, Bank::Vector, lanes) : lanes;
}

// From a gather's parts, in which each lane's words lie side by side, to one vector for each word.
void Lowering::transpose(std::span<Virtual> parts) {
    const size_t half = parts.size() / 2;
    for (size_t round = 1; round < parts.size(); round *= 2) {
        std::array<Virtual, 4> before = {};
        std::ranges::copy(parts, before.begin());
        for (size_t i = 0; i < half; ++i) {
            parts[i] = emit(Code::Evens, Bank::Vector, before[2 * i], before[2 * i + 1]);
            parts[half + i] = emit(Code::Odds, Bank::Vector, before[2 * i], before[2 * i + 1]);
        }
    }
}

void Lowering::lowerGather(Value at) {
    // The gathers of the three words on either side that are sure to run, or safe to.
    std::array<Value, 7> neighbours = {kNoValue, kNoValue, kNoValue, at, kNoValue, kNoValue, kNoValue};
    Value other = forms_[at].next, straightUntil = at;
    for (unsigned i = 0; i < kMaxGatherCandidates && other != kNoValue; ++i, other = forms_[other].next) {
        const int distance = accessOf(code_[other]).offset - accessOf(code_[at]).offset;
        if (forms_[other].done || code_[other].operands[0] != code_[at].operands[0] || distance % 4 != 0 ||
            distance == 0 || distance < -12 || distance > 12) {
            continue;
        }
        while (straightUntil < other && info(code_[straightUntil].op).effect != ir::Effect::Flow) ++straightUntil;
        if (straightUntil == other || (isSpeculable(code_[other]) && regions_.contains(regions_.armOf(at), other))) {
            neighbours[3 + distance / 4] = other;
        }
    }
    size_t first = 0, count = 4;
    while (neighbours[first] == kNoValue) ++first;
    while (neighbours[first + count - 1] == kNoValue) --count;

    MachineInstruction gather = access(Code::Gather, Bank::Vector, neighbours[first]);
    gather.operands[1] = vector(code_[at].operands[1]);
    const size_t parts = std::bit_ceil(count);
    gather.size = static_cast<uint8_t>(gather.size * parts);
    std::array<Virtual, 4> words = {};
    for (gather.variant = 0; gather.variant < parts; ++gather.variant) words[gather.variant] = emit(gather);
    transpose(std::span(words).first(parts));
    for (size_t i = 0; i < count; ++i) {
        if (neighbours[first + i] == kNoValue) continue;
        forms_[neighbours[first + i]].vector = words[i];
        forms_[neighbours[first + i]].done = true;
    }
}

void Lowering::lowerVectorLoad(Value at) {
    const auto& [a, b, c, d] = code_[at].operands;
    MachineInstruction load = access(static_cast<Code>(code_[at].op), Bank::Vector, at);
    if (load.code == Code::LoadLanes && b != kNoValue && set_.lanes == 8) load.code = Code::LoadQuads;
    load.operands = {scalar(a), scalar(b), scalar(c), scalar(d)};
    forms_[at].vector = emit(load);
}

// The sixteen words at one of a window's pointers, as a vector. The taps of a filter share them.
Virtual Lowering::windowHalf(Value at, Value pointer) {
    Forms& last = forms_[pointer];
    if (last.detail == kNone || !isShareable(code_[at]) || code_[last.detail].immediate != code_[at].immediate ||
        !regions_.contains(regions_.armOf(last.detail), at)) {
        MachineInstruction load = access(Code::LoadLanes, Bank::Vector, at);
        load.operands[0] = scalar(pointer);
        last.detail = at;
        last.vector = emit(load);
    }
    return last.vector;
}

Virtual Lowering::lookUpInWindow(Value at) {
    const Value first = code_[at].operands[0], second = code_[at].operands[1];
    const Virtual index = vector(code_[at].operands[2]);
    if (set_.lanes == 16) {
        const Virtual lower = windowHalf(at, first);
        return emit(Code::PermutePair, Bank::Vector, index, lower, windowHalf(at, second));
    }
    const auto lookUp = [&](Value pointer, int32_t firstWord) {
        MachineInstruction permute = access(Code::LoadPermuted, Bank::Vector, at);
        permute.operands = {scalar(pointer), index, kNone, kNone};
        permute.immediate += 4 * firstWord;
        return emit(permute);
    };
    const auto indexHas = [&](uint32_t bit) {
        return Mask{emitWith(Code::ShiftRightSigned, 31, emitWith(Code::ShiftLeft, 31 - bit, index))};
    };
    const Mask inUpperEight = indexHas(3);
    const auto lookUpHalf = [&](Value pointer) {
        const Virtual lower = lookUp(pointer, 0);
        return set_.permutedWords == 16 ? lower : select(inUpperEight, lookUp(pointer, 8), lower, Bank::Vector);
    };
    const Virtual lower = lookUpHalf(first), upper = lookUpHalf(second);
    return select(indexHas(4), upper, lower, Bank::Vector);
}

void Lowering::lowerStore(Value at) {
    const Value index = code_[at].operands[1], value = code_[at].operands[2];
    const bool varies = uniformity_.isVarying(value) || (index != kNoValue && uniformity_.isVarying(index));
    if (!varies || code_[value].type == Type::Pointer) {
        MachineInstruction store = scalarAccess(Code::Store, at);
        store.operands[2] = scalar(value);
        return emitEffect(store);
    }
    MachineInstruction scatter = access(Code::Scatter, Bank::Vector, at);
    scatter.operands = {scatter.operands[0], inOwnRegister(index), inOwnRegister(value), activeLanes()};
    emitEffect(scatter);
}

// Without bits if that is all lanes.
Lowering::Mask Lowering::activeAnd(Value condition) {
    if (condition == kNoValue) return {activeLanes()};
    return activeLanes() == kNone ? mask(condition) : both({activeLanes()}, mask(condition));
}

void Lowering::lowerVectorStore(Value at) {
    const Code code = code_[at].op == Op::StoreLanes ? Code::StoreLanes : Code::StoreQuad;
    MachineInstruction store = access(code, Bank::Vector, at);
    store.operands[1] = vector(code_[at].operands[1]);
    store.operands[3] = scalar(code_[at].operands[3]);
    const Mask where = activeAnd(code_[at].operands[2]);
    if (store.operands[3] != kNone && set_.lanes == 8) {
        store.code = Code::StoreQuad;
        const Virtual upper = std::exchange(store.operands[3], kNone);
        storeWhere(store, where);
        store.operands[0] = upper;
        store.variant = 1;
    }
    storeWhere(store, where);
}

void Lowering::storeWhere(MachineInstruction store, Mask where) {
    if (where.bits != kNone && store.code == Code::StoreLanes && set_.hasMasks()) {
        store.operands[2] = positive(where);
    } else if (where.bits != kNone) {
        MachineInstruction load = store;
        load.code = store.code == Code::StoreLanes ? Code::LoadLanes : Code::LoadQuads;
        load.operands[1] = kNone;
        if (load.code == Code::LoadQuads) std::fill_n(load.operands.begin(), set_.lanes / 4, store.operands[0]);
        store.operands[1] = select(where, store.operands[1], emit(load), Bank::Vector);
    }
    emitEffect(store);
}

// An element is a vector. Two more follow the last: reads out of range get the first, and writes go to the second.
void Lowering::declareArray(Value at) {
    const uint32_t length = code_[at].immediate, begin = out_.scratchBytes, stride = set_.vectorBytes();
    if (begin + (uint64_t{length} + 2) * stride > kMaxArrayBytes) throw std::bad_alloc();
    forms_[at].detail = begin;
    out_.scratchBytes += (length + 2) * stride;

    const auto zero = [&](Virtual base, uint32_t offset) {
        emitEffect({.code = Code::StoreLanes,
                    .bank = Bank::Vector,
                    .immediate = static_cast<int32_t>(offset),
                    .operands = {base, constant(Bank::Vector, 0), kNone, kNone}});
    };
    if (length < kMaxUnrolledZeroing) {
        for (uint32_t i = 0; i <= length; ++i) zero(argument(kScratchArgument), begin + i * stride);
        return;
    }
    const Virtual offset = newRegister({Bank::Scalar, Source::Variable});
    const uint32_t again = newLabel(), done = newLabel();
    assign(offset, Code::Copy, constant(Bank::Scalar, 0));
    emitFlow(Code::Loop, again);
    zero(emit(Code::Offset, Bank::Scalar, argument(kScratchArgument), offset), begin);
    branch({Bank::Scalar, Condition::Equal, offset, constant(Bank::Scalar, length * stride)}, done);
    assign(offset, Code::IAdd, offset, constant(Bank::Scalar, stride));
    emitFlow(Code::Jump, again);
    emitFlow(Code::Label, done);
}

void Lowering::accessElement(Value at) {
    const Value array = code_[at].operands[0], index = code_[at].operands[1], value = code_[at].operands[2];
    const bool writes = value != kNoValue;
    const uint32_t length = code_[array].immediate, spare = length + writes;
    const auto shift = static_cast<uint32_t>(std::countr_zero(set_.vectorBytes()));
    MachineInstruction element = {.bank = Bank::Vector, .immediate = static_cast<int32_t>(forms_[array].detail)};
    element.operands[0] = argument(kScratchArgument);

    if (uniformity_.isVarying(index)) {
        Virtual bounded = emit(Code::UMin, Bank::Vector, vector(index), constant(Bank::Vector, length));
        if (writes) {
            const Mask outside = {emit(Code::IEqual, maskBank_, bounded, constant(Bank::Vector, length))};
            bounded = select(outside, constant(Bank::Vector, spare), bounded, Bank::Vector);
        }
        const Virtual lane = emitWith(Code::ShiftLeft, 2, emit(Code::Lane, Bank::Vector));
        element.code = writes ? Code::Scatter : Code::Gather;
        element.operands[1] = emit(Code::IAdd, Bank::Vector, emitWith(Code::ShiftLeft, shift, bounded), lane);
        if (writes) element.operands = {element.operands[0], element.operands[1], inOwnRegister(value), activeLanes()};
    } else if (code_[index].op == Op::Constant) {
        element.immediate +=
            static_cast<int32_t>((code_[index].immediate < length ? code_[index].immediate : spare) << shift);
    } else {
        const Virtual position = scalar(index);
        const Virtual bounded = emit({
            .code = Code::Select,
            .condition = Condition::Below,
            .operands = {position, constant(Bank::Scalar, length), position, constant(Bank::Scalar, spare)},
        });
        const Virtual bytes = emit(Code::ShiftLeft, Bank::Scalar, bounded, constant(Bank::Scalar, shift));
        element.operands[0] = emit(Code::Offset, Bank::Scalar, element.operands[0], bytes);
    }

    if (element.code == Code::Scatter) return emitEffect(element);
    if (!writes) {
        if (element.code != Code::Gather) element.code = Code::LoadLanes;
        forms_[at].vector = emit(element);
        return;
    }
    element.code = Code::StoreLanes;
    element.operands[1] = vector(value);
    storeWhere(element, {activeLanes()});
}

}  // namespace tessera::codegen
