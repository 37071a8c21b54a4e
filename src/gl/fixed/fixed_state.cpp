// The fixed-function pipeline's rows of glGet and glEnable.
#include "gl/fixed/fixed_state.h"

#include <atomic>
#include <bit>

#include "gl/state/render_state.h"
#include "gl/texture/units.h"

namespace tessera::gl {
namespace {

std::atomic<uint64_t> contextsMade = 0;

Value valueOf(const Matrix& matrix) { return std::bit_cast<std::array<float, 16>>(matrix); }

Capability textureEnable(Context& context, TextureKind kind) {
    return {context.fixed->texturing.units[activeFixedUnit(context)].enabledKinds, 1u << static_cast<unsigned>(kind),
            dirty::kFixedFragment};
}

}  // namespace

FixedState::FixedState() : clock(++contextsMade << kClockBits) {}

Value queryFixedState(Context& context, GLenum name) {
    const FixedState& fixed = *context.fixed;
    const auto textureStack = [&]() -> const MatrixStack& { return fixed.textureMatrices[activeFixedUnit(context)]; };
    switch (name) {
    case GL_MATRIX_MODE: return fixed.transform.matrixMode;
    case GL_MODELVIEW_MATRIX: return valueOf(fixed.modelview.top);
    case GL_PROJECTION_MATRIX: return valueOf(fixed.projection.top);
    case GL_TEXTURE_MATRIX: return valueOf(textureStack().top);
    case GL_CURRENT_MATRIX_ARB: return valueOf(currentMatrixStack(context).top);
    case GL_TRANSPOSE_MODELVIEW_MATRIX: return valueOf(transposed(fixed.modelview.top));
    case GL_TRANSPOSE_PROJECTION_MATRIX: return valueOf(transposed(fixed.projection.top));
    case GL_TRANSPOSE_TEXTURE_MATRIX: return valueOf(transposed(textureStack().top));
    case GL_TRANSPOSE_CURRENT_MATRIX_ARB: return valueOf(transposed(currentMatrixStack(context).top));
    case GL_MODELVIEW_STACK_DEPTH: return fixed.modelview.depth();
    case GL_PROJECTION_STACK_DEPTH: return fixed.projection.depth();
    case GL_TEXTURE_STACK_DEPTH: return textureStack().depth();
    case GL_CURRENT_MATRIX_STACK_DEPTH_ARB: return currentMatrixStack(context).depth();
    case GL_MAX_MODELVIEW_STACK_DEPTH:
    case GL_MAX_PROJECTION_STACK_DEPTH:
    case GL_MAX_TEXTURE_STACK_DEPTH:
    case GL_MAX_PROGRAM_MATRIX_STACK_DEPTH_ARB: return kMaxMatrixStackDepth;
    case GL_MAX_PROGRAM_MATRICES_ARB: return kMaxProgramMatrices;
    case GL_MAX_LIGHTS: return kMaxLights;
    case GL_MAX_TEXTURE_UNITS:
    case GL_MAX_TEXTURE_COORDS: return kMaxFixedTextureUnits;

    case GL_LIGHT_MODEL_AMBIENT: return Value::normalized(fixed.lighting.ambient);
    case GL_LIGHT_MODEL_LOCAL_VIEWER: return fixed.lighting.localViewer;
    case GL_LIGHT_MODEL_TWO_SIDE: return fixed.lighting.twoSided;
    case GL_LIGHT_MODEL_COLOR_CONTROL: return fixed.lighting.colorControl;
    case GL_COLOR_MATERIAL_FACE: return fixed.lighting.colorMaterialFace;
    case GL_COLOR_MATERIAL_PARAMETER: return fixed.lighting.colorMaterialMode;

    case GL_FOG_MODE: return fixed.fog.mode;
    case GL_FOG_COORD_SRC: return fixed.fog.source;
    case GL_FOG_COLOR: return queriedColor(context, fixed.fog.color);
    case GL_FOG_DENSITY: return fixed.fog.density;
    case GL_FOG_START: return fixed.fog.start;
    case GL_FOG_END: return fixed.fog.end;
    case GL_FOG_INDEX: return fixed.fog.index;
    default: return {};
    }
}

Capability findFixedCapability(Context& context, GLenum name) {
    constexpr uint32_t kVertex = dirty::kFixedVertex, kFragment = dirty::kFixedFragment;
    FixedState& fixed = *context.fixed;
    if (name - GL_LIGHT0 < kMaxLights) return {fixed.lighting.enabledLights, 1u << (name - GL_LIGHT0), kVertex};
    if (name - GL_TEXTURE_GEN_S < 4)
        return {fixed.texturing.units[activeFixedUnit(context)].generated, 1u << (name - GL_TEXTURE_GEN_S), kVertex};
    switch (name) {
    case GL_NORMALIZE: return {fixed.transform.normalize, kVertex};
    case GL_RESCALE_NORMAL: return {fixed.transform.rescaleNormal, kVertex};
    case GL_LIGHTING: return {fixed.lighting.enabled, kVertex | kFragment | dirty::kRaster};
    case GL_COLOR_MATERIAL: settleColorMaterial(context); return {fixed.lighting.colorMaterial, kVertex};
    case GL_FOG: return {fixed.fog.enabled, kFragment};
    case GL_COLOR_SUM: return {fixed.fog.colorSum, kFragment};
    case GL_TEXTURE_1D: return textureEnable(context, TextureKind::Line);
    case GL_TEXTURE_2D: return textureEnable(context, TextureKind::Plane);
    case GL_TEXTURE_3D: return textureEnable(context, TextureKind::Volume);
    case GL_TEXTURE_CUBE_MAP: return textureEnable(context, TextureKind::Cube);
    case GL_TEXTURE_RECTANGLE: return textureEnable(context, TextureKind::Rectangle);
    default: return {};
    }
}

}  // namespace tessera::gl
