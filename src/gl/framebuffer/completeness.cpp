// The rules of framebuffer completeness.
#include <algorithm>

#include "gl/framebuffer/framebuffer.h"
#include "gl/texture/texture.h"

namespace tessera::gl {
namespace {

// OpenGL ES renders to a level above the base only in a whole mipmap.
bool lacksMipmap(const AttachmentPoint& point) {
    if (!point.texture || point.texture->isImmutable()) return false;
    const Texture::Levels& levels = point.texture->levels();
    return point.level > levels.base && !levels.mipmapComplete;
}

// What OES_texture_float and EXT_texture_type_2_10_10_10_REV add to the unsized formats.
bool isOnlyForSampling(const StoredImage& image) {
    const pipeline::Packing packing = image.format->storage.packing;
    return !image.isSized() && (packing == pipeline::Packing::Bits32 || packing == pipeline::Packing::Bits1010102);
}

// Null if the attachment is complete.
const char* findFault(const Context& context, const AttachmentPoint& point, unsigned slot) {
    const StoredImage& image = *point.image();
    if (!image.storage) return "an attached image has no size";
    if (point.layer >= image.arrange(image.size).depth) return "an attached layer does not exist";
    if (point.layered && !point.texture->isCubeComplete(point.level)) return "the faces of an attached cube map differ";
    if (context.isEs() && lacksMipmap(point)) return "an attached level is part of an incomplete mipmap";
    const InternalFormat& format = *image.format;
    if (slot == kDepthSlot) return format.storage.hasDepth() ? nullptr : "the depth attachment has no depth";
    if (slot == kStencilSlot) return format.storage.hasStencil() ? nullptr : "the stencil attachment has no stencil";
    if (context.isEs() && isOnlyForSampling(image))
        return "an attached image has an unsized format that only samplers take";
    return format.isColor() && isRenderable(context, format) ? nullptr
                                                             : "a colour attachment's format is not colour-renderable";
}

// Between two complete attachments.
Completeness checkAgreement(const AttachmentPoint& a, const AttachmentPoint& b, bool bothColors) {
    const StoredImage &first = *a.image(), &second = *b.image();
    if (first.samples != second.samples)
        return {GL_FRAMEBUFFER_INCOMPLETE_MULTISAMPLE, "the attachments' sample counts differ"};
    if (first.fixedSampleLocations != second.fixedSampleLocations) {
        return {GL_FRAMEBUFFER_INCOMPLETE_MULTISAMPLE, "only some attachments have fixed sample locations"};
    }
    if (a.layered != b.layered) return {GL_FRAMEBUFFER_INCOMPLETE_LAYER_TARGETS, "only some attachments are layered"};
    if (a.layered && bothColors && a.texture->kind != b.texture->kind) {
        return {GL_FRAMEBUFFER_INCOMPLETE_LAYER_TARGETS, "the layered colour attachments have different targets"};
    }
    return {};
}

Completeness checkDefaults(const FramebufferDefaults& defaults) {
    if (defaults.width == 0 || defaults.height == 0)
        return {GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT, "nothing is attached"};
    const auto count = [](int32_t value) { return static_cast<uint32_t>(std::max(value, 1)); };
    return {.width = count(defaults.width),
            .height = count(defaults.height),
            .layers = count(defaults.layers),
            .samples = count(samplesFor(defaults.samples))};
}

Completeness checkObject(const Context& context, const Framebuffer& framebuffer) {
    Completeness whole = {.width = ~0u, .height = ~0u, .layers = ~0u};
    Completeness disagreement;
    const AttachmentPoint* first = nullptr;
    for (unsigned slot = 0; slot < kSlotCount; ++slot) {
        const AttachmentPoint& point = framebuffer.points[slot];
        if (!point.isAttached()) continue;
        if (const char* fault = findFault(context, point, slot)) return {GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT, fault};
        if (!first) first = &point;
        if (disagreement.isComplete()) disagreement = checkAgreement(*first, point, slot < kMaxColorAttachments);
        const pipeline::ImageShape& shape = point.image()->storage->shape();
        whole.width = std::min(whole.width, shape.width);
        whole.height = std::min(whole.height, shape.height);
        whole.layers = std::min(whole.layers, point.layerCount());
        whole.samples = shape.samples;
    }
    if (!first) return checkDefaults(framebuffer.defaults);
    if (!disagreement.isComplete()) return disagreement;
    const AttachmentPoint &depth = framebuffer.points[kDepthSlot], &stencil = framebuffer.points[kStencilSlot];
    if (context.isEs() && depth.isAttached() && stencil.isAttached() && depth != stencil) {
        return {GL_FRAMEBUFFER_UNSUPPORTED, "OpenGL ES wants depth and stencil in one image"};
    }
    return whole;
}

}  // namespace

Completeness checkFramebuffer(const Context& context, const Framebuffer& framebuffer) {
    if (!framebuffer.isWindow()) return checkObject(context, framebuffer);
    Drawable* drawable = drawableOf(context, framebuffer);
    if (!drawable) return {GL_FRAMEBUFFER_UNDEFINED, "the context has no surface"};
    drawable->prepareSize();
    return {.width = drawable->width, .height = drawable->height, .samples = drawable->visual.samples};
}

Completeness requireComplete(const Context& context, const Framebuffer& framebuffer) {
    const Completeness whole = checkFramebuffer(context, framebuffer);
    require(whole.isComplete(), GL_INVALID_FRAMEBUFFER_OPERATION, "framebuffer {} is incomplete: {}", framebuffer.name,
            whole.reason);
    return whole;
}

GLenum CheckFramebufferStatus(Context& context, GLenum target) {
    return checkFramebuffer(context, boundFramebuffer(context, target)).status;
}

GLenum CheckNamedFramebufferStatus(Context& context, GLuint framebuffer, GLenum target) {
    return checkFramebuffer(context, namedFramebuffer(context, framebuffer, target)).status;
}

}  // namespace tessera::gl
