// The commands that set the raster position.
#include <algorithm>
#include <bit>

#include "gl/draw/update.h"
#include "gl/fixed/fixed_state.h"
#include "gl/legacy/legacy_state.h"
#include "gl/state/render_state.h"
#include "gl/vertex/vertex_array.h"
#include "support/scope_exit.h"

namespace tessera::gl {
namespace {

namespace attribute = pipeline::attribute;
namespace varying = pipeline::varying;

// The draw state for one vertex with the current values. Unlike a draw, it needs no complete framebuffer.
pipeline::DrawState stateForVertex(Context& context, const Vector4& position) {
    const auto askForAllOutputs = [&](bool all) {
        context.fixed->writesAllOutputs = all;
        context.markDirty(dirty::kFixedVertex);
    };
    askForAllOutputs(true);
    const ScopeExit restore([&] { askForAllOutputs(false); });
    updateShaders(context);
    if (context.dirty & dirty::kTextures) updateTextures(context);
    if (context.dirty & dirty::kRaster) updateRaster(context);

    pipeline::DrawState state = context.drawState;
    state.shaders = {state.shaders[indexOf(pipeline::Stage::Vertex)]};
    for (unsigned slot = 0; slot < pipeline::kMaxAttributes; ++slot)
        state.attributes[slot] = {.constant = context.vertex->current[slot].bits};
    state.attributes[attribute::kPosition].constant = std::bit_cast<Bits4>(position);
    return state;
}

// Waiting for the vertex would end the context's pass, so one that depends on no earlier work has a queue of its own.
pipeline::Queue& queueFor(Context& context, const pipeline::DrawState& state) {
    const pipeline::ShaderUsage& usage = state.shaders[static_cast<size_t>(pipeline::Stage::Vertex)]->usage();
    const auto isInBuffer = [&](uint8_t block) { return state.constants[block].range.buffer != nullptr; };
    if (!usage.textures.empty() || std::any_of(usage.constantBlocks.begin(), usage.constantBlocks.end(), isInBuffer))
        return *context.queue;
    if (!context.legacy->rasterQueue) context.legacy->rasterQueue = std::make_unique<pipeline::Queue>(context.device);
    return *context.legacy->rasterQueue;
}

void setRasterPosition(Context& context, const Vector4& window, const ShadedVertex& attributes) {
    context.legacy->raster = {.window = window, .attributes = attributes};
    if (context.renderMode == GL_SELECT) recordHit(context, window[2]);
}

}  // namespace

void RasterPos4f(Context& context, GLfloat x, GLfloat y, GLfloat z, GLfloat w) {
    const pipeline::DrawState state = stateForVertex(context, {x, y, z, w});
    context.legacy->raster.valid = false;
    if (!state.shaders[static_cast<size_t>(pipeline::Stage::Vertex)]) return;
    const ShadedPrimitives point(context, queueFor(context, state), state,
                                 {.topology = pipeline::Topology::Points, .count = 1}, varying::kGeneric);
    const ClipVolume volume(state);
    if (point.size() == 1 && volume.contains(point[0])) setRasterPosition(context, volume.toWindow(point[0]), point[0]);
}

void WindowPos3f(Context& context, GLfloat x, GLfloat y, GLfloat z) {
    const auto current = [&](unsigned slot) { return std::bit_cast<Vector4>(context.vertex->current[slot].bits); };
    ShadedVertex attributes = {};
    attributes.setVector(varying::kColor, current(attribute::kColor));
    attributes.setVector(varying::kColor + 4, current(attribute::kSecondaryColor));
    if (clampsColor(context, context.render->shading.clampVertexColor)) attributes.clampColors();
    if (context.fixed->fog.source == GL_FOG_COORD) attributes[varying::kFog] = current(attribute::kFog)[0];
    for (unsigned unit = 0; unit < kMaxFixedTextureUnits; ++unit)
        attributes.setVector(varying::kTextureCoordinate + 4 * unit, current(attribute::kTextureCoordinate + unit));

    const ViewportState& viewport = context.render->viewports[0];
    const auto depth = static_cast<float>(viewport.near + saturate(z) * (viewport.far - viewport.near));
    setRasterPosition(context, {x, y, depth, 1}, attributes);
}

}  // namespace tessera::gl
