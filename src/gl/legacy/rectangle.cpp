// Draws an image as a rectangle of fragments. The application's fragment shader is inlined into one that fetches the
// texel, so pixels are textured, fogged and shaded by the same code as any other fragment.
#include "gl/legacy/rectangle.h"

#include <bit>
#include <map>

#include "gl/debug/views.h"
#include "gl/fixed/generated_stage.h"
#include "gl/legacy/legacy_state.h"

namespace tessera::gl {
namespace {

using ir::Float;
using pipeline::Shader;
using pipeline::Stage;
namespace varying = pipeline::varying;
namespace fragment_output = pipeline::fragment_output;

// The vertex stage is ours, so its block is free.
constexpr uint8_t kBlock = kFixedObjectBlock, kTexture = pipeline::kMaxTextures - 1;
constexpr unsigned kPixelCoordinate = varying::kGeneric;

struct Constants {
    ShadedVertex attributes;
    std::array<float, 2> size, lastTexel;
    std::array<TexelAxis, 2> axes;
    uint32_t stencilBit;
    float scale;
    Vector4 bias;
};

Float constant(size_t offset, size_t element = 0) {
    return ir::floatFromBits(ir::uniform(kBlock, static_cast<uint32_t>(offset + sizeof(float) * element)));
}

// A strip over the whole viewport, with coordinates in pixels from its corner.
std::shared_ptr<Shader> generateVertexShader() {
    ir::Builder builder("rectangle");
    const auto corner = ir::as<ir::Int>(
        builder.emit({ir::Op::System, ir::Type::Word, static_cast<uint32_t>(pipeline::SystemValue::VertexId)}));
    for (unsigned axis = 0; axis < 2; ++axis) {
        const Float side = ir::toFloat(corner >> axis & 1);
        ir::output(varying::kPosition + axis, ir::fma(side, 2.0f, -1.0f));
        ir::output(kPixelCoordinate + axis, side * constant(offsetof(Constants, size), axis));
    }
    ir::output(varying::kPosition + 2, Float(0.0f));
    ir::output(varying::kPosition + 3, Float(1.0f));
    return finishShader(builder, {.stage = Stage::Vertex});
}

ir::Word4 fetchTexel() {
    ir::TextureRequest request = {.op = ir::TextureOp::Fetch, .sampler = kTexture, .lod = ir::floatFromBits(0)};
    for (unsigned axis = 0; axis < 2; ++axis) {
        const auto setting = [&](size_t member) {
            return constant(offsetof(Constants, axes) + axis * sizeof(TexelAxis) + member);
        };
        const Float pixel = ir::floor(readInputs<1>(kPixelCoordinate + axis)[0]);
        const Float steps =
            ir::floor((pixel + setting(offsetof(TexelAxis, offset))) / setting(offsetof(TexelAxis, zoom)));
        const Float texel = ir::fma(steps, setting(offsetof(TexelAxis, step)), setting(offsetof(TexelAxis, first)));
        request.coordinates[axis] =
            ir::floatFromBits(ir::truncToInt(ir::clamp(texel, 0.0f, constant(offsetof(Constants, lastTexel), axis))));
    }
    return ir::texture(request);
}

void inlineShader(ir::Builder& builder, const Shader& shader, TexelRole role, const ir::Word4& texel) {
    builder.inlineFunction(shader.source().code, [&](const ir::Instruction& instruction) {
        if (instruction.op == ir::Op::System && role == TexelRole::Depth &&
            instruction.immediate == static_cast<uint32_t>(pipeline::SystemValue::FragCoordZ))
            return texel[0].id;
        if (instruction.op != ir::Op::Input) return builder.emit(instruction);
        const unsigned component = std::bit_cast<ir::InputSlot>(instruction.immediate).component;
        if (role == TexelRole::Color && component - varying::kColor < 4) return texel[component - varying::kColor].id;
        if (component < varying::kColor || component >= varying::kGeneric) return builder.constant(0);
        return constant(offsetof(Constants, attributes), component).id;
    });
}

std::shared_ptr<Shader> generateFragmentShader(TexelRole role, const Shader* application) {
    ir::Builder builder("pixel rectangle");
    pipeline::ShaderSource source = {.stage = Stage::Fragment, .layout = {.broadcastColor = true}};
    const ir::Word4 texel = fetchTexel();
    switch (role) {
    case TexelRole::Color: break;
    case TexelRole::Depth:
    case TexelRole::DepthAlone: ir::output(fragment_output::kDepth, texel[0]); break;
    case TexelRole::Coverage: ir::when(texel[0] == 0, [] { ir::discard(); }); break;
    case TexelRole::StencilBit: {
        const ir::Int bit = ir::bitsOf(constant(offsetof(Constants, stencilBit)));
        ir::when((texel[0] & bit) != bit, [] { ir::discard(); });
        break;
    }
    case TexelRole::ScaledColor:
        for (unsigned i = 0; i < 4; ++i)
            ir::output(fragment_output::kColor + i,
                       ir::fma(ir::floatFromBits(texel[i]), constant(offsetof(Constants, scale)),
                               constant(offsetof(Constants, bias), i)));
        break;
    }
    if (application) {
        source = application->source();
        inlineShader(builder, *application, role, texel);
    }
    source.layout.inputModes.fill({pipeline::Interpolation::NoPerspective});
    return finishShader(builder, std::move(source));
}

}  // namespace

struct RectangleShaders {
    Shader* fragment(TexelRole role, const Shader* application) {
        constexpr size_t kCapacity = 256;
        if (role > TexelRole::Coverage) application = nullptr;
        if (fragments.size() > kCapacity) fragments.clear();
        auto& shader = fragments[{role, application ? application->identity() : std::array<uint64_t, 2>{}}];
        if (!shader) shader = generateFragmentShader(role, application);
        return shader.get();
    }

    const std::shared_ptr<Shader> vertex = generateVertexShader();
    std::map<std::pair<TexelRole, std::array<uint64_t, 2>>, std::shared_ptr<Shader>> fragments;
};

void drawRectangle(Context& context, pipeline::DrawState state, const RectangleDraw& draw) {
    if (draw.area.width <= 0 || draw.area.height <= 0) return;
    std::shared_ptr<RectangleShaders>& shaders = context.legacy->rectangleShaders;
    if (!shaders) shaders = std::make_shared<RectangleShaders>();
    const Shader* application = state.shaders[static_cast<size_t>(Stage::Fragment)];
    state.shaders = vertexAndFragment(shaders->vertex.get(), shaders->fragment(draw.role, application));

    const RasterPosition& position = context.legacy->raster;
    const auto width = static_cast<float>(draw.area.width), height = static_cast<float>(draw.area.height);
    Constants constants = {position.attributes, {width, height}, {}, draw.axes, draw.stencilBit, draw.scale, draw.bias};
    state.constants[kBlock] = {.host = std::as_bytes(std::span(&constants, 1))};

    std::shared_ptr<pipeline::MipChain> chain;
    state.textures[kTexture] = {};
    if (draw.image) {
        const pipeline::ImageShape& shape = draw.image->shape();
        constants.lastTexel = {static_cast<float>(shape.width - 1), static_cast<float>(shape.height - 1)};
        chain = std::make_shared<pipeline::MipChain>(std::vector{draw.image});
        state.textures[kTexture] = {.mode = {pipeline::TextureKind::Plane, shape.format}, .chain = chain.get()};
    }

    const float depth = position.window[2];
    state.raster = {
        .viewport = {static_cast<float>(draw.area.x), static_cast<float>(draw.area.y), width, height, depth, depth},
        .scissor = state.raster.scissor,
        .discard = state.raster.discard,
        .multisample = state.raster.multisample};
    state.capture = {};
    state.furtherStreams = {};
    state.queries = {.samplesPassed = state.queries.samplesPassed};
    const pipeline::DrawCall call = {.topology = pipeline::Topology::TriangleStrip, .count = 4};
    if (Observer* watcher = observer()) return watcher->draw(ContextView(context), state, call, true);
    context.queue->draw(state, {}, call);
}

}  // namespace tessera::gl
