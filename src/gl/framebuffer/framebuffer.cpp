// Which images a framebuffer's slots hold, and the targets that they make for a draw.
#include "gl/framebuffer/framebuffer.h"

#include <algorithm>
#include <bit>

#include "gl/hooks.h"
#include "gl/state/render_state.h"
#include "gl/texture/texture.h"

namespace tessera::gl {
namespace {

constexpr uint32_t kFront = 1u << kFrontSlot, kBack = 1u << kBackSlot;

pipeline::Format windowFormat(const Drawable::Visual& visual, unsigned slot) {
    if (slot == kFrontSlot || (slot == kBackSlot && visual.doubleBuffered)) return visual.color;
    const pipeline::Format format = visual.depthStencil;
    return (slot == kDepthSlot && format.hasDepth()) || (slot == kStencilSlot && format.hasStencil())
               ? format
               : pipeline::Format{};
}

pipeline::Attachment windowAttachment(Drawable& drawable, unsigned slot) {
    using enum Drawable::Buffer;
    const pipeline::Format format = windowFormat(drawable.visual, slot);
    if (format.channels == pipeline::Channels::None) return {};
    return {drawable.image(slot == kFrontSlot ? Front : slot == kBackSlot ? Back : DepthStencil).get(), 0, format};
}

// There is no stereo, and there are no auxiliary buffers.
uint32_t windowSlotsOf(GLenum buffer) {
    if (isOneOf(buffer, GL_FRONT, GL_FRONT_LEFT)) return kFront;
    if (isOneOf(buffer, GL_BACK, GL_BACK_LEFT)) return kBack;
    return isOneOf(buffer, GL_LEFT, GL_FRONT_AND_BACK) ? kFront | kBack : 0;
}

bool isDoubleBuffered(const Drawable* drawable) { return drawable && drawable->visual.doubleBuffered; }

}  // namespace

const StoredImage* AttachmentPoint::image() const {
    if (renderbuffer) return &renderbuffer->image;
    return texture ? &texture->image(level, face) : nullptr;
}

uint32_t AttachmentPoint::layerCount() const { return layered ? texture->layersOf(level).count : 1; }

bool Framebuffer::isLayered() const {
    return std::any_of(points.begin(), points.end(), [](const AttachmentPoint& point) { return point.layered; });
}

Drawable* drawableOf(const Context& context, const Framebuffer& framebuffer) {
    if (!framebuffer.isWindow()) return nullptr;
    return (&framebuffer == context.framebuffer->readWindow.get() ? context.readDrawable : context.drawDrawable).get();
}

pipeline::Attachment attachmentAt(const Context& context, const Framebuffer& framebuffer, unsigned slot) {
    if (Drawable* drawable = drawableOf(context, framebuffer)) return windowAttachment(*drawable, slot);
    const AttachmentPoint& point = framebuffer.points[slot];
    const StoredImage* image = point.image();
    return image && image->storage ? image->attachment(point.layer) : pipeline::Attachment{};
}

pipeline::Attachment readAttachment(const Context& context, const Framebuffer& framebuffer) {
    const uint32_t slots = slotsOf(context, framebuffer, framebuffer.readBuffer);
    if (slots == 0) return {};
    return attachmentAt(context, framebuffer, static_cast<unsigned>(std::countr_zero(slots)));
}

pipeline::Format formatAt(const Context& context, const Framebuffer& framebuffer, unsigned slot) {
    if (const Drawable* drawable = drawableOf(context, framebuffer)) return windowFormat(drawable->visual, slot);
    const StoredImage* image = framebuffer.points[slot].image();
    return image && image->format ? image->format->storage : pipeline::Format{};
}

GLenum bufferName(const Context& context, const Framebuffer& framebuffer, GLenum buffer) {
    if (buffer != kDefaultBuffer) return buffer;
    const Drawable* drawable = drawableOf(context, framebuffer);
    if (!drawable) return GL_NONE;
    return context.isEs() || drawable->visual.doubleBuffered ? GL_BACK : GL_FRONT;
}

uint32_t slotsOf(const Context& context, const Framebuffer& framebuffer, GLenum buffer) {
    if (!framebuffer.isWindow()) {
        const GLenum slot = buffer - GL_COLOR_ATTACHMENT0;
        return slot < kMaxColorAttachments ? 1u << slot : 0;
    }
    const uint32_t slots = windowSlotsOf(bufferName(context, framebuffer, buffer));
    if (isDoubleBuffered(drawableOf(context, framebuffer))) return slots;
    return context.isEs() && slots != 0 ? kFront : slots & kFront;
}

pipeline::Attachment withSrgbSetting(const Context& context, pipeline::Attachment attachment) {
    if (!context.render->color.framebufferSrgb) attachment.format = withoutSrgb(attachment.format);
    return attachment;
}

pipeline::Framebuffer drawTargets(const Context& context, const Framebuffer& framebuffer) {
    const Completeness whole = requireComplete(context, framebuffer);
    const auto colorAt = [&](unsigned slot) {
        return withSrgbSetting(context, attachmentAt(context, framebuffer, slot));
    };
    for (const AttachmentPoint& point : framebuffer.points) {
        if (point.texture) point.texture->borderedChainsAreCurrent = false;
    }
    pipeline::Framebuffer targets;
    for (size_t output = 0; output < kMaxDrawBuffers; ++output) {
        if (framebuffer.drawBuffers[output] == GL_NONE) continue;
        const uint32_t slots = slotsOf(context, framebuffer, framebuffer.drawBuffers[output]);
        if (slots == 0) continue;
        targets.colors[output] = colorAt(static_cast<unsigned>(std::countr_zero(slots)));
        if (!framebuffer.isWindow() || (slots & kFront) == 0) continue;
        drawableOf(context, framebuffer)->frontChanged = true;
        // Only glDrawBuffer selects both, so the second target is free.
        if ((slots & kBack) != 0 && colorAt(kBackSlot) != targets.colors[0]) targets.colors[1] = colorAt(kBackSlot);
    }
    targets.depth = attachmentAt(context, framebuffer, kDepthSlot);
    targets.stencil = attachmentAt(context, framebuffer, kStencilSlot);
    targets.width = whole.width;
    targets.height = whole.height;
    targets.layers = whole.layers;
    targets.samples = whole.samples;
    return targets;
}

void updateFramebuffer(Context& context) {
    context.drawState.framebuffer = drawTargets(context, *context.framebuffer->draw);
    context.changes.parts |= pipeline::Changes::kFramebuffer;
}

bool hasOnlyFixedPointColors(const Context& context, const Framebuffer& framebuffer) {
    for (unsigned slot = 0; slot < kMaxColorAttachments; ++slot) {
        const pipeline::Format format = formatAt(context, framebuffer, slot);
        if (format.isInteger() || format.encoding == pipeline::Encoding::Float) return false;
    }
    return true;
}

}  // namespace tessera::gl
