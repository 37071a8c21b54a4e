// Texture views. A view is a texture whose images share their storage with another's, from some layer on, and
// understand it in a format of their own. So every command that works on images works on a view's.
#include <algorithm>

#include "gl/pixel/format_classes.h"
#include "gl/texture/specification.h"

namespace tessera::gl {
namespace {

// Textures of one family can be views of each other.
TextureKind familyOf(TextureKind kind) {
    using enum TextureKind;
    if (kind == LineArray) return Line;
    if (kind == MultisampleArray) return Multisample;
    return kind == PlaneArray || isCube(kind) ? Plane : kind;
}

bool canBeViewedAs(TextureKind original, TextureKind kind) {
    return familyOf(original) == familyOf(kind) && !(original == TextureKind::Plane && isCube(kind));
}

void requireLayerCount(TextureKind kind, int32_t count, GLuint requested) {
    const bool isArray = hasLayers(kind) && kind != TextureKind::Volume;
    const bool suits = kind == TextureKind::Cube        ? count == kCubeFaces
                       : kind == TextureKind::CubeArray ? count % kCubeFaces == 0
                                                        : isArray || requested == 1;
    require(suits, GL_INVALID_VALUE, "a {} view cannot have {} layers", Enum{targetOf(kind)},
            isArray ? static_cast<GLuint>(count) : requested);
}

// How many of the things that there are lie in a range.
int32_t countWithin(GLuint first, GLuint count, int32_t available, const char* what) {
    const auto limit = static_cast<GLuint>(available);
    require(first < limit, GL_INVALID_VALUE, "the original has no {} {}", what, first);
    return static_cast<int32_t>(std::min(count, limit - first));
}

Extent sizeOfView(TextureKind kind, const StoredImage& original, int32_t layers) {
    const Extent stored = original.arrange(original.size);
    if (kind == TextureKind::Volume) return stored;
    if (kind == TextureKind::LineArray) return {stored.width, layers};
    return {stored.width, stored.height, kind == TextureKind::Cube ? 1 : layers};
}

// Compressed images share their blocks, which another format may decode to other texels.
StoredImage viewOfImage(Context& context, const StoredImage& original, const InternalFormat& format) {
    StoredImage image = original;
    image.format = &format;
    image.awaitsDecoding = format.isCompressed();
    if (!format.isCompressed() && &format != original.format) image.storage->isReinterpreted = true;
    if (format.isCompressed() && &format != original.format) {
        pipeline::ImageShape shape = original.storage->shape();
        shape.format = format.storage;
        image.storage = allocateImage(context, shape);
    }
    return image;
}

}  // namespace

void TextureView(Context& context, GLuint texture, GLenum target, GLuint origtexture, GLenum internalformat,
                 GLuint minlevel, GLuint numlevels, GLuint minlayer, GLuint numlayers) {
    NameTable<Texture>& textures = context.shared->textures;
    require(texture != 0, GL_INVALID_VALUE, "the default texture cannot be a view");
    require(textures.isReserved(texture) && !textures.find(texture), GL_INVALID_OPERATION,
            "{} is not a name from glGenTextures that has never been bound", texture);
    const std::shared_ptr<Texture> original = textures.share(origtexture);
    require(original != nullptr, GL_INVALID_VALUE, "{} is not the name of a texture", origtexture);
    require(original->isImmutable(), GL_INVALID_OPERATION, "texture {} has no immutable storage", origtexture);
    const Target found = findTarget(context, target);
    const TextureKind kind = found.kind;
    require(found.isBindable() && canBeViewedAs(original->kind, kind), GL_INVALID_OPERATION,
            "a {} texture cannot be viewed as a {}", Enum{targetOf(original->kind)}, Enum{target});
    const StoredImage& first = original->image(0);
    const InternalFormat* format = findInternalFormat(context, internalformat);
    require(format && sharesViewClass(*format, *first.format), GL_INVALID_OPERATION, "{} cannot be viewed as {}",
            Enum{first.requested}, Enum{internalformat});
    const int32_t levels = countWithin(minlevel, numlevels, original->immutableLevels(), "level");
    const int32_t layers = countWithin(minlayer, numlayers, original->immutableLayers(), "layer");
    requireLayerCount(kind, layers, numlayers);
    require(levels > 0 && layers > 0, GL_INVALID_OPERATION, "the view would have no levels or no layers");
    require(!isCube(kind) || first.size.width == first.size.height, GL_INVALID_OPERATION,
            "images of {}x{} cannot be a cube's faces", first.size.width, first.size.height);

    const auto firstLevel = static_cast<int32_t>(minlevel), firstLayer = static_cast<int32_t>(minlayer);
    std::vector<StoredImage> images;
    for (int32_t level = 0; level < levels; ++level) {
        const StoredImage& viewed = original->image(firstLevel + level);
        StoredImage& image = images.emplace_back(viewOfImage(context, viewed, *format));
        image.requested = internalformat;
        image.size = sizeOfView(kind, viewed, layers);
        image.layer += firstLayer;
        image.rowsAreLayers = kind == TextureKind::LineArray;
    }

    const std::shared_ptr<Texture> view = textures.create(texture, kind, context.api);
    for (int32_t level = 0; StoredImage & image : images) {
        for (int32_t face = 0; face < view->faceCount(); ++face, ++image.layer)
            view->replace(context, level, face, image);
        ++level;
    }
    view->makeImmutable(context, levels);
    view->window = {original->window.firstLevel + firstLevel, original->window.firstLayer + firstLayer,
                    original->window.storedLevels};
    if (!format->isCompressed()) return;
    view->mayAwaitDecoding = true;
    if (!original->blockSharers) original->blockSharers = std::make_shared<TextureList>(1, original);
    view->blockSharers = original->blockSharers;
    std::erase_if(*view->blockSharers, [](const auto& sharer) { return sharer.expired(); });
    view->blockSharers->push_back(view);
}

void Texture::outdateViews(Context& context, const StoredImage& changed) const {
    if (!blockSharers) return;
    for (const std::weak_ptr<Texture>& sharer : *blockSharers) {
        const std::shared_ptr<Texture> other = sharer.lock();
        if (!other || other.get() == this) continue;
        for (StoredImage& image : other->images_)
            if (image.blocks == changed.blocks) image.awaitsDecoding = other->mayAwaitDecoding = true;
    }
    context.markDirty(dirty::kTextures);
    // Another context may be the one to decode, and it must do so after this one's commands.
    context.queue->flush();
}

}  // namespace tessera::gl
