// glTexParameter and glGetTexParameter, and their direct forms.
#include <algorithm>
#include <bit>

#include "gl/state/render_state.h"
#include "gl/texture/enum_map.h"
#include "gl/texture/targets.h"

namespace tessera::gl {
namespace {

using pipeline::Swizzle;

constexpr EnumPair<Swizzle> kSwizzles[] = {
    {GL_RED, Swizzle::Red},     {GL_GREEN, Swizzle::Green}, {GL_BLUE, Swizzle::Blue},
    {GL_ALPHA, Swizzle::Alpha}, {GL_ZERO, Swizzle::Zero},   {GL_ONE, Swizzle::One},
};

constexpr EnumPair<bool> kDepthStencilModes[] = {{GL_DEPTH_COMPONENT, false}, {GL_STENCIL_INDEX, true}};

bool isSwizzleName(GLenum name) { return name >= GL_TEXTURE_SWIZZLE_R && name <= GL_TEXTURE_SWIZZLE_A; }

int32_t checkedLevel(Parameter value) {
    require(value.asInt() >= 0, GL_INVALID_VALUE, "level {} is negative", value.asInt());
    return value.asInt();
}

GLenum checkedDepthMode(GLenum mode) {
    requireEnum(isOneOf(mode, GL_RED, GL_LUMINANCE, GL_INTENSITY, GL_ALPHA), mode, "depth texture mode");
    return mode;
}

void setSwizzles(TextureParameters& parameters, Parameter value) {
    require(value.isVector(), GL_INVALID_ENUM, "GL_TEXTURE_SWIZZLE_RGBA takes four values");
    for (size_t i = 0; i < parameters.swizzle.size(); ++i) {
        parameters.swizzle[i] = valueNamed(kSwizzles, static_cast<GLenum>(value.asInt(i)), "swizzle");
    }
}

bool setOwnParameter(TextureParameters& parameters, GLenum name, Parameter value) {
    if (isSwizzleName(name)) {
        parameters.swizzle[name - GL_TEXTURE_SWIZZLE_R] = valueNamed(kSwizzles, value.asEnum(), "swizzle");
        return true;
    }
    switch (name) {
    case GL_TEXTURE_BASE_LEVEL: parameters.baseLevel = checkedLevel(value); break;
    case GL_TEXTURE_MAX_LEVEL: parameters.maxLevel = checkedLevel(value); break;
    case GL_TEXTURE_SWIZZLE_RGBA: setSwizzles(parameters, value); break;
    case GL_DEPTH_TEXTURE_MODE: parameters.depthMode = checkedDepthMode(value.asEnum()); break;
    case GL_DEPTH_STENCIL_TEXTURE_MODE:
        parameters.readsStencil = valueNamed(kDepthStencilModes, value.asEnum(), "depth and stencil texture mode");
        break;
    case GL_GENERATE_MIPMAP: parameters.generatesMipmaps = value.asBool(); break;
    case GL_TEXTURE_CROP_RECT_OES:
        require(value.isVector(), GL_INVALID_ENUM, "GL_TEXTURE_CROP_RECT_OES takes four values");
        parameters.crop = {value.asInt(0), value.asInt(1), value.asInt(2), value.asInt(3)};
        break;
    case GL_TEXTURE_PRIORITY: parameters.priority = saturate(value.asFloat()); break;
    default: return false;
    }
    return true;
}

// `noSampler` is the error for sampling parameters on a multisample texture.
void setParameter(Context& context, Texture& texture, GLenum name, Parameter value, GLenum noSampler) {
    requireEnum(context.knows(name), name, "texture parameter");
    TextureParameters parameters = texture.parameters();
    if (!setOwnParameter(parameters, name, value)) {
        require(!isMultisample(texture.kind) || !getSamplerParameter(parameters.sampler, name), noSampler,
                "a multisample texture has no {}", Enum{name});
        requireEnum(setSamplerParameter(context, parameters.sampler, name, value), name, "texture parameter");
    }
    require(suitsKind(texture.kind, parameters.sampler), GL_INVALID_ENUM, "a {} texture cannot have this {}",
            Enum{targetOf(texture.kind)}, Enum{name});
    require(hasMipmaps(texture.kind) || parameters.baseLevel == 0, GL_INVALID_OPERATION,
            "a {} texture has only level 0", Enum{targetOf(texture.kind)});
    if (texture.isImmutable()) {
        const int32_t last = texture.immutableLevels() - 1;
        if (name == GL_TEXTURE_BASE_LEVEL) parameters.baseLevel = std::min(parameters.baseLevel, last);
        if (name == GL_TEXTURE_MAX_LEVEL) parameters.maxLevel = std::min(parameters.maxLevel, last);
    }
    texture.setParameters(context, parameters);
}

Value findParameter(const Texture& texture, GLenum name) {
    const TextureParameters& parameters = texture.parameters();
    const auto swizzle = [&](size_t channel) { return nameOfValue(kSwizzles, parameters.swizzle[channel]); };
    if (isSwizzleName(name)) return swizzle(name - GL_TEXTURE_SWIZZLE_R);
    switch (name) {
    case GL_TEXTURE_BASE_LEVEL: return parameters.baseLevel;
    case GL_TEXTURE_MAX_LEVEL: return parameters.maxLevel;
    case GL_TEXTURE_SWIZZLE_RGBA: return std::array{swizzle(0), swizzle(1), swizzle(2), swizzle(3)};
    case GL_DEPTH_TEXTURE_MODE: return parameters.depthMode;
    case GL_DEPTH_STENCIL_TEXTURE_MODE: return nameOfValue(kDepthStencilModes, parameters.readsStencil);
    case GL_IMAGE_FORMAT_COMPATIBILITY_TYPE: return GL_IMAGE_FORMAT_COMPATIBILITY_BY_SIZE;
    case GL_GENERATE_MIPMAP: return parameters.generatesMipmaps;
    case GL_TEXTURE_PRIORITY: return Value::normalized(parameters.priority);
    case GL_TEXTURE_CROP_RECT_OES: return parameters.crop;
    case GL_TEXTURE_RESIDENT: return true;
    case GL_TEXTURE_IMMUTABLE_FORMAT: return texture.isImmutable();
    case GL_TEXTURE_IMMUTABLE_LEVELS: return texture.window.storedLevels;
    case GL_TEXTURE_VIEW_MIN_LEVEL: return texture.window.firstLevel;
    case GL_TEXTURE_VIEW_NUM_LEVELS: return texture.immutableLevels();
    case GL_TEXTURE_VIEW_MIN_LAYER: return texture.window.firstLayer;
    case GL_TEXTURE_VIEW_NUM_LAYERS: return texture.immutableLayers();
    case GL_REQUIRED_TEXTURE_IMAGE_UNITS_OES: return 1;
    case GL_TEXTURE_TARGET: return targetOf(texture.kind);
    default: return getSamplerParameter(parameters.sampler, name);
    }
}

Value getParameter(Context& context, const Texture& texture, GLenum name) {
    const SamplerParameters& sampler = texture.parameters().sampler;
    if (name == GL_TEXTURE_BORDER_COLOR && context.isCompatibility() && !sampler.borderIsInteger &&
        clampsColor(context, context.render->color.clampFragmentColor)) {
        return queriedColor(context, std::bit_cast<Vector4>(sampler.border));
    }
    const Value value = findParameter(texture, name);
    requireEnum(value && context.knows(name), name, "texture parameter");
    return value;
}

Texture& boundWithParameters(Context& context, GLenum target) {
    const Target found = findTarget(context, target);
    requireEnum(found.isBindable() && found.kind != TextureKind::Buffer, target, "target for texture parameters");
    return boundTexture(context, found.kind);
}

Texture& namedWithParameters(Context& context, GLuint name) {
    Texture& texture = namedTexture(context, name);
    require(texture.kind != TextureKind::Buffer, GL_INVALID_OPERATION, "a buffer texture has no parameters");
    return texture;
}

}  // namespace

void TexParameter(Context& context, GLenum target, GLenum pname, Parameter parameter) {
    setParameter(context, boundWithParameters(context, target), pname, parameter, GL_INVALID_ENUM);
}

void TextureParameter(Context& context, GLuint texture, GLenum pname, Parameter parameter) {
    setParameter(context, namedWithParameters(context, texture), pname, parameter, GL_INVALID_OPERATION);
}

Value GetTexParameter(Context& context, GLenum target, GLenum pname) {
    return getParameter(context, boundWithParameters(context, target), pname);
}

Value GetTextureParameter(Context& context, GLuint texture, GLenum pname) {
    return getParameter(context, namedWithParameters(context, texture), pname);
}

}  // namespace tessera::gl
