// glDrawTex: a rectangle in window coordinates that shows the cropped part of each enabled texture.
#include "gl/debug/views.h"
#include "gl/draw/draw.h"
#include "gl/fixed/generated_stage.h"
#include "gl/legacy/legacy_state.h"
#include "gl/texture/units.h"
#include "gl/vertex/vertex_array.h"

namespace tessera::gl {
namespace {

namespace varying = pipeline::varying;

// Along x and y, what the left or bottom side has, and how much more the other.
struct Ramp {
    std::array<float, 2> start, gain;
};

struct DrawTexConstants {
    Ramp position;
    std::array<Ramp, kMaxFixedTextureUnits> coordinates;
    Bits4 color;
};

// Its block is free, since it takes the place of the fixed vertex stage.
std::shared_ptr<pipeline::Shader> generateDrawTexShader() {
    ir::Builder builder("draw texture");
    const auto corner = ir::as<ir::Int>(
        builder.emit({ir::Op::System, ir::Type::Word, static_cast<uint32_t>(pipeline::SystemValue::VertexId)}));
    const auto constant = [](size_t offset) {
        return ir::floatFromBits(ir::uniform(kFixedObjectBlock, static_cast<uint32_t>(offset)));
    };
    const auto writeRamp = [&](unsigned component, size_t ramp) {
        for (unsigned axis = 0; axis < 2; ++axis) {
            const ir::Float start = constant(ramp + sizeof(float) * axis),
                            gain = constant(ramp + offsetof(Ramp, gain) + sizeof(float) * axis);
            ir::output(component + axis, ir::fma(ir::toFloat(corner >> axis & 1), gain, start));
        }
        ir::output(component + 3, ir::Float(1.0f));
    };
    writeRamp(varying::kPosition, offsetof(DrawTexConstants, position));
    for (unsigned unit = 0; unit < kMaxFixedTextureUnits; ++unit)
        writeRamp(varying::kTextureCoordinate + 4 * unit,
                  offsetof(DrawTexConstants, coordinates) + unit * sizeof(Ramp));
    for (unsigned i = 0; i < 4; ++i)
        ir::output(varying::kColor + i, constant(offsetof(DrawTexConstants, color) + sizeof(float) * i));
    return finishShader(builder, {.stage = pipeline::Stage::Vertex});
}

Ramp cropOf(const Texture& texture) {
    const auto [x, y, width, height] = texture.parameters().crop;
    const auto& size = texture.image(0).size;
    const auto across = [&](int32_t texels) {
        return static_cast<float>(texels) / static_cast<float>(std::max(size.width, 1));
    };
    const auto up = [&](int32_t texels) {
        return static_cast<float>(texels) / static_cast<float>(std::max(size.height, 1));
    };
    return {{across(x), up(y)}, {across(width), up(height)}};
}

}  // namespace

void DrawTexfOES(Context& context, GLfloat x, GLfloat y, GLfloat z, GLfloat width, GLfloat height) {
    require(width > 0 && height > 0, GL_INVALID_VALUE, "the size {} by {} is not positive", width, height);
    if (!prepareDrawState(context)) return;
    std::shared_ptr<pipeline::Shader>& shader = context.legacy->drawTextureShader;
    if (!shader) shader = generateDrawTexShader();

    pipeline::DrawState state = context.drawState;
    const auto right = static_cast<float>(state.framebuffer.width), top = static_cast<float>(state.framebuffer.height);
    DrawTexConstants constants = {{{2 * x / right - 1, 2 * y / top - 1}, {2 * width / right, 2 * height / top}},
                                  {},
                                  context.vertex->current[pipeline::attribute::kColor].bits};
    for (unsigned unit = 0; unit < kMaxFixedTextureUnits; ++unit)
        constants.coordinates[unit] = cropOf(context.texture->units[unit].texture(TextureKind::Plane));
    state.shaders[0] = shader.get();
    state.constants[kFixedObjectBlock] = {.host = std::as_bytes(std::span(&constants, 1))};

    const pipeline::Viewport& range = state.raster.viewport;
    const float depth = range.near + saturate(z) * (range.far - range.near);
    state.raster = {.viewport = {0, 0, right, top, depth, depth},
                    .scissor = state.raster.scissor,
                    .clampVertexColor = true,
                    .multisample = state.raster.multisample};
    const pipeline::DrawCall call = {.topology = pipeline::Topology::TriangleStrip, .count = 4};
    if (Observer* watcher = observer()) return watcher->draw(ContextView(context), state, call, true);
    context.queue->draw(state, {}, call);
}

}  // namespace tessera::gl
