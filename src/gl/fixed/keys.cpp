// Reduces GL state to the keys of the fixed-function shaders.
#include "gl/fixed/keys.h"

#include "gl/fixed/fixed_state.h"
#include "gl/state/render_state.h"
#include "gl/texture/units.h"
#include "gl/vertex/arrays.h"

namespace tessera::gl {
namespace {

using pipeline::FogMode;
namespace varying = pipeline::varying;

uint32_t bitsAt(const pipeline::ComponentSet& set, unsigned first, unsigned count) {
    uint32_t bits = 0;
    for (unsigned i = 0; i < count; ++i) bits |= uint32_t{set[first + i]} << i;
    return bits;
}

void describeLighting(const FixedState& fixed, VertexKey& key) {
    const LightingState& lighting = fixed.lighting;
    key.lighting = true;
    key.twoSided = lighting.twoSided;
    key.localViewer = lighting.localViewer;
    key.separateSpecular = lighting.colorControl == GL_SEPARATE_SPECULAR_COLOR;
    key.materialFromColor = lighting.trackedValues();
    key.materialFromAttributes = fixed.materialFromAttributes;
    for (unsigned index = 0; index < kMaxLights; ++index) {
        if ((lighting.enabledLights >> index & 1) == 0) continue;
        const LightSource& light = lighting.lights[index];
        const bool positional = light.position[3] != 0, spot = light.spotCutoff != kNoSpotCutoff;
        key.lights[index] = {.enabled = true,
                             .positional = positional,
                             .attenuated = positional && light.attenuation != Vector3{1, 0, 0},
                             .spot = spot,
                             .spotFalloff = spot && light.spotExponent != 0};
    }
}

VertexKey::Unit describeCoordinates(const FixedState& fixed, unsigned index, uint8_t outputs) {
    const FixedUnit& unit = fixed.texturing.units[index];
    VertexKey::Unit key = {.outputs = outputs, .matrix = fixed.textureMatrices[index].shape};
    for (unsigned i = 0; i < 4; ++i)
        if (unit.generated >> i & 1) key.generation[i] = unit.generation[i].mode;
    return key;
}

// Tables 3.22 and 3.23 of OpenGL 2.1, as combiners. A part that the texture lacks passes through.
std::pair<Combiner, Combiner> combinersOf(const TextureEnvironment& environment, GLenum format) {
    using enum CombineOp;
    using enum CombineSource;
    using enum CombineOperand;
    if (environment.function == GL_COMBINE) return {environment.color, environment.alpha};

    constexpr Combiner kPass = {Replace, {Previous}}, kReplace = {Replace, {Texture}},
                       kModulate = {Modulate, {Previous, Texture}}, kAdd = {Add, {Previous, Texture}},
                       kBlend = {Interpolate, {Constant, Previous, Texture}, {Color, Color, Color}},
                       kDecal = {Interpolate, {Texture, Previous, Texture}, {Color, Color, Alpha}};
    const bool intensity = format == GL_INTENSITY;
    std::pair result = {kModulate, kModulate};
    switch (environment.function) {
    case GL_REPLACE: result = {kReplace, kReplace}; break;
    case GL_DECAL: result = {format == GL_RGBA ? kDecal : kReplace, kPass}; break;
    case GL_BLEND: result = {kBlend, intensity ? kBlend : kModulate}; break;
    case GL_ADD: result = {kAdd, intensity ? kAdd : kModulate}; break;
    default: break;
    }
    if (format == GL_ALPHA) result.first = kPass;
    if (isOneOf(format, GL_LUMINANCE, GL_RED, GL_RG, GL_RGB)) result.second = kPass;
    return result;
}

// ARB_texture_env_crossbar switches off a unit that names the texture of one that is off.
bool hasItsTextures(const FragmentKey& key, const Combiner& combiner) {
    for (unsigned i = 0; i < combiner.arguments(); ++i) {
        const int unit = static_cast<int>(combiner.sources[i]) - static_cast<int>(CombineSource::Unit0);
        if (unit >= 0 && key.units[unit].kind == TextureKind::None) return false;
    }
    return true;
}

FragmentKey::Unit describeUnit(Context& context, unsigned index) {
    const TexturingState& texturing = context.fixed->texturing;
    const EnabledTexture texture = enabledTexture(context, index, texturing.units[index].enabledKinds);
    if (texture.kind == TextureKind::None) return {};
    const auto [color, alpha] = combinersOf(texturing.environments[index], texture.baseFormat);
    const pipeline::Encoding encoding =
        context.texture->units[index].texture(texture.kind).levels().baseImage->storage->shape().format.encoding;
    return {.kind = texture.kind,
            .compares = texture.compares,
            .unbounded = encoding != pipeline::Encoding::Unorm && encoding != pipeline::Encoding::Srgb,
            .color = color,
            .alpha = alpha};
}

FogMode fogMode(const FogState& fog) {
    if (!fog.enabled) return FogMode::Off;
    return fog.mode == GL_LINEAR ? FogMode::Linear : fog.mode == GL_EXP ? FogMode::Exp : FogMode::Exp2;
}

}  // namespace

WantedOutputs WantedOutputs::by(const pipeline::Shader* nextStage) {
    if (!nextStage) return {};
    const pipeline::ComponentSet& inputs = nextStage->usage().inputs;
    return {.colors = static_cast<uint8_t>(bitsAt(inputs, varying::kColor, 8) | bitsAt(inputs, varying::kBackColor, 8)),
            .textureCoordinates = bitsAt(inputs, varying::kTextureCoordinate, 4 * kMaxFixedTextureUnits),
            .fog = inputs[varying::kFog],
            .clipVertex = bitsAt(inputs, varying::kClipVertex, 4) != 0,
            .pointSize = inputs[varying::kPointSize]};
}

VertexKey vertexKey(const Context& context, WantedOutputs wanted) {
    const FixedState& fixed = *context.fixed;
    if (fixed.writesAllOutputs || context.renderMode == GL_FEEDBACK)
        wanted = {.colors = 0xff, .textureCoordinates = ~0u, .fog = true, .clipVertex = true};

    VertexKey key;
    key.colorOutputs = wanted.colors;
    key.fogOutput = wanted.fog;
    key.fogFromCoordinate = wanted.fog && fixed.fog.source == GL_FOG_COORD;
    key.clipVertex = wanted.clipVertex || context.render->clip.distances != 0;
    key.attenuatedPoints = context.render->point.isAttenuated();
    key.pointSizeArray = hasPointSizeArray(context);
    key.pointSize = wanted.pointSize || key.attenuatedPoints || key.pointSizeArray;
    key.projectiveModelview = fixed.modelview.shape == MatrixShape::General;
    key.normalScaling = fixed.transform.normalize       ? NormalScaling::Normalize
                        : fixed.transform.rescaleNormal ? NormalScaling::Rescale
                                                        : NormalScaling::None;
    if (fixed.lighting.enabled && wanted.colors != 0) describeLighting(fixed, key);
    for (unsigned unit = 0; unit < kMaxFixedTextureUnits; ++unit)
        if (const uint8_t outputs = wanted.textureCoordinates >> 4 * unit & 0xf)
            key.units[unit] = describeCoordinates(fixed, unit, outputs);
    return key;
}

FragmentKey fragmentKey(Context& context) {
    const FixedState& fixed = *context.fixed;
    FragmentKey key;
    key.clamps = clampsColor(context, context.render->color.clampFragmentColor);
    key.unboundedInputs = !clampsColor(context, context.render->shading.clampVertexColor);
    const bool lit = fixed.lighting.enabled && context.vertexOrigin == Context::Origin::Fixed;
    key.colorSum = lit ? fixed.lighting.colorControl == GL_SEPARATE_SPECULAR_COLOR : fixed.fog.colorSum;
    key.fog = fogMode(fixed.fog);
    for (unsigned unit = 0; unit < kMaxFixedTextureUnits; ++unit)
        if (fixed.texturing.units[unit].enabledKinds != 0) key.units[unit] = describeUnit(context, unit);
    for (FragmentKey::Unit& unit : key.units)
        unit.combines =
            unit.kind != TextureKind::None && hasItsTextures(key, unit.color) && hasItsTextures(key, unit.alpha);
    return key;
}

}  // namespace tessera::gl
