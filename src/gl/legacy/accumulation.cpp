// The accumulation buffer: a float image beside the drawable's own, which draws with blending work on.
#include <algorithm>
#include <bit>

#include "gl/draw/draw.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/legacy/legacy_state.h"
#include "gl/legacy/rectangle.h"
#include "gl/state/render_state.h"

namespace tessera::gl {
namespace {

using pipeline::BlendFactor;
using pipeline::Image;

// Null if the draw framebuffer has none. It is made on first use, and again when the drawable changes its size.
std::shared_ptr<Image> accumulationImage(Context& context) {
    Drawable* drawable = drawableOf(context, *context.framebuffer->draw);
    if (!drawable || drawable->visual.accumulationBits == 0) return nullptr;
    const pipeline::ImageShape shape = {pipeline::kRgba32Float, std::max(drawable->width, 1u),
                                        std::max(drawable->height, 1u)};
    std::shared_ptr<Image>& image = drawable->accumulation;
    if (!image || image->shape().width != shape.width || image->shape().height != shape.height)
        image = context.device.createImage(shape);
    return image;
}

pipeline::Framebuffer framebufferOf(Image& image) {
    const pipeline::ImageShape& shape = image.shape();
    return {.colors = {{{&image, 0, shape.format}}}, .width = shape.width, .height = shape.height};
}

pipeline::Rect areaOf(const Image& image) {
    return {0, 0, static_cast<int32_t>(image.shape().width), static_cast<int32_t>(image.shape().height)};
}

// The read buffer, with one sample for each pixel.
std::shared_ptr<Image> resolvedReadBuffer(Context& context) {
    const Framebuffer& framebuffer = *context.framebuffer->read;
    const uint32_t slots = slotsOf(context, framebuffer, framebuffer.readBuffer);
    require(slots != 0, GL_INVALID_OPERATION, "there is no read buffer");
    const pipeline::Attachment source = attachmentAt(context, framebuffer, std::countr_zero(slots));
    pipeline::ImageShape shape = source.image->shape();
    if (shape.samples == 1) return std::static_pointer_cast<Image>(source.image->shared_from_this());
    shape.samples = 1;
    const auto resolved = context.device.createImage(shape);
    const pipeline::BlitArea whole = {0, 0, areaOf(*resolved).width, areaOf(*resolved).height};
    context.blitter.blit({source, {resolved.get(), 0, shape.format}, whole, whole});
    return resolved;
}

}  // namespace

void Accum(Context& context, GLenum op, GLfloat value) {
    requireEnum(isOneOf(op, GL_ACCUM, GL_LOAD, GL_RETURN, GL_MULT, GL_ADD), op, "accumulation operation");
    const std::shared_ptr<Image> accumulation = accumulationImage(context);
    require(accumulation != nullptr, GL_INVALID_OPERATION, "the framebuffer has no accumulation buffer");
    require(drawableOf(context, *context.framebuffer->read) == context.drawDrawable.get(), GL_INVALID_OPERATION,
            "the read and draw framebuffers differ");
    if (context.renderMode != GL_RENDER || context.render->rasterizerDiscard || !passesRenderCondition(context)) return;

    pipeline::DrawState state = {.framebuffer = framebufferOf(*accumulation),
                                 .raster = {.scissor = scissorArea(context)}};
    RectangleDraw draw = {.role = TexelRole::ScaledColor, .area = areaOf(*accumulation), .scale = value};
    if (op == GL_RETURN) {
        draw.image = accumulation;
        state.framebuffer = drawTargets(context, *context.framebuffer->draw);
        state.output.clampColor = clampsColor(context, context.render->color.clampFragmentColor);
        for (unsigned i = 0; i < kMaxDrawBuffers; ++i)
            state.output.colors[i].writeMask = context.render->color.writeMasks[i];
        return drawRectangle(context, state, draw);
    }
    if (op == GL_ACCUM || op == GL_LOAD) {
        draw.image = resolvedReadBuffer(context);
    } else {
        draw.scale = 0;
        draw.bias.fill(value);
    }
    const pipeline::BlendEquation equation = {.source = op == GL_MULT ? BlendFactor::Zero : BlendFactor::One,
                                              .target = op == GL_MULT ? BlendFactor::SourceColor : BlendFactor::One};
    state.output.colors[0] = {.blends = op != GL_LOAD, .color = equation, .alpha = equation};
    drawRectangle(context, state, draw);
}

void ClearAccum(Context& context, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    Vector4& value = context.legacy->settings.clearAccumulation;
    value = {red, green, blue, alpha};
    for (float& channel : value) channel = std::clamp(channel, -1.0f, 1.0f);
}

void clearAccumulation(Context& context) {
    if (const std::shared_ptr<Image> accumulation = accumulationImage(context))
        context.queue->clear(framebufferOf(*accumulation),
                             {.area = scissorArea(context),
                              .colorMasks = {0xf},
                              .color = std::bit_cast<Bits4>(context.legacy->settings.clearAccumulation)});
}

}  // namespace tessera::gl
