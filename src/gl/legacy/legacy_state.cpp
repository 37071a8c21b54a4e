// The rows of glGet and glEnable for the compatibility profile's own state, and its simplest setters.
#include "gl/legacy/legacy_state.h"

#include <bit>

#include "gl/fixed/fixed_state.h"
#include "gl/pixel/pixel_view.h"
#include "gl/vertex/vertex_array.h"

namespace tessera::gl {
namespace {

namespace attribute = pipeline::attribute;
namespace varying = pipeline::varying;

constexpr int kStippleSize = 32;

Value queryCurrentValue(const Context& context, GLenum name) {
    const auto current = [&](unsigned slot) { return std::bit_cast<Vector4>(context.vertex->current[slot].bits); };
    switch (name) {
    case GL_CURRENT_COLOR: return Value::normalized(current(attribute::kColor));
    case GL_CURRENT_SECONDARY_COLOR: return Value::normalized(current(attribute::kSecondaryColor));
    case GL_CURRENT_INDEX: return current(attribute::kColorIndex)[0];
    case GL_CURRENT_FOG_COORD: return current(attribute::kFog)[0];
    case GL_EDGE_FLAG: return current(attribute::kEdgeFlag)[0] != 0;
    case GL_CURRENT_TEXTURE_COORDS: return current(attribute::kTextureCoordinate + activeFixedUnit(context));
    case GL_CURRENT_NORMAL: {
        const Vector4 normal = current(attribute::kNormal);
        return Value::normalized(Vector3{normal[0], normal[1], normal[2]});
    }
    default: return {};
    }
}

Value queryOwnState(const Context& context, GLenum name) {
    const LegacyState& state = *context.legacy;
    const ShadedVertex& raster = state.raster.attributes;
    switch (name) {
    case GL_CURRENT_RASTER_POSITION: return state.raster.window;
    case GL_CURRENT_RASTER_POSITION_VALID: return state.raster.valid;
    case GL_CURRENT_RASTER_INDEX: return state.raster.index;
    case GL_CURRENT_RASTER_DISTANCE: return raster[varying::kFog];
    case GL_CURRENT_RASTER_COLOR: return Value::normalized(raster.vector(varying::kColor));
    case GL_CURRENT_RASTER_SECONDARY_COLOR: return Value::normalized(raster.vector(varying::kColor + 4));
    case GL_CURRENT_RASTER_TEXTURE_COORDS:
        return raster.vector(varying::kTextureCoordinate + 4 * activeFixedUnit(context));

    case GL_LIST_BASE: return state.lists.base;
    case GL_LIST_INDEX: return state.lists.name;
    case GL_LIST_MODE: return state.lists.mode;
    case GL_MAX_LIST_NESTING: return kMaxListNesting;

    case GL_ATTRIB_STACK_DEPTH: return state.attributeStack.size();
    case GL_CLIENT_ATTRIB_STACK_DEPTH: return state.clientAttributeStack.size();
    case GL_MAX_ATTRIB_STACK_DEPTH:
    case GL_MAX_CLIENT_ATTRIB_STACK_DEPTH: return kMaxAttributeStackDepth;

    case GL_RENDER_MODE: return context.renderMode;
    case GL_NAME_STACK_DEPTH: return state.selection.names.size();
    case GL_MAX_NAME_STACK_DEPTH: return kMaxNameStackDepth;
    case GL_SELECTION_BUFFER_SIZE: return state.selection.buffer.size;
    case GL_FEEDBACK_BUFFER_SIZE: return state.feedback.buffer.size;
    case GL_FEEDBACK_BUFFER_TYPE: return state.feedback.type;

    case GL_ZOOM_X: return state.settings.zoom[0];
    case GL_ZOOM_Y: return state.settings.zoom[1];
    case GL_ACCUM_CLEAR_VALUE: return Value::normalized(state.settings.clearAccumulation);
    case GL_INDEX_CLEAR_VALUE: return state.settings.clearIndex;
    default: return {};
    }
}

void getStipple(Context& context, GLubyte* pattern, int64_t capacity) {
    std::array<uint8_t, kStippleSize * kStippleSize> pixels;
    for (size_t i = 0; i < pixels.size(); ++i)
        pixels[i] = context.legacy->settings.polygonStipple[i / kStippleSize] >> i % kStippleSize & 1 ? 255 : 0;
    packBitmap(context, {kStippleSize, kStippleSize}, pixels, pattern, capacity);
}

}  // namespace

void initLegacy(Context& context) {
    context.fixed = std::make_shared<FixedState>();
    context.legacy = std::make_shared<LegacyState>();
    context.legacy->settings.polygonStipple.fill(~0u);
    if (!context.shared->legacy) context.shared->legacy = std::make_shared<SharedLegacyState>();
}

Value queryLegacyState(Context& context, GLenum name) {
    if (const Value value = queryFixedState(context, name)) return value;
    if (const Value value = queryCurrentValue(context, name)) return value;
    if (const Value value = queryOwnState(context, name)) return value;
    return queryEvaluatorState(context.legacy->evaluators.modes, name);
}

Capability findLegacyCapability(Context& context, GLenum name) {
    // OpenGL ES and the core profile know some of these enumerants, such as GL_TEXTURE_2D, in other roles.
    if (!context.isCompatibility()) return {};
    if (const Capability capability = findFixedCapability(context, name)) return capability;
    if (name == GL_VERTEX_PROGRAM_TWO_SIDE) return {context.legacy->settings.programTwoSided, dirty::kRaster};
    return findEvaluatorCapability(context.legacy->evaluators.modes, name);
}

const void* legacyPointer(Context& context, GLenum name) {
    if (name == GL_SELECTION_BUFFER_POINTER) return context.legacy->selection.buffer.data;
    return context.legacy->feedback.buffer.data;
}

void updateLegacyRaster(Context& context) {
    pipeline::RasterState& raster = context.drawState.raster;
    raster.clipPlanes = context.fixed->transform.clipPlanes;
    raster.polygonStipple = context.legacy->settings.polygonStipple;
    const LightingState& lighting = context.fixed->lighting;
    raster.twoSidedColor = context.vertexOrigin == Context::Origin::Fixed ? lighting.enabled && lighting.twoSided
                                                                          : context.legacy->settings.programTwoSided;
}

void PolygonStipple(Context& context, const GLubyte* mask) {
    const std::vector<uint8_t> pixels = unpackBitmap(context, {kStippleSize, kStippleSize}, mask);
    if (pixels.empty()) return;
    auto& rows = context.legacy->settings.polygonStipple;
    rows = {};
    for (size_t i = 0; i < pixels.size(); ++i) rows[i / kStippleSize] |= (pixels[i] & 1u) << i % kStippleSize;
    context.markDirty(dirty::kRaster);
}

void GetPolygonStipple(Context& context, GLubyte* mask) { getStipple(context, mask, kUnbounded); }
void GetnPolygonStipple(Context& context, GLsizei bufSize, GLubyte* pattern) { getStipple(context, pattern, bufSize); }

void PixelZoom(Context& context, GLfloat xfactor, GLfloat yfactor) {
    context.legacy->settings.zoom = {xfactor, yfactor};
}

void ClearIndex(Context& context, GLfloat c) { context.legacy->settings.clearIndex = c; }

}  // namespace tessera::gl
