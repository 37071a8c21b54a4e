// The state between the last vertex stage and the fragment shader: its commands, its queries and its form for draws.
#include <algorithm>

#include "gl/draw/update.h"
#include "gl/state/render_state.h"
#include "gl/state/tables.h"
#include "gl/vertex/arrays.h"

namespace tessera::gl {
namespace {

constexpr float kSmoothGranularity = 0.125f;

// NaN gives the lower bound.
float clampSize(float size, float low, float high) { return size > low ? std::min(size, high) : low; }

pipeline::FillMode fillModeOf(GLenum mode) {
    using enum pipeline::FillMode;
    return mode == GL_FILL ? Fill : mode == GL_LINE ? Line : Point;
}

void updatePolygons(const Context& context, pipeline::RasterState& raster) {
    using namespace pipeline::attribute;
    const PolygonState& polygon = context.render->polygon;
    raster.frontIsClockwise = polygon.frontFace == GL_CW;
    raster.cullFront = polygon.culls && polygon.cullFace != GL_BACK;
    raster.cullBack = polygon.culls && polygon.cullFace != GL_FRONT;
    raster.fill = {fillModeOf(polygon.mode[0]), fillModeOf(polygon.mode[1])};
    const bool slotIsFree = (context.wideAttributes << upperHalfOf(0) >> kEdgeFlag & 1) == 0;
    const bool usesEdgeFlags =
        context.isCompatibility() && slotIsFree && (polygon.mode[0] != GL_FILL || polygon.mode[1] != GL_FILL);
    raster.edgeFlagAttribute = usesEdgeFlags ? int8_t{kEdgeFlag} : int8_t{-1};
    raster.offsetEnabled = {polygon.offsetFill, polygon.offsetLine, polygon.offsetPoint};
    raster.offsetFactor = polygon.offsetFactor;
    raster.offsetUnits = polygon.offsetUnits;
    raster.offsetClamp = polygon.offsetClamp;
    raster.polygonSmooth = polygon.smooth;
    raster.polygonStippled = polygon.stippled;
}

void updateLines(const LineState& line, pipeline::RasterState& raster) {
    raster.lineWidth = clampSize(line.width, 0, kMaxLineWidth);
    raster.lineSmooth = line.smooth;
    raster.lineStippled = line.stippled;
    raster.lineStipple = line.stipplePattern;
    raster.lineStippleFactor = line.stippleRepeat;
}

void updatePoints(const Context& context, pipeline::RasterState& raster) {
    const PointState& point = context.render->point;
    raster.pointSize = clampSize(point.size, 0, kMaxPointSize);
    raster.minPointSize = clampSize(point.minSize, context.isEs() ? 1 : 0, kMaxPointSize);
    raster.maxPointSize = clampSize(point.maxSize, 0, kMaxPointSize);
    raster.shaderPointSize = context.vertexOrigin == Context::Origin::Fixed
                                 ? point.isAttenuated() || hasPointSizeArray(context)
                                 : point.programSize || context.isEs();
    raster.pointSprite = point.sprite || !context.isCompatibility();
    raster.pointSmooth = point.smooth && !point.sprite;
    raster.pointOriginLowerLeft = point.spriteOrigin == GL_LOWER_LEFT;
    raster.pointCoordReplaces = point.sprite ? point.coordReplace : 0;
}

float nonNegative(Parameter parameter) {
    require(parameter.asFloat() >= 0, GL_INVALID_VALUE, "the size {} is negative", parameter.asFloat());
    return parameter.asFloat();
}

}  // namespace

void updateRaster(Context& context) {
    const RenderState& state = *context.render;
    pipeline::RasterState& raster = context.drawState.raster;
    updateViews(context);
    raster.discard = state.rasterizerDiscard;
    raster.depthZeroToOne = state.clip.depthMode == GL_ZERO_TO_ONE;
    raster.flipY = state.clip.origin == GL_UPPER_LEFT;
    raster.depthClamp = state.clip.depthClamp;
    raster.clipsPixelsToViewport = context.isEs();
    raster.clipMask = state.clip.distances;
    raster.firstVertexProvokes = state.shading.provokingVertex == GL_FIRST_VERTEX_CONVENTION;
    raster.flatShading = state.shading.model == GL_FLAT;
    raster.clampVertexColor = clampsColor(context, state.shading.clampVertexColor);
    raster.multisample = state.multisample.enabled;
    raster.minSampleShading = state.multisample.shadesSamples ? state.multisample.minShading : 0;
    updatePolygons(context, raster);
    updateLines(state.line, raster);
    updatePoints(context, raster);
    if (context.isCompatibility()) updateLegacyRaster(context);
    context.changes.parts |= pipeline::Changes::kRaster;
}

void PatchParameteri(Context& context, GLenum pname, GLint value) {
    requireEnum(pname == GL_PATCH_VERTICES, pname, "integer parameter of patches");
    require(value > 0 && value <= GLint{pipeline::kMaxPatchVertices}, GL_INVALID_VALUE,
            "{} vertices are not from 1 to GL_MAX_PATCH_VERTICES", value);
    change(context, context.drawState.patches.vertices, static_cast<uint32_t>(value), dirty::kRaster);
}

void PatchParameterfv(Context& context, GLenum pname, const GLfloat* values) {
    pipeline::PatchState& patches = context.drawState.patches;
    requireEnum(isOneOf(pname, GL_PATCH_DEFAULT_OUTER_LEVEL, GL_PATCH_DEFAULT_INNER_LEVEL), pname, "level of patches");
    require(values != nullptr, GL_INVALID_VALUE, "the pointer is null");
    const auto levels =
        pname == GL_PATCH_DEFAULT_OUTER_LEVEL ? std::span<float>(patches.outerLevels) : patches.innerLevels;
    std::copy_n(values, levels.size(), levels.begin());
    context.markDirty(dirty::kRaster);
}

void PrimitiveBoundingBox(Context& context, GLfloat minX, GLfloat minY, GLfloat minZ, GLfloat minW, GLfloat maxX,
                          GLfloat maxY, GLfloat maxZ, GLfloat maxW) {
    context.render->boundingBox = {minX, minY, minZ, minW, maxX, maxY, maxZ, maxW};
}

void MinSampleShading(Context& context, GLfloat value) {
    change(context, context.render->multisample.minShading, saturate(value), dirty::kRaster);
}

void ClipControl(Context& context, GLenum origin, GLenum depth) {
    requireEnum(isOneOf(origin, GL_LOWER_LEFT, GL_UPPER_LEFT), origin, "clip origin");
    requireEnum(isOneOf(depth, GL_NEGATIVE_ONE_TO_ONE, GL_ZERO_TO_ONE), depth, "clip depth mode");
    change(context, context.render->clip.origin, origin, dirty::kRaster);
    change(context, context.render->clip.depthMode, depth, dirty::kRaster);
}

void ShadeModel(Context& context, GLenum mode) {
    requireEnum(isOneOf(mode, GL_FLAT, GL_SMOOTH), mode, "shade model");
    change(context, context.render->shading.model, mode, dirty::kRaster);
}

void ProvokingVertex(Context& context, GLenum mode) {
    requireEnum(isOneOf(mode, GL_FIRST_VERTEX_CONVENTION, GL_LAST_VERTEX_CONVENTION), mode, "vertex convention");
    change(context, context.render->shading.provokingVertex, mode, dirty::kRaster);
}

void PointSize(Context& context, GLfloat size) {
    require(size > 0, GL_INVALID_VALUE, "the size {} is not positive", size);
    change(context, context.render->point.size, size, dirty::kRaster | dirty::kFixedValues);
}

void PointParameter(Context& context, GLenum pname, Parameter parameter) {
    PointState& point = context.render->point;
    switch (context.knows(pname) ? pname : GL_NONE) {
    case GL_POINT_SIZE_MIN: point.minSize = nonNegative(parameter); break;
    case GL_POINT_SIZE_MAX: point.maxSize = nonNegative(parameter); break;
    case GL_POINT_FADE_THRESHOLD_SIZE: point.fadeThreshold = nonNegative(parameter); break;
    case GL_POINT_DISTANCE_ATTENUATION: std::copy_n(parameter.asVector(3).begin(), 3, point.attenuation.begin()); break;
    case GL_POINT_SPRITE_COORD_ORIGIN:
        requireEnum(isOneOf(parameter.asEnum(), GL_LOWER_LEFT, GL_UPPER_LEFT), parameter.asEnum(), "sprite origin");
        point.spriteOrigin = parameter.asEnum();
        break;
    default: failEnum(pname, "point parameter");
    }
    context.markDirty(dirty::kRaster | dirty::kFixedVertex | dirty::kFixedValues);
}

void LineWidth(Context& context, GLfloat width) {
    require(width > 0, GL_INVALID_VALUE, "the width {} is not positive", width);
    require(width <= 1 || !context.flags.forwardCompatible, GL_INVALID_VALUE,
            "a forward-compatible context has no wide lines");
    change(context, context.render->line.width, width, dirty::kRaster);
}

void LineStipple(Context& context, GLint factor, GLushort pattern) {
    LineState& line = context.render->line;
    change(context, line.stippleRepeat, static_cast<uint16_t>(std::clamp(factor, 1, 256)), dirty::kRaster);
    change(context, line.stipplePattern, pattern, dirty::kRaster);
}

void CullFace(Context& context, GLenum mode) {
    requireEnum(isOneOf(mode, GL_FRONT, GL_BACK, GL_FRONT_AND_BACK), mode, "face");
    change(context, context.render->polygon.cullFace, mode, dirty::kRaster);
}

void FrontFace(Context& context, GLenum mode) {
    requireEnum(isOneOf(mode, GL_CW, GL_CCW), mode, "winding");
    change(context, context.render->polygon.frontFace, mode, dirty::kRaster);
}

void PolygonMode(Context& context, GLenum face, GLenum mode) {
    requireEnum(face == GL_FRONT_AND_BACK || (context.isCompatibility() && isOneOf(face, GL_FRONT, GL_BACK)), face,
                "face");
    requireEnum(isOneOf(mode, GL_POINT, GL_LINE, GL_FILL), mode, "polygon mode");
    if (face != GL_BACK) change(context, context.render->polygon.mode[0], mode, dirty::kRaster);
    if (face != GL_FRONT) change(context, context.render->polygon.mode[1], mode, dirty::kRaster);
}

void PolygonOffset(Context& context, GLfloat factor, GLfloat units) { PolygonOffsetClamp(context, factor, units, 0); }

void PolygonOffsetClamp(Context& context, GLfloat factor, GLfloat units, GLfloat clamp) {
    change(context, context.render->polygon.offsetFactor, factor, dirty::kRaster);
    change(context, context.render->polygon.offsetUnits, units, dirty::kRaster);
    change(context, context.render->polygon.offsetClamp, clamp, dirty::kRaster);
}

Capability findRasterCapability(Context& context, GLenum name) {
    RenderState& state = *context.render;
    if (const GLenum plane = name - GL_CLIP_DISTANCE0; plane < pipeline::kMaxClipDistances)
        return {state.clip.distances, 1u << plane, dirty::kRaster | dirty::kFixedVertex};
    switch (name) {
    case GL_CULL_FACE: return {state.polygon.culls, dirty::kRaster};
    case GL_DEPTH_CLAMP: return {state.clip.depthClamp, dirty::kRaster};
    case GL_LINE_SMOOTH: return {state.line.smooth, dirty::kRaster};
    case GL_LINE_STIPPLE: return {state.line.stippled, dirty::kRaster};
    case GL_MULTISAMPLE: return {state.multisample.enabled, dirty::kRaster};
    case GL_POINT_SMOOTH: return {state.point.smooth, dirty::kRaster};
    case GL_POINT_SPRITE: return {state.point.sprite, dirty::kRaster};
    case GL_POLYGON_OFFSET_FILL: return {state.polygon.offsetFill, dirty::kRaster};
    case GL_POLYGON_OFFSET_LINE: return {state.polygon.offsetLine, dirty::kRaster};
    case GL_POLYGON_OFFSET_POINT: return {state.polygon.offsetPoint, dirty::kRaster};
    case GL_POLYGON_SMOOTH: return {state.polygon.smooth, dirty::kRaster};
    case GL_POLYGON_STIPPLE: return {state.polygon.stippled, dirty::kRaster};
    case GL_PROGRAM_POINT_SIZE: return {state.point.programSize, dirty::kRaster};
    case GL_RASTERIZER_DISCARD: return {state.rasterizerDiscard, dirty::kRaster};
    case GL_SAMPLE_SHADING: return {state.multisample.shadesSamples, dirty::kRaster};
    case GL_SCISSOR_TEST: return {state.scissor.enabled, (1u << pipeline::kMaxViewports) - 1, dirty::kRaster};
    case GL_TEXTURE_CUBE_MAP_SEAMLESS: return {state.seamlessCubeMaps, dirty::kTextures};
    default: return {};
    }
}

Value queryRasterState(Context& context, GLenum name) {
    const RenderState& state = *context.render;
    switch (name) {
    case GL_ALIASED_LINE_WIDTH_RANGE: return std::array{1.0f, kMaxLineWidth};
    case GL_ALIASED_POINT_SIZE_RANGE: return std::array{1.0f, kMaxPointSize};
    case GL_CLAMP_VERTEX_COLOR: return state.shading.clampVertexColor;
    case GL_CLIP_DEPTH_MODE: return state.clip.depthMode;
    case GL_CLIP_ORIGIN: return state.clip.origin;
    case GL_CULL_FACE_MODE: return state.polygon.cullFace;
    case GL_FRAGMENT_INTERPOLATION_OFFSET_BITS: return 4;
    case GL_FRONT_FACE: return state.polygon.frontFace;
    case GL_LINE_STIPPLE_PATTERN: return state.line.stipplePattern;
    case GL_LINE_STIPPLE_REPEAT: return state.line.stippleRepeat;
    case GL_LINE_WIDTH: return state.line.width;
    case GL_LINE_WIDTH_GRANULARITY: return kSmoothGranularity;
    case GL_LINE_WIDTH_RANGE: return std::array{1.0f, kMaxLineWidth};
    case GL_MAX_CLIP_DISTANCES: return pipeline::kMaxClipDistances;
    case GL_MAX_FRAGMENT_INTERPOLATION_OFFSET: return 0.5f;
    case GL_MIN_FRAGMENT_INTERPOLATION_OFFSET: return -0.5f;
    case GL_MIN_SAMPLE_SHADING_VALUE: return state.multisample.minShading;
    case GL_MULTISAMPLE_LINE_WIDTH_GRANULARITY: return kSmoothGranularity;
    case GL_MULTISAMPLE_LINE_WIDTH_RANGE: return std::array{1.0f, kMaxLineWidth};
    case GL_PATCH_DEFAULT_INNER_LEVEL: return context.drawState.patches.innerLevels;
    case GL_PATCH_DEFAULT_OUTER_LEVEL: return context.drawState.patches.outerLevels;
    case GL_PATCH_VERTICES: return context.drawState.patches.vertices;
    case GL_POINT_DISTANCE_ATTENUATION: return state.point.attenuation;
    case GL_POINT_FADE_THRESHOLD_SIZE: return state.point.fadeThreshold;
    case GL_POINT_SIZE: return state.point.size;
    case GL_POINT_SIZE_GRANULARITY: return kSmoothGranularity;
    case GL_POINT_SIZE_MAX: return state.point.maxSize;
    case GL_POINT_SIZE_MIN: return state.point.minSize;
    case GL_POINT_SIZE_RANGE: return std::array{1.0f, kMaxPointSize};
    case GL_POINT_SPRITE_COORD_ORIGIN: return state.point.spriteOrigin;
    case GL_POLYGON_MODE: return state.polygon.mode;
    case GL_POLYGON_OFFSET_CLAMP: return state.polygon.offsetClamp;
    case GL_POLYGON_OFFSET_FACTOR: return state.polygon.offsetFactor;
    case GL_POLYGON_OFFSET_UNITS: return state.polygon.offsetUnits;
    case GL_PRIMITIVE_BOUNDING_BOX: return state.boundingBox;
    case GL_PROVOKING_VERTEX: return state.shading.provokingVertex;
    case GL_QUADS_FOLLOW_PROVOKING_VERTEX_CONVENTION: return context.isCore() ? Value() : Value(true);
    case GL_SHADE_MODEL: return state.shading.model;
    case GL_SUBPIXEL_BITS:
    case GL_VIEWPORT_SUBPIXEL_BITS: return 8;
    default: return {};
    }
}

}  // namespace tessera::gl
