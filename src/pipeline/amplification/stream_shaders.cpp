#include "pipeline/amplification/stream_shaders.h"

#include "ir/optimize.h"
#include "ir/shader_ops.h"

namespace tessera::pipeline {

using ir::Int;
using ir::Op;

ShaderSource geometryOfStream(const Shader& geometry, unsigned stream, bool followsTessellation) {
    ShaderLayout layout = geometry.source().layout;
    ir::Builder builder("geometry");
    ir::forRange(0, uint32_t{layout.invocations}, 1, [&](Int invocation) {
        const ir::Variable<Int> emitted;  // to all streams
        builder.inlineFunction(geometry.source().code, [&](const ir::Instruction& instruction) {
            const auto value = static_cast<SystemValue>(instruction.immediate);
            if (instruction.op == Op::System && value == SystemValue::InvocationId) return invocation.id;
            if (instruction.op == Op::System && followsTessellation) return ir::input({varying::kPrimitiveId}).id;
            if (instruction.op != Op::EmitVertex && instruction.op != Op::EndPrimitive)
                return builder.emit(instruction);

            const bool isWanted = instruction.immediate == stream;
            if (instruction.op == Op::EndPrimitive) {
                if (isWanted) ir::endPrimitive();
            } else {
                when(ir::Bool(isWanted) & (emitted.get() < uint32_t{layout.maxOutputVertices}),
                     [] { ir::emitVertex(); });
                emitted.set(emitted.get() + 1);
            }
            return ir::kNoValue;
        });
        ir::endPrimitive();
    });
    layout.maxOutputVertices *= std::exchange(layout.invocations, 1);
    return {Stage::Geometry, optimize(builder.finish()), layout};
}

ShaderSource withoutWrites(const Shader& shader) {
    ir::Builder builder(shader.source().code.name);
    builder.inlineFunction(shader.source().code, [&](const ir::Instruction& instruction) {
        switch (instruction.op) {
        case Op::WriteBuffer: return ir::kNoValue;
        case Op::ModifyBuffer: return ir::readBuffer(ir::blockOf(instruction), ir::as<Int>(instruction.operands[0])).id;
        case Op::WriteImage: {
            ir::ImageRequest request = ir::decodeImage(instruction);
            request.op = ir::ImageOp::Load;
            return ir::tuple(ir::image(request));
        }
        default: return builder.emit(instruction);
        }
    });
    return {shader.source().stage, optimize(builder.finish()), shader.source().layout};
}

}  // namespace tessera::pipeline
