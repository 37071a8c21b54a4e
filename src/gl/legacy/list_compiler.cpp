// Compiles the vertex commands of a display list to buffers.
//
// A list inherits the current values of whoever calls it. A primitive can therefore be compiled only if each attribute
// is either left alone or known from the first vertex on; the others, and halves of primitives, stay as commands.
#include <algorithm>
#include <bit>
#include <string_view>
#include <utility>

#include "gl/legacy/display_list.h"

namespace tessera::gl {
namespace {

using Kind = VertexCommand::Kind;
using Commands = std::span<const VertexCommand>;

// The distinct rows of a batch, and the one that each vertex has.
struct WeldedRows {
    std::vector<Bits4> rows;
    std::vector<uint32_t> renumbered;
};

WeldedRows weld(const VertexBatch& batch) {
    constexpr uint32_t kFree = ~0u;
    const size_t width = batch.layout().width;
    const auto bytesOf = [width](const Bits4* row) {
        return std::string_view(reinterpret_cast<const char*>(row), width * sizeof(Bits4));
    };
    WeldedRows welded;
    std::vector<uint32_t> table(std::bit_ceil(size_t{batch.count()} * 2), kFree);
    for (size_t vertex = 0; vertex < batch.count(); ++vertex) {
        const Bits4* row = &batch.rows()[vertex * width];
        size_t place = std::hash<std::string_view>()(bytesOf(row)) & (table.size() - 1);
        while (table[place] != kFree && bytesOf(&welded.rows[table[place] * width]) != bytesOf(row))
            place = (place + 1) & (table.size() - 1);
        if (table[place] == kFree) {
            table[place] = static_cast<uint32_t>(welded.rows.size() / width);
            welded.rows.insert(welded.rows.end(), row, row + width);
        }
        welded.renumbered.push_back(table[place]);
    }
    return welded;
}

Geometry compileBatch(Context& context, const VertexBatch& batch) {
    if (batch.empty()) return {};
    // Shading each shared vertex once is worth indices only if enough are shared.
    const WeldedRows welded = weld(batch);
    const bool welds = 4 * welded.rows.size() <= 3 * batch.rows().size();
    DrawPlan plan;
    batch.planDraws(plan, welds ? welded.renumbered : std::span<const uint32_t>());

    const auto rows = std::as_bytes(welds ? welded.rows : batch.rows());
    const auto indices = std::as_bytes(std::span(plan.indices));
    const auto buffer = context.device.createBuffer(rows.size() + indices.size());
    std::byte* memory = context.queue->access(*buffer, 0, buffer->size(), pipeline::Access::Write);
    std::copy(indices.begin(), indices.end(), std::copy(rows.begin(), rows.end(), memory));
    return {.layout = batch.layout(), .calls = std::move(plan.calls), .buffer = buffer, .indexOffset = rows.size()};
}

// Compiles one unbroken series of vertex commands.
class SeriesCompiler {
public:
    SeriesCompiler(Context& context, std::vector<ListNode>& nodes) : context_(context), nodes_(nodes) {}

    void compile(Commands commands) {
        while (!commands.empty()) {
            const size_t length = compilablePrimitive(commands);
            if (length != 0)
                addPrimitive(commands.first(length));
            else if (commands[0].kind == Kind::Attribute && !commands[0].isVertex())
                set(commands[0]);
            else
                keep(commands[0]);
            commands = commands.subspan(std::max<size_t>(length, 1));
        }
        closeBatch();
    }

private:
    // The number of commands from a glBegin to its glEnd, or 0.
    size_t compilablePrimitive(Commands commands) const {
        if (insideBegin_ || commands[0].kind != Kind::Begin || commands[0].target > GL_TRIANGLE_STRIP_ADJACENCY)
            return 0;
        uint32_t known = known_;
        bool hasVertex = false;
        for (size_t i = 1; i < commands.size(); ++i) {
            const VertexCommand& command = commands[i];
            if (command.kind != Kind::Attribute) return command.kind == Kind::End ? i + 1 : 0;
            if (command.isVertex())
                hasVertex = true;
            else if (!hasVertex)
                known |= 1u << command.target;
            else if ((known >> command.target & 1) == 0)
                return 0;
        }
        return 0;
    }

    void addPrimitive(Commands primitive) {
        // What comes before the first vertex may close the batch, so the primitive opens after it.
        auto command = primitive.begin() + 1;
        for (; command->kind == Kind::Attribute && !command->isVertex(); ++command) set(*command);
        batch_.begin(static_cast<pipeline::Topology>(primitive[0].target));
        for (; command->kind == Kind::Attribute; ++command) {
            if (command->isVertex())
                batch_.addVertex(command->value);
            else
                set(*command);
        }
        batch_.end();
        hasPrimitives_ = true;
    }

    void set(const VertexCommand& command) {
        const uint32_t bit = 1u << command.target;
        if ((known_ & bit) == 0) closeBatch();
        batch_.set(command.target, command.value, values_[command.target].value);
        values_[command.target] = command;
        known_ |= bit;
        unwritten_ |= bit;
    }

    void keep(const VertexCommand& command) {
        closeBatch();
        looseCommands().push_back(command);
        if (command.kind >= Kind::Begin) insideBegin_ = command.kind == Kind::Begin;
    }

    std::vector<VertexCommand>& looseCommands() {
        using Loose = std::vector<VertexCommand>;
        if (nodes_.empty() || !std::holds_alternative<Loose>(nodes_.back())) nodes_.emplace_back(Loose());
        return std::get<Loose>(nodes_.back());
    }

    void closeBatch() {
        if (!hasPrimitives_ && unwritten_ == 0) return;
        auto& values = !std::exchange(hasPrimitives_, false)
                           ? looseCommands()
                           : std::get<Geometry>(nodes_.emplace_back(compileBatch(context_, batch_))).values;
        for (; unwritten_ != 0; unwritten_ &= unwritten_ - 1) values.push_back(values_[std::countr_zero(unwritten_)]);
        batch_.clear();
    }

    Context& context_;
    std::vector<ListNode>& nodes_;
    VertexBatch batch_;
    bool insideBegin_ = false;    // of a primitive that stays as commands
    bool hasPrimitives_ = false;  // even empty ones are an error after glBegin
    std::array<VertexCommand, pipeline::kMaxAttributes> values_;
    uint32_t known_ = 0, unwritten_ = 0;  // slots that the series has set, and those of them that no node holds yet
};

}  // namespace

void ListCompiler::compileWaiting() {
    if (waiting_.empty()) return;
    SeriesCompiler(context_, nodes_).compile(std::exchange(waiting_, {}));
}

void ListCompiler::add(ListNode node) {
    compileWaiting();
    nodes_.push_back(std::move(node));
}

void ListCompiler::giveUp() {
    ranOut_ = true;
    nodes_ = std::vector<ListNode>();
    waiting_ = std::vector<VertexCommand>();
}

std::vector<ListNode> ListCompiler::finish() {
    if (ranOut_) throw std::bad_alloc();
    compileWaiting();
    nodes_.shrink_to_fit();
    return std::move(nodes_);
}

}  // namespace tessera::gl
