// The commands for texture environments and the generation of texture coordinates.
#include <algorithm>
#include <span>

#include "gl/fixed/fixed_state.h"
#include "gl/state/render_state.h"
#include "gl/texture/units.h"

namespace tessera::gl {
namespace {

// Each in the order of the enumeration that stands for it.
constexpr GLenum kGenerationModes[] = {GL_NONE,       GL_OBJECT_LINEAR,  GL_EYE_LINEAR,
                                       GL_SPHERE_MAP, GL_REFLECTION_MAP, GL_NORMAL_MAP};
constexpr GLenum kCombineOps[] = {GL_REPLACE,     GL_MODULATE, GL_ADD,      GL_ADD_SIGNED,
                                  GL_INTERPOLATE, GL_SUBTRACT, GL_DOT3_RGB, GL_DOT3_RGBA};
constexpr GLenum kSources[] = {GL_TEXTURE,  GL_CONSTANT, GL_PRIMARY_COLOR, GL_PREVIOUS, GL_TEXTURE0, GL_TEXTURE1,
                               GL_TEXTURE2, GL_TEXTURE3, GL_TEXTURE4,      GL_TEXTURE5, GL_TEXTURE6, GL_TEXTURE7};
constexpr GLenum kOperands[] = {GL_SRC_COLOR, GL_ONE_MINUS_SRC_COLOR, GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA};

template <class Choice>
Choice choose(std::span<const GLenum> choices, GLenum value, const char* role) {
    const auto found = std::find(choices.begin(), choices.end(), value);
    requireEnum(found != choices.end(), value, role);
    return static_cast<Choice>(found - choices.begin());
}

template <class Choice>
GLenum enumOf(std::span<const GLenum> choices, Choice choice) {
    return choices[static_cast<size_t>(choice)];
}

// One setting of a unit's two combiners.
struct CombinerSetting {
    enum class Kind : uint8_t { Op, Scale, Source, Operand };
    Kind kind;
    bool alpha;
    unsigned argument = 0;
};

CombinerSetting combinerSetting(GLenum name) {
    using enum CombinerSetting::Kind;
    if (name == GL_COMBINE_RGB || name == GL_COMBINE_ALPHA) return {Op, name == GL_COMBINE_ALPHA};
    if (name == GL_RGB_SCALE || name == GL_ALPHA_SCALE) return {Scale, name == GL_ALPHA_SCALE};
    if (name - GL_SRC0_RGB < 3) return {Source, false, name - GL_SRC0_RGB};
    if (name - GL_SRC0_ALPHA < 3) return {Source, true, name - GL_SRC0_ALPHA};
    if (name - GL_OPERAND0_RGB < 3) return {Operand, false, name - GL_OPERAND0_RGB};
    if (name - GL_OPERAND0_ALPHA < 3) return {Operand, true, name - GL_OPERAND0_ALPHA};
    failEnum(name, "texture environment parameter");
}

void setCombiner(TextureEnvironment& environment, GLenum name, Parameter parameter) {
    const auto [kind, alpha, argument] = combinerSetting(name);
    Combiner& combiner = alpha ? environment.alpha : environment.color;
    const GLenum value = parameter.asEnum();
    switch (kind) {
    case CombinerSetting::Kind::Op: {
        // EXT_texture_env_dot3 has enumerants of its own.
        const GLenum op = value == GL_DOT3_RGB_EXT ? GL_DOT3_RGB : value == GL_DOT3_RGBA_EXT ? GL_DOT3_RGBA : value;
        requireEnum(!alpha || !isOneOf(op, GL_DOT3_RGB, GL_DOT3_RGBA), value, "alpha combiner");
        combiner.op = choose<CombineOp>(kCombineOps, op, "combiner");
        break;
    }
    case CombinerSetting::Kind::Scale: {
        const float scale = parameter.asFloat();
        require(scale == 1 || scale == 2 || scale == 4, GL_INVALID_VALUE, "the scale {} is not 1, 2 or 4", scale);
        combiner.scale = static_cast<uint8_t>(scale);
        break;
    }
    case CombinerSetting::Kind::Source:
        combiner.sources[argument] = choose<CombineSource>(kSources, value, "combiner source");
        break;
    case CombinerSetting::Kind::Operand:
        requireEnum(!alpha || isOneOf(value, GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA), value, "alpha operand");
        combiner.operands[argument] = choose<CombineOperand>(kOperands, value, "combiner operand");
        break;
    }
}

Value getCombiner(const TextureEnvironment& environment, GLenum name) {
    const auto [kind, alpha, argument] = combinerSetting(name);
    const Combiner& combiner = alpha ? environment.alpha : environment.color;
    switch (kind) {
    case CombinerSetting::Kind::Op: return enumOf(kCombineOps, combiner.op);
    case CombinerSetting::Kind::Scale: return combiner.scale;
    case CombinerSetting::Kind::Source: return enumOf(kSources, combiner.sources[argument]);
    case CombinerSetting::Kind::Operand: break;
    }
    return enumOf(kOperands, combiner.operands[argument]);
}

void setEnvironment(Context& context, GLenum name, Parameter parameter) {
    TextureEnvironment& environment = context.fixed->texturing.environments[context.texture->activeUnit];
    if (name == GL_TEXTURE_ENV_COLOR) {
        environment.constant = parameter.asColor();
        return markChanged(context, StateGroup::Environment);
    }
    if (name == GL_TEXTURE_ENV_MODE) {
        const GLenum function = parameter.asEnum();
        requireEnum(isOneOf(function, GL_REPLACE, GL_MODULATE, GL_DECAL, GL_BLEND, GL_ADD, GL_COMBINE), function,
                    "texture function");
        environment.function = function;
    } else {
        setCombiner(environment, name, parameter);
    }
    context.markDirty(dirty::kFixedFragment);
}

void requireEnvironmentName(GLenum target, GLenum name) {
    requireEnum(isOneOf(target, GL_TEXTURE_ENV, GL_TEXTURE_FILTER_CONTROL, GL_POINT_SPRITE), target, "target");
    requireEnum(target != GL_TEXTURE_FILTER_CONTROL || name == GL_TEXTURE_LOD_BIAS, name, "filter control parameter");
    requireEnum(target != GL_POINT_SPRITE || name == GL_COORD_REPLACE, name, "point sprite parameter");
}

CoordinateGeneration& generationOf(Context& context, GLenum coordinate) {
    requireEnum(coordinate - GL_S < 4, coordinate, "texture coordinate");
    return context.fixed->texturing.units[activeFixedUnit(context)].generation[coordinate - GL_S];
}

}  // namespace

void TexEnv(Context& context, GLenum target, GLenum pname, Parameter parameter) {
    requireEnvironmentName(target, pname);
    if (target == GL_TEXTURE_ENV) {
        setEnvironment(context, pname, parameter);
    } else if (target == GL_TEXTURE_FILTER_CONTROL) {
        context.texture->units[context.texture->activeUnit].lodBias = parameter.asFloat();
        context.markDirty(dirty::kTextures);
    } else {
        const GLint replaces = parameter.asInt();
        require(replaces == GL_TRUE || replaces == GL_FALSE, GL_INVALID_VALUE, "{} is not a boolean", replaces);
        Capability(context.render->point.coordReplace, 1u << activeFixedUnit(context), dirty::kRaster)
            .set(context, replaces == GL_TRUE);
    }
}

Value GetTexEnv(Context& context, GLenum target, GLenum pname) {
    requireEnvironmentName(target, pname);
    if (target == GL_POINT_SPRITE) return context.render->point.coordReplace >> activeFixedUnit(context) & 1;
    const unsigned unit = context.texture->activeUnit;
    if (target == GL_TEXTURE_FILTER_CONTROL) return context.texture->units[unit].lodBias;
    const TextureEnvironment& environment = context.fixed->texturing.environments[unit];
    if (pname == GL_TEXTURE_ENV_COLOR) return queriedColor(context, environment.constant);
    return pname == GL_TEXTURE_ENV_MODE ? environment.function : getCombiner(environment, pname);
}

void TexGen(Context& context, GLenum coord, GLenum pname, Parameter parameter) {
    CoordinateGeneration& generation = generationOf(context, coord);
    switch (pname) {
    case GL_TEXTURE_GEN_MODE: {
        const GLenum mode = parameter.asEnum();
        const bool isLinear = isOneOf(mode, GL_OBJECT_LINEAR, GL_EYE_LINEAR);
        requireEnum(mode != GL_NONE && (coord != GL_Q || isLinear) && (coord != GL_R || mode != GL_SPHERE_MAP), mode,
                    "mode for this coordinate");
        generation.mode = choose<TexGenMode>(kGenerationModes, mode, "generation mode");
        return context.markDirty(dirty::kFixedVertex);
    }
    case GL_OBJECT_PLANE: generation.objectPlane = parameter.asVector(); break;
    case GL_EYE_PLANE: generation.eyePlane = parameter.asVector() * inverse(context.fixed->modelview.top); break;
    default: failEnum(pname, "generation parameter");
    }
    markChanged(context, StateGroup::Environment);
}

Value GetTexGen(Context& context, GLenum coord, GLenum pname) {
    const CoordinateGeneration& generation = generationOf(context, coord);
    switch (pname) {
    case GL_TEXTURE_GEN_MODE: return enumOf(kGenerationModes, generation.mode);
    case GL_OBJECT_PLANE: return generation.objectPlane;
    case GL_EYE_PLANE: return generation.eyePlane;
    default: failEnum(pname, "generation parameter");
    }
}

}  // namespace tessera::gl
