// Images that textures and renderbuffers share with EGL: EGLImages, and pbuffers bound as textures.
#include "gl/framebuffer/framebuffer.h"
#include "gl/texture/decoding.h"
#include "gl/texture/specification.h"

namespace tessera::gl {
namespace {

SharedImage share(StoredImage& image) {
    image.hasSiblings = true;
    return {image.storage, image.format->name};
}

StoredImage adopt(const SharedImage& shared) {
    const pipeline::ImageShape& shape = shared.image->shape();
    const InternalFormat* format = findInternalFormat(shared.internalFormat);
    if (!format || format->isCompressed() || format->storage != shape.format) format = &sizedFormatOf(shape.format);
    StoredImage image({format, format->name, {static_cast<int32_t>(shape.width), static_cast<int32_t>(shape.height)}});
    image.storage = shared.image;
    image.hasSiblings = true;
    return image;
}

StoredImage resolve(Context& context, GLeglImageOES handle) {
    const SharedImage shared = context.resolveImage ? context.resolveImage(handle) : SharedImage{};
    require(shared.image != nullptr, GL_INVALID_VALUE, "the handle is not an EGLImage");
    return adopt(shared);
}

void becomeOnlyImage(Context& context, Texture& texture, StoredImage image) {
    texture.dropImages(context);
    texture.replace(context, 0, 0, std::move(image));
}

}  // namespace

SharedImage exportTextureLevel(Context& context, uint32_t texture, int level) {
    const ShareLock lock(context);
    Texture* object = context.shared->textures.find(texture);
    if (!object || object->kind != TextureKind::Plane || !object->image(level).storage) return {};
    if (object->image(level).storage->shape().layers != 1) return {};  // a view of one of them
    // An incomplete texture may give its level 0 if it has no other.
    const bool alone = level == 0 && !object->image(1).storage;
    if (!alone && !object->isComplete(context, object->parameters().sampler)) return {};
    decodeImages(context, *object);
    return share(object->contents(level, 0));
}

SharedImage exportRenderbuffer(Context& context, uint32_t renderbuffer) {
    const ShareLock lock(context);
    Renderbuffer* object = context.shared->renderbuffers.find(renderbuffer);
    if (!object || !object->image.storage || object->image.samples != 0) return {};
    return share(object->image);
}

void bindTextureImage(Context& context, const SharedImage& image) {
    const ShareLock lock(context);
    Texture& texture = boundTexture(context, TextureKind::Plane);
    if (!texture.isImmutable() && image.image) becomeOnlyImage(context, texture, adopt(image));
}

void EGLImageTargetTexture2DOES(Context& context, GLenum target, GLeglImageOES image) {
    const Target found = findTarget(context, target);
    const TextureKind kind = found.isBindable() ? found.kind : TextureKind::None;
    requireEnum(kind == TextureKind::Plane || kind == kExternalKind, target, "target for an EGLImage");
    StoredImage stored = resolve(context, image);
    Texture& texture = boundTexture(context, kind);
    requireMutable(texture);
    becomeOnlyImage(context, texture, std::move(stored));
}

void EGLImageTargetRenderbufferStorageOES(Context& context, GLenum target, GLeglImageOES image) {
    Renderbuffer& renderbuffer = boundRenderbuffer(context, target);
    renderbuffer.image = resolve(context, image);
    context.markDirty(dirty::kFramebuffer);
}

}  // namespace tessera::gl
