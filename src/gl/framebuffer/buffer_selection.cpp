// Selecting the colour buffers to draw to and to read from.
#include <algorithm>

#include "gl/framebuffer/framebuffer.h"

namespace tessera::gl {
namespace {

bool isWindowBufferName(const Context& context, GLenum buffer) {
    if (context.isEs()) return buffer == GL_BACK;
    return buffer >= GL_FRONT_LEFT && buffer <= (context.isCore() ? GL_FRONT_AND_BACK : GL_AUX3);
}

bool canSelect(const Context& context, const Framebuffer& framebuffer, GLenum buffer) {
    return buffer == GL_NONE || slotsOf(context, framebuffer, buffer) != 0;
}

void requireBuffer(const Context& context, const Framebuffer& framebuffer, GLenum buffer) {
    requireEnum(buffer == GL_NONE || isWindowBufferName(context, buffer) || isColorAttachmentName(buffer), buffer,
                "colour buffer");
    require(canSelect(context, framebuffer, buffer), GL_INVALID_OPERATION, "framebuffer {} cannot have a buffer {}",
            framebuffer.name, Enum{buffer});
}

void select(Context& context, Framebuffer& framebuffer, const DrawBufferList& buffers) {
    framebuffer.drawBuffers = buffers;
    context.markDirty(dirty::kFramebuffer);
}

void drawBuffer(Context& context, Framebuffer& framebuffer, GLenum buffer) {
    requireBuffer(context, framebuffer, buffer);
    select(context, framebuffer, {buffer});
}

void requireEsOrder(const Framebuffer& framebuffer, std::span<const GLenum> buffers) {
    require(!framebuffer.isWindow() || buffers.size() == 1, GL_INVALID_OPERATION,
            "the default framebuffer has one draw buffer");
    for (size_t i = 0; i < buffers.size() && !framebuffer.isWindow(); ++i) {
        require(isOneOf(buffers[i], GL_NONE, GL_COLOR_ATTACHMENT0 + i), GL_INVALID_OPERATION,
                "draw buffer {} can only be its own attachment or GL_NONE", i);
    }
}

void drawBuffers(Context& context, Framebuffer& framebuffer, GLsizei count, const GLenum* names) {
    require(count <= GLsizei{kMaxDrawBuffers}, GL_INVALID_VALUE, "{} is more than GL_MAX_DRAW_BUFFERS", count);
    const std::span<const GLenum> buffers = nameList(count, names);
    if (!context.isEs() && std::ranges::count(buffers, GLenum{GL_BACK}) != 0) {
        // As in OpenGL ES, it names the one buffer that a window draws to.
        require(count == 1 && framebuffer.isWindow(), GL_INVALID_OPERATION,
                "GL_BACK can only be the default framebuffer's one draw buffer");
        return drawBuffer(context, framebuffer, canSelect(context, framebuffer, GL_BACK) ? GL_BACK : GL_FRONT_LEFT);
    }
    uint32_t used = 0;
    for (const GLenum buffer : buffers) {
        requireEnum(context.isEs() || buffer < GL_FRONT || buffer > GL_FRONT_AND_BACK, buffer, "single colour buffer");
        requireBuffer(context, framebuffer, buffer);
        const uint32_t slots = slotsOf(context, framebuffer, buffer);
        require((used & slots) == 0, GL_INVALID_OPERATION, "{} is listed twice", Enum{buffer});
        used |= slots;
    }
    if (context.isEs()) requireEsOrder(framebuffer, buffers);
    DrawBufferList list = {};
    std::copy(buffers.begin(), buffers.end(), list.begin());
    select(context, framebuffer, list);
}

void readBuffer(const Context& context, Framebuffer& framebuffer, GLenum buffer) {
    requireBuffer(context, framebuffer, buffer);
    framebuffer.readBuffer = buffer;
}

}  // namespace

void restoreDrawBuffers(Context& context, const DrawBufferList& buffers) {
    Framebuffer& framebuffer = *context.framebuffer->draw;
    const auto selectable = [&](GLenum buffer) { return canSelect(context, framebuffer, buffer); };
    if (std::all_of(buffers.begin(), buffers.end(), selectable)) select(context, framebuffer, buffers);
}

void restoreReadBuffer(Context& context, GLenum buffer) {
    Framebuffer& framebuffer = *context.framebuffer->read;
    if (canSelect(context, framebuffer, buffer)) framebuffer.readBuffer = buffer;
}

void DrawBuffer(Context& context, GLenum buf) { drawBuffer(context, *context.framebuffer->draw, buf); }

void DrawBuffers(Context& context, GLsizei n, const GLenum* bufs) {
    drawBuffers(context, *context.framebuffer->draw, n, bufs);
}

void ReadBuffer(Context& context, GLenum src) { readBuffer(context, *context.framebuffer->read, src); }

void NamedFramebufferDrawBuffer(Context& context, GLuint framebuffer, GLenum buf) {
    drawBuffer(context, namedFramebuffer(context, framebuffer), buf);
}

void NamedFramebufferDrawBuffers(Context& context, GLuint framebuffer, GLsizei n, const GLenum* bufs) {
    drawBuffers(context, namedFramebuffer(context, framebuffer), n, bufs);
}

void NamedFramebufferReadBuffer(Context& context, GLuint framebuffer, GLenum src) {
    readBuffer(context, namedFramebuffer(context, framebuffer, GL_READ_FRAMEBUFFER), src);
}

}  // namespace tessera::gl
