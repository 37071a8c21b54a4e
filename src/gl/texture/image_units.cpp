// glBindImageTexture, its queries, and the rules of which accesses through a unit are valid.
#include "gl/texture/image_units.h"

#include "gl/multi_bind.h"
#include "gl/texture/targets.h"
#include "gl/texture/units.h"

namespace tessera::gl {
namespace {

// Few programs use image units, so a context makes them when they are first named.
ImageUnit& imageUnitAt(Context& context, GLuint index) {
    require(index < kMaxImageUnits, GL_INVALID_VALUE, "there is no image unit {}", index);
    std::vector<ImageUnit>& units = context.texture->imageUnits;
    if (index >= units.size()) units.resize(index + 1);
    return units[index];
}

// An unsized format counts as the one that it is stored in.
const InternalFormat& sizedFormat(const InternalFormat& format) {
    const bool isUnsized = format.has(InternalFormat::kUnsized) && !format.has(InternalFormat::kGenericCompressed);
    return isUnsized ? sizedFormatOf(format.storage) : format;
}

bool suitsImageUnit(const InternalFormat& format, const ImageUnit& unit) {
    const InternalFormat& sized = sizedFormat(format);
    return sized.has(InternalFormat::kImageTexel) &&
           layoutOf(sized.storage).bytes == layoutOf(unit.format->storage).bytes;
}

// Nothing is filtered, so completeness depends on the images alone.
bool isUsableLevel(Texture& texture, int32_t level) {
    const Texture::Levels& levels = texture.levels();
    if (!levels.baseImage) return false;
    return level == levels.base || (level > levels.base && level <= levels.last && levels.mipmapComplete);
}

TextureKind kindOfOneLayer(TextureKind kind) {
    if (kind == TextureKind::LineArray) return TextureKind::Line;
    return kind == TextureKind::MultisampleArray ? TextureKind::Multisample : TextureKind::Plane;
}

// What glBindImageTextures takes for the unit's format.
GLenum ownImageFormat(const Texture& texture) {
    const bool isBuffer = texture.kind == TextureKind::Buffer;
    require(isBuffer || texture.image(0).storage, GL_INVALID_OPERATION, "level 0 of texture {} is empty", texture.name);
    const InternalFormat& format = sizedFormat(isBuffer ? *texture.bufferFormat : *texture.image(0).format);
    require(format.has(InternalFormat::kImageTexel), GL_INVALID_OPERATION,
            "texture {} has format {}, which image units lack", texture.name, Enum{format.name});
    return format.name;
}

}  // namespace

void bindImageUnit(Context& context, unsigned index, pipeline::TextureBinding& binding) {
    ImageUnit& unit = imageUnitAt(context, index);
    if (!unit.texture) return;
    Texture& texture = *unit.texture;
    if (texture.kind == TextureKind::Buffer) {
        if (!suitsImageUnit(*texture.bufferFormat, unit)) return;
        binding.mode = {TextureKind::Buffer, unit.format->storage};
        binding.texels = bufferTexels(texture);
        return;
    }
    if (!isUsableLevel(texture, unit.level)) return;
    const StoredImage& image = texture.image(unit.level);
    if (image.border != 0 || !suitsImageUnit(*image.format, unit)) return;

    const bool isOneLayer = !unit.layered && hasLayers(texture.kind);
    pipeline::LayerRange layers = texture.layersOf(unit.level);
    if (isOneLayer && static_cast<uint32_t>(unit.layer) >= layers.count) return;
    if (isOneLayer) layers = {layers.first + static_cast<uint32_t>(unit.layer), 1};
    if (!unit.chain || unit.chain->levels().front() != image.storage || unit.chain->layers() != layers)
        unit.chain = std::make_shared<pipeline::MipChain>(std::vector{image.storage}, layers);
    binding.mode = {isOneLayer ? kindOfOneLayer(texture.kind) : sampledKind(texture.kind), unit.format->storage};
    binding.chain = unit.chain.get();
}

void detachFromImageUnits(Context& context, const Texture& texture) {
    for (ImageUnit& unit : context.texture->imageUnits) {
        if (unit.texture.get() != &texture) continue;
        unit = {};
        context.markDirty(dirty::kTextures);
    }
}

Value queryImageUnit(Context& context, GLenum name, GLuint index) {
    const auto unit = [&]() -> const ImageUnit& { return imageUnitAt(context, index); };
    switch (name) {
    case GL_IMAGE_BINDING_NAME: return nameOf(unit().texture);
    case GL_IMAGE_BINDING_LEVEL: return unit().level;
    case GL_IMAGE_BINDING_LAYERED: return unit().layered;
    case GL_IMAGE_BINDING_LAYER: return unit().layer;
    case GL_IMAGE_BINDING_ACCESS: return unit().access;
    case GL_IMAGE_BINDING_FORMAT: return unit().format ? unit().format->name : context.isEs() ? GL_R32UI : GL_R8;
    default: return {};
    }
}

void BindImageTexture(Context& context, GLuint unit, GLuint texture, GLint level, GLboolean layered, GLint layer,
                      GLenum access, GLenum format) {
    ImageUnit& bound = imageUnitAt(context, unit);
    std::shared_ptr<Texture> object = context.shared->textures.share(texture);
    require(object || texture == 0, GL_INVALID_VALUE, "{} is not the name of a texture", texture);
    require(level >= 0 && layer >= 0, GL_INVALID_VALUE, "level {} or layer {} is negative", level, layer);
    requireEnum(isOneOf(access, GL_READ_ONLY, GL_WRITE_ONLY, GL_READ_WRITE), access, "access");
    const InternalFormat* found = findInternalFormat(context, format);
    require(found && found->has(InternalFormat::kImageTexel), GL_INVALID_VALUE, "{} is not a format of image units",
            Enum{format});
    if (object && context.isEs()) {
        require(!isMultisample(object->kind), GL_INVALID_ENUM, "OpenGL ES has no multisample images");
        require(object->isImmutable() || object->kind == TextureKind::Buffer || object->kind == kExternalKind,
                GL_INVALID_OPERATION, "OpenGL ES needs immutable storage for an image, which texture {} lacks",
                texture);
    }
    // The chain must not keep the storage of another texture alive.
    std::shared_ptr<pipeline::MipChain> chain = object == bound.texture ? std::move(bound.chain) : nullptr;
    bound = {std::move(object), level, layer, layered != GL_FALSE, access, found, std::move(chain)};
    context.markDirty(dirty::kTextures);
}

void BindImageTextures(Context& context, GLuint first, GLsizei count, const GLuint* textures) {
    bindEach(context, Command::BindImageTextures, first, count, kMaxImageUnits, [&](GLuint unit, GLuint entry) {
        const GLuint name = textures ? textures[entry] : 0;
        if (name == 0) return BindImageTexture(context, unit, 0, 0, GL_FALSE, 0, GL_READ_ONLY, GL_R8);
        BindImageTexture(context, unit, name, 0, GL_TRUE, 0, GL_READ_WRITE,
                         ownImageFormat(namedTexture(context, name)));
    });
}

}  // namespace tessera::gl
