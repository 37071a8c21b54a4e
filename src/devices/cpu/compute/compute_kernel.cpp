// The kernel of a dispatch. compute/group_plan.h says how it cuts a shader at its barriers.
//
// Control flow that holds a barrier becomes data. An invocation that skips an arm or leaves a region notes the Else or
// End at which it waits, and sits out all pieces until the group gets there. Only loops stay loops, which repeat while
// any invocation is left in them. So the result is defined even if a shader's barriers diverge.
#include <unordered_map>

#include "devices/cpu/compute/group_plan.h"
#include "devices/cpu/kernels/generators.h"
#include "devices/cpu/kernels/jobs.h"
#include "ir/op_info.h"
#include "pipeline/stages/compute_stage.h"
#include "support/settings.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;
using ir::Bool;
using ir::Int;
using ir::Op;
using ir::Pointer;
using ir::Value;

Int firstGroup(unsigned axis) { return load(ir::parameter(1), given(offsetof(ComputeJob, firstGroup) + 4 * axis)); }
Int groupCount() { return load(ir::parameter(1), given(offsetof(ComputeJob, count))); }

// Invocations that need nothing of each other fill the vectors, whichever groups they belong to.
class PackedHost final : public ComputeHost {
public:
    PackedHost(const Shader& shader, const Variant& variant, Int number)
        : ComputeHost(shader, variant, ir::parameter(0)),
          invocations_(shader.source().layout.groupInvocations()),
          number_(number),
          group_(divideUnsigned(number, invocations_)) {}

private:
    Int localIndex() override { return number_ - group_ * invocations_; }
    Int groupId(unsigned axis) override { return axis == 0 ? firstGroup(0) + group_ : firstGroup(axis); }

    uint32_t invocations_;
    Int number_, group_;
};

class GroupHost final : public ComputeHost {
public:
    GroupHost(const Shader& shader, const KernelInputs& inputs, Int group)
        : ComputeHost(shader, inputs.variant, ir::parameter(0)),
          function_(shader.source().code),
          layout_(shader.source().layout),
          plan_(function_),
          lanes_(inputs.lanes),
          group_(group),
          values_(function_.code.size(), ir::kNoValue) {}

    void generate() {
        const Pointer shared = sharedMemory().base;
        ir::forRange(0, uint32_t{layout_.sharedBytes}, 4 * lanes_,
                     [&](Int offset) { storeLanes(shared + offset, Int(0)); });
        begin(function_);
        generateUpTo(0, static_cast<Value>(function_.code.size()));
        end();
    }

private:
    static constexpr uint32_t kRunning = 0, kPadding = ~0u;

    Int localIndex() override { return first_ + ir::laneIndex(); }
    Int groupId(unsigned axis) override { return axis == 0 ? group_ : firstGroup(axis); }
    // A vector that lies within one row has the same y and z throughout, which makes for cheaper addresses.
    Int localId(unsigned axis) override {
        if (layout_.groupSize[0] % lanes_ != 0) return localIdOf(localIndex(), axis);
        const Int ofFirst = localIdOf(first_, axis);
        return axis == 0 ? ofFirst + ir::laneIndex() : ofFirst;
    }
    Neighbours neighbours() const override {
        if (lanes_ != 16 || layout_.groupSize[0] % 8 != 0 || debugging(DebugFlag::NoFastPaths))
            return Neighbours::Unknown;
        return layout_.groupSize[0] % 16 == 0 ? Neighbours::Sixteen : Neighbours::Eight;
    }
    AddressSpace sharedMemory() override {
        return {loadPointer(ir::parameter(1), given(offsetof(ComputeJob, shared))), uint32_t{layout_.sharedBytes}};
    }

    // ---- The group's control flow

    // Runs from `from` to the end of the function or of a loop's body. Returns whether any invocation got there.
    Bool generateUpTo(Value from, Value end) {
        for (;;) {
            Value stop = from;
            while (stop < end && !(plan_.isCut(stop) && (opAt(stop) == Op::Barrier || opAt(stop) == Op::Loop))) ++stop;
            const Bool anyRuns = generatePhase(from, stop);
            if (stop == end) return anyRuns;
            from = stop + 1;
            if (opAt(stop) != Op::Loop) continue;
            from = plan_.regions().endOf(stop);
            ir::loop([&](ir::Region loop) {
                loop.exitIf(!generateUpTo(stop + 1, from));
                loop.exitIf(isOverdue());
            });
        }
    }

    // The pieces between two points where the vectors wait for each other.
    Bool generatePhase(Value from, Value end) {
        const ir::Variable<Int> running;
        ir::forRange(0, layout_.groupInvocations(), lanes_, [&](Int first) {
            first_ = first;
            saved_ = loadPointer(ir::parameter(1), given(offsetof(ComputeJob, saved))) +
                     first * static_cast<uint32_t>(4 * plan_.savedWords());
            const bool isFull = layout_.groupInvocations() % lanes_ == 0;
            const Int atStart = isFull
                                    ? Int(kRunning)
                                    : select(localIndex() < layout_.groupInvocations(), Int(kRunning), Int(kPadding));
            const ir::Variable<Int> waitsAt(plan_.cutsRegions() && from != 0 ? loadLanes(saved_) : atStart);
            for (Value next = from; next < end;) next = generatePiece(next, end, waitsAt);
            if (!plan_.cutsRegions()) return;
            storeLanes(saved_, waitsAt.get());
            const Int lanes = ballot(waitsAt.get() == kRunning);
            running.set(running.get() | lanes);
        });
        return running.get() != 0;
    }

    // Returns where the next begins. The If that may end a piece counts as its last instruction.
    Value generatePiece(Value from, Value end, const ir::Variable<Int>& waitsAt) {
        if (plan_.isCut(from) && opAt(from) != Op::If) {
            const Int waits = waitsAt.get();
            const Value laterEnd = opAt(from) == Op::Else ? plan_.regions().closerOf(from) : kRunning;
            const Int others = select(waits == kRunning, Int(laterEnd), waits);
            waitsAt.set(select(waits == from, Int(kRunning), others));
            return from + 1;
        }
        Value stop = from;
        while (stop < end && !plan_.isCut(stop)) ++stop;
        if (stop < end && opAt(stop) == Op::If) ++stop;
        when(waitsAt.get() == kRunning, [&] {
            ir::block([&](ir::Region piece) {
                fetchEarlierValues(from, stop);
                for (Value value = from; value < stop; ++value) generateInstruction(value, piece, waitsAt);
            });
        });
        return stop;
    }

    void generateInstruction(Value value, ir::Region piece, const ir::Variable<Int>& waitsAt) {
        const ir::Instruction& original = function_.code[value];
        const ir::Instruction instruction = translated(original);
        const Value first = original.operands[0];
        if (plan_.isCut(value)) {
            const Bool isTaken = ir::as<Bool>(instruction.operands[0]);
            return waitsAt.set(select(isTaken, Int(kRunning), Int(plan_.regions().closerOf(value))));
        }
        if (original.op == Op::Exit && plan_.isCut(first)) {
            return when(ir::as<Bool>(instruction.operands[1]), [&] {
                waitsAt.set(plan_.regions().endOf(first));
                piece.exit();
            });
        }
        if (isStorage(value) && plan_.isSaved(value)) return clearSaved(value);
        const bool usesSaved = first != ir::kNoValue && isStorage(first) && plan_.isSaved(first);
        values_[value] = usesSaved ? accessSaved(first, instruction) : emit(instruction);
        if (plan_.isSaved(value)) save(value);
    }

    Value emit(ir::Instruction instruction) {
        if (instruction.op != Op::Data) return replace(instruction);
        if (!data_) data_ = ir::Builder::current().addData(function_.data);
        instruction.immediate += *data_;
        return ir::Builder::current().emit(instruction);
    }

    // ---- What passes from piece to piece

    Op opAt(Value value) const { return function_.code[value].op; }
    bool isStorage(Value value) const { return opAt(value) == Op::Variable || opAt(value) == Op::Array; }
    Pointer addressOf(Value value, uint32_t word = 0) const {
        return saved_ + (plan_.wordOf(value) + word) * 4 * lanes_;
    }

    ir::Instruction translated(ir::Instruction instruction) const {
        for (Value& operand : instruction.operands)
            if (operand != ir::kNoValue) operand = values_[operand];
        return instruction;
    }

    void fetchEarlierValues(Value from, Value end) {
        ++piece_;
        for (Value value = from; value < end; ++value)
            for (const Value operand : function_.code[value].operands)
                if (operand < from) fetch(operand);
    }

    void fetch(Value value) {
        if (plan_.isCut(value) || isStorage(value) || std::exchange(fetchedIn_[value], piece_) == piece_) return;
        const ir::Instruction& instruction = function_.code[value];
        if (!plan_.isSaved(value)) {
            for (const Value operand : instruction.operands)
                if (operand != ir::kNoValue) fetch(operand);
            values_[value] = emit(translated(instruction));
        } else if (instruction.type == ir::Type::Tuple) {
            const auto member = [&](uint32_t index) { return loadLanes(addressOf(value, index)); };
            values_[value] = ir::tuple({member(0), member(1), member(2), member(3)});
        } else if (instruction.type == ir::Type::Double) {
            const Int low = loadLanes(addressOf(value)), high = loadLanes(addressOf(value, 1));
            values_[value] = ir::Builder::current().emit(Op::MakeDouble, low.id, high.id);
        } else {
            values_[value] = loadSaved(value);
        }
    }

    Value loadSaved(Value value) const {
        const Int word = loadLanes(addressOf(value));
        return function_.code[value].type == ir::Type::Bool ? (word != 0).id : word.id;
    }

    void storeSaved(Value value, Value contents) const {
        const Pointer address = addressOf(value);
        const bool isBool = function_.code[value].type == ir::Type::Bool;
        storeLanes(address, isBool ? select(ir::as<Bool>(contents), Int(1), Int(0)) : ir::as<Int>(contents));
    }

    void save(Value value) const {
        const ir::Type type = function_.code[value].type;
        if (type != ir::Type::Tuple && type != ir::Type::Double) return storeSaved(value, values_[value]);
        ir::Builder& builder = ir::Builder::current();
        const auto word = [&](uint32_t index) {
            return builder.emit({.op = Op::DoubleWord,
                                 .immediate = index,
                                 .operands = {values_[value], ir::kNoValue, ir::kNoValue, ir::kNoValue}});
        };
        const std::array members = type == ir::Type::Tuple ? builder[values_[value]].operands
                                                           : std::array{word(0), word(1), ir::kNoValue, ir::kNoValue};
        for (uint32_t index = 0; index < members.size(); ++index)
            if (members[index] != ir::kNoValue) storeLanes(addressOf(value, index), ir::as<Int>(members[index]));
    }

    void clearSaved(Value storage) const {
        const Pointer address = addressOf(storage);
        if (opAt(storage) == Op::Variable) return storeLanes(address, Int(0));
        ir::forRange(0, function_.code[storage].immediate * 4 * lanes_, 4 * lanes_,
                     [&](Int offset) { storeLanes(address + offset, Int(0)); });
    }

    Value accessSaved(Value storage, const ir::Instruction& instruction) const {
        if (instruction.op == Op::Get) return loadSaved(storage);
        if (instruction.op == Op::Set) {
            storeSaved(storage, instruction.operands[1]);
            return ir::kNoValue;
        }
        const Pointer address = addressOf(storage);
        const Int index = ir::as<Int>(instruction.operands[1]), column = ir::laneIndex() * 4;
        const Bool inside = lessUnsigned(index, function_.code[storage].immediate);
        const Int offset = select(inside, index, Int(0)) * (4 * lanes_) + column;
        if (instruction.op == Op::GetElement) return select(inside, load(address, offset), Int(0)).id;
        when(inside, [&] { store(address, offset, ir::as<Int>(instruction.operands[2]), {}); });
        return ir::kNoValue;
    }

    const ir::Function& function_;
    const ShaderLayout& layout_;
    const GroupPlan plan_;
    uint32_t lanes_;
    Int group_, first_;             // the second is the local index in the vector's first lane
    Pointer saved_;                 // the vector's
    std::optional<uint32_t> data_;  // where the shader's tables begin among the kernel's
    std::vector<Value> values_;     // what stands for each of the shader's, in the current piece
    std::unordered_map<Value, uint32_t> fetchedIn_;
    uint32_t piece_ = 0;
};

}  // namespace

ir::Function generateComputeKernel(const KernelInputs& inputs) {
    ir::Builder builder("compute");
    const Shader& shader = *shaderOf(inputs.shaders, Stage::Compute);
    const ShaderLayout& layout = shader.source().layout;
    if (shader.usage().hasBarriers || layout.sharedBytes != 0 || layout.groupInvocations() % inputs.lanes == 0) {
        forRange(0, groupCount(), 1, [&](Int group) { GroupHost(shader, inputs, firstGroup(0) + group).generate(); });
        return builder.finish();
    }
    const Int count = groupCount() * layout.groupInvocations();
    forRange(0, count, inputs.lanes, [&](Int first) {
        const Int number = ir::laneIndex() + first;
        when(number < count, [&] { PackedHost(shader, inputs.variant, number).run(); });
    });
    return builder.finish();
}

}  // namespace tessera::cpu
