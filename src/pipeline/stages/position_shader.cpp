#include "pipeline/stages/position_shader.h"

#include <bit>

#include "ir/builder.h"
#include "ir/optimize.h"

namespace tessera::pipeline {
namespace {

ir::Function withoutVaryings(const ir::Function& shader, bool clips) {
    ir::Builder builder("position");
    builder.inlineFunction(shader, [&](const ir::Instruction& instruction) {
        const unsigned component = instruction.immediate;
        const bool places = component < varying::kPosition + 4 ||
                            (clips && component >= varying::kClipDistance && component < varying::kColor);
        return instruction.op != ir::Op::Output || places ? builder.emit(instruction) : ir::kNoValue;
    });
    return ir::optimize(builder.finish());
}

}  // namespace

PositionShader::PositionShader(const Shader& vertexShader, const Variant& variant)
    : code(withoutVaryings(vertexShader.source().code,
                           (variant.modes.vertex.clipMask | variant.modes.vertex.cullMask) != 0)) {
    ComponentSet inputs;
    bool readsVertexId = false;
    for (const ir::Instruction& instruction : code.code) {
        if (instruction.op == ir::Op::Input) inputs.set(std::bit_cast<ir::InputSlot>(instruction.immediate).component);
        if (instruction.op == ir::Op::System)
            readsVertexId |= static_cast<SystemValue>(instruction.immediate) == SystemValue::VertexId;
        const bool readsMemory = instruction.op == ir::Op::Texture || instruction.op == ir::Op::ReadImage ||
                                 instruction.op == ir::Op::ReadBuffer || instruction.op == ir::Op::BufferSize;
        if (readsMemory || instruction.op == ir::Op::Loop) isSelfContained = false;
    }

    for (size_t index = 0; index < variant.attributes.size(); ++index) {
        const AttributeKey& key = variant.attributes[index];
        for (uint8_t channel = 0; key.mode.type != AttributeType::Constant && channel < key.mode.components;
             ++channel) {
            if (!inputs[4 * key.slot + channel]) continue;
            if (key.instanced)
                isSelfContained = false;
            else
                columns.push_back({static_cast<uint8_t>(index), channel});
        }
    }
    if (readsVertexId) columns.push_back({Column::kVertexId, 0});
}

}  // namespace tessera::pipeline
