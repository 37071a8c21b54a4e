// Attaching textures and renderbuffers to framebuffer objects, and invalidating what is attached.
#include "gl/framebuffer/framebuffer.h"
#include "gl/texture/targets.h"

namespace tessera::gl {
namespace {

void attach(Context& context, Framebuffer& framebuffer, GLenum attachment, const AttachmentPoint& point) {
    require(!framebuffer.isWindow(), GL_INVALID_OPERATION, "nothing can be attached to the default framebuffer");
    const uint32_t slots = attachmentSlots(attachment);
    for (unsigned slot = 0; slot < kSlotCount; ++slot) {
        if ((slots >> slot & 1) != 0) framebuffer.points[slot] = point;
    }
    context.markDirty(dirty::kFramebuffer);
}

AttachmentPoint renderbufferPoint(Context& context, GLenum target, GLuint name) {
    requireEnum(target == GL_RENDERBUFFER, target, "renderbuffer target");
    if (name != 0) namedRenderbuffer(context, name);
    AttachmentPoint point;
    point.renderbuffer = context.shared->renderbuffers.share(name);
    return point;
}

AttachmentPoint levelPoint(Context& context, const Texture& texture, GLint level) {
    require(texture.kind != TextureKind::Buffer, GL_INVALID_OPERATION, "a buffer texture cannot be attached");
    requireLevel(texture.kind, level);
    require(!texture.isImmutable() || level < texture.immutableLevels(), GL_INVALID_VALUE,
            "the texture's storage has no level {}", level);
    AttachmentPoint point;
    point.texture = context.shared->textures.share(texture.name);
    point.level = level;
    return point;
}

// 0 for a kind without layers.
int32_t layerLimit(TextureKind kind) {
    if (kind == TextureKind::Cube) return kCubeFaces;
    if (kind == TextureKind::LineArray) return maxSizeOf(kind).height;
    return dimensionsOf(kind) == 3 ? maxSizeOf(kind).depth : 0;
}

AttachmentPoint layerPoint(Context& context, GLuint name, GLint level, GLint layer) {
    if (name == 0) return {};
    const Texture& texture = namedTexture(context, name);
    const bool isCube = texture.kind == TextureKind::Cube;
    const int32_t limit = isCube && context.isEs() ? 0 : layerLimit(texture.kind);
    require(limit > 0, GL_INVALID_OPERATION, "a {} texture has no layers", Enum{targetOf(texture.kind)});
    require(layer >= 0 && layer < limit, GL_INVALID_VALUE, "layer {} is outside 0 to {}", layer, limit - 1);
    AttachmentPoint point = levelPoint(context, texture, level);
    (isCube ? point.face : point.layer) = layer;
    return point;
}

AttachmentPoint layeredPoint(Context& context, GLuint name, GLint level) {
    if (name == 0) return {};
    const Texture* texture = context.shared->textures.find(name);
    require(texture != nullptr, GL_INVALID_VALUE, "{} is not the name of a texture", name);
    AttachmentPoint point = levelPoint(context, *texture, level);
    point.layered = hasLayers(texture->kind);
    return point;
}

// For the commands that name the texture's target, which may not be an array's.
AttachmentPoint targetPoint(Context& context, unsigned dimensions, GLenum target, GLuint name, GLint level,
                            GLint layer = 0) {
    using enum TextureKind;
    if (name == 0) return {};
    const Target found = findTarget(context, target);
    // OpenGL ES 3.0 and OES_texture_3D chose different errors.
    const bool isEnumError = context.isEs() && dimensions == 2;
    requireEnum((found.kind != None && !found.isProxy) || (context.isEs() && !isEnumError), target, "texture target");
    const bool isArray = hasLayers(found.kind) && found.kind != Cube && found.kind != Volume;
    require(found.namesImage() && !isArray && dimensionsOf(found.kind) == dimensions,
            isEnumError ? GL_INVALID_ENUM : GL_INVALID_OPERATION, "this command does not attach a {}", Enum{target});
    const Texture& texture = namedTexture(context, name);
    require(texture.kind == found.kind, GL_INVALID_OPERATION, "texture {} is not a {}", name, Enum{target});
    if (found.kind == Volume) return layerPoint(context, name, level, layer);
    AttachmentPoint point = levelPoint(context, texture, level);
    point.face = found.face;
    return point;
}

// Invalidation is a hint, which is checked and needs no work.
void invalidate(const Context& context, const Framebuffer& framebuffer, GLsizei count, const GLenum* attachments,
                Extent size = {}) {
    require(size.width >= 0 && size.height >= 0, GL_INVALID_VALUE, "the size {}x{} is negative", size.width,
            size.height);
    for (const GLenum attachment : nameList(count, attachments)) {
        if (!framebuffer.isWindow()) {
            attachmentSlots(attachment);
            continue;
        }
        const bool named = isOneOf(attachment, GL_FRONT_LEFT, GL_FRONT_RIGHT, GL_BACK_LEFT, GL_BACK_RIGHT, GL_ACCUM) &&
                           context.knows(attachment);
        requireEnum(named || isOneOf(attachment, GL_COLOR, GL_DEPTH, GL_STENCIL), attachment,
                    "buffer of the default framebuffer");
    }
}

}  // namespace

uint32_t attachmentSlots(GLenum attachment) {
    if (attachment == GL_DEPTH_ATTACHMENT) return 1u << kDepthSlot;
    if (attachment == GL_STENCIL_ATTACHMENT) return 1u << kStencilSlot;
    if (attachment == GL_DEPTH_STENCIL_ATTACHMENT) return 1u << kDepthSlot | 1u << kStencilSlot;
    requireEnum(isColorAttachmentName(attachment), attachment, "attachment");
    const GLenum slot = attachment - GL_COLOR_ATTACHMENT0;
    require(slot < kMaxColorAttachments, GL_INVALID_OPERATION, "{} is beyond GL_MAX_COLOR_ATTACHMENTS",
            Enum{attachment});
    return 1u << slot;
}

void detachFromBoundFramebuffers(Context& context, const Object& object) {
    for (Framebuffer* framebuffer : {context.framebuffer->draw.get(), context.framebuffer->read.get()}) {
        for (AttachmentPoint& point : framebuffer->points) {
            if (point.texture.get() != &object && point.renderbuffer.get() != &object) continue;
            point = {};
            context.markDirty(dirty::kFramebuffer);
        }
    }
}

void FramebufferRenderbuffer(Context& context, GLenum target, GLenum attachment, GLenum renderbuffertarget,
                             GLuint renderbuffer) {
    Framebuffer& framebuffer = boundFramebuffer(context, target);
    attach(context, framebuffer, attachment, renderbufferPoint(context, renderbuffertarget, renderbuffer));
}

void FramebufferTexture(Context& context, GLenum target, GLenum attachment, GLuint texture, GLint level) {
    Framebuffer& framebuffer = boundFramebuffer(context, target);
    attach(context, framebuffer, attachment, layeredPoint(context, texture, level));
}

void FramebufferTexture1D(Context& context, GLenum target, GLenum attachment, GLenum textarget, GLuint texture,
                          GLint level) {
    Framebuffer& framebuffer = boundFramebuffer(context, target);
    attach(context, framebuffer, attachment, targetPoint(context, 1, textarget, texture, level));
}

void FramebufferTexture2D(Context& context, GLenum target, GLenum attachment, GLenum textarget, GLuint texture,
                          GLint level) {
    Framebuffer& framebuffer = boundFramebuffer(context, target);
    attach(context, framebuffer, attachment, targetPoint(context, 2, textarget, texture, level));
}

void FramebufferTexture3D(Context& context, GLenum target, GLenum attachment, GLenum textarget, GLuint texture,
                          GLint level, GLint zoffset) {
    Framebuffer& framebuffer = boundFramebuffer(context, target);
    attach(context, framebuffer, attachment, targetPoint(context, 3, textarget, texture, level, zoffset));
}

void FramebufferTextureLayer(Context& context, GLenum target, GLenum attachment, GLuint texture, GLint level,
                             GLint layer) {
    Framebuffer& framebuffer = boundFramebuffer(context, target);
    attach(context, framebuffer, attachment, layerPoint(context, texture, level, layer));
}

void NamedFramebufferRenderbuffer(Context& context, GLuint framebuffer, GLenum attachment, GLenum renderbuffertarget,
                                  GLuint renderbuffer) {
    Framebuffer& object = namedFramebuffer(context, framebuffer);
    attach(context, object, attachment, renderbufferPoint(context, renderbuffertarget, renderbuffer));
}

void NamedFramebufferTexture(Context& context, GLuint framebuffer, GLenum attachment, GLuint texture, GLint level) {
    Framebuffer& object = namedFramebuffer(context, framebuffer);
    attach(context, object, attachment, layeredPoint(context, texture, level));
}

void NamedFramebufferTextureLayer(Context& context, GLuint framebuffer, GLenum attachment, GLuint texture, GLint level,
                                  GLint layer) {
    Framebuffer& object = namedFramebuffer(context, framebuffer);
    attach(context, object, attachment, layerPoint(context, texture, level, layer));
}

void InvalidateFramebuffer(Context& context, GLenum target, GLsizei numAttachments, const GLenum* attachments) {
    invalidate(context, boundFramebuffer(context, target), numAttachments, attachments);
}

void DiscardFramebufferEXT(Context& context, GLenum target, GLsizei numAttachments, const GLenum* attachments) {
    requireEnum(target == GL_FRAMEBUFFER, target, "target for discarding");
    InvalidateFramebuffer(context, target, numAttachments, attachments);
}

void InvalidateSubFramebuffer(Context& context, GLenum target, GLsizei numAttachments, const GLenum* attachments, GLint,
                              GLint, GLsizei width, GLsizei height) {
    invalidate(context, boundFramebuffer(context, target), numAttachments, attachments, {width, height});
}

void InvalidateNamedFramebufferData(Context& context, GLuint framebuffer, GLsizei numAttachments,
                                    const GLenum* attachments) {
    invalidate(context, namedFramebuffer(context, framebuffer), numAttachments, attachments);
}

void InvalidateNamedFramebufferSubData(Context& context, GLuint framebuffer, GLsizei numAttachments,
                                       const GLenum* attachments, GLint, GLint, GLsizei width, GLsizei height) {
    invalidate(context, namedFramebuffer(context, framebuffer), numAttachments, attachments, {width, height});
}

}  // namespace tessera::gl
