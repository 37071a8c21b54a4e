// The names and bindings of framebuffers and renderbuffers, and renderbuffer storage.
#include "gl/framebuffer/framebuffer.h"
#include "gl/texture/specification.h"

namespace tessera::gl {
namespace {

void requireTarget(GLenum target) {
    requireEnum(isOneOf(target, GL_FRAMEBUFFER, GL_DRAW_FRAMEBUFFER, GL_READ_FRAMEBUFFER), target,
                "framebuffer target");
}

// Null for name 0, and made on first use.
template <class T>
std::shared_ptr<T> objectToBind(const Context& context, NameTable<T>& table, GLuint name) {
    if (name == 0 || table.find(name)) return table.share(name);
    require(!context.isCore() || table.isReserved(name), GL_INVALID_OPERATION, "the name {} has not been generated",
            name);
    return table.create(name);
}

void bindFramebuffer(Context& context, GLenum target, const std::shared_ptr<Framebuffer>& framebuffer) {
    FramebufferState& state = *context.framebuffer;
    if (target != GL_DRAW_FRAMEBUFFER) state.read = framebuffer ? framebuffer : state.readWindow;
    const std::shared_ptr<Framebuffer>& draw = framebuffer ? framebuffer : state.drawWindow;
    if (target == GL_READ_FRAMEBUFFER || state.draw == draw) return;
    state.draw = draw;
    context.markDirty(dirty::kFramebuffer);
}

void allocate(Context& context, Renderbuffer& renderbuffer, GLsizei samples, GLenum name, Extent size) {
    const InternalFormat* format = findInternalFormat(context, name);
    requireEnum(format && isAttachmentFormat(context, *format), name, "renderable format");
    require(isValidSize(TextureKind::Plane, 0, size), GL_INVALID_VALUE, "a renderbuffer cannot be {}x{}", size.width,
            size.height);
    require(samples >= 0, GL_INVALID_VALUE, "the count of samples, {}, is negative", samples);
    StoredImage image({format, name, size, 0, grantedSamples(context, *format, samples)});
    if (!size.empty()) image.storage = allocateImage(context, shapeOf(TextureKind::Plane, image));
    renderbuffer.image = std::move(image);
    context.markDirty(dirty::kFramebuffer);
}

}  // namespace

Framebuffer& boundFramebuffer(Context& context, GLenum target) {
    requireTarget(target);
    return target == GL_READ_FRAMEBUFFER ? *context.framebuffer->read : *context.framebuffer->draw;
}

Framebuffer& namedFramebuffer(Context& context, GLuint name, GLenum target) {
    requireTarget(target);
    if (name != 0) return context.framebuffers.get(name, "framebuffer");
    return target == GL_READ_FRAMEBUFFER ? *context.framebuffer->readWindow : *context.framebuffer->drawWindow;
}

Renderbuffer& boundRenderbuffer(Context& context, GLenum target) {
    requireEnum(target == GL_RENDERBUFFER, target, "renderbuffer target");
    require(context.framebuffer->renderbuffer != nullptr, GL_INVALID_OPERATION, "no renderbuffer is bound");
    return *context.framebuffer->renderbuffer;
}

Renderbuffer& namedRenderbuffer(Context& context, GLuint name) {
    return context.shared->renderbuffers.get(name, "renderbuffer");
}

void GenFramebuffers(Context& context, GLsizei n, GLuint* framebuffers) {
    context.framebuffers.generate(n, framebuffers);
}

void CreateFramebuffers(Context& context, GLsizei n, GLuint* framebuffers) {
    for (GLuint& name : nameList(n, framebuffers))
        name = context.framebuffers.create(context.framebuffers.reserve())->name;
}

GLboolean IsFramebuffer(Context& context, GLuint framebuffer) {
    return context.framebuffers.find(framebuffer) != nullptr;
}

void DeleteFramebuffers(Context& context, GLsizei n, const GLuint* framebuffers) {
    for (const GLuint name : nameList(n, framebuffers)) {
        if (context.framebuffer->draw->name == name) bindFramebuffer(context, GL_DRAW_FRAMEBUFFER, nullptr);
        if (context.framebuffer->read->name == name) bindFramebuffer(context, GL_READ_FRAMEBUFFER, nullptr);
        context.framebuffers.erase(name);
    }
}

void BindFramebuffer(Context& context, GLenum target, GLuint framebuffer) {
    requireTarget(target);
    bindFramebuffer(context, target, objectToBind(context, context.framebuffers, framebuffer));
}

void BindFramebufferEXT(Context& context, GLenum target, GLuint framebuffer) {
    BindFramebuffer(context, target, framebuffer);
}

void GenRenderbuffers(Context& context, GLsizei n, GLuint* renderbuffers) {
    context.shared->renderbuffers.generate(n, renderbuffers);
}

void CreateRenderbuffers(Context& context, GLsizei n, GLuint* renderbuffers) {
    NameTable<Renderbuffer>& table = context.shared->renderbuffers;
    for (GLuint& name : nameList(n, renderbuffers)) name = table.create(table.reserve())->name;
}

GLboolean IsRenderbuffer(Context& context, GLuint renderbuffer) {
    return context.shared->renderbuffers.find(renderbuffer) != nullptr;
}

void DeleteRenderbuffers(Context& context, GLsizei n, const GLuint* renderbuffers) {
    for (const GLuint name : nameList(n, renderbuffers)) {
        if (const Renderbuffer* renderbuffer = context.shared->renderbuffers.find(name)) {
            if (context.framebuffer->renderbuffer.get() == renderbuffer) context.framebuffer->renderbuffer = nullptr;
            detachFromBoundFramebuffers(context, *renderbuffer);
        }
        context.shared->renderbuffers.erase(name);
    }
}

void BindRenderbuffer(Context& context, GLenum target, GLuint renderbuffer) {
    requireEnum(target == GL_RENDERBUFFER, target, "renderbuffer target");
    context.framebuffer->renderbuffer = objectToBind(context, context.shared->renderbuffers, renderbuffer);
}

void BindRenderbufferEXT(Context& context, GLenum target, GLuint renderbuffer) {
    BindRenderbuffer(context, target, renderbuffer);
}

void RenderbufferStorage(Context& context, GLenum target, GLenum internalformat, GLsizei width, GLsizei height) {
    allocate(context, boundRenderbuffer(context, target), 0, internalformat, {width, height});
}

void RenderbufferStorageMultisample(Context& context, GLenum target, GLsizei samples, GLenum internalformat,
                                    GLsizei width, GLsizei height) {
    allocate(context, boundRenderbuffer(context, target), samples, internalformat, {width, height});
}

void NamedRenderbufferStorage(Context& context, GLuint renderbuffer, GLenum internalformat, GLsizei width,
                              GLsizei height) {
    allocate(context, namedRenderbuffer(context, renderbuffer), 0, internalformat, {width, height});
}

void NamedRenderbufferStorageMultisample(Context& context, GLuint renderbuffer, GLsizei samples, GLenum internalformat,
                                         GLsizei width, GLsizei height) {
    allocate(context, namedRenderbuffer(context, renderbuffer), samples, internalformat, {width, height});
}

}  // namespace tessera::gl
