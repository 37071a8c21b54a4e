// glClear, glClearBuffer and the clear values.
#include <bit>
#include <cstring>

#include "gl/debug/views.h"
#include "gl/draw/draw.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/hooks.h"
#include "gl/state/render_state.h"

namespace tessera::gl {
namespace {

struct ClearRequest {
    uint32_t drawBuffers = 0;  // a bit each
    bool depth = false, stencil = false;
    ClearValues values;
};

pipeline::Clear describe(const Context& context, const Framebuffer& framebuffer, const ClearRequest& request) {
    const RenderState& render = *context.render;
    pipeline::Clear clear;
    clear.area = scissorArea(context);
    // GL_FRONT_AND_BACK is one draw buffer with two targets.
    const bool twoTargets = std::popcount(slotsOf(context, framebuffer, framebuffer.drawBuffers[0])) > 1;
    for (size_t target = 0; target < kMaxDrawBuffers; ++target) {
        const size_t drawBuffer = twoTargets ? 0 : target;
        if ((request.drawBuffers >> drawBuffer & 1) != 0)
            clear.colorMasks[target] = render.color.writeMasks[drawBuffer];
    }
    clear.color = request.values.color;
    clear.clearsDepth = request.depth && render.depth.write;
    clear.depth = static_cast<float>(saturate(request.values.depth));
    if (request.stencil) clear.stencilMask = static_cast<uint8_t>(render.stencil.faces[StencilState::kFront].writeMask);
    clear.stencil = static_cast<uint8_t>(request.values.stencil);
    return clear;
}

// A clear reaches all layers of each attachment, even those beyond the layers that they all have.
void clearExtraLayers(Context& context, const Framebuffer& framebuffer, const pipeline::Framebuffer& targets,
                      const pipeline::Clear& clear) {
    const auto clearBeyond = [&](unsigned slot, auto select) {
        const pipeline::Attachment attachment = select(targets);
        const uint32_t layers = attachment.image ? framebuffer.points[slot].layerCount() : 0;
        if (layers <= targets.layers) return;
        pipeline::Framebuffer rest;
        select(rest) = {attachment.image, attachment.layer + targets.layers, attachment.format};
        rest.width = targets.width;
        rest.height = targets.height;
        rest.layers = layers - targets.layers;
        rest.samples = targets.samples;
        context.queue->clear(rest, clear);
    };
    for (size_t i = 0; i < kMaxDrawBuffers; ++i)
        clearBeyond(
            framebuffer.drawBuffers[i] - GL_COLOR_ATTACHMENT0, [i](auto& all) -> auto& { return all.colors[i]; });
    clearBeyond(
        kDepthSlot, [](auto& all) -> auto& { return all.depth; });
    clearBeyond(
        kStencilSlot, [](auto& all) -> auto& { return all.stencil; });
}

// False if clears have no effect at present.
bool clear(Context& context, const Framebuffer& framebuffer, const ClearRequest& request) {
    const pipeline::Framebuffer targets = drawTargets(context, framebuffer);
    if (context.render->rasterizerDiscard || context.renderMode != GL_RENDER || !passesRenderCondition(context))
        return false;
    const pipeline::Clear described = describe(context, framebuffer, request);
    context.queue->clear(targets, described);
    if (framebuffer.isLayered()) clearExtraLayers(context, framebuffer, targets, described);
    if (Observer* watcher = observer())
        watcher->filled(ContextView(context), "clear", nameOfFramebuffer(framebuffer), targets);
    return true;
}

void requireOnlyBuffer(GLint drawBuffer) {
    require(drawBuffer == 0, GL_INVALID_VALUE, "depth and stencil have no draw buffer {}", drawBuffer);
}

// Besides colour, floats clear depth and signed integers clear stencil.
template <class T>
void clearBuffer(Context& context, const Framebuffer& framebuffer, GLenum buffer, GLint drawBuffer, const T* value) {
    ClearRequest request;
    request.depth = buffer == GL_DEPTH && std::is_same_v<T, GLfloat>;
    request.stencil = buffer == GL_STENCIL && std::is_same_v<T, GLint>;
    requireEnum(buffer == GL_COLOR || request.depth || request.stencil, buffer, "buffer for this type of value");
    if (buffer != GL_COLOR) requireOnlyBuffer(drawBuffer);
    require(drawBuffer >= 0 && drawBuffer < GLint{kMaxDrawBuffers}, GL_INVALID_VALUE, "there is no draw buffer {}",
            drawBuffer);
    require(value != nullptr, GL_INVALID_VALUE, "the pointer is null");
    if (buffer == GL_COLOR) {
        request.drawBuffers = 1u << drawBuffer;
        std::memcpy(request.values.color.data(), value, sizeof request.values.color);
    } else {
        request.values.depth = *value;
        request.values.stencil = std::bit_cast<GLint>(*value);
    }
    clear(context, framebuffer, request);
}

void clearDepthStencil(Context& context, const Framebuffer& framebuffer, GLenum buffer, GLint drawBuffer,
                       const ClearValues& values) {
    requireEnum(buffer == GL_DEPTH_STENCIL, buffer, "buffer for a depth and a stencil value");
    requireOnlyBuffer(drawBuffer);
    clear(context, framebuffer, {0, true, true, values});
}

}  // namespace

void Clear(Context& context, GLbitfield mask) {
    const GLbitfield accumulation = context.isCompatibility() ? GL_ACCUM_BUFFER_BIT : 0;
    require((mask & ~(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT | accumulation)) == 0,
            GL_INVALID_VALUE, "the mask {:#x} has unknown bits", mask);
    const FramebufferState& state = *context.framebuffer;
    const ClearRequest request = {(mask & GL_COLOR_BUFFER_BIT) != 0 ? ~0u : 0, (mask & GL_DEPTH_BUFFER_BIT) != 0,
                                  (mask & GL_STENCIL_BUFFER_BIT) != 0, state.clear};
    if (clear(context, *state.draw, request) && (mask & accumulation) != 0) clearAccumulation(context);
}

void ClearColor(Context& context, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    context.framebuffer->clear.color = std::bit_cast<Bits4>(Vector4{red, green, blue, alpha});
}

void ClearColorIiEXT(Context& context, GLint red, GLint green, GLint blue, GLint alpha) {
    context.framebuffer->clear.color = std::bit_cast<Bits4>(std::array{red, green, blue, alpha});
}

void ClearColorIuiEXT(Context& context, GLuint red, GLuint green, GLuint blue, GLuint alpha) {
    context.framebuffer->clear.color = {red, green, blue, alpha};
}

void ClearDepth(Context& context, GLdouble depth) { context.framebuffer->clear.depth = saturate(depth); }

void ClearDepthf(Context& context, GLfloat d) { ClearDepth(context, d); }

void ClearStencil(Context& context, GLint s) { context.framebuffer->clear.stencil = s; }

void ClearBufferfv(Context& context, GLenum buffer, GLint drawbuffer, const GLfloat* value) {
    clearBuffer(context, *context.framebuffer->draw, buffer, drawbuffer, value);
}

void ClearBufferiv(Context& context, GLenum buffer, GLint drawbuffer, const GLint* value) {
    clearBuffer(context, *context.framebuffer->draw, buffer, drawbuffer, value);
}

void ClearBufferuiv(Context& context, GLenum buffer, GLint drawbuffer, const GLuint* value) {
    clearBuffer(context, *context.framebuffer->draw, buffer, drawbuffer, value);
}

void ClearBufferfi(Context& context, GLenum buffer, GLint drawbuffer, GLfloat depth, GLint stencil) {
    clearDepthStencil(context, *context.framebuffer->draw, buffer, drawbuffer, {{}, depth, stencil});
}

void ClearNamedFramebufferfv(Context& context, GLuint framebuffer, GLenum buffer, GLint drawbuffer,
                             const GLfloat* value) {
    clearBuffer(context, namedFramebuffer(context, framebuffer), buffer, drawbuffer, value);
}

void ClearNamedFramebufferiv(Context& context, GLuint framebuffer, GLenum buffer, GLint drawbuffer,
                             const GLint* value) {
    clearBuffer(context, namedFramebuffer(context, framebuffer), buffer, drawbuffer, value);
}

void ClearNamedFramebufferuiv(Context& context, GLuint framebuffer, GLenum buffer, GLint drawbuffer,
                              const GLuint* value) {
    clearBuffer(context, namedFramebuffer(context, framebuffer), buffer, drawbuffer, value);
}

void ClearNamedFramebufferfi(Context& context, GLuint framebuffer, GLenum buffer, GLint drawbuffer, GLfloat depth,
                             GLint stencil) {
    clearDepthStencil(context, namedFramebuffer(context, framebuffer), buffer, drawbuffer, {{}, depth, stencil});
}

}  // namespace tessera::gl
