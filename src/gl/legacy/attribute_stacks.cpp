// glPushAttrib and glPushClientAttrib. A push copies plain state whole, and the pop picks the groups that were named.
#include <utility>

#include "gl/fixed/fixed_state.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/legacy/legacy_state.h"
#include "gl/pixel/pixel_state.h"
#include "gl/state/render_state.h"
#include "gl/texture/units.h"
#include "gl/vertex/vertex_array.h"

namespace tessera::gl {

struct SavedAttributes {
    GLbitfield mask;
    RenderState render;
    TransformState transform;
    LightingState lighting;
    FogState fog;
    TexturingState texturing;
    LegacySettings settings;
    RasterPosition raster;
    EvaluatorModes evaluators;
    GLuint listBase;
    decltype(VertexState::current) current;
    PixelTransferMode transfer;
    ClearValues clear;
    DrawBufferList drawBuffers;
    GLenum readBuffer;
    std::shared_ptr<const TextureAttributes> textures;
    std::vector<bool> enables;  // by kEnables
};

struct SavedClientAttributes {
    GLbitfield mask;
    PixelStoreMode pack, unpack;
    std::shared_ptr<Buffer> packBuffer, unpackBuffer, arrayBuffer;
    std::shared_ptr<VertexArray> array;
    VertexArray contents;
    unsigned clientActiveTexture;
    RestartState restart;
};

namespace {

// The switches of GL_ENABLE_BIT, but for those that come in arrays.
// clang-format off
constexpr GLenum kEnables[] = {
    GL_ALPHA_TEST, GL_AUTO_NORMAL, GL_COLOR_LOGIC_OP, GL_COLOR_MATERIAL, GL_COLOR_SUM, GL_CULL_FACE, GL_DEPTH_CLAMP,
    GL_DEPTH_TEST, GL_DITHER, GL_FOG, GL_FRAGMENT_PROGRAM_ARB, GL_FRAMEBUFFER_SRGB, GL_INDEX_LOGIC_OP, GL_LIGHTING,
    GL_LINE_SMOOTH, GL_LINE_STIPPLE, GL_MULTISAMPLE, GL_NORMALIZE, GL_POINT_SMOOTH, GL_POINT_SPRITE,
    GL_POLYGON_OFFSET_FILL, GL_POLYGON_OFFSET_LINE, GL_POLYGON_OFFSET_POINT, GL_POLYGON_SMOOTH, GL_POLYGON_STIPPLE,
    GL_PROGRAM_POINT_SIZE, GL_RESCALE_NORMAL, GL_SAMPLE_ALPHA_TO_COVERAGE, GL_SAMPLE_ALPHA_TO_ONE, GL_SAMPLE_COVERAGE,
    GL_SAMPLE_MASK, GL_SAMPLE_SHADING, GL_STENCIL_TEST, GL_STENCIL_TEST_TWO_SIDE_EXT, GL_VERTEX_PROGRAM_ARB,
    GL_VERTEX_PROGRAM_TWO_SIDE, GL_BLEND_ADVANCED_COHERENT_KHR};
// clang-format on

std::shared_ptr<const SavedAttributes> save(Context& context, GLbitfield mask) {
    settleColorMaterial(context);
    const FixedState& fixed = *context.fixed;
    const LegacyState& legacy = *context.legacy;
    const FramebufferState& framebuffers = *context.framebuffer;
    const auto saved = std::make_shared<SavedAttributes>(SavedAttributes{
        mask, *context.render, fixed.transform, fixed.lighting, fixed.fog, fixed.texturing, legacy.settings,
        legacy.raster, legacy.evaluators.modes, legacy.lists.base, context.vertex->current, context.pixel->transfer,
        framebuffers.clear, framebuffers.draw->drawBuffers, framebuffers.read->readBuffer});
    if (mask & GL_TEXTURE_BIT) saved->textures = saveTextureAttributes(context);
    if (mask & GL_ENABLE_BIT)
        for (const GLenum name : kEnables) saved->enables.push_back(IsEnabled(context, name));
    return saved;
}

void restoreEnables(Context& context, const SavedAttributes& saved) {
    for (size_t i = 0; i < std::size(kEnables); ++i) (saved.enables[i] ? Enable : Disable)(context, kEnables[i]);
    context.render->color.blending = saved.render.color.blending;
    context.render->scissor.enabled = saved.render.scissor.enabled;
    context.render->clip.distances = saved.render.clip.distances;
    context.fixed->lighting.enabledLights = saved.lighting.enabledLights;
    context.legacy->evaluators.modes.enabled = saved.evaluators.enabled;
    for (unsigned i = 0; i < kMaxFixedTextureUnits; ++i) {
        context.fixed->texturing.units[i].enabledKinds = saved.texturing.units[i].enabledKinds;
        context.fixed->texturing.units[i].generated = saved.texturing.units[i].generated;
    }
}

void restoreGroup(Context& context, const SavedAttributes& saved, GLbitfield group) {
    RenderState& render = *context.render;
    FixedState& fixed = *context.fixed;
    LegacyState& legacy = *context.legacy;
    ClearValues& clear = context.framebuffer->clear;
    switch (group) {
    case GL_ACCUM_BUFFER_BIT: legacy.settings.clearAccumulation = saved.settings.clearAccumulation; break;
    case GL_COLOR_BUFFER_BIT:
        render.color = saved.render.color;
        clear.color = saved.clear.color;
        legacy.settings.clearIndex = saved.settings.clearIndex;
        restoreDrawBuffers(context, saved.drawBuffers);
        context.markDirty(dirty::kFramebuffer);
        break;
    case GL_CURRENT_BIT:
        context.vertex->current = saved.current;
        legacy.raster = saved.raster;
        break;
    case GL_DEPTH_BUFFER_BIT:
        render.depth = saved.render.depth;
        clear.depth = saved.clear.depth;
        break;
    case GL_ENABLE_BIT: restoreEnables(context, saved); break;
    case GL_EVAL_BIT: legacy.evaluators.modes = saved.evaluators; break;
    case GL_FOG_BIT: fixed.fog = saved.fog; break;
    case GL_HINT_BIT: render.hints = saved.render.hints; break;
    case GL_LIGHTING_BIT:
        fixed.lighting = saved.lighting;
        render.shading = saved.render.shading;
        break;
    case GL_LINE_BIT: render.line = saved.render.line; break;
    case GL_LIST_BIT: legacy.lists.base = saved.listBase; break;
    case GL_MULTISAMPLE_BIT: render.multisample = saved.render.multisample; break;
    case GL_PIXEL_MODE_BIT:
        context.pixel->transfer = saved.transfer;
        legacy.settings.zoom = saved.settings.zoom;
        restoreReadBuffer(context, saved.readBuffer);
        break;
    case GL_POINT_BIT: render.point.programSize = std::exchange(render.point, saved.render.point).programSize; break;
    case GL_POLYGON_BIT: render.polygon = saved.render.polygon; break;
    case GL_POLYGON_STIPPLE_BIT: legacy.settings.polygonStipple = saved.settings.polygonStipple; break;
    case GL_SCISSOR_BIT: render.scissor = saved.render.scissor; break;
    case GL_STENCIL_BUFFER_BIT:
        render.stencil = saved.render.stencil;
        clear.stencil = saved.clear.stencil;
        break;
    case GL_TEXTURE_BIT:
        fixed.texturing = saved.texturing;
        restoreTextureAttributes(context, *saved.textures);
        break;
    case GL_TRANSFORM_BIT:
        fixed.transform = saved.transform;
        render.clip = saved.render.clip;
        break;
    case GL_VIEWPORT_BIT: render.viewports = saved.render.viewports; break;
    default: break;
    }
}

void restore(Context& context, const SavedAttributes& saved) {
    for (GLbitfield groups = saved.mask; groups != 0; groups &= groups - 1)
        restoreGroup(context, saved, groups & -groups);
    for (const StateGroup group : {StateGroup::Lights, StateGroup::Material, StateGroup::Environment})
        markChanged(context, group);
    context.markDirty(dirty::kAttributes | dirty::kRaster | dirty::kOutput | dirty::kFixedVertex |
                      dirty::kFixedFragment);
}

// A buffer that was deleted since the push is not bound again.
std::shared_ptr<Buffer> unlessDeleted(const Context& context, const std::shared_ptr<Buffer>& buffer) {
    return buffer && context.shared->buffers.find(buffer->name) == buffer.get() ? buffer : nullptr;
}

void restoreArrays(Context& context, const SavedClientAttributes& saved) {
    VertexState& vertex = *context.vertex;
    context.buffer->array = unlessDeleted(context, saved.arrayBuffer);
    vertex.clientActiveTexture = saved.clientActiveTexture;
    vertex.restart = saved.restart;
    if (saved.array != vertex.defaultArray && context.vertexArrays.find(saved.array->name) != saved.array.get()) return;
    vertex.array = saved.array;
    vertex.array->arrays = saved.contents.arrays;
    vertex.array->bindings = saved.contents.bindings;
    vertex.array->enabled = saved.contents.enabled;
    vertex.array->elements = unlessDeleted(context, saved.contents.elements);
    context.markDirty(dirty::kAttributes);
}

template <class Stack>
void requireRoom(const Stack& stack) {
    require(stack.size() < kMaxAttributeStackDepth, GL_STACK_OVERFLOW, "the attribute stack is full");
}

template <class Stack>
auto pop(Stack& stack) {
    require(!stack.empty(), GL_STACK_UNDERFLOW, "no attributes have been pushed");
    auto top = std::move(stack.back());
    stack.pop_back();
    return top;
}

}  // namespace

void PushAttrib(Context& context, GLbitfield mask) {
    requireRoom(context.legacy->attributeStack);
    context.legacy->attributeStack.push_back(save(context, mask));
}

void PopAttrib(Context& context) { restore(context, *pop(context.legacy->attributeStack)); }

void copyContextState(Context& source, Context& destination, uint32_t mask) {
    if (!source.isCompatibility() || !destination.isCompatibility()) return;
    const auto saved = [&] {
        const ShareLock lock(source);
        return save(source, mask);
    }();
    const ShareLock lock(destination);
    restore(destination, *saved);
}

void PushClientAttrib(Context& context, GLbitfield mask) {
    requireRoom(context.legacy->clientAttributeStack);
    const BufferState& buffers = *context.buffer;
    const VertexState& vertex = *context.vertex;
    context.legacy->clientAttributeStack.push_back(std::make_shared<SavedClientAttributes>(
        SavedClientAttributes{mask, context.pixel->pack, context.pixel->unpack, buffers.pixelPack, buffers.pixelUnpack,
                              buffers.array, vertex.array, *vertex.array, vertex.clientActiveTexture, vertex.restart}));
}

void PopClientAttrib(Context& context) {
    const auto saved = pop(context.legacy->clientAttributeStack);
    if (saved->mask & GL_CLIENT_PIXEL_STORE_BIT) {
        context.pixel->pack = saved->pack;
        context.pixel->unpack = saved->unpack;
        context.buffer->pixelPack = unlessDeleted(context, saved->packBuffer);
        context.buffer->pixelUnpack = unlessDeleted(context, saved->unpackBuffer);
    }
    if (saved->mask & GL_CLIENT_VERTEX_ARRAY_BIT) restoreArrays(context, *saved);
}

}  // namespace tessera::gl
