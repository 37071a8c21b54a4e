// Splits a kernel's long outer loop into stages, each of which runs for a batch of turns before the next begins.
//
// A shader is mostly one chain of dependent operations, longer than the processor can look ahead, so the next turn
// cannot start while this one waits. Short stages let several turns overlap, cache misses included. What one stage
// hands to a later one goes through the frame, so the cuts are made where little is alive. Only the last stage may
// write or read anything that changes, which keeps the order of all that can be seen.
#include <algorithm>

#include <optional>
#include <utility>

#include "codegen/jit/stages.h"
#include "ir/op_info.h"
#include "ir/passes/rewriter.h"
#include "ir/typed.h"
#include "ir/uniformity.h"

namespace tessera::codegen {
namespace {

using namespace ir;

// In vector instructions. A cut must cost less, in the tolls of the values that cross it, than the stage before it.
constexpr unsigned kShortestStage = 40, kLongestStage = 100;
constexpr unsigned kVectorToll = 4, kScalarToll = 1;
// A batch's values have to share the first-level cache with a tile.
constexpr uint32_t kSmallestBatch = 4, kLargestBatch = 16, kBatchBytes = 12 << 10;
constexpr unsigned kNoCut = 1 << 16;

// A loop as forRange() makes it.
struct CountedLoop {
    Value head, end, index, limit;
    uint32_t step;
    Value bodyBegin, bodyEnd;
};

std::optional<CountedLoop> matchCountedLoop(const std::vector<Instruction>& code, const Regions& regions, Value head) {
    constexpr Op kOpening[] = {Op::Loop, Op::Get, Op::ILess, Op::Not, Op::Exit};
    if (code[head].op != Op::Loop) return std::nullopt;
    const Value end = regions.closerOf(head), index = head + 1, bodyBegin = head + std::size(kOpening);
    if (end < bodyBegin + 2) return std::nullopt;
    for (Value i = 0; i < std::size(kOpening); ++i) {
        if (code[head + i].op != kOpening[i]) return std::nullopt;
        if (i >= 2 && code[head + i].operands[kOpening[i] == Op::Exit] != head + i - 1) return std::nullopt;
    }
    const Value counter = code[index].operands[0], limit = code[head + 2].operands[1];
    const Instruction &add = code[end - 2], &set = code[end - 1];
    if (set.op != Op::Set || set.operands[0] != counter || set.operands[1] != end - 2) return std::nullopt;
    if (add.op != Op::IAdd || add.operands[0] != index || code[add.operands[1]].op != Op::Constant) return std::nullopt;
    const uint32_t step = code[add.operands[1]].immediate;
    if (step == 0 || step > 1 << 16 || limit > head) return std::nullopt;
    for (Value i = bodyBegin; i < end - 2; ++i) {
        if (code[i].operands[0] == counter || code[i].operands[0] == head) return std::nullopt;
    }
    return CountedLoop{head, end, index, limit, step, bodyBegin, end - 2};
}

class Splitter {
public:
    Splitter(const Function& function, const Regions& regions, const CountedLoop& loop)
        : function_(function),
          code_(function.code),
          regions_(regions),
          uniformity_(function, regions),
          loop_(loop),
          lastUses_(code_.size()),
          offsets_(code_.size()),
          stageOf_(code_.size()) {
        for (Value i = loop.bodyBegin; i < loop.bodyEnd; ++i) {
            for (const Value operand : code_[i].operands) {
                if (isLocal(operand)) lastUses_[operand] = i;
            }
        }
    }

    bool chooseCuts() {
        if (uniformity_.isDivergent(loop_.head)) return false;
        const std::vector<Place> places = placesToCut();
        cuts_ = {loop_.bodyBegin};
        for (size_t from = 0;;) {
            size_t best = 0;
            for (size_t i = from + 1; i < places.size(); ++i) {
                const unsigned length = places[i].work - places[from].work;
                if ((length > kLongestStage && best != 0) || places[i].work + kShortestStage > totalWork_) break;
                const bool paysOff = length >= kShortestStage && places[i].toll <= std::min(length, kLongestStage);
                if (paysOff && (best == 0 || places[i].toll < places[best].toll)) best = i;
            }
            if (best == 0) break;
            cuts_.push_back(places[from = best].position);
        }
        cuts_.push_back(loop_.bodyEnd);
        return cuts_.size() > 2;
    }

    // Gives each value that crosses a cut a place in its turn's record. Returns the size of a batch's records.
    uint32_t layOut(uint32_t vectorBytes) {
        for (const bool vectors : {true, false}) {
            const uint32_t size = vectors ? vectorBytes : sizeof(void*);
            std::vector<Value> busyUntil;
            for (Value i = loop_.bodyBegin; i < loop_.bodyEnd; ++i) {
                if (lastUses_[i] < *std::ranges::upper_bound(cuts_, i) || uniformity_.isVarying(i) != vectors) continue;
                auto place = std::ranges::find_if(busyUntil, [&](Value until) { return until <= i; });
                if (place == busyUntil.end()) place = busyUntil.emplace(place);
                *place = lastUses_[i];
                offsets_[i] = recordBytes_ + size * static_cast<uint32_t>(place - busyUntil.begin());
            }
            recordBytes_ += size * static_cast<uint32_t>(busyUntil.size());
        }
        recordBytes_ = std::max((recordBytes_ + vectorBytes - 1) / vectorBytes, 1u) * vectorBytes;
        batch_ = std::clamp(kBatchBytes / recordBytes_, kSmallestBatch, kLargestBatch);
        return batch_ * recordBytes_;
    }

    Function rewrite() {
        Rewriter out(function_);
        for (Value i = 0; i < loop_.bodyBegin; ++i) out.copy(i);
        const Int first = as<Int>(out.translate(loop_.index));
        const Int end = first + minUnsigned(as<Int>(out.translate(loop_.limit)) - first, batch_ * loop_.step);
        const Value counter = out.translate(code_[loop_.index].operands[0]);
        for (uint32_t stage = 0; stage + 1 < cuts_.size(); ++stage) {
            const Variable<Int> index(first);
            const Variable<Pointer> record(parameter(kScratchArgument));
            ir::loop([&](Region self) {
                const Int now = index.get();
                const Pointer here = record.get();
                out.replace(loop_.index, now.id);
                emitStage(out, stage, here);
                record.set(here + recordBytes_);
                index.set(now + loop_.step);
                self.exitIf(now + loop_.step >= end);
            });
            if (stage + 2 == cuts_.size()) out.emit(Op::Set, counter, index.get().id);
        }
        for (Value i = loop_.end; i < code_.size(); ++i) out.copy(i);
        return out.finish();
    }

private:
    struct Place {
        Value position;
        unsigned work, toll;
    };

    bool isLocal(Value value) const {
        return value >= loop_.bodyBegin && value < loop_.bodyEnd && code_[value].op != Op::Constant;
    }

    bool canRunEarly(const Instruction& instruction) const {
        if (isMemoryAccess(instruction.op)) return isShareable(instruction);
        if (instruction.op == Op::Atomic || instruction.op == Op::Fence) return false;
        const std::string_view operands = info(instruction.op).operands;
        return operands.empty() || operands[0] != 'v' || isLocal(instruction.operands[0]);
    }

    unsigned tollOf(Value value) const {
        if (code_[value].op == Op::Variable || code_[value].op == Op::Array || code_[value].type == Type::Double)
            return kNoCut;
        return uniformity_.isVarying(value) ? kVectorToll : kScalarToll;
    }

    // Also adds up the vector instructions that a turn runs, taking the first arm of an If for both.
    std::vector<Place> placesToCut() {
        std::vector<Place> places;
        std::vector<uint64_t> refunds(code_.size());
        uint64_t toll = 0;
        bool isEarly = true;
        for (Value i = loop_.bodyBegin; i < loop_.bodyEnd; ++i) {
            const Value arm = regions_.armOf(i);
            const bool closes = code_[i].op == Op::Else || code_[i].op == Op::End;
            if (isEarly && arm == loop_.head && !closes && toll < kNoCut)
                places.push_back({i, totalWork_, static_cast<unsigned>(toll)});
            isEarly &= canRunEarly(code_[i]);
            totalWork_ += uniformity_.isVarying(i) && code_[arm].op != Op::Else;
            toll -= refunds[i];
            if (arm != loop_.head || lastUses_[i] == 0 || code_[i].type == Type::Void) continue;
            toll += tollOf(i);
            refunds[lastUses_[i]] += tollOf(i);
        }
        return places;
    }

    void handOver(Value old, Value value, Pointer record) const {
        const Handle word = code_[old].type == Type::Bool ? select(as<Bool>(value), Int(-1), Int(0)) : Handle{value};
        const At at = {offsets_[old]};
        uniformity_.isVarying(old) ? storeLanes(record, word, {}, at) : store(record, word, at);
    }

    Value takeOver(Value old, Pointer record) const {
        const At at = {offsets_[old]};
        if (code_[old].type == Type::Pointer) return loadPointer(record, at).id;
        const Int word = uniformity_.isVarying(old) ? loadLanes(record, at) : load(record, at);
        return code_[old].type == Type::Bool ? (word < 0).id : word.id;
    }

    void emitStage(Rewriter& out, uint32_t stage, Pointer record) {
        for (Value i = cuts_[stage], prepared = i; i < cuts_[stage + 1]; ++i) {
            // A whole region's needs are met in front of it.
            for (const Value last = opensRegion(code_[i].op) ? regions_.endOf(i) : i; prepared <= last; ++prepared) {
                stageOf_[prepared] = stage;
                for (const Value operand : code_[prepared].operands) {
                    if (!isLocal(operand) || std::exchange(stageOf_[operand], stage) == stage) continue;
                    out.replace(operand, takeOver(operand, record));
                }
            }
            const Value value = out.copy(i);
            if (lastUses_[i] >= cuts_[stage + 1]) handOver(i, value, record);
        }
    }

    const Function& function_;
    const std::vector<Instruction>& code_;
    const Regions& regions_;
    const Uniformity uniformity_;
    const CountedLoop loop_;
    std::vector<Value> lastUses_, cuts_;
    std::vector<uint32_t> offsets_;
    std::vector<uint32_t> stageOf_;  // the last one that has the value
    unsigned totalWork_ = 0;
    uint32_t recordBytes_ = 0, batch_ = 0;
};

}  // namespace

uint32_t splitLoop(Function& function, const InstructionSet& set) {
    const Regions regions(function);
    for (Value i = 0; i < function.code.size(); i = opensRegion(function.code[i].op) ? regions.endOf(i) + 1 : i + 1) {
        const std::optional<CountedLoop> loop = matchCountedLoop(function.code, regions, i);
        if (!loop) continue;
        Splitter splitter(function, regions, *loop);
        if (!splitter.chooseCuts()) continue;
        const uint32_t bytes = splitter.layOut(set.vectorBytes());
        function = splitter.rewrite();
        return bytes;
    }
    return 0;
}

}  // namespace tessera::codegen
