// Sampling parameters, and sampler objects.
#include "gl/texture/sampler.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "gl/multi_bind.h"
#include "gl/texture/enum_map.h"
#include "gl/texture/units.h"
#include "pipeline/sampling/sampler.h"

namespace tessera::gl {
namespace {

using pipeline::Filter, pipeline::MipFilter, pipeline::Wrap;

constexpr EnumPair<Filter> kMagnifications[] = {{GL_NEAREST, Filter::Nearest}, {GL_LINEAR, Filter::Linear}};

constexpr EnumPair<std::pair<Filter, MipFilter>> kMinifications[] = {
    {GL_NEAREST, {Filter::Nearest, MipFilter::None}},
    {GL_LINEAR, {Filter::Linear, MipFilter::None}},
    {GL_NEAREST_MIPMAP_NEAREST, {Filter::Nearest, MipFilter::Nearest}},
    {GL_LINEAR_MIPMAP_NEAREST, {Filter::Linear, MipFilter::Nearest}},
    {GL_NEAREST_MIPMAP_LINEAR, {Filter::Nearest, MipFilter::Linear}},
    {GL_LINEAR_MIPMAP_LINEAR, {Filter::Linear, MipFilter::Linear}},
};

constexpr EnumPair<Wrap> kWraps[] = {
    {GL_REPEAT, Wrap::Repeat},
    {GL_MIRRORED_REPEAT, Wrap::MirroredRepeat},
    {GL_CLAMP_TO_EDGE, Wrap::ClampToEdge},
    {GL_CLAMP_TO_BORDER, Wrap::ClampToBorder},
    {GL_CLAMP, Wrap::Clamp},
    {GL_MIRROR_CLAMP_TO_EDGE, Wrap::MirrorClampToEdge},
};

constexpr EnumPair<bool> kCompareModes[] = {{GL_NONE, false}, {GL_COMPARE_REF_TO_TEXTURE, true}};
constexpr EnumPair<bool> kSrgbModes[] = {{GL_SKIP_DECODE_EXT, false}, {GL_DECODE_EXT, true}};

Wrap wrapNamed(const Context& context, GLenum name) {
    requireEnum(context.knows(name), name, "wrap mode");
    return valueNamed(kWraps, name, "wrap mode");
}

pipeline::Compare compareNamed(GLenum name) {
    requireEnum(name >= GL_NEVER && name <= GL_ALWAYS, name, "comparison");
    return static_cast<pipeline::Compare>(name - GL_NEVER);
}

float checkedAnisotropy(float value) {
    require(value >= 1, GL_INVALID_VALUE, "the maximum anisotropy {} is below 1", value);
    return std::min(value, float{pipeline::kMaxAnisotropy});
}

Sampler& namedSampler(Context& context, GLuint name) { return context.shared->samplers.get(name, "sampler"); }

}  // namespace

bool setSamplerParameter(Context& context, SamplerParameters& parameters, GLenum name, Parameter value) {
    switch (name) {
    case GL_TEXTURE_MAG_FILTER:
        parameters.magnify = valueNamed(kMagnifications, value.asEnum(), "magnification filter");
        break;
    case GL_TEXTURE_MIN_FILTER:
        std::tie(parameters.minify, parameters.mip) = valueNamed(kMinifications, value.asEnum(), "minification filter");
        break;
    case GL_TEXTURE_WRAP_S: parameters.wrap[0] = wrapNamed(context, value.asEnum()); break;
    case GL_TEXTURE_WRAP_T: parameters.wrap[1] = wrapNamed(context, value.asEnum()); break;
    case GL_TEXTURE_WRAP_R: parameters.wrap[2] = wrapNamed(context, value.asEnum()); break;
    case GL_TEXTURE_COMPARE_MODE:
        parameters.compares = valueNamed(kCompareModes, value.asEnum(), "comparison mode");
        break;
    case GL_TEXTURE_COMPARE_FUNC: parameters.compare = compareNamed(value.asEnum()); break;
    case GL_TEXTURE_SRGB_DECODE_EXT:
        parameters.decodesSrgb = valueNamed(kSrgbModes, value.asEnum(), "sRGB mode");
        break;
    case GL_TEXTURE_MIN_LOD: parameters.minLod = value.asFloat(); break;
    case GL_TEXTURE_MAX_LOD: parameters.maxLod = value.asFloat(); break;
    case GL_TEXTURE_LOD_BIAS: parameters.lodBias = value.asFloat(); break;
    case GL_TEXTURE_MAX_ANISOTROPY_EXT: parameters.maxAnisotropy = checkedAnisotropy(value.asFloat()); break;
    case GL_TEXTURE_BORDER_COLOR:
        parameters.border = value.asBits();
        parameters.borderIsInteger =
            value.type() == Parameter::Type::PureInt || value.type() == Parameter::Type::PureUint;
        break;
    default: return false;
    }
    return true;
}

Value getSamplerParameter(const SamplerParameters& parameters, GLenum name) {
    switch (name) {
    case GL_TEXTURE_MAG_FILTER: return nameOfValue(kMagnifications, parameters.magnify);
    case GL_TEXTURE_MIN_FILTER: return nameOfValue(kMinifications, {parameters.minify, parameters.mip});
    case GL_TEXTURE_WRAP_S: return nameOfValue(kWraps, parameters.wrap[0]);
    case GL_TEXTURE_WRAP_T: return nameOfValue(kWraps, parameters.wrap[1]);
    case GL_TEXTURE_WRAP_R: return nameOfValue(kWraps, parameters.wrap[2]);
    case GL_TEXTURE_COMPARE_MODE: return nameOfValue(kCompareModes, parameters.compares);
    case GL_TEXTURE_COMPARE_FUNC: return GL_NEVER + static_cast<GLenum>(parameters.compare);
    case GL_TEXTURE_SRGB_DECODE_EXT: return nameOfValue(kSrgbModes, parameters.decodesSrgb);
    case GL_TEXTURE_MIN_LOD: return parameters.minLod;
    case GL_TEXTURE_MAX_LOD: return parameters.maxLod;
    case GL_TEXTURE_LOD_BIAS: return parameters.lodBias;
    case GL_TEXTURE_MAX_ANISOTROPY_EXT: return parameters.maxAnisotropy;
    case GL_TEXTURE_BORDER_COLOR: return Value::bits(parameters.border);
    default: return {};
    }
}

void CreateSamplers(Context& context, GLsizei n, GLuint* samplers) {
    NameTable<Sampler>& table = context.shared->samplers;
    for (GLuint& name : nameList(n, samplers)) name = table.create(table.reserve())->name;
}

void GenSamplers(Context& context, GLsizei count, GLuint* samplers) { CreateSamplers(context, count, samplers); }

GLboolean IsSampler(Context& context, GLuint sampler) { return context.shared->samplers.find(sampler) != nullptr; }

void DeleteSamplers(Context& context, GLsizei count, const GLuint* samplers) {
    for (const GLuint name : nameList(count, samplers)) {
        const Sampler* sampler = context.shared->samplers.find(name);
        for (TextureUnit& unit : context.texture->units) {
            if (unit.sampler.get() == sampler) unit.sampler = nullptr;
        }
        context.shared->samplers.erase(name);
    }
    context.markDirty(kTexturingChanged);
}

void BindSampler(Context& context, GLuint unit, GLuint sampler) {
    require(unit < kMaxTextureUnits, GL_INVALID_VALUE, "there is no texture unit {}", unit);
    if (sampler != 0) namedSampler(context, sampler);
    context.texture->units[unit].sampler = context.shared->samplers.share(sampler);
    context.markDirty(kTexturingChanged);
}

void BindSamplers(Context& context, GLuint first, GLsizei count, const GLuint* samplers) {
    bindEach(context, Command::BindSamplers, first, count, kMaxTextureUnits,
             [&](GLuint unit, GLuint entry) { BindSampler(context, unit, samplers ? samplers[entry] : 0); });
}

void SamplerParameter(Context& context, GLuint sampler, GLenum pname, Parameter parameter) {
    SamplerParameters& parameters = namedSampler(context, sampler).parameters;
    requireEnum(context.knows(pname) && setSamplerParameter(context, parameters, pname, parameter), pname,
                "sampler parameter");
    context.markDirty(kTexturingChanged);
}

Value GetSamplerParameter(Context& context, GLuint sampler, GLenum pname) {
    const Value value = getSamplerParameter(namedSampler(context, sampler).parameters, pname);
    requireEnum(value && context.knows(pname), pname, "sampler parameter");
    return value;
}

}  // namespace tessera::gl
