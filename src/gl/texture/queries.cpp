// Queries of texture images, and of the texture state that glGet returns.
#include <algorithm>

#include "gl/buffer/buffer.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/hooks.h"
#include "gl/pixel/pixel_state.h"
#include "gl/texture/blocks.h"
#include "gl/texture/targets.h"
#include "gl/texture/units.h"
#include "pipeline/sampling/sampler.h"

namespace tessera::gl {
namespace {

struct ComponentQuery {
    Component component;
    GLenum size, type;
};

constexpr ComponentQuery kComponentQueries[] = {
    {Component::Red, GL_TEXTURE_RED_SIZE, GL_TEXTURE_RED_TYPE},
    {Component::Green, GL_TEXTURE_GREEN_SIZE, GL_TEXTURE_GREEN_TYPE},
    {Component::Blue, GL_TEXTURE_BLUE_SIZE, GL_TEXTURE_BLUE_TYPE},
    {Component::Alpha, GL_TEXTURE_ALPHA_SIZE, GL_TEXTURE_ALPHA_TYPE},
    {Component::Luminance, GL_TEXTURE_LUMINANCE_SIZE, GL_TEXTURE_LUMINANCE_TYPE},
    {Component::Intensity, GL_TEXTURE_INTENSITY_SIZE, GL_TEXTURE_INTENSITY_TYPE},
    {Component::Depth, GL_TEXTURE_DEPTH_SIZE, GL_TEXTURE_DEPTH_TYPE},
    {Component::Stencil, GL_TEXTURE_STENCIL_SIZE, GL_TEXTURE_STENCIL_SIZE},
};

Value findComponentParameter(const InternalFormat& format, GLenum name) {
    for (const ComponentQuery& query : kComponentQueries) {
        if (name != query.size && name != query.type) continue;
        const unsigned bits = componentBits(format, query.component);
        if (name == query.size) return bits;
        return bits != 0 ? componentType(format.storage) : GL_NONE;
    }
    return {};
}

Value findImageParameter(TextureKind kind, const ImageSpecification& image, GLenum name) {
    const InternalFormat format = image.format ? *image.format : InternalFormat{};
    const Extent size = grown(image.size, borderOf(kind, image.border));
    switch (name) {
    case GL_TEXTURE_WIDTH: return size.width;
    case GL_TEXTURE_HEIGHT: return size.height;
    case GL_TEXTURE_DEPTH: return size.depth;
    case GL_TEXTURE_BORDER: return image.border;
    case GL_TEXTURE_INTERNAL_FORMAT:
        return format.has(InternalFormat::kGenericCompressed) ? baseFormat(format.storage) : image.requested;
    case GL_TEXTURE_SHARED_SIZE: return format.storage.packing == pipeline::Packing::Bits999Exponent5 ? 5 : 0;
    case GL_TEXTURE_COMPRESSED: return format.isCompressed();
    case GL_TEXTURE_SAMPLES: return image.samples;
    case GL_TEXTURE_FIXED_SAMPLE_LOCATIONS: return image.fixedSampleLocations;
    case GL_TEXTURE_BUFFER_DATA_STORE_BINDING:
    case GL_TEXTURE_BUFFER_OFFSET:
    case GL_TEXTURE_BUFFER_SIZE: return 0;
    default: return findComponentParameter(format, name);
    }
}

Value getImageParameter(const Context& context, TextureKind kind, const ImageSpecification& image, GLenum name) {
    require(name != GL_TEXTURE_COMPRESSED_IMAGE_SIZE, GL_INVALID_OPERATION,
            "the image is a proxy or is not compressed");
    const Value value = findImageParameter(kind, image, name);
    requireEnum(value && context.knows(name), name, "texture level parameter");
    return value;
}

Value getBufferParameter(const Context& context, const Texture& texture, GLenum name) {
    if (name == GL_TEXTURE_BUFFER_DATA_STORE_BINDING) return nameOf(texture.buffer);
    if (name == GL_TEXTURE_BUFFER_OFFSET) return texture.bufferOffset;
    if (name == GL_TEXTURE_BUFFER_SIZE && texture.buffer)
        return texture.bufferSize == kWholeBuffer ? texture.buffer->size() : texture.bufferSize;
    ImageSpecification image;
    image.requested = texture.bufferFormat->name;
    if (texture.buffer) {
        image.format = texture.bufferFormat;
        image.size = {
            static_cast<int32_t>(bufferTexels(texture).size / pipeline::layoutOf(image.format->storage).bytes)};
    }
    return getImageParameter(context, texture.kind, image, name);
}

Value getLevelParameter(const Context& context, const Texture& texture, GLint level, int32_t face, GLenum name) {
    requireLevel(texture.kind, level);
    if (texture.kind == TextureKind::Buffer) return getBufferParameter(context, texture, name);
    const StoredImage& image = texture.image(level, face);
    if (name == GL_TEXTURE_COMPRESSED_IMAGE_SIZE && image.format && image.format->isCompressed())
        return blockBytesOf(*image.format, image.size);
    return getImageParameter(context, texture.kind, image, name);
}

// ES lists every compressed format, and desktop GL those that suit any picture.
std::vector<GLenum> listedCompressedFormats(const Context& context) {
    std::vector<GLenum> names;
    for (const InternalFormat& format : internalFormats()) {
        if (format.isCompressed() &&
            format.has(context.isEs() ? InternalFormat::kEs : InternalFormat::kGeneralPurpose)) {
            names.push_back(format.name);
        }
    }
    return names;
}

}  // namespace

Value GetTexLevelParameter(Context& context, GLenum target, GLint level, GLenum pname) {
    const Target found = findTarget(context, target);
    requireEnum(found.namesImage(), target, "target for level parameters");
    if (!found.isProxy) return getLevelParameter(context, boundTexture(context, found.kind), level, found.face, pname);
    requireLevel(found.kind, level);
    return getImageParameter(context, found.kind, context.texture->proxy(found.kind)[static_cast<size_t>(level)],
                             pname);
}

Value GetTextureLevelParameter(Context& context, GLuint texture, GLint level, GLenum pname) {
    return getLevelParameter(context, namedTexture(context, texture), level, 0, pname);
}

Value queryIndexedTextureState(Context& context, GLenum name, GLuint index) {
    const TextureKind kind = kindOfBindingQuery(name);
    if (context.isEs() || (kind == TextureKind::None && name != GL_SAMPLER_BINDING)) return {};
    require(index < kMaxTextureUnits, GL_INVALID_VALUE, "there is no texture unit {}", index);
    const TextureUnit& unit = context.texture->units[index];
    return name == GL_SAMPLER_BINDING ? nameOf(unit.sampler) : unit.texture(kind).name;
}

Value queryTextureState(Context& context, GLenum name) {
    const TextureState& state = *context.texture;
    const TextureUnit& unit = state.units[state.activeUnit];
    switch (name) {
    case GL_ACTIVE_TEXTURE: return GL_TEXTURE0 + state.activeUnit;
    case GL_SAMPLER_BINDING: return nameOf(unit.sampler);
    case GL_TEXTURE_BUFFER_DATA_STORE_BINDING: return nameOf(unit.texture(TextureKind::Buffer).buffer);
    case GL_TEXTURE_BUFFER_FORMAT_ARB: return unit.texture(TextureKind::Buffer).bufferFormat->name;
    case GL_MAX_TEXTURE_SIZE:
    case GL_MAX_CUBE_MAP_TEXTURE_SIZE:
    case GL_MAX_RECTANGLE_TEXTURE_SIZE: return kMaxTextureSize;
    case GL_MAX_3D_TEXTURE_SIZE: return kMax3dTextureSize;
    case GL_MAX_ARRAY_TEXTURE_LAYERS: return kMaxArrayLayers;
    case GL_MAX_TEXTURE_BUFFER_SIZE: return kMaxBufferTexels;
    case GL_TEXTURE_BUFFER_OFFSET_ALIGNMENT: return kBufferTextureAlignment;
    case GL_MAX_IMAGE_UNITS: return kMaxImageUnits;
    case GL_MAX_IMAGE_SAMPLES: return kMaxSamples;
    case GL_MAX_PROGRAM_TEXTURE_GATHER_COMPONENTS_ARB: return 4;
    case GL_MAX_TEXTURE_LOD_BIAS: return pipeline::kMaxLodBias;
    case GL_MAX_TEXTURE_MAX_ANISOTROPY_EXT: return float{pipeline::kMaxAnisotropy};
    case GL_NUM_COMPRESSED_TEXTURE_FORMATS: return listedCompressedFormats(context).size();
    case GL_COMPRESSED_TEXTURE_FORMATS: return std::span<const GLenum>(listedCompressedFormats(context));
    default: break;
    }
    if (const TextureKind kind = kindOfBindingQuery(name); kind != TextureKind::None) return unit.texture(kind).name;
    if (Value value = queryFramebufferState(context, name)) return value;
    return queryPixelState(context, name);
}

}  // namespace tessera::gl
