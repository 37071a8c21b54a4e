// The interpreter. Every value has a slot of one word a lane; active lanes are the bits of a mask.
#include "ir/interpreter.h"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstring>
#include <memory>
#include <utility>

#include "ir/evaluate.h"
#include "ir/op_info.h"

namespace tessera::ir {

class Interpreter::Run {
public:
    Run(const Interpreter& program, const std::array<const void*, 4>& parameters)
        : program_(program),
          code_(program.function_.code.data()),
          parameters_(parameters),
          lanes_(program.lanes_),
          storage_(new Slot[program.slotCount_]),
          slots_(storage_.get()),
          active_(~0u >> (kMaxLanes - lanes_)) {
        for (const Value constant : program.constants_) fill(constant, code_[constant].immediate);
    }

    void toEnd() {
        for (Value next = 0, end = static_cast<Value>(program_.function_.code.size()); next < end;) {
            const Instruction& instruction = code_[next];
            const Value* operands = instruction.operands.data();
            if (isLaneWise(instruction.op) && instruction.type != Type::Pointer) {
                evaluate(instruction, lanes_, words(next), words(operands[0]), words(operands[1]), words(operands[2]));
            } else if (info(instruction.op).effect == Effect::Flow) {
                next = flow(next);
                continue;
            } else if (isMemoryAccess(instruction.op)) {
                access(next);
            } else if (isDoubleOp(instruction.op)) {
                computeDouble(next);
            } else if (instruction.op != Op::Constant) {
                compute(next);
            }
            ++next;
        }
    }

private:
    union alignas(64) Slot {
        uint32_t words[kMaxLanes];
        std::byte* pointer;
        struct {
            uint32_t waiting;    // lanes that go on after the End
            uint32_t otherwise;  // lanes that take the Else
        } region;
    };

    uint32_t* words(Value value) { return value == kNoValue ? nullptr : slots_[value].words; }
    void fill(Value value, uint32_t word) { std::fill_n(slots_[value].words, kMaxLanes, word); }
    void point(Value value, const void* address) {
        slots_[value].pointer = static_cast<std::byte*>(const_cast<void*>(address));
    }

    uint32_t lanesWhere(Value condition) {
        if (condition == kNoValue) return ~0u;
        uint32_t mask = 0;
        for (unsigned lane = 0; lane < lanes_; ++lane) mask |= slots_[condition].words[lane] << lane;
        return mask;
    }

    template <class Action>
    void forLanes(uint32_t mask, Action action) {
        for (unsigned lane = 0; lane < lanes_; ++lane) {
            if ((mask >> lane & 1) != 0) action(lane);
        }
    }

    // Returns the next instruction to run.
    Value flow(Value at) {
        const Regions& regions = program_.regions_;
        const auto& [a, b, c, d] = code_[at].operands;
        Value arm = at;
        switch (code_[at].op) {
        case Op::If:
            slots_[at].region = {0, active_ & ~lanesWhere(a)};
            active_ &= ~slots_[at].region.otherwise;
            break;
        case Op::Else: {
            auto& region = slots_[regions.headOf(at)].region;
            region.waiting = std::exchange(active_, std::exchange(region.otherwise, 0));
            break;
        }
        case Op::End: {
            const Value head = regions.headOf(at);
            if (code_[head].op == Op::Loop && active_ != 0) return head + 1;
            active_ |= slots_[head].region.waiting | slots_[head].region.otherwise;
            arm = regions.armOf(at);
            break;
        }
        case Op::Exit: {
            const uint32_t leaving = active_ & lanesWhere(b);
            slots_[a].region.waiting |= leaving;
            active_ &= ~leaving;
            arm = regions.armOf(at);
            break;
        }
        default: slots_[at].region = {0, 0};
        }
        return active_ != 0 ? at + 1 : regions.closerOf(arm);
    }

    void access(Value at) {
        const Instruction& instruction = code_[at];
        const Value a = instruction.operands[0], b = instruction.operands[1], c = instruction.operands[2];
        const MemoryAccess access = accessOf(instruction);
        const unsigned size = access.size;
        std::byte* const base = slots_[a].pointer + access.offset;
        const auto indexed = [&](unsigned lane) {
            return base + (b == kNoValue ? 0 : static_cast<int32_t>(slots_[b].words[lane]));
        };
        const auto load = [&](auto address) {
            for (unsigned lane = 0; lane < lanes_; ++lane) slots_[at].words[lane] = read(address(lane), size);
        };
        const auto store = [&](uint32_t mask, Value value, auto address) {
            forLanes(mask & active_, [&](unsigned lane) { std::memcpy(address(lane), words(value) + lane, size); });
        };
        const auto element = [&](Value pointer, unsigned i) {
            return slots_[pointer].pointer + access.offset + i * size;
        };
        const auto consecutive = [&](unsigned lane) {
            const Value upper = instruction.operands[instruction.op == Op::LoadLanes ? 1 : 3];
            return upper != kNoValue && lane >= lanes_ / 2 ? element(upper, lane - lanes_ / 2) : element(a, lane);
        };

        switch (instruction.op) {
        case Op::Load:
            if (instruction.type == Type::Pointer) {
                std::memcpy(&slots_[at].pointer, indexed(0), sizeof(void*));
                return;
            }
            return b == kNoValue ? fill(at, read(base, size)) : load(indexed);
        case Op::Store:
            if (code_[c].type == Type::Pointer) {
                std::memcpy(indexed(0), &slots_[c].pointer, sizeof(void*));
                return;
            }
            return store(~0u, c, indexed);
        case Op::LoadWindow:
            return load(
                [&](unsigned lane) { return element((words(c)[lane] & 16) != 0 ? b : a, words(c)[lane] & 15); });
        case Op::LoadLanes: return load(consecutive);
        case Op::StoreLanes: return store(lanesWhere(c), b, consecutive);
        case Op::LoadQuads:
            return load([&](unsigned lane) { return element(instruction.operands[lane / 4], lane % 4); });
        default:
            return store(lanesWhere(c) & 0xfu << 4 * access.quad, b,
                         [&](unsigned lane) { return element(a, lane % 4); });
        }
    }

    static uint32_t read(const std::byte* address, unsigned size) {
        uint32_t word = 0;
        size == 4 ? std::memcpy(&word, address, 4) : std::memcpy(&word, address, size);
        return word;
    }

    // Null out of range.
    uint32_t* element(Value array, Value index, unsigned lane) {
        const uint32_t position = slots_[index].words[lane];
        return position < code_[array].immediate ? slots_[program_.firstSlots_[array] + position].words + lane
                                                 : nullptr;
    }

    uint32_t* highWords(Value value) { return slots_[program_.firstSlots_[value]].words; }

    void computeDouble(Value at) {
        forLanes(~0u, [&](unsigned lane) {
            std::array<uint64_t, 3> operands = {};
            for (size_t i = 0; i < operands.size() && code_[at].operands[i] != kNoValue; ++i) {
                const Value operand = code_[at].operands[i];
                operands[i] = words(operand)[lane];
                if (code_[operand].type == Type::Double) operands[i] |= uint64_t{highWords(operand)[lane]} << 32;
            }
            const uint64_t result = evaluateDouble(code_[at], operands);
            words(at)[lane] = static_cast<uint32_t>(result);
            if (code_[at].type == Type::Double) highWords(at)[lane] = static_cast<uint32_t>(result >> 32);
        });
    }

    void atomic(Value at) {
        const auto op = static_cast<AtomicOp>(code_[at].immediate);
        const std::array<Value, 4>& operands = code_[at].operands;
        fill(at, 0);
        forLanes(active_, [&](unsigned lane) {
            std::byte* const address = slots_[operands[0]].pointer + static_cast<int32_t>(words(operands[1])[lane]);
            const std::atomic_ref word(*reinterpret_cast<uint32_t*>(address));
            const uint32_t operand = words(operands[2])[lane];
            const uint32_t expected = operands[3] == kNoValue ? 0 : words(operands[3])[lane];
            uint32_t old = word.load();
            while (!word.compare_exchange_weak(old, evaluateAtomic(op, old, operand, expected))) {
            }
            words(at)[lane] = old;
        });
    }

    void compute(Value at) {
        const uint32_t immediate = code_[at].immediate;
        const Value a = code_[at].operands[0], b = code_[at].operands[1], c = code_[at].operands[2];
        uint32_t* const result = words(at);
        switch (code_[at].op) {
        case Op::Parameter: return point(at, parameters_[immediate]);
        case Op::Data: return point(at, program_.function_.data.data() + immediate);
        case Op::Prefetch: return;
        case Op::Atomic: return atomic(at);
        case Op::Fence: return __sync_synchronize();
        case Op::OffsetQuadwords: return point(at, slots_[a].pointer + size_t{16} * words(b)[0]);
        case Op::Offset: return point(at, slots_[a].pointer + static_cast<int32_t>(words(b)[0]));
        case Op::Select: return point(at, slots_[words(a)[0] != 0 ? b : c].pointer);
        case Op::Lane: return forLanes(~0u, [&](unsigned lane) { result[lane] = lane; });
        case Op::QuadSwizzle:
            return forLanes(
                ~0u, [&](unsigned lane) { result[lane] = words(a)[(lane & ~3u) + (immediate >> lane % 4 * 2 & 3)]; });
        case Op::Ballot: return fill(at, lanesWhere(a));
        case Op::FirstWhere: return fill(at, words(a)[std::countr_zero(lanesWhere(b)) % 32]);
        case Op::Variable: return fill(at, 0);
        case Op::Get: slots_[at] = slots_[a]; return;
        case Op::Set:
            if (program_.uniformity_.isMasked(at)) {
                return forLanes(active_, [&](unsigned lane) { words(a)[lane] = words(b)[lane]; });
            }
            slots_[a] = slots_[b];
            return;
        case Op::Array: std::fill_n(slots_ + program_.firstSlots_[at], immediate, Slot{}); return;
        case Op::GetElement:
            return forLanes(~0u, [&](unsigned lane) {
                const uint32_t* word = element(a, b, lane);
                result[lane] = word ? *word : 0;
            });
        case Op::SetElement:
            return forLanes(active_, [&](unsigned lane) {
                if (uint32_t* word = element(a, b, lane)) *word = words(c)[lane];
            });
        default: assert(!"the device has left a shader operation in the kernel");
        }
    }

    const Interpreter& program_;
    const Instruction* const code_;
    const std::array<const void*, 4>& parameters_;
    const unsigned lanes_;
    const std::unique_ptr<Slot[]> storage_;
    Slot* const slots_;
    uint32_t active_;
};

Interpreter::Interpreter(Function function, unsigned lanes)
    : function_(std::move(function)),
      regions_(function_),
      uniformity_(function_, regions_),
      lanes_(lanes),
      firstSlots_(function_.code.size()),
      slotCount_(function_.code.size()) {
    for (Value i = 0; i < function_.code.size(); ++i) {
        const Instruction& instruction = function_.code[i];
        if (instruction.op == Op::Constant) constants_.push_back(i);
        if (instruction.op != Op::Array && instruction.type != Type::Double) continue;
        firstSlots_[i] = static_cast<uint32_t>(slotCount_);
        slotCount_ += instruction.op == Op::Array ? instruction.immediate : 1;
    }
}

void Interpreter::run(const std::array<const void*, 4>& parameters) const { Run(*this, parameters).toEnd(); }

}  // namespace tessera::ir
