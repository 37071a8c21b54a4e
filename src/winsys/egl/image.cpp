// EGLImages: a texture's level or a renderbuffer, shared with other contexts (EGL 1.5, section 3.9).
#include "winsys/egl/commands.h"

namespace tessera::egl {
namespace {

int readLevel(const winsys::Attributes& attributes) {
    int level = 0;
    for (const auto [name, value] : attributes) {
        // Contents are always preserved, and a two-dimensional image has no depth to choose from.
        const bool isKnown =
            name == EGL_GL_TEXTURE_LEVEL || name == EGL_GL_TEXTURE_ZOFFSET || name == EGL_IMAGE_PRESERVED;
        require(isKnown, EGL_BAD_PARAMETER, "images have no attribute {:#x}", name);
        if (name == EGL_GL_TEXTURE_LEVEL) level = static_cast<int>(value);
    }
    return level;
}

gl::SharedImage exportImage(gl::Context& context, EGLenum target, uint32_t name, int level) {
    if (target == EGL_GL_RENDERBUFFER) {
        gl::SharedImage shared = gl::exportRenderbuffer(context, name);
        require(shared.image != nullptr, EGL_BAD_PARAMETER, "{} is not a renderbuffer with one sample", name);
        return shared;
    }
    require(target == EGL_GL_TEXTURE_2D, EGL_BAD_PARAMETER, "target {:#x} is no 2D texture or renderbuffer", target);
    gl::SharedImage shared = gl::exportTextureLevel(context, name, level);
    if (shared.image) return shared;
    const bool hasBaseLevel = gl::exportTextureLevel(context, name, 0).image != nullptr;
    fail(hasBaseLevel ? EGL_BAD_MATCH : EGL_BAD_PARAMETER, "{} is not a complete 2D texture with a level {}", name,
         level);
}

}  // namespace

gl::SharedImage resolveImage(void* handle) {
    const Context* context = winsys::currentContext<Context>();
    const std::shared_ptr<Image> image = context ? context->display->images.find(handle) : nullptr;
    return image ? image->shared : gl::SharedImage{};
}

template <class Word>
EGLImage CreateImage(EGLDisplay handle, EGLContext contextHandle, EGLenum target, EGLClientBuffer buffer,
                     const Word* attributes) {
    Display& display = Display::findInitialized(handle);
    const std::shared_ptr<Context> context = display.context(contextHandle);
    thread().subjectLabel = display.label;
    const int level = readLevel(winsys::Attributes(attributes, EGL_NONE));
    const auto image = std::make_shared<Image>();
    image->shared = exportImage(context->gl(), target, reinterpret_cast<uintptr_t>(buffer), level);
    if (context.get() == winsys::currentContext<Context>()) gl::submit(context->gl());
    return display.images.add(image);
}

template EGLImage CreateImage(EGLDisplay, EGLContext, EGLenum, EGLClientBuffer, const EGLint*);
template EGLImage CreateImage(EGLDisplay, EGLContext, EGLenum, EGLClientBuffer, const EGLAttrib*);

EGLBoolean DestroyImage(EGLDisplay handle, EGLImage image) {
    Display& display = Display::findInitialized(handle);
    display.images.remove(display.image(image).get());
    return EGL_TRUE;
}

}  // namespace tessera::egl
