// Compiles the vertex commands of a display list to buffers, as they arrive.
//
// A list inherits the current values of whoever calls it. A primitive can therefore be compiled only if each attribute
// is either left alone or known from the first vertex on; the others, and halves of primitives, stay as commands. Every
// primitive starts in the batch, and the few that turn out to be of that kind are taken out again.
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "gl/legacy/display_list.h"
#include "gl/legacy/welding.h"

namespace tessera::gl {
namespace {

using Kind = VertexCommand::Kind;

Geometry compileBatch(Context& context, const VertexBatch& batch) {
    if (batch.empty()) return {};
    const WeldedRows welded = weld(batch);
    DrawPlan plan;
    batch.planDraws(plan, welded.renumbered);

    const size_t rowBytes = batch.row(0).size_bytes();
    const size_t indexOffset = rowBytes * (welded.distinct.empty() ? batch.count() : welded.distinct.size());
    const auto indices = std::as_bytes(std::span(plan.indices));
    const ShareLock lock(context);  // which a vertex attribute's command does not hold
    const auto buffer = context.device.createBuffer(indexOffset + indices.size());
    std::byte* const memory = context.queue->access(*buffer, 0, buffer->size(), pipeline::Access::Write);
    if (welded.distinct.empty()) std::memcpy(memory, batch.rows().data(), indexOffset);
    for (size_t i = 0; i < welded.distinct.size(); ++i)
        std::memcpy(memory + i * rowBytes, batch.row(welded.distinct[i]).data(), rowBytes);
    std::ranges::copy(indices, memory + indexOffset);
    return {.layout = batch.layout(), .calls = std::move(plan.calls), .buffer = buffer, .indexOffset = indexOffset};
}

}  // namespace

void ListCompiler::compile(const VertexCommand& command) {
    if (command.kind == Kind::Attribute && !command.isVertex()) return set(command);
    if (isBatching() && (command.isVertex() || command.kind == Kind::End)) {
        // What comes before the first vertex may close the batch, so the primitive opens only now.
        if (stage_ == Stage::BeforeVertices) batch_.begin(static_cast<pipeline::Topology>(batchedMode_));
        stage_ = command.isVertex() ? Stage::AmongVertices : Stage::Outside;
        if (command.isVertex()) return batch_.addVertex(command.value);
        batch_.end();
        hasPrimitives_ = true;
        return;
    }
    // Patches stay as commands, since their size is not known until the list runs.
    if (stage_ == Stage::Outside && command.kind == Kind::Begin && command.target < GL_PATCHES) {
        stage_ = Stage::BeforeVertices;
        batchedMode_ = command.target;
        return;
    }
    if (isBatching()) unbatchPrimitive();
    keep(command);
}

void ListCompiler::set(const VertexCommand& command) {
    if ((known_ >> command.target & 1) == 0) {
        if (stage_ == Stage::AmongVertices) unbatchPrimitive();
        closeBatch();
        known_ |= uint64_t{1} << command.target;
    }
    setKnown(command.target, command.value, command.type);
}

void ListCompiler::keep(const VertexCommand& command) {
    closeBatch();
    looseCommands().push_back(command);
    if (command.kind >= Kind::Begin) stage_ = command.kind == Kind::Begin ? Stage::Loose : Stage::Outside;
}

// Each vertex sets all that varies in the batch. Afterwards those attributes get their latest values again.
void ListCompiler::unbatchPrimitive() {
    const BatchLayout layout = batch_.layout();
    const std::vector<Bits4> rows = stage_ == Stage::AmongVertices ? batch_.takeOpenRows() : std::vector<Bits4>();
    keep({.kind = Kind::Begin, .target = batchedMode_});
    const uint64_t varying = layout.slots & ~uint64_t{1};
    std::vector<VertexCommand>& commands = looseCommands();
    for (size_t start = 0; start < rows.size(); start += layout.width) {
        for (uint64_t rest = varying; rest != 0; rest &= rest - 1) {
            const unsigned slot = std::countr_zero(rest);
            commands.push_back({Kind::Attribute, values_[slot].kind, slot, rows[start + layout.columns[slot]]});
        }
        commands.push_back({.target = pipeline::attribute::kPosition, .value = rows[start]});
    }
    unwritten_ |= varying;
}

std::vector<VertexCommand>& ListCompiler::looseCommands() {
    using Loose = std::vector<VertexCommand>;
    if (nodes_.empty() || !std::holds_alternative<Loose>(nodes_.back())) nodes_.emplace_back(Loose());
    return std::get<Loose>(nodes_.back());
}

void ListCompiler::closeBatch() {
    if (!hasPrimitives_ && unwritten_ == 0) return;
    auto& values = !std::exchange(hasPrimitives_, false)
                       ? looseCommands()
                       : std::get<Geometry>(nodes_.emplace_back(compileBatch(context_, batch_))).values;
    for (; unwritten_ != 0; unwritten_ &= unwritten_ - 1) {
        const unsigned slot = std::countr_zero(unwritten_);
        values.push_back({Kind::Attribute, values_[slot].kind, slot, values_[slot].bits});
    }
    batch_.clear();
}

// Any other command may change current values, or hold half of a primitive.
void ListCompiler::endSeries() {
    if (isBatching()) unbatchPrimitive();
    closeBatch();
    stage_ = Stage::Outside;
    known_ = 0;
}

void ListCompiler::add(const VertexCommand& command) {
    if (command.kind == Kind::Begin) primitiveMode_ = command.target;
    if (command.kind >= Kind::Begin) insideBegin_ = command.kind == Kind::Begin;
    whileMemoryLasts([&] { compile(command); });
}

void ListCompiler::add(ListNode node) {
    whileMemoryLasts([&] {
        endSeries();
        nodes_.push_back(std::move(node));
    });
}

void ListCompiler::giveUp() {
    ranOut_ = true;
    nodes_ = std::vector<ListNode>();
    batch_ = VertexBatch();
    stage_ = Stage::Outside;
}

std::vector<ListNode> ListCompiler::finish() {
    if (ranOut_) throw std::bad_alloc();
    endSeries();
    nodes_.shrink_to_fit();
    return std::move(nodes_);
}

}  // namespace tessera::gl
