// The GL state of the fixed-function pipeline, in the groups of glPushAttrib.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "gl/context.h"
#include "gl/fixed/matrix.h"
#include "gl/fixed/modes.h"
#include "gl/hooks.h"

namespace tessera::gl {

constexpr unsigned kMaxMatrixStackDepth = 64, kMaxProgramMatrices = 8;
constexpr float kMaxShininess = 128, kMaxSpotExponent = 128, kNoSpotCutoff = 180;

// Built-in values that change together. Polled ones belong to other areas, and are compared at every draw.
enum class StateGroup : uint8_t { Modelview, Projection, OtherMatrices, Lights, Material, Environment, Polled };
constexpr unsigned kStateGroups = 7;

struct MatrixStack {
    StateGroup group = StateGroup::OtherMatrices;
    Matrix top;
    std::vector<Matrix> saved;
    MatrixShape shape = MatrixShape::Identity;  // as far as shaders depend on it

    size_t depth() const { return saved.size() + 1; }
};

struct TransformState {
    GLenum matrixMode = GL_MODELVIEW;
    std::array<Vector4, pipeline::kMaxClipDistances> clipPlanes = {};
    bool normalize = false, rescaleNormal = false;
};

struct LightSource {
    Vector4 ambient = {0, 0, 0, 1}, diffuse = {0, 0, 0, 1}, specular = {0, 0, 0, 1};
    Vector4 position = {0, 0, 1, 0};
    Vector3 spotDirection = {0, 0, -1};
    float spotExponent = 0, spotCutoff = kNoSpotCutoff;
    Vector3 attenuation = {1, 0, 0};
};

struct LightingState {
    LightingState();

    bool enabled = false;
    uint8_t enabledLights = 0;
    std::array<LightSource, kMaxLights> lights;
    Vector4 ambient = {0.2f, 0.2f, 0.2f, 1};
    bool localViewer = false, twoSided = false;
    GLenum colorControl = GL_SINGLE_COLOR;

    // While colour material is on, the current colour stands in for the values that it tracks: see materialValue().
    std::array<Vector4, kMaterialValues> materials;
    bool colorMaterial = false;
    GLenum colorMaterialFace = GL_FRONT_AND_BACK, colorMaterialMode = GL_AMBIENT_AND_DIFFUSE;
    MaterialMask colorMaterialValues;

    MaterialMask trackedValues() const { return colorMaterial ? colorMaterialValues : 0; }
};

struct FogState {
    bool enabled = false, colorSum = false;
    GLenum mode = GL_EXP, source = GL_FRAGMENT_DEPTH;
    Vector4 color = {};
    float density = 1, start = 0, end = 1, index = 0;
};

struct CoordinateGeneration {
    TexGenMode mode = TexGenMode::EyeLinear;
    Vector4 objectPlane = {}, eyePlane = {};
};

struct FixedUnit {
    uint16_t enabledKinds = 0;  // a bit for each pipeline::TextureKind
    uint8_t generated = 0;      // a bit for each of s, t, r and q
    std::array<CoordinateGeneration, 4> generation = {{{.objectPlane = {1, 0, 0, 0}, .eyePlane = {1, 0, 0, 0}},
                                                       {.objectPlane = {0, 1, 0, 0}, .eyePlane = {0, 1, 0, 0}}}};
};

struct TextureEnvironment {
    GLenum function = GL_MODULATE;
    Vector4 constant = {};
    Combiner color, alpha = {.operands = {CombineOperand::Alpha, CombineOperand::Alpha, CombineOperand::Alpha}};
};

struct TexturingState {
    std::array<FixedUnit, kMaxFixedTextureUnits> units;
    // Every image unit has one, although only the first few take effect.
    std::array<TextureEnvironment, kMaxTextureUnits> environments;
};

struct StageCaches;

struct FixedState {
    FixedState();

    // The clock's high bits are unique to the context, so a time from another one is never taken for its own.
    static constexpr unsigned kClockBits = 40;
    uint64_t clock;
    std::array<uint64_t, kStateGroups> changedAt = {};

    TransformState transform;
    MatrixStack modelview = {.group = StateGroup::Modelview, .shape = MatrixShape::Affine};
    MatrixStack projection = {.group = StateGroup::Projection};
    std::array<MatrixStack, kMaxFixedTextureUnits> textureMatrices;
    std::array<MatrixStack, kMaxProgramMatrices> programMatrices;
    LightingState lighting;
    FogState fog;
    TexturingState texturing;

    // Set for the length of one draw, with dirty::kFixedVertex.
    MaterialMask materialFromAttributes = 0;
    bool writesAllOutputs = false;

    std::shared_ptr<StageCaches> stages;  // made on first use
};

inline void markChanged(Context& context, StateGroup group) {
    context.fixed->changedAt[static_cast<unsigned>(group)] = ++context.fixed->clock;
    context.markDirty(dirty::kFixedValues);
}

// The tables behind glGet and glEnable.
Value queryFixedState(Context& context, GLenum name);
Capability findFixedCapability(Context& context, GLenum name);

// The stack that glMatrixMode selects; GL_INVALID_OPERATION if the active texture unit has none.
MatrixStack& currentMatrixStack(Context& context);

// The active texture unit; GL_INVALID_OPERATION if it has no texture coordinates.
unsigned activeFixedUnit(const Context& context);

// The values that glMaterial's arguments name; GL_INVALID_ENUM if they name none.
MaterialMask materialValuesNamed(GLenum face, GLenum name);
// The checked argument of glMaterial.
Vector4 materialArgument(GLenum name, Parameter parameter);
Vector4 materialValue(const Context& context, unsigned index);
// Makes the stored materials catch up with the current colour: for just before colour material is changed.
void settleColorMaterial(Context& context);

}  // namespace tessera::gl
