// Reading and copying pixels out of the read framebuffer, and glReadPixels.
#include "gl/framebuffer/read_source.h"

#include "gl/debug/views.h"
#include "gl/framebuffer/blit.h"
#include "gl/pixel/es_formats.h"
#include "gl/pixel/image_transfer.h"
#include "gl/state/render_state.h"

namespace tessera::gl {
namespace {

pipeline::BlitArea areaOf(Offset offset, Extent size) {
    return {offset.x, offset.y, offset.x + size.width, offset.y + size.height};
}

// Without conversion to or from sRGB.
void blitPixels(Context& context, pipeline::Attachment source, PixelKind kind, Offset from, pipeline::TypedImage image,
                Offset to, Extent size) {
    source.format = withoutSrgb(source.format);
    pipeline::Blit blit = {source,
                           {&image.image, static_cast<uint32_t>(to.z), withoutSrgb(image.format)},
                           areaOf(from, size),
                           areaOf(to, size)};
    const auto blitIf = [&](bool wanted, pipeline::Aspect aspect) {
        blit.aspect = aspect;
        if (wanted) blitAnywhere(context, blit);
    };
    blitIf(hasColor(kind), pipeline::Aspect::Color);
    blitIf(hasDepth(kind), pipeline::Aspect::Depth);
    blitIf(hasStencil(kind), pipeline::Aspect::Stencil);
}

// The blitter keeps the bits of integers, so it cannot clamp between their types.
bool canBlit(pipeline::Format from, pipeline::Format to) {
    return !hasColor(kindOf(from)) || from.encoding == to.encoding || (!from.isInteger() && !to.isInteger());
}

bool clampsReadColor(const Context& context, pipeline::Format source) {
    const GLenum setting = context.render->color.clampReadColor;
    if (context.isEs() || source.isInteger()) return false;
    return setting == GL_TRUE || (setting == GL_FIXED_ONLY && source.encoding != pipeline::Encoding::Float);
}

Conversion readConversion(const Context& context, pipeline::Format source, const PixelLayout& client) {
    Conversion conversion = transferConversion(*context.pixel, client.kind);
    if (!hasColor(client.kind)) {
        conversion.clamps = conversion.transfer && source.encoding != pipeline::Encoding::Float;
        return conversion;
    }
    conversion.sumsLuminance = client.isLuminance() && imageLayout(source).fields[1].bits != 0;
    const bool staysInRange = conversion.keepsValues() && withoutSrgb(source).encoding == pipeline::Encoding::Unorm;
    conversion.clamps = !staysInRange && clampsReadColor(context, source);
    return conversion;
}

void readPixels(Context& context, Offset from, PixelRequest request) {
    // NV_read_depth leaves the low eight bits of this type open.
    if (context.isEs() && request.client == ClientFormat{GL_DEPTH_COMPONENT, GL_UNSIGNED_INT_24_8})
        request.client.type = GL_UNSIGNED_INT;
    const PixelView destination = imageDestination(context, request);
    const PixelKind kind = destination.layout.kind;
    require(kind != PixelKind::Index, GL_INVALID_OPERATION, "there is no buffer to read {} from",
            Enum{request.client.format});
    const ReadSource source(context, kind);
    const bool suits = context.isEs() ? esCanRead(source.format(), request.client)
                                      : !hasColor(kind) || kind == kindOf(source.format());
    require(suits, GL_INVALID_OPERATION, "{} pixels of type {} cannot be read as {} and {}",
            Enum{baseFormat(source.format())}, Enum{componentType(source.format())}, Enum{request.client.format},
            Enum{request.client.type});
    if (Observer* watcher = observer()) watcher->delivered(ContextView(context), false);
    const auto read = [&] {
        source.read(from, destination, readConversion(context, source.format(), destination.layout));
    };
    // Only a read into the client's memory waits, and that needs no shared object but the images that the source owns.
    destination.buffer != nullptr ? read() : whileUnlocked(context, read);
}

}  // namespace

ReadSource::ReadSource(Context& context, PixelKind kind) : context_(context) {
    const Framebuffer& framebuffer = *context.framebuffer->read;
    const Completeness whole = requireComplete(context, framebuffer);
    require(framebuffer.isWindow() || whole.samples == 1, GL_INVALID_OPERATION,
            "framebuffer {} is multisampled: resolve it with glBlitFramebuffer first", framebuffer.name);
    size_ = {static_cast<int32_t>(whole.width), static_cast<int32_t>(whole.height)};
    const auto add = [&](const pipeline::Attachment& attachment, PixelKind part, const char* what) {
        require(attachment.image != nullptr, GL_INVALID_OPERATION, "framebuffer {} has no {} to read", framebuffer.name,
                what);
        if (partCount_ == 1 && parts_[0].attachment == attachment) {
            parts_[0].kind = PixelKind::DepthStencil;
        } else {
            parts_[partCount_++] = {attachment, part, attachment.image->shared_from_this()};
        }
    };
    if (hasColor(kind)) {
        const pipeline::Attachment color = readAttachment(context, framebuffer);
        add(color, kindOf(color.format), "colour buffer");
    }
    if (hasDepth(kind)) add(attachmentAt(context, framebuffer, kDepthSlot), PixelKind::Depth, "depth buffer");
    if (hasStencil(kind)) add(attachmentAt(context, framebuffer, kStencilSlot), PixelKind::Stencil, "stencil buffer");
}

void ReadSource::read(Offset from, const PixelView& destination, const Conversion& conversion) const {
    const Overlap inside = overlap({from.x, from.y}, destination.size, size_);
    if (inside.size.empty() || (!destination.data && !destination.buffer)) return;
    for (const Part& part : parts())
        readPart(part, inside.inImage, destination.part(inside.inBox, inside.size), conversion);
}

void ReadSource::readPart(const Part& part, Offset from, PixelView destination, const Conversion& conversion) const {
    pipeline::Image& image = *part.attachment.image;
    destination.layout = destination.layout.only(part.kind);
    if (image.shape().samples == 1 || !hasColor(part.kind)) {
        from.z = static_cast<int32_t>(part.attachment.layer);
        return readImage(*context_.queue, {image, part.attachment.format}, from, destination, conversion);
    }
    const Extent size = destination.size;
    const auto resolved = context_.device.createImage(
        {part.attachment.format, static_cast<uint32_t>(size.width), static_cast<uint32_t>(size.height)});
    blitPixels(context_, part.attachment, part.kind, from, *resolved, {}, size);
    readImage(*context_.queue, *resolved, {}, destination, conversion);
}

void ReadSource::copy(Offset from, pipeline::TypedImage image, Offset to, Extent size) const {
    const Overlap inside = overlap({from.x, from.y}, size, size_);
    if (inside.size.empty()) return;
    const Offset corner = {to.x + inside.inBox.x, to.y + inside.inBox.y, to.z};
    for (const Part& part : parts()) copyPart(part, inside.inImage, image, corner, inside.size);
}

void ReadSource::copyPart(const Part& part, Offset from, pipeline::TypedImage image, Offset to, Extent size) const {
    const Conversion conversion = transferConversion(*context_.pixel, part.kind);
    if (conversion.keepsValues() && canBlit(part.attachment.format, image.format)) {
        return blitPixels(context_, part.attachment, part.kind, from, image, to, size);
    }
    const PixelLayout layout = imageLayout(part.attachment.format).only(part.kind);
    std::vector<std::byte> bytes(size_t{layout.bytes} * static_cast<size_t>(size.width) *
                                 static_cast<size_t>(size.height));
    const PixelView pixels = PixelView::tight(layout, size, bytes.data());
    readPart(part, from, pixels, {});
    writeImage(*context_.queue, pixels, image, to, conversion);
}

void ReadPixels(Context& context, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type,
                void* pixels) {
    readPixels(context, {x, y}, {{format, type}, {width, height}, pixels});
}

void ReadnPixels(Context& context, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type,
                 GLsizei bufSize, void* data) {
    readPixels(context, {x, y}, {{format, type}, {width, height}, data, 2, bufSize});
}

}  // namespace tessera::gl
