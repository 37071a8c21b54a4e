// Orders instructions for speed and for few live registers. The source order is kept, as people and generators mostly
// write one thing after another, with two exceptions. What does not change in a loop moves in front of it. And a small
// expression over values that stay alive anyway, such as an interpolated input, moves down to its first use.
#include <algorithm>

#include "codegen/jit/stages.h"
#include "ir/numbering.h"
#include "ir/op_info.h"
#include "ir/passes/rewriter.h"
#include "ir/regions.h"

namespace tessera::codegen {
namespace {

using namespace ir;

constexpr unsigned kMaxSunkTree = 12;
constexpr unsigned kManyUses = 6;

class Scheduler {
public:
    explicit Scheduler(Function& function) : code_(function.code), regions_(function), nodes_(code_.size()) {}

    std::vector<Value> order() {
        hoist();
        measureTrees();
        sink();
        return sortByPlace();
    }

private:
    struct Node {
        Value place = 0;  // the instruction that it goes in front of, or itself
        Value firstUse = kNoValue, lastUse = 0;
        Value twin = kNoValue;  // an equal instruction, hoisted from another arm, that serves its users
        uint32_t uses = 0;
        uint16_t loopDepth = 0;
        uint8_t treeSize = 0;  // zero if it may not sink
    };

    // The outermost of the loops from whose start every path gets to the instruction.
    size_t depthSureToReach(Value at, const std::vector<Value>& loops) const {
        size_t depth = loops.size();
        while (depth > 0 && regions_.armOf(at) == loops[depth - 1] && lastExit_ <= loops[depth - 1])
            at = loops[--depth];
        return depth;
    }

    void hoist() {
        std::vector<Value> loops;
        for (Value i = 0; i < code_.size(); ++i) {
            if (!loops.empty() && regions_.closerOf(loops.back()) == i) loops.pop_back();
            size_t depth = isSpeculable(code_[i])  ? 0
                           : isShareable(code_[i]) ? depthSureToReach(i, loops)
                                                   : loops.size();
            for (Value& operand : code_[i].operands) {
                if (operand == kNoValue) continue;
                if (nodes_[operand].twin != kNoValue) operand = nodes_[operand].twin;
                depth = std::max<size_t>(depth, nodes_[operand].loopDepth);
                ++nodes_[operand].uses;
            }
            nodes_[i].place = depth < loops.size() ? loops[depth] : i;
            nodes_[i].loopDepth = static_cast<uint16_t>(depth);
            if (depth < loops.size() && code_[i].op != Op::Constant) findTwin(i);
            if (code_[i].op == Op::Loop) loops.push_back(i);
            if (code_[i].op == Op::Exit) lastExit_ = i;
        }
    }

    void findTwin(Value value) {
        Value& earlier = hoisted_.entryFor(code_[value], code_);
        if (earlier != kNoValue && regions_.contains(regions_.armOf(nodes_[earlier].place), value)) {
            nodes_[value].twin = earlier;

        } else {
            earlier = value;
        }
    }

    bool staysAlive(Value operand, Value user) const {
        const Instruction& instruction = code_[operand];
        const bool isPlainLoad =
            (instruction.op == Op::Load && instruction.operands[1] == kNoValue) || instruction.op == Op::LoadQuads;
        return instruction.op == Op::Constant || instruction.type == Type::Pointer ||
               nodes_[operand].loopDepth < nodes_[user].loopDepth || nodes_[operand].uses >= kManyUses ||
               (isPlainLoad && isShareable(instruction));
    }

    void measureTrees() {
        for (Value i = 0; i < code_.size(); ++i) {
            if (nodes_[i].place != i || !isShareable(code_[i]) || code_[i].op == Op::Constant) continue;
            // A gather is slow, and best left early.
            unsigned size = code_[i].op == Op::Load && code_[i].operands[1] != kNoValue ? kMaxSunkTree + 1 : 1;
            for (const Value operand : code_[i].operands) {
                if (operand == kNoValue || staysAlive(operand, i)) continue;
                const Node& node = nodes_[operand];
                size += node.uses == 1 && node.treeSize != 0 ? node.treeSize : kMaxSunkTree;
            }
            if (size <= kMaxSunkTree) nodes_[i].treeSize = static_cast<uint8_t>(size);
        }
    }

    // The last place that comes before every use on every path, and in no further loop.
    Value latestPlace(Value value) const {
        const Node& node = nodes_[value];
        Value place = node.firstUse;
        for (Value arm = regions_.armOf(place); arm != kNoValue && arm > value; arm = regions_.armOf(arm)) {
            if (code_[arm].op == Op::Loop || !regions_.contains(arm, node.lastUse)) place = regions_.headOf(arm);
        }
        return place;
    }

    void sink() {
        for (auto i = static_cast<Value>(code_.size()); i-- > 0;) {
            if (nodes_[i].treeSize != 0 && nodes_[i].firstUse != kNoValue) nodes_[i].place = latestPlace(i);
            for (const Value operand : code_[i].operands) {
                if (operand == kNoValue) continue;
                nodes_[operand].firstUse = std::min(nodes_[operand].firstUse, nodes_[i].place);
                nodes_[operand].lastUse = std::max(nodes_[operand].lastUse, nodes_[i].place);
            }
        }
    }

    // A counting sort, which keeps the source order within a place, except that the place's own instruction is last.
    std::vector<Value> sortByPlace() const {
        const auto key = [&](Value i) { return 2 * nodes_[i].place + (nodes_[i].place == i); };
        std::vector<uint32_t> starts(2 * code_.size() + 1);
        for (Value i = 0; i < code_.size(); ++i) ++starts[key(i) + 1];
        for (size_t i = 1; i < starts.size(); ++i) starts[i] += starts[i - 1];
        std::vector<Value> order(code_.size());
        for (Value i = 0; i < code_.size(); ++i) order[starts[key(i)]++] = i;
        return order;
    }

    std::vector<Instruction>& code_;
    const Regions regions_;
    std::vector<Node> nodes_;
    Value lastExit_ = 0;
    ValueNumbering hoisted_;
};

}  // namespace

void schedule(Function& function) { rearrange(function, Scheduler(function).order()); }

}  // namespace tessera::codegen
