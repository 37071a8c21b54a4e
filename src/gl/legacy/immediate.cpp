// Immediate mode. Primitives wait in one batch until a command that is not part of a vertex needs them drawn.
#include "gl/legacy/immediate.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "gl/draw/draw.h"
#include "gl/fixed/fixed_state.h"
#include "gl/legacy/legacy_state.h"
#include "gl/vertex/array_reader.h"
#include "support/scope_exit.h"

namespace tessera::gl {
namespace {

namespace attribute = pipeline::attribute;
using Kind = VertexCommand::Kind;

// Large enough to amortise a draw, and small enough to stay in cache.
constexpr uint32_t kBatchVertices = 4096;

bool isInsideBegin(const Context& context) { return (context.gate & gate::kInsideBegin) != 0; }

// Whether the shaders could tell a batch from its separate primitives: by their numbers, or by the tracked material.
bool forbidsBatching(const Context& context) {
    const auto& [vertex, control, evaluation, geometry, fragment, compute] = context.drawState.shaders;
    return evaluation || geometry || (fragment && fragment->usage().inputs[pipeline::varying::kPrimitiveId]) ||
           (context.vertexOrigin != Context::Origin::Fixed && context.fixed->lighting.colorMaterial) ||
           context.renderMode != GL_RENDER;
}

void setMaterialSource(Context& context, MaterialMask fromAttributes) {
    if (context.fixed->materialFromAttributes == fromAttributes) return;
    context.fixed->materialFromAttributes = fromAttributes;
    context.markDirty(dirty::kFixedVertex);
}

void applyMaterial(Context& context, MaterialMask values, const Bits4& value) {
    // A shader reads the material as a uniform, which need not change before glEnd.
    if (isInsideBegin(context) && context.vertexOrigin != Context::Origin::Fixed)
        return context.legacy->lateMaterials.push_back({.kind = Kind::Material, .target = values, .value = value});
    for (unsigned remaining = values; remaining != 0; remaining &= remaining - 1) {
        const unsigned index = std::countr_zero(remaining);
        Vector4& stored = context.fixed->lighting.materials[index];
        if (std::bit_cast<Bits4>(stored) == value) continue;
        if (isInsideBegin(context))
            context.legacy->batch.set(kBatchMaterialSlot + index, value, std::bit_cast<Bits4>(stored));
        else
            flushVertices(context);
        stored = std::bit_cast<Vector4>(value);
        markChanged(context, StateGroup::Material);
    }
}

// As the client calls it: for the open display list, to run now, or both.
void submit(Context& context, const VertexCommand& command) {
    if (context.gate & gate::kCompiling) {
        context.legacy->lists.compiler->add(command);
        if (context.legacy->lists.mode == GL_COMPILE) return;
    }
    run(context, command);
}

void restartPrimitive(Context& context) {
    const bool compiling = (context.gate & gate::kCompiling) != 0;
    require(compiling || isInsideBegin(context), GL_INVALID_OPERATION, "there was no glBegin");
    const GLenum mode = compiling ? context.legacy->lists.compiler->primitiveMode()
                                  : static_cast<GLenum>(context.legacy->batch.topology());
    End(context);
    Begin(context, mode);
}

}  // namespace

void applyAttribute(Context& context, unsigned slot, const Bits4& value, AttributeKind kind) {
    VertexBatch& batch = context.legacy->batch;
    if (slot != attribute::kPosition) {
        batch.set(slot, value, context.vertex->current[slot].bits);
    } else if (isInsideBegin(context)) {
        return batch.addVertex(value);
    }
    setCurrentValue(context, slot, value, kind);
    if (slot == attribute::kColor && context.fixed->lighting.colorMaterial) markChanged(context, StateGroup::Material);
}

void beginPrimitive(Context& context, GLenum mode) {
    require(!isInsideBegin(context), GL_INVALID_OPERATION, "the last glBegin has had no glEnd");
    VertexBatch& batch = context.legacy->batch;
    const pipeline::Topology topology = topologyOf(context, mode);
    // A draw's errors belong to glBegin. While vertices wait, only the topology can have changed.
    if (batch.empty() || topology != batch.topology()) prepareDraw(context, mode);
    batch.begin(topology);
    context.gate |= gate::kInsideBegin;
}

void endPrimitive(Context& context) {
    require(isInsideBegin(context), GL_INVALID_OPERATION, "there was no glBegin");
    context.gate = (context.gate & ~gate::kInsideBegin) | gate::kPendingVertices;
    VertexBatch& batch = context.legacy->batch;
    batch.end();
    if (batch.count() >= kBatchVertices || forbidsBatching(context)) flushVertices(context);
    for (const VertexCommand& material : std::exchange(context.legacy->lateMaterials, {})) run(context, material);
}

void run(Context& context, const VertexCommand& command) {
    switch (command.kind) {
    case Kind::Attribute: return applyAttribute(context, command.target, command.value, command.type);
    case Kind::Material: return applyMaterial(context, static_cast<MaterialMask>(command.target), command.value);
    case Kind::Begin: return beginPrimitive(context, command.target);
    case Kind::End: return endPrimitive(context);
    }
}

void drawBatch(Context& context, const BatchLayout& layout, std::span<const pipeline::DrawCall> calls,
               const BatchStorage& storage) {
    auto& attributes = context.legacy->batchAttributes;
    uint64_t slots = 0;
    for (uint64_t remaining = layout.slots; remaining != 0; remaining &= remaining - 1) {
        const unsigned source = std::countr_zero(remaining);
        const unsigned slot = source < kBatchMaterialSlot ? source : source - kBatchMaterialSlot + kFirstMaterialSlot;
        const uint8_t components = layout.withFourth >> source & 1 ? 4 : 3;
        attributes[slot] = {.mode = {pipeline::AttributeType::Float, components},
                            .buffer = storage.buffer,
                            .offset = static_cast<int64_t>(storage.rowOffset + sizeof(Bits4) * layout.columns[source]),
                            .stride = static_cast<uint32_t>(sizeof(Bits4) * layout.width)};
        slots |= uint64_t{1} << slot;
    }

    setMaterialSource(context, static_cast<MaterialMask>(layout.slots >> kBatchMaterialSlot));
    const ScopeExit restore([&] { setMaterialSource(context, 0); });
    for (pipeline::DrawCall call : calls) {
        if (!prepareDraw(context, static_cast<GLenum>(call.topology))) return;
        if (call.indexBytes != 0) {
            call.indices = storage.buffer;
            call.indexOffset += storage.indexOffset;
        }
        drawWithAttributes(context, call, slots, attributes);
    }
}

void flushVertices(Context& context) {
    context.gate &= ~gate::kPendingVertices;
    VertexBatch& batch = context.legacy->batch;
    if (batch.empty()) return;
    const ScopeExit clear([&] { batch.clear(); });

    DrawPlan& plan = context.legacy->plan;
    batch.planDraws(plan);
    const auto rows = std::as_bytes(batch.rows()), indices = std::as_bytes(std::span(std::as_const(plan.indices)));
    const pipeline::Transient memory = context.queue->allocateTransient(rows.size() + indices.size());
    std::copy(indices.begin(), indices.end(), std::copy(rows.begin(), rows.end(), memory.data));
    drawBatch(context, batch.layout(), plan.calls, {memory.buffer, memory.offset, memory.offset + rows.size()});
}

void setAttribute(Context& context, unsigned slot, const Bits4& value, AttributeKind kind) {
    if (context.gate & gate::kCompiling) [[unlikely]] {
        context.legacy->lists.compiler->addAttribute(slot, value, kind);
        if (context.legacy->lists.mode == GL_COMPILE) return;
    }
    applyAttribute(context, slot, value, kind);
}

void Begin(Context& context, GLenum mode) { submit(context, {.kind = Kind::Begin, .target = mode}); }
void End(Context& context) { submit(context, {.kind = Kind::End}); }
void PrimitiveRestartNV(Context& context) { restartPrimitive(context); }

void Material(Context& context, GLenum face, GLenum pname, Parameter parameter) {
    deferErrorsWhileCompiling(context, "glMaterial", [&] {
        const MaterialMask values = materialValuesNamed(face, pname);
        submit(context, {.kind = Kind::Material,
                         .target = values,
                         .value = std::bit_cast<Bits4>(materialArgument(pname, parameter))});
    });
}

void ArrayElement(Context& context, GLint i) {
    const RestartState& restart = context.vertex->restart;
    if (restart.enabled && static_cast<GLuint>(i) == restart.index) return restartPrimitive(context);
    require(i >= 0, GL_INVALID_VALUE, "the element {} is negative", i);
    ArrayReader(context).read(
        i, [&](unsigned slot, const CurrentValue& value) { setAttribute(context, slot, value.bits, value.kind); });
}

void Rectf(Context& context, GLfloat x1, GLfloat y1, GLfloat x2, GLfloat y2) {
    deferErrorsWhileCompiling(context, "glRect", [&] {
        if (context.gate & gate::kCompiling) context.legacy->lists.compiler->requireOutsideBegin();
        Begin(context, GL_POLYGON);
        for (const Vector4& corner : {Vector4{x1, y1, 0, 1}, {x2, y1, 0, 1}, {x2, y2, 0, 1}, {x1, y2, 0, 1}})
            setAttribute(context, attribute::kPosition, std::bit_cast<Bits4>(corner), AttributeKind::Float);
        End(context);
    });
}

}  // namespace tessera::gl
