// OSMesa's commands. The client's array is written at a flush, a finish or a read-back. It is never touched on
// rebinding or destruction, since some programs have freed it by then.
#include <GL/gl.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "winsys/context.h"
#include "winsys/entry_point.h"
#include "winsys/exports.h"
#include "winsys/gl_calls.h"
#include "winsys/handles.h"
#include "winsys/osmesa/client_buffer.h"

namespace tessera::osmesa {
namespace {

using winsys::fail;
using winsys::require;

constexpr int kError = 1;  // OSMesa has no codes: a command that fails returns zero
constexpr int kDefaultDepthBits = 24, kDefaultStencilBits = 8;

struct Context final : winsys::Context {
    using winsys::Context::Context;

    winsys::Config config;
    ClientBuffer buffer;
    std::shared_ptr<winsys::Surface> surface;
    std::vector<std::byte> depthCopy;  // what OSMesaGetDepthBuffer last returned
};

// Writes wherever its context's array is now.
class ClientTarget final : public winsys::Target {
public:
    ClientTarget(const ClientBuffer& buffer, winsys::Size size) : buffer_(buffer), size_(size) {}

    winsys::Size size() const override { return size_; }
    void present(pipeline::Queue& queue, pipeline::Image& picture, winsys::Damage) override {
        buffer_.write(queue, picture);
    }

private:
    const ClientBuffer& buffer_;
    winsys::Size size_;
};

winsys::Handles<Context>& contexts() { return winsys::lasting<winsys::Handles<Context>>(); }

std::shared_ptr<Context> findContext(void* handle) {
    std::shared_ptr<Context> context = contexts().find(handle);
    require(context != nullptr, kError, "{} is not a context", handle);
    return context;
}

Context& current() {
    Context* context = winsys::currentContext<Context>();
    require(context, kError, "no context is current");
    return *context;
}

struct Request {
    int format = kRgba, depthBits = 0, stencilBits = 0, accumulationBits = 0;
    gl::ContextRequest context;
};

Request readRequest(const int* attributes) {
    Request request;
    int profile = kCompatibilityProfile;
    for (const auto [name, wide] : winsys::Attributes(attributes, 0)) {
        const auto value = static_cast<int>(wide);
        require(value >= 0, kError, "attribute {:#x} is negative", name);
        switch (name) {
        case kFormat: request.format = value; break;
        case kDepthBits: request.depthBits = value; break;
        case kStencilBits: request.stencilBits = value; break;
        case kAccumBits: request.accumulationBits = value; break;
        case kProfile: profile = value; break;
        case kMajorVersion: request.context.major = value; break;
        case kMinorVersion: request.context.minor = value; break;
        default: fail(kError, "contexts have no attribute {:#x}", name);
        }
    }
    require(isPixelFormat(request.format), kError, "format {:#x} is not RGBA, BGRA, ARGB, RGB, BGR or RGB_565",
            request.format);
    require(profile == kCoreProfile || profile == kCompatibilityProfile, kError, "{:#x} is no profile", profile);
    if (profile == kCoreProfile && winsys::hasProfiles(request.context)) request.context.api = gl::Api::Core;
    return request;
}

void* CreateContextAttribs(const int* attributes, void* shareHandle) {
    Request request = readRequest(attributes);
    const auto share = shareHandle ? findContext(shareHandle) : nullptr;
    request.context.shareWith = share ? &share->gl() : nullptr;
    const auto context =
        std::make_shared<Context>(request.context, winsys::RefusalCodes{kError, kError, kError, kError});
    context->config.depthStencil = winsys::depthStencilFormat(request.depthBits, request.stencilBits);
    context->config.accumulationBits = request.accumulationBits > 0 ? winsys::kAccumulationBits : 0;
    context->buffer.format = request.format;
    return contexts().add(context);
}

void* CreateContextExt(GLenum format, GLint depthBits, GLint stencilBits, GLint accumulationBits, void* share) {
    const int attributes[] = {kFormat,    static_cast<int>(format), kDepthBits, depthBits, kStencilBits, stencilBits,
                              kAccumBits, accumulationBits,         0};
    return CreateContextAttribs(attributes, share);
}

void* CreateContext(GLenum format, void* share) {
    return CreateContextExt(format, kDefaultDepthBits, kDefaultStencilBits, 0, share);
}

void DestroyContext(void* handle) {
    const std::shared_ptr<Context> context = contexts().remove(handle);
    if (context && context.get() == winsys::currentContext<Context>()) winsys::releaseCurrent();
}

GLboolean MakeCurrent(void* handle, void* pixels, GLenum type, GLsizei width, GLsizei height) {
    if (!handle && !pixels) {
        if (winsys::currentContext<Context>()) winsys::releaseCurrent();
        return GL_TRUE;
    }
    const std::shared_ptr<Context> context = findContext(handle);
    require(pixels, kError, "the buffer is null");
    require(std::min(width, height) > 0 && std::max(width, height) <= static_cast<int>(pipeline::kMaxImageSize), kError,
            "the size {} by {} is not between 1 and {}", width, height, pipeline::kMaxImageSize);
    ClientBuffer buffer = context->buffer;
    buffer.pixels = static_cast<std::byte*>(pixels);
    buffer.type = type;
    buffer.size = {static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
    const std::optional<pipeline::Format> color = buffer.colorFormat();
    require(color.has_value(), kError, "type {:#x} does not go with the context's format", type);

    if (!context->surface || context->surface->size() != buffer.size || context->config.color != *color) {
        winsys::Config config = context->config;
        config.color = *color;
        context->surface =
            std::make_shared<winsys::Surface>(config, std::make_unique<ClientTarget>(context->buffer, buffer.size));
        context->config = config;
    }
    context->buffer = buffer;
    // The new array gets the picture at the next flush, even if nothing more is drawn.
    context->surface->frontChanged = true;
    // Programs move contexts between threads without releasing them, which the interface long had no way to do.
    return winsys::makeCurrent({context, context->surface, context->surface}, winsys::Exclusive::Nothing);
}

void* GetCurrentContext() { return winsys::currentContext<Context>(); }

void PixelStore(GLint name, GLint value) {
    Context& context = current();
    require(name == kYUp || name == kRowLength, kError, "{:#x} is no pixel store setting", name);
    require(name == kYUp || value >= 0, kError, "the row length {} is negative", value);
    if (name == kYUp) context.buffer.yUp = value != 0;
    if (name == kRowLength) context.buffer.rowLength = value;
    context.surface->frontChanged = true;
}

int integerOf(GLint name) {
    if (name == kMaxWidth || name == kMaxHeight) return pipeline::kMaxImageSize;
    const ClientBuffer& buffer = current().buffer;
    switch (name) {
    case kWidth: return static_cast<int>(buffer.size.width);
    case kHeight: return static_cast<int>(buffer.size.height);
    case kFormat: return buffer.format;
    case kType: return static_cast<int>(buffer.type);
    case kRowLength: return buffer.rowLength;
    case kYUp: return buffer.yUp;
    default: fail(kError, "{:#x} names no integer", name);
    }
}

void GetIntegerv(GLint name, GLint* value) { *value = integerOf(name); }

GLboolean GetColorBuffer(void* handle, GLint* width, GLint* height, GLint* format, void** pixels) {
    const std::shared_ptr<Context> context = findContext(handle);
    if (context.get() == winsys::currentContext<Context>()) winsys::flushCurrent();
    *width = static_cast<GLint>(context->buffer.size.width);
    *height = static_cast<GLint>(context->buffer.size.height);
    *format = context->surface ? context->buffer.format : 0;
    *pixels = context->buffer.pixels;
    return *pixels != nullptr;
}

// Each value is the low 16 or 24 bits of a word of 2 or 4 bytes.
void copyDepth(Context& context, pipeline::Image& image, size_t valueBytes) {
    const auto [width, height] = context.buffer.size;
    const size_t texelBytes = layoutOf(image.shape().format).bytes, count = size_t{width} * height;
    std::vector<std::byte>& copy = context.depthCopy;
    copy.resize(count * texelBytes);
    gl::flushedQueue(context.gl())
        .read(image, winsys::wholeOf(image), hostRows(copy.data(), width * texelBytes, height, context.buffer.yUp));
    for (size_t i = 0; i < count; ++i) std::memmove(&copy[i * valueBytes], &copy[i * texelBytes], valueBytes);
}

GLboolean GetDepthBuffer(void* handle, GLint* width, GLint* height, GLint* valueBytes, void** values) {
    *width = *height = *valueBytes = 0;
    *values = nullptr;
    const std::shared_ptr<Context> context = findContext(handle);
    const auto image = context->surface ? context->surface->image(gl::Drawable::Buffer::DepthStencil) : nullptr;
    require(image != nullptr, kError, "the context has no depth buffer");
    *valueBytes = context->config.depthBits() <= 16 ? 2 : 4;
    copyDepth(*context, *image, *valueBytes);
    *width = static_cast<GLint>(context->buffer.size.width);
    *height = static_cast<GLint>(context->buffer.size.height);
    *values = context->depthCopy.data();
    return GL_TRUE;
}

void ColorClamp(GLboolean enable) {
    TESSERA_GL(glClampColor)(GL_CLAMP_FRAGMENT_COLOR, enable ? GL_TRUE : GL_FIXED_ONLY);
}

// Which filters exist is up to the driver.
void Postprocess(void*, const char* filter, unsigned) {
    fail(kError, "there is no filter {}", filter ? filter : "at all");
}

void ReadPixels(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, void* pixels) {
    // The flush comes first, since the destination may be the client's array itself.
    if (winsys::currentContext<Context>()) TESSERA_GL(glFlush)();
    TESSERA_GL(glReadPixels)(x, y, width, height, format, type, pixels);
}

template <winsys::Name kName, auto kFunction>
struct Command;

template <winsys::Name kName, class Result, class... Arguments, Result (*kFunction)(Arguments...)>
struct Command<kName, kFunction> {
    static Result call(Arguments... arguments) {
        return winsys::guarded(
            kName.characters, kError, [&] { return kFunction(arguments...); }, [](const winsys::Error&) {});
    }
};

template <winsys::Name kName, auto kFunction>
winsys::NamedFunction command() {
    return {kName.characters, Command<kName, kFunction>::call};
}

}  // namespace

void* findFunction(std::string_view name) {
    static const winsys::NamedFunction table[] = {
        {"OSMesaGetProcAddress", tesseraFindFunction},
        command<"OSMesaColorClamp", ColorClamp>(),
        command<"OSMesaCreateContext", CreateContext>(),
        command<"OSMesaCreateContextAttribs", CreateContextAttribs>(),
        command<"OSMesaCreateContextExt", CreateContextExt>(),
        command<"OSMesaDestroyContext", DestroyContext>(),
        command<"OSMesaGetColorBuffer", GetColorBuffer>(),
        command<"OSMesaGetCurrentContext", GetCurrentContext>(),
        command<"OSMesaGetDepthBuffer", GetDepthBuffer>(),
        command<"OSMesaGetIntegerv", GetIntegerv>(),
        command<"OSMesaMakeCurrent", MakeCurrent>(),
        command<"OSMesaPixelStore", PixelStore>(),
        command<"OSMesaPostprocess", Postprocess>(),
    };
    return name == "glReadPixels" ? reinterpret_cast<void*>(ReadPixels) : winsys::FunctionTable(table).find(name);
}

}  // namespace tessera::osmesa
