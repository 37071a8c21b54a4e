#include "pipeline/amplification/patch_shaders.h"

#include <bit>

#include "ir/optimize.h"
#include "ir/shader_ops.h"

namespace tessera::pipeline {
namespace {

using ir::Int;
using ir::Op;

static_assert(patch::kCount <= varying::kCount && offsetof(TessLevels, inner) == 4 * patch::kInnerLevel);
constexpr unsigned kLevelCount = sizeof(TessLevels) / sizeof(float);

ComponentSet ownComponents(const Shader& control) {
    ComponentSet components;
    for (unsigned component = 0; component < patch::kCount; ++component)
        components[component] = component < kLevelCount || control.usage().patchOutputs[component];
    return components;
}

Int patchConstant(size_t member) { return ir::uniform(kPatchConstantBlock, static_cast<uint32_t>(member)); }

Int systemValue(SystemValue value) {
    return ir::as<Int>(ir::Builder::current().emit({.op = Op::System, .immediate = static_cast<uint32_t>(value)}));
}

// What both shaders can ask about their patch. `inSlice` counts from PatchConstants::first.
class PatchAccess {
public:
    explicit PatchAccess(Int inSlice)
        : inSlice_(inSlice), inDraw_(patchConstant(offsetof(PatchConstants, first)) + inSlice) {}

    static Int controlPoints() { return patchConstant(offsetof(PatchConstants, vertices)); }

    Int primitiveId() const {
        const Int perInstance = patchConstant(offsetof(PatchConstants, patchesPerInstance));
        return inDraw_ - divideUnsigned(inDraw_, perInstance) * perInstance;
    }

    Int readControlPoint(const VertexLayout& layout, unsigned component, Int vertex) const {
        const Int count = controlPoints(), first = inDraw_ * count;
        const Int number = first + minUnsigned(vertex, count - 1);
        return ir::readBuffer(kControlPointBlock, number * layout.stride() + layout.offsetOf(component));
    }

    // In kPatchBlock. Absent for what the control shader does not write. Without a vertex it is the patch's own.
    Int offsetOf(const PatchLayout& layout, unsigned component, Int vertex) const {
        if (!(vertex.present() ? layout.vertex() : layout.own()).has(component)) return {};
        const Int start = inSlice_ * layout.stride();
        if (!vertex.present()) return start + layout.own().offsetOf(component);
        return start + minUnsigned(vertex, layout.vertices() - 1) * layout.vertex().stride() +
               (layout.firstVertex() + layout.vertex().offsetOf(component));
    }

private:
    Int inSlice_, inDraw_;
};

// The vertex that an Input, InputOf, ReadOutput or WriteOutput names, if it is not for the patch.
Int vertexOf(const ir::Instruction& instruction) {
    const auto slot = std::bit_cast<ir::InputSlot>(instruction.immediate);
    if (slot.vertex == ir::InputSlot::kPatch) return {};
    if (instruction.op == Op::Input) return uint32_t{slot.vertex};
    return ir::as<Int>(instruction.operands[instruction.op == Op::WriteOutput ? 1 : 0]);
}

unsigned componentOf(const ir::Instruction& instruction) {
    return std::bit_cast<ir::InputSlot>(instruction.immediate).component;
}

}  // namespace

// Spare patches fill the last group, which is harmless unless the shader writes memory of its own.
PatchLayout::PatchLayout(const Shader& control)
    : own_(ownComponents(control)),
      vertex_(control.usage().outputs),
      firstVertex_(own_.stride()),
      vertices_(std::max<uint32_t>(control.source().layout.maxOutputVertices, 1)),
      patchesPerGroup_(control.usage().writesMemory() ? 1 : 64 / std::bit_ceil(vertices_)) {}

ShaderSource controlAsCompute(const Shader& control) {
    const PatchLayout layout(control);
    const VertexLayout inputs = controlPointLayout(control);
    ir::Builder builder("control");
    const Int firstOfGroup = systemValue(SystemValue::GroupIdX) * layout.patchesPerGroup();
    const Int inSlice = firstOfGroup + systemValue(SystemValue::LocalIdY);
    const PatchAccess outputs(inSlice);
    const PatchAccess patch(minUnsigned(inSlice, patchConstant(offsetof(PatchConstants, count)) - 1));

    builder.inlineFunction(control.source().code, [&](const ir::Instruction& instruction) {
        switch (instruction.op) {
        case Op::Input:
        case Op::InputOf: return patch.readControlPoint(inputs, componentOf(instruction), vertexOf(instruction)).id;
        case Op::ReadOutput:
        case Op::WriteOutput: {
            const Int offset = outputs.offsetOf(layout, componentOf(instruction), vertexOf(instruction));
            if (instruction.op == Op::ReadOutput) return ir::readBuffer(kPatchBlock, offset).id;
            ir::writeBuffer(kPatchBlock, offset, ir::as<Int>(instruction.operands[0]));
            return ir::kNoValue;
        }
        case Op::System:
            switch (static_cast<SystemValue>(instruction.immediate)) {
            case SystemValue::InvocationId: return systemValue(SystemValue::LocalIdX).id;
            case SystemValue::PatchVerticesIn: return PatchAccess::controlPoints().id;
            default: return patch.primitiveId().id;
            }
        default: return builder.emit(instruction);
        }
    });
    ShaderSource source = {Stage::Compute, optimize(builder.finish())};
    source.layout.groupSize = {static_cast<uint16_t>(layout.vertices()),
                               static_cast<uint16_t>(layout.patchesPerGroup()), 1};
    return source;
}

ShaderSource evaluationAsVertex(const Shader& evaluation, const Shader* control) {
    const auto layout = control != nullptr ? std::make_unique<PatchLayout>(*control) : nullptr;
    const VertexLayout inputs = controlPointLayout(evaluation);
    const bool isTriangle = evaluation.source().layout.tessellation.domain == TessDomain::Triangles;
    ir::Builder builder("evaluation");
    const ir::Float u = floatFromBits(ir::input({0})), v = floatFromBits(ir::input({1}));
    const PatchAccess patch(ir::input({2}));

    const auto read = [&](unsigned component, Int vertex) -> Int {
        if (layout) {
            const Int offset = patch.offsetOf(*layout, component, vertex);
            return offset.present() ? ir::readBuffer(kPatchBlock, offset) : 0;
        }
        if (vertex.present()) return patch.readControlPoint(inputs, component, vertex);
        return component < kLevelCount ? patchConstant(offsetof(PatchConstants, levels) + 4 * component) : 0;
    };
    const auto system = [&](SystemValue value) -> Int {
        switch (value) {
        case SystemValue::TessCoordU: return bitsOf(u);
        case SystemValue::TessCoordV: return bitsOf(v);
        case SystemValue::TessCoordW: return isTriangle ? bitsOf(1.0f - u - v) : 0;
        case SystemValue::PatchVerticesIn: return layout ? Int(layout->vertices()) : PatchAccess::controlPoints();
        default: return patch.primitiveId();
        }
    };
    ir::output(varying::kPrimitiveId, patch.primitiveId());
    builder.inlineFunction(evaluation.source().code, [&](const ir::Instruction& instruction) {
        if (instruction.op == Op::System) return system(static_cast<SystemValue>(instruction.immediate)).id;
        if (instruction.op != Op::Input && instruction.op != Op::InputOf) return builder.emit(instruction);
        return read(componentOf(instruction), vertexOf(instruction)).id;
    });
    return {Stage::Vertex, optimize(builder.finish()), {.cullMask = evaluation.source().layout.cullMask}};
}

}  // namespace tessera::pipeline
