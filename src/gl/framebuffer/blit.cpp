// glBlitFramebuffer.
#include "gl/framebuffer/blit.h"

#include <algorithm>
#include <cstdlib>

#include "gl/debug/views.h"
#include "gl/draw/draw.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/state/render_state.h"

namespace tessera::gl {
namespace {

using pipeline::Aspect, pipeline::Attachment, pipeline::BlitArea;

struct BlitRequest {
    const Framebuffer &read, &draw;
    BlitArea from, to;
    GLbitfield mask;
    GLenum filter;
};

int64_t distance(int64_t from, int64_t to) { return std::abs(to - from); }

void requireSampling(const Context& context, const BlitRequest& request, uint32_t readSamples, uint32_t drawSamples) {
    if (readSamples == 1 && drawSamples == 1) return;
    require(readSamples == 1 || drawSamples == 1 || readSamples == drawSamples, GL_INVALID_OPERATION,
            "{} samples cannot be blitted to {}", readSamples, drawSamples);
    const BlitArea &from = request.from, &to = request.to;
    require(
        distance(from.x0, from.x1) == distance(to.x0, to.x1) && distance(from.y0, from.y1) == distance(to.y0, to.y1),
        GL_INVALID_OPERATION, "a multisampled blit cannot scale");
    if (!context.isEs()) return;
    require(drawSamples == 1, GL_INVALID_OPERATION, "OpenGL ES cannot blit to a multisampled framebuffer");
    require(from.x0 == to.x0 && from.y0 == to.y0 && from.x1 == to.x1 && from.y1 == to.y1, GL_INVALID_OPERATION,
            "OpenGL ES cannot move or mirror a rectangle that it resolves");
}

void requireCompatible(const Context& context, const pipeline::Blit& blit) {
    const pipeline::Format from = blit.source.format, to = blit.destination.format;
    if (blit.aspect == Aspect::Color) {
        require(from.encoding == to.encoding || (!from.isInteger() && !to.isInteger()), GL_INVALID_OPERATION,
                "colours of type {} cannot be blitted to type {}", Enum{componentType(from)}, Enum{componentType(to)});
        require(!from.isInteger() || blit.filter == pipeline::Filter::Nearest, GL_INVALID_OPERATION,
                "integers cannot be filtered");
    } else if (from.hasDepth() && to.hasDepth()) {
        require(from.packing == to.packing, GL_INVALID_OPERATION, "the depth formats differ");
    }
    if (!context.isEs()) return;
    const bool convertible = blit.aspect == Aspect::Color && blit.source.image->shape().samples == 1;
    require(convertible || from == to, GL_INVALID_OPERATION, "OpenGL ES needs equal formats for this blit");
    require(blit.source != blit.destination, GL_INVALID_OPERATION, "OpenGL ES cannot blit a buffer onto itself");
}

void blitFramebuffer(Context& context, const BlitRequest& request) {
    require((request.mask & ~(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT)) == 0,
            GL_INVALID_VALUE, "the mask {:#x} has unknown bits", request.mask);
    requireEnum(isOneOf(request.filter, GL_NEAREST, GL_LINEAR), request.filter, "filter");
    require(request.filter == GL_NEAREST || (request.mask & ~GL_COLOR_BUFFER_BIT) == 0, GL_INVALID_OPERATION,
            "depth and stencil cannot be filtered");
    const pipeline::Framebuffer targets = drawTargets(context, request.draw);
    requireSampling(context, request, requireComplete(context, request.read).samples, targets.samples);

    pipeline::Rect scissor = scissorArea(context);
    scissor.width = std::clamp(static_cast<int32_t>(targets.width) - scissor.x, 0, scissor.width);
    scissor.height = std::clamp(static_cast<int32_t>(targets.height) - scissor.y, 0, scissor.height);
    const auto filter = request.filter == GL_LINEAR ? pipeline::Filter::Linear : pipeline::Filter::Nearest;
    std::vector<pipeline::Blit> blits;
    const auto add = [&](Aspect aspect, const Attachment& source, const Attachment& destination) {
        if (!source.image || !destination.image) return;
        requireCompatible(context, blits.emplace_back(pipeline::Blit{source, destination, request.from, request.to,
                                                                     aspect, filter, scissor}));
    };
    if ((request.mask & GL_COLOR_BUFFER_BIT) != 0) {
        const Attachment source = withSrgbSetting(context, readAttachment(context, request.read));
        for (const Attachment& destination : targets.colors) add(Aspect::Color, source, destination);
    }
    if ((request.mask & GL_DEPTH_BUFFER_BIT) != 0)
        add(Aspect::Depth, attachmentAt(context, request.read, kDepthSlot), targets.depth);
    if ((request.mask & GL_STENCIL_BUFFER_BIT) != 0)
        add(Aspect::Stencil, attachmentAt(context, request.read, kStencilSlot), targets.stencil);
    if (!passesRenderCondition(context)) return;
    for (const pipeline::Blit& blit : blits) blitAnywhere(context, blit);
    if (Observer* watcher = observer())
        watcher->filled(ContextView(context), "blit", nameOfFramebuffer(request.draw), targets);
}

}  // namespace

void blitAnywhere(Context& context, pipeline::Blit blit) {
    std::shared_ptr<pipeline::Image> copy;
    if (blit.source.image == blit.destination.image) {
        pipeline::ImageShape shape = blit.source.image->shape();
        shape.layers = 1;
        copy = context.device.createImage(shape);
        // Only what the blit reads is copied, with a margin for the filter.
        const auto range = [](int64_t a, int64_t b, int64_t limit) {
            return std::pair(static_cast<int32_t>(std::clamp<int64_t>(std::min(a, b) - 1, 0, limit)),
                             static_cast<int32_t>(std::clamp<int64_t>(std::max(a, b) + 1, 0, limit)));
        };
        const auto [left, right] = range(blit.from.x0, blit.from.x1, shape.width);
        const auto [bottom, top] = range(blit.from.y0, blit.from.y1, shape.height);
        if (left == right || bottom == top) return;
        const pipeline::Box box = {left, bottom, static_cast<int32_t>(blit.source.layer), right - left, top - bottom};
        context.queue->copy(*blit.source.image, box, *copy, {left, bottom});
        blit.source = {copy.get(), 0, blit.source.format};
    }
    context.blitter.blit(blit);
}

void BlitFramebuffer(Context& context, GLint srcX0, GLint srcY0, GLint srcX1, GLint srcY1, GLint dstX0, GLint dstY0,
                     GLint dstX1, GLint dstY1, GLbitfield mask, GLenum filter) {
    blitFramebuffer(context, {*context.framebuffer->read,
                              *context.framebuffer->draw,
                              {srcX0, srcY0, srcX1, srcY1},
                              {dstX0, dstY0, dstX1, dstY1},
                              mask,
                              filter});
}

void BlitNamedFramebuffer(Context& context, GLuint readFramebuffer, GLuint drawFramebuffer, GLint srcX0, GLint srcY0,
                          GLint srcX1, GLint srcY1, GLint dstX0, GLint dstY0, GLint dstX1, GLint dstY1, GLbitfield mask,
                          GLenum filter) {
    blitFramebuffer(context, {namedFramebuffer(context, readFramebuffer, GL_READ_FRAMEBUFFER),
                              namedFramebuffer(context, drawFramebuffer),
                              {srcX0, srcY0, srcX1, srcY1},
                              {dstX0, dstY0, dstX1, dstY1},
                              mask,
                              filter});
}

}  // namespace tessera::gl
