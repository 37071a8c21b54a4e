// Rasterisation and per-fragment state as the client set it, in the groups of glPushAttrib. All of it is copyable;
// whoever writes it marks dirty::kRaster or dirty::kOutput.
#pragma once

#include <array>

#include "gl/context.h"
#include "gl/value.h"

namespace tessera::gl {

struct ViewportArea {
    float x = 0, y = 0, width = 0, height = 0;
    bool operator==(const ViewportArea&) const = default;
};

struct ViewportState {
    ViewportArea area;
    double near = 0, far = 1;
};

struct ScissorState {
    uint16_t enabled = 0;  // a bit for each viewport
    std::array<pipeline::Rect, pipeline::kMaxViewports> boxes;
};

struct ClipState {
    uint8_t distances = 0;  // a bit for each that is enabled
    bool depthClamp = false;
    GLenum origin = GL_LOWER_LEFT, depthMode = GL_NEGATIVE_ONE_TO_ONE;
};

struct ShadingState {
    GLenum model = GL_SMOOTH, provokingVertex = GL_LAST_VERTEX_CONVENTION, clampVertexColor = GL_TRUE;
};

struct PointState {
    float size = 1, minSize = 0, maxSize = kMaxPointSize, fadeThreshold = 1;
    std::array<float, 3> attenuation = {1, 0, 0};  // a change marks dirty::kFixedVertex
    bool smooth = false, sprite = false, programSize = false;
    GLenum spriteOrigin = GL_UPPER_LEFT;
    uint8_t coordReplace = 0;  // a bit for each texture unit

    bool isAttenuated() const { return attenuation != std::array<float, 3>{1, 0, 0}; }
};

struct LineState {
    float width = 1;
    bool smooth = false, stippled = false;
    uint16_t stipplePattern = 0xffff, stippleRepeat = 1;
};

struct PolygonState {
    bool culls = false, smooth = false, stippled = false;
    GLenum cullFace = GL_BACK, frontFace = GL_CCW;
    std::array<GLenum, 2> mode = {GL_FILL, GL_FILL};  // front, back
    bool offsetFill = false, offsetLine = false, offsetPoint = false;
    float offsetFactor = 0, offsetUnits = 0, offsetClamp = 0;
};

struct MultisampleState {
    bool enabled = true, alphaToCoverage = false, alphaToOne = false, usesCoverage = false, usesMask = false;
    float coverage = 1;
    bool invertsCoverage = false;
    GLbitfield mask = ~0u;
    bool shadesSamples = false;
    float minShading = 0;
};

struct DepthState {
    bool test = false, write = true;
    GLenum function = GL_LESS;
};

struct StencilFaceState {
    GLenum function = GL_ALWAYS, fail = GL_KEEP, depthFail = GL_KEEP, pass = GL_KEEP;
    GLint reference = 0;
    GLuint readMask = ~0u, writeMask = ~0u;
};

struct StencilState {
    // EXT_stencil_two_side keeps a back face of its own, which replaces OpenGL 2.0's while it is enabled.
    enum Face : uint8_t { kFront, kBack, kTwoSideBack };
    bool test = false, twoSided = false;
    Face activeFace = kFront;
    std::array<StencilFaceState, 3> faces;
};

struct BlendState {
    GLenum colorEquation = GL_FUNC_ADD, alphaEquation = GL_FUNC_ADD;
    GLenum sourceColor = GL_ONE, targetColor = GL_ZERO, sourceAlpha = GL_ONE, targetAlpha = GL_ZERO;
};

struct ColorState {
    bool alphaTest = false;
    GLenum alphaFunction = GL_ALWAYS;
    float alphaReference = 0;
    uint8_t blending = 0;  // a bit for each draw buffer
    std::array<BlendState, kMaxDrawBuffers> blend;
    Vector4 blendColor = {};
    bool coherentBlending = true;  // blending is coherent in any case
    bool dither = true, colorLogic = false, indexLogic = false;
    GLenum logicOp = GL_COPY;
    std::array<uint8_t, kMaxDrawBuffers> writeMasks = {15, 15, 15, 15, 15, 15, 15, 15};  // red in bit 0
    GLuint indexMask = ~0u;
    GLenum clampFragmentColor = GL_FIXED_ONLY, clampReadColor = GL_FIXED_ONLY;
    bool framebufferSrgb = false;  // starts on in OpenGL ES; a change marks dirty::kFramebuffer
};

struct HintState {
    GLenum perspectiveCorrection = GL_DONT_CARE, pointSmooth = GL_DONT_CARE, lineSmooth = GL_DONT_CARE;
    GLenum polygonSmooth = GL_DONT_CARE, fog = GL_DONT_CARE, generateMipmap = GL_DONT_CARE;
    GLenum textureCompression = GL_DONT_CARE, derivative = GL_DONT_CARE;
};

struct RenderState {
    std::array<ViewportState, pipeline::kMaxViewports> viewports;
    ScissorState scissor;
    ClipState clip;
    ShadingState shading;
    PointState point;
    LineState line;
    PolygonState polygon;
    MultisampleState multisample;
    DepthState depth;
    StencilState stencil;
    ColorState color;
    HintState hints;
    std::array<float, 8> boundingBox = {-1, -1, -1, 1, 1, 1, 1, 1};  // a hint, which draws do without
    bool rasterizerDiscard = false;
    bool seamlessCubeMaps = false;  // starts on in OpenGL ES; a change marks dirty::kTextures
};

// A viewport's scissor box, or everything if its test is off. It lies within the largest image.
pipeline::Rect scissorArea(const Context& context, unsigned viewport = 0);

// Gives every viewport and scissor box this size, as a context's first drawable does.
void resetViews(Context& context, int32_t width, int32_t height);

// Whether a setting of glClampColor clamps, for the draw framebuffer as it is now.
bool clampsColor(Context& context, GLenum setting);

// A colour as queries return it: clamped if fragment colours are.
Value queriedColor(Context& context, Vector4 color);

}  // namespace tessera::gl
