// The state of the per-fragment operations on coverage and colour: its commands, its queries and its form for draws.
#include <algorithm>

#include "gl/draw/update.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/state/render_state.h"
#include "gl/state/tables.h"
#include "gl/state/translation.h"
#include "pipeline/output/advanced_blend.h"

namespace tessera::gl {
namespace {

constexpr Translation<pipeline::BlendOp, 20> kBlendOp = {"blend equation",
                                                         {GL_FUNC_ADD,  GL_FUNC_SUBTRACT, GL_FUNC_REVERSE_SUBTRACT,
                                                          GL_MIN,       GL_MAX,           GL_MULTIPLY,
                                                          GL_SCREEN,    GL_OVERLAY,       GL_DARKEN,
                                                          GL_LIGHTEN,   GL_COLORDODGE,    GL_COLORBURN,
                                                          GL_HARDLIGHT, GL_SOFTLIGHT,     GL_DIFFERENCE,
                                                          GL_EXCLUSION, GL_HSL_HUE,       GL_HSL_SATURATION,
                                                          GL_HSL_COLOR, GL_HSL_LUMINOSITY}};

constexpr Translation<pipeline::BlendFactor, 19> kBlendFactor = {
    "blend factor",
    {GL_ZERO, GL_ONE, GL_SRC_COLOR, GL_ONE_MINUS_SRC_COLOR, GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_DST_COLOR,
     GL_ONE_MINUS_DST_COLOR, GL_DST_ALPHA, GL_ONE_MINUS_DST_ALPHA, GL_CONSTANT_COLOR, GL_ONE_MINUS_CONSTANT_COLOR,
     GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA, GL_SRC_ALPHA_SATURATE, GL_SRC1_COLOR, GL_ONE_MINUS_SRC1_COLOR,
     GL_SRC1_ALPHA, GL_ONE_MINUS_SRC1_ALPHA}};

bool hasFloatTarget(Context& context) {
    try {
        if (context.dirty & dirty::kFramebuffer) updateFramebuffer(context);
    } catch (const Error&) {
        return false;  // an incomplete framebuffer has no targets
    }
    const auto& targets = context.drawState.framebuffer.colors;
    return std::any_of(targets.begin(), targets.end(), [](const pipeline::Attachment& target) {
        return target.image && target.format.encoding == pipeline::Encoding::Float;
    });
}

float alphaReference(Context& context) {
    const ColorState& color = context.render->color;
    return clampsColor(context, color.clampFragmentColor) ? saturate(color.alphaReference) : color.alphaReference;
}

// ---- Draws

pipeline::ColorMode colorModeOf(const ColorState& color, unsigned target) {
    pipeline::ColorMode mode = {.writeMask = color.writeMasks[target]};
    if (color.colorLogic) {
        mode.logic = static_cast<pipeline::LogicOp>(color.logicOp - GL_CLEAR);
    } else if (color.blending >> target & 1) {
        const BlendState& blend = color.blend[target];
        mode.blends = true;
        mode.color = {kBlendOp(blend.colorEquation), kBlendFactor(blend.sourceColor), kBlendFactor(blend.targetColor)};
        mode.alpha = {kBlendOp(blend.alphaEquation), kBlendFactor(blend.sourceAlpha), kBlendFactor(blend.targetAlpha)};
    }
    return mode;
}

bool usesSecondSource(const pipeline::ColorMode& mode) {
    return std::max({mode.color.source, mode.color.target, mode.alpha.source, mode.alpha.target}) >=
           pipeline::BlendFactor::SecondColor;
}

uint16_t sampleMaskOf(const MultisampleState& multisample, uint32_t samples) {
    uint32_t mask = multisample.usesMask ? multisample.mask : ~0u;
    if (multisample.usesCoverage) {
        const uint32_t covered = (1u << roundToInt(multisample.coverage * static_cast<float>(samples))) - 1;
        mask &= multisample.invertsCoverage ? ~covered : covered;
    }
    return static_cast<uint16_t>(mask);
}

void updateColors(Context& context, pipeline::OutputState& output) {
    const ColorState& color = context.render->color;
    const auto& targets = context.drawState.framebuffer.colors;
    bool dualSource = false, advanced = false;
    for (unsigned i = 0; i < kMaxDrawBuffers; ++i) {
        output.colors[i] = targets[i].image ? colorModeOf(color, i) : pipeline::ColorMode{};
        advanced |= pipeline::isAdvanced(output.colors[i].color.op);
        require(!advanced || i == 0 || (!targets[i].image && context.framebuffer->draw->drawBuffers[i] == GL_NONE),
                GL_INVALID_OPERATION, "an advanced blend equation is on, and there is more than one draw buffer");
        if (!targets[i].image) continue;
        dualSource |= usesSecondSource(output.colors[i]);
        require(!dualSource || i < kMaxDualSourceDrawBuffers, GL_INVALID_OPERATION,
                "dual-source blending is on, and draw buffer {} is beyond GL_MAX_DUAL_SOURCE_DRAW_BUFFERS", i);
        require(!targets[i].format.isInteger() || context.fragmentOrigin == Context::Origin::Glsl ||
                    !context.isCompatibility() || context.render->rasterizerDiscard,
                GL_INVALID_OPERATION, "draw buffer {} holds integers, which only a fragment shader can write", i);
    }
    output.blendColor = color.blendColor;
}

// ---- Commands

std::span<BlendState> blendOf(Context& context, GLuint index) {
    return std::span(context.render->color.blend).subspan(drawBufferIndex(index), 1);
}

void setBlendEquations(Context& context, std::span<BlendState> targets, GLenum color, GLenum alpha) {
    for (const GLenum equation : {color, alpha}) kBlendOp(equation);
    for (BlendState& blend : targets) {
        change(context, blend.colorEquation, color, dirty::kOutput);
        change(context, blend.alphaEquation, alpha, dirty::kOutput);
    }
}

void setSeparateEquations(Context& context, std::span<BlendState> targets, GLenum color, GLenum alpha) {
    for (const GLenum equation : {color, alpha})
        requireEnum(!pipeline::isAdvanced(kBlendOp(equation)), equation, "separate blend equation");
    setBlendEquations(context, targets, color, alpha);
}

void setBlendFactors(Context& context, std::span<BlendState> targets, const std::array<GLenum, 4>& factors) {
    for (const GLenum factor : factors) kBlendFactor(factor);
    for (BlendState& blend : targets) {
        change(context, blend.sourceColor, factors[0], dirty::kOutput);
        change(context, blend.targetColor, factors[1], dirty::kOutput);
        change(context, blend.sourceAlpha, factors[2], dirty::kOutput);
        change(context, blend.targetAlpha, factors[3], dirty::kOutput);
    }
}

uint8_t channelBits(bool red, bool green, bool blue, bool alpha) {
    return static_cast<uint8_t>(red | green << 1 | blue << 2 | alpha << 3);
}

void requireMaskWord(GLuint index) {
    require(index == 0, GL_INVALID_VALUE, "word {} is beyond GL_MAX_SAMPLE_MASK_WORDS", index);
}

// ---- Queries

Value queryDrawBufferState(const ColorState& color, GLenum name, GLuint index) {
    const BlendState& blend = color.blend[index];
    const unsigned mask = color.writeMasks[index];
    switch (name) {
    case GL_BLEND: return color.blending >> index & 1;
    case GL_BLEND_DST:
    case GL_BLEND_DST_RGB: return blend.targetColor;
    case GL_BLEND_DST_ALPHA: return blend.targetAlpha;
    case GL_BLEND_EQUATION_ALPHA: return blend.alphaEquation;
    case GL_BLEND_EQUATION_RGB: return blend.colorEquation;
    case GL_BLEND_SRC:
    case GL_BLEND_SRC_RGB: return blend.sourceColor;
    case GL_BLEND_SRC_ALPHA: return blend.sourceAlpha;
    case GL_COLOR_WRITEMASK: return std::array{mask & 1, mask >> 1 & 1, mask >> 2 & 1, mask >> 3 & 1};
    default: return {};
    }
}

}  // namespace

GLuint drawBufferIndex(GLuint index) {
    require(index < kMaxDrawBuffers, GL_INVALID_VALUE, "draw buffer {} is beyond GL_MAX_DRAW_BUFFERS", index);
    return index;
}

void checkAdvancedBlending(const Context& context) {
    const pipeline::DrawState& state = context.drawState;
    const pipeline::BlendOp op = state.output.colors[0].color.op;
    if (!pipeline::isAdvanced(op) || !state.shaders[0]) return;
    const pipeline::Shader* shader = state.shaders[indexOf(pipeline::Stage::Fragment)];
    const unsigned bit = static_cast<unsigned>(op) - static_cast<unsigned>(pipeline::BlendOp::Multiply);
    require(shader && (shader->source().layout.advancedBlendOps >> bit & 1) != 0, GL_INVALID_OPERATION,
            "the fragment shader has no blend_support qualifier for {}",
            Enum{context.render->color.blend[0].colorEquation});
}

bool clampsColor(Context& context, GLenum setting) {
    return setting == GL_FIXED_ONLY ? !hasFloatTarget(context) : setting == GL_TRUE;
}

Value queriedColor(Context& context, Vector4 color) {
    if (clampsColor(context, context.render->color.clampFragmentColor)) {
        for (float& channel : color) channel = saturate(channel);
    }
    return Value::normalized(color);
}

void updateOutput(Context& context) {
    const RenderState& state = *context.render;
    pipeline::OutputState& output = context.drawState.output;
    // The operations on alpha are skipped when the first target holds integers.
    const pipeline::Attachment& first = context.drawState.framebuffer.colors[0];
    const bool hasAlpha = !first.image || !first.format.isInteger();
    output.clampColor = clampsColor(context, state.color.clampFragmentColor);
    output.alphaTest = compareOf(state.color.alphaTest && hasAlpha ? state.color.alphaFunction : GL_ALWAYS);
    output.alphaReference = alphaReference(context);
    output.alphaToCoverage = state.multisample.alphaToCoverage && hasAlpha;
    output.alphaToOne = state.multisample.alphaToOne && hasAlpha;
    output.sampleMask = sampleMaskOf(state.multisample, context.drawState.framebuffer.samples);

    updateDepthStencil(state, output);
    updateColors(context, output);
    context.changes.parts |= pipeline::Changes::kOutput;
}

void SampleCoverage(Context& context, GLfloat value, GLboolean invert) {
    change(context, context.render->multisample.coverage, saturate(value), dirty::kOutput);
    change(context, context.render->multisample.invertsCoverage, invert != 0, dirty::kOutput);
}

void SampleMaski(Context& context, GLuint maskNumber, GLbitfield mask) {
    requireMaskWord(maskNumber);
    change(context, context.render->multisample.mask, mask, dirty::kOutput);
}

void AlphaFunc(Context& context, GLenum func, GLfloat ref) {
    compareOf(func);
    change(context, context.render->color.alphaFunction, func, dirty::kOutput);
    change(context, context.render->color.alphaReference, ref, dirty::kOutput);
}

void BlendColor(Context& context, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    change(context, context.render->color.blendColor, {red, green, blue, alpha}, dirty::kOutput);
}

void BlendEquation(Context& context, GLenum mode) {
    setBlendEquations(context, context.render->color.blend, mode, mode);
}

void BlendEquationi(Context& context, GLuint buf, GLenum mode) {
    setBlendEquations(context, blendOf(context, buf), mode, mode);
}

void BlendEquationSeparate(Context& context, GLenum modeRGB, GLenum modeAlpha) {
    setSeparateEquations(context, context.render->color.blend, modeRGB, modeAlpha);
}

void BlendEquationSeparatei(Context& context, GLuint buf, GLenum modeRGB, GLenum modeAlpha) {
    setSeparateEquations(context, blendOf(context, buf), modeRGB, modeAlpha);
}

// Fragments are blended in the order of their primitives, whatever the equation.
void BlendBarrier(Context&) {}

void BlendFunc(Context& context, GLenum sfactor, GLenum dfactor) {
    BlendFuncSeparate(context, sfactor, dfactor, sfactor, dfactor);
}

void BlendFunci(Context& context, GLuint buf, GLenum src, GLenum dst) {
    BlendFuncSeparatei(context, buf, src, dst, src, dst);
}

void BlendFuncSeparate(Context& context, GLenum sfactorRGB, GLenum dfactorRGB, GLenum sfactorAlpha,
                       GLenum dfactorAlpha) {
    setBlendFactors(context, context.render->color.blend, {sfactorRGB, dfactorRGB, sfactorAlpha, dfactorAlpha});
}

void BlendFuncSeparatei(Context& context, GLuint buf, GLenum srcRGB, GLenum dstRGB, GLenum srcAlpha, GLenum dstAlpha) {
    setBlendFactors(context, blendOf(context, buf), {srcRGB, dstRGB, srcAlpha, dstAlpha});
}

void LogicOp(Context& context, GLenum opcode) {
    requireEnum(opcode >= GL_CLEAR && opcode <= GL_SET, opcode, "logical operation");
    change(context, context.render->color.logicOp, opcode, dirty::kOutput);
}

void ColorMask(Context& context, GLboolean red, GLboolean green, GLboolean blue, GLboolean alpha) {
    const uint8_t bits = channelBits(red, green, blue, alpha);
    for (uint8_t& mask : context.render->color.writeMasks) change(context, mask, bits, dirty::kOutput);
}

void ColorMaski(Context& context, GLuint index, GLboolean r, GLboolean g, GLboolean b, GLboolean a) {
    change(context, context.render->color.writeMasks[drawBufferIndex(index)], channelBits(r, g, b, a), dirty::kOutput);
}

void IndexMask(Context& context, GLuint mask) { context.render->color.indexMask = mask; }

void ClampColor(Context& context, GLenum target, GLenum clamp) {
    RenderState& state = *context.render;
    requireEnum(target == GL_CLAMP_READ_COLOR ||
                    (context.isCompatibility() && isOneOf(target, GL_CLAMP_VERTEX_COLOR, GL_CLAMP_FRAGMENT_COLOR)),
                target, "colour to clamp");
    requireEnum(isOneOf(clamp, GL_TRUE, GL_FALSE, GL_FIXED_ONLY), clamp, "clamp setting");
    GLenum& setting = target == GL_CLAMP_READ_COLOR     ? state.color.clampReadColor
                      : target == GL_CLAMP_VERTEX_COLOR ? state.shading.clampVertexColor
                                                        : state.color.clampFragmentColor;
    change(context, setting, clamp, dirty::kRaster | dirty::kOutput | dirty::kFixedFragment | dirty::kFixedValues);
}

Capability findFragmentCapability(Context& context, GLenum name) {
    RenderState& state = *context.render;
    switch (name) {
    case GL_ALPHA_TEST: return {state.color.alphaTest, dirty::kOutput};
    case GL_BLEND: return {state.color.blending, (1u << kMaxDrawBuffers) - 1, dirty::kOutput};
    case GL_BLEND_ADVANCED_COHERENT_KHR: return {state.color.coherentBlending, 0};
    case GL_COLOR_LOGIC_OP: return {state.color.colorLogic, dirty::kOutput};
    case GL_DEPTH_TEST: return {state.depth.test, dirty::kOutput};
    case GL_DITHER: return {state.color.dither, 0};
    case GL_FRAMEBUFFER_SRGB: return {state.color.framebufferSrgb, dirty::kFramebuffer};
    case GL_INDEX_LOGIC_OP: return {state.color.indexLogic, 0};
    case GL_SAMPLE_ALPHA_TO_COVERAGE: return {state.multisample.alphaToCoverage, dirty::kOutput};
    case GL_SAMPLE_ALPHA_TO_ONE: return {state.multisample.alphaToOne, dirty::kOutput};
    case GL_SAMPLE_COVERAGE: return {state.multisample.usesCoverage, dirty::kOutput};
    case GL_SAMPLE_MASK: return {state.multisample.usesMask, dirty::kOutput};
    case GL_STENCIL_TEST: return {state.stencil.test, dirty::kOutput};
    case GL_STENCIL_TEST_TWO_SIDE_EXT: return {state.stencil.twoSided, dirty::kOutput};
    default: return {};
    }
}

Value queryFragmentState(Context& context, GLenum name) {
    const RenderState& state = *context.render;
    if (const Value value = queryDrawBufferState(state.color, name, 0)) return value;
    switch (name) {
    case GL_ALPHA_TEST_FUNC: return state.color.alphaFunction;
    case GL_ALPHA_TEST_REF: return Value::normalized(alphaReference(context));
    case GL_BLEND_COLOR: return queriedColor(context, state.color.blendColor);
    case GL_CLAMP_FRAGMENT_COLOR: return state.color.clampFragmentColor;
    case GL_CLAMP_READ_COLOR: return state.color.clampReadColor;
    case GL_FRAGMENT_SHADER_DISCARDS_SAMPLES_EXT: return true;  // a shader that fetches runs for each sample
    case GL_INDEX_WRITEMASK: return Value::mask(state.color.indexMask);
    case GL_LOGIC_OP_MODE: return state.color.logicOp;
    case GL_MAX_DUAL_SOURCE_DRAW_BUFFERS: return kMaxDualSourceDrawBuffers;
    case GL_MAX_SAMPLE_MASK_WORDS: return 1;
    case GL_RGBA_FLOAT_MODE_ARB: return hasFloatTarget(context);
    case GL_SAMPLE_COVERAGE_INVERT: return state.multisample.invertsCoverage;
    case GL_SAMPLE_COVERAGE_VALUE: return state.multisample.coverage;
    default: return {};
    }
}

Value queryIndexedFragmentState(Context& context, GLenum name, GLuint index) {
    const RenderState& state = *context.render;
    if (name == GL_SAMPLE_MASK_VALUE) {
        requireMaskWord(index);
        return static_cast<GLint>(state.multisample.mask);
    }
    return queryDrawBufferState(state.color, name, 0) ? queryDrawBufferState(state.color, name, drawBufferIndex(index))
                                                      : Value();
}

}  // namespace tessera::gl
