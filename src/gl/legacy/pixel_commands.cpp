// glBitmap, glDrawPixels and glCopyPixels.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "gl/draw/draw.h"
#include "gl/framebuffer/read_source.h"
#include "gl/legacy/legacy_state.h"
#include "gl/legacy/rectangle.h"
#include "gl/pixel/image_transfer.h"
#include "gl/state/render_state.h"

namespace tessera::gl {
namespace {

using pipeline::Channels;
using pipeline::Encoding;
using pipeline::Format;
using pipeline::Packing;

constexpr Format kByteFormat = {Channels::R, Packing::Bits8, Encoding::Uint};
constexpr Format kFloatFormat = {Channels::R, Packing::Bits32, Encoding::Float};

// Converts the source's pixels from an offset on into the view.
using PixelReader = FunctionRef<void(Offset, const PixelView&, const Conversion&)>;

// The last image serves again once no draw has it, since new pages cost about as much as filling them.
std::shared_ptr<pipeline::Image> imageToFill(Context& context, const pipeline::ImageShape& shape) {
    constexpr size_t kLargestKept = 16 << 20;
    std::shared_ptr<pipeline::Image>& kept = context.legacy->rectangleImage;
    if (kept.use_count() == 1 && kept->shape().format == shape.format && kept->shape().width == shape.width &&
        kept->shape().height == shape.height)
        return kept;
    std::shared_ptr<pipeline::Image> image = context.device.createImage(shape);
    kept = image->bytes() <= kLargestKept ? image : nullptr;
    return image;
}

// One axis of a zoomed rectangle: the pixels whose centres it covers, and the part of the source that they show.
struct Span {
    Span(double origin, double zoom, int32_t sourceSize, uint32_t targetSize) {
        const double low = std::min(origin, origin + zoom * sourceSize), size = std::abs(zoom);
        const auto pixelFrom = [&](double edge) {
            return std::clamp<int32_t>(roundToInt(std::ceil(edge - 0.5)), 0, targetSize);
        };
        firstPixel = pixelFrom(low);
        pixels = pixelFrom(low + size * sourceSize) - firstPixel;
        if (pixels <= 0) return;

        const auto stepsTo = [&](int32_t pixel) {
            return std::clamp(roundToInt(std::floor((pixel + 0.5 - low) / size)), 0, sourceSize - 1);
        };
        const int32_t skipped = stepsTo(firstPixel);
        texels = stepsTo(firstPixel + pixels - 1) - skipped + 1;
        firstTexel = zoom < 0 ? sourceSize - skipped - texels : skipped;
        axis = {.offset = static_cast<float>(firstPixel + 0.5 - low - skipped * size),
                .zoom = static_cast<float>(size),
                .first = zoom < 0 ? static_cast<float>(texels - 1) : 0,
                .step = zoom < 0 ? -1.0f : 1.0f};
    }

    int32_t firstPixel = 0, pixels = 0, firstTexel = 0, texels = 0;
    TexelAxis axis;
};

// The visible part of a pixel rectangle.
class Placement {
public:
    Placement(Context& context, std::array<double, 2> origin, std::array<float, 2> zoom, Extent size)
        : context_(context),
          x_(origin[0], zoom[0], size.width, context.drawState.framebuffer.width),
          y_(origin[1], zoom[1], size.height, context.drawState.framebuffer.height) {}

    bool empty() const { return x_.pixels <= 0 || y_.pixels <= 0; }
    Offset offset() const { return {x_.firstTexel, y_.firstTexel}; }

    // A draw of the texels from offset() on, whose rows are `rowStride` bytes apart.
    RectangleDraw upload(TexelRole role, Format format, std::byte* texels, ptrdiff_t rowStride) const {
        RectangleDraw draw = blank(role, format);
        context_.queue->write(*draw.image, {.width = x_.texels, .height = y_.texels}, {texels, rowStride});
        return draw;
    }

    // The same, after the pixel transfer operations. `client` describes the bits of `format`.
    RectangleDraw convert(TexelRole role, Format format, ClientFormat client, PixelReader read,
                          Conversion conversion) const {
        const PixelLayout layout = clientLayout(context_, client);
        RectangleDraw draw = blank(role, format);
        forEachBand(layout, {x_.texels, y_.texels}, [&](Offset corner, const PixelView& band) {
            read({x_.firstTexel, y_.firstTexel + corner.y}, band, conversion);
            context_.queue->write(*draw.image, boxOf(corner, band.size), {band.data, band.rowStride});
            std::memset(band.data, 0,
                        band.rowStride * band.size.height);  // a reader skips what lies outside its source
        });
        return draw;
    }

    // For colours in the client's memory, which then need no copy on their way.
    RectangleDraw uploadColors(Format format, const PixelView& source, Conversion conversion) const {
        RectangleDraw draw = blank(TexelRole::Color, format);
        writeImage(*context_.queue, source.part(offset(), {x_.texels, y_.texels}), *draw.image, {}, conversion);
        return draw;
    }

private:
    RectangleDraw blank(TexelRole role, Format format) const {
        const pipeline::ImageShape shape = {format, static_cast<uint32_t>(x_.texels), static_cast<uint32_t>(y_.texels)};
        require(std::max(shape.width, shape.height) <= pipeline::kMaxImageSize && context_.device.canHold(shape),
                GL_OUT_OF_MEMORY, "{} by {} visible pixels are too many", shape.width, shape.height);
        return {role,
                {x_.firstPixel, y_.firstPixel, x_.pixels, y_.pixels},
                {x_.axis, y_.axis},
                imageToFill(context_, shape)};
    }

    Context& context_;
    Span x_, y_;
};

// Whether nothing is lost if colours with this layout are kept in bytes.
bool fitsInBytes(const PixelLayout& layout) {
    return layout.kind == PixelKind::Color &&
           std::all_of(layout.fields.begin(), layout.fields.end(), [](const Field& field) {
               return field.bits == 0 || (field.bits == 8 && field.type == FieldType::Unorm);
           });
}

// `source` has no data if the pixels are the framebuffer's.
void drawColors(Context& context, const Placement& placement, const PixelView& source, PixelReader read) {
    Conversion conversion = transferConversion(*context.pixel, source.layout.kind);
    const bool bytes = fitsInBytes(source.layout) && conversion.keepsValues();
    conversion.clamps = !bytes && clampsColor(context, context.render->color.clampFragmentColor);
    const Format format = bytes ? pipeline::kRgba8 : pipeline::kRgba32Float;
    drawRectangle(context, context.drawState,
                  source.data ? placement.uploadColors(format, source, conversion)
                              : placement.convert(TexelRole::Color, format,
                                                  {GL_RGBA, static_cast<GLenum>(bytes ? GL_UNSIGNED_BYTE : GL_FLOAT)},
                                                  read, conversion));
}

// For pixels that only the scissor box and the write masks apply to.
pipeline::DrawState directState(const Context& context) {
    pipeline::DrawState state = context.drawState;
    state.framebuffer.colors = {};
    state.output = {};
    state.queries = {};
    return state;
}

void drawDepths(Context& context, const Placement& placement, PixelReader read, bool direct) {
    Conversion conversion = transferConversion(*context.pixel, PixelKind::Depth);
    conversion.clamps = true;
    const RectangleDraw draw = placement.convert(direct ? TexelRole::DepthAlone : TexelRole::Depth, kFloatFormat,
                                                 {GL_DEPTH_COMPONENT, GL_FLOAT}, read, conversion);
    if (!direct) return drawRectangle(context, context.drawState, draw);
    pipeline::DrawState state = directState(context);
    state.output.depthWrite = context.render->depth.write;
    drawRectangle(context, state, draw);
}

// A shader cannot write stencil values. One pass zeroes them, and one for each bit sets it.
void drawStencils(Context& context, const Placement& placement, PixelReader read) {
    RectangleDraw draw = placement.convert(TexelRole::StencilBit, kByteFormat, {GL_STENCIL_INDEX, GL_UNSIGNED_BYTE},
                                           read, transferConversion(*context.pixel, PixelKind::Stencil));
    const auto writeMask = static_cast<uint8_t>(context.render->stencil.faces[StencilState::kFront].writeMask);
    pipeline::DrawState state = directState(context);
    state.output.stencilTest = true;
    const auto pass = [&](uint8_t bit, uint8_t mask) {
        draw.stencilBit = bit;
        state.output.stencil.fill(
            {.mode = {.pass = pipeline::StencilOp::Replace}, .reference = bit, .writeMask = mask});
        if (mask != 0) drawRectangle(context, state, draw);
    };
    pass(0, writeMask);
    for (unsigned bit = 1; bit <= 0x80; bit <<= 1) pass(bit, bit & writeMask);
}

// Checks the draw, and does what the render mode asks instead. True if there are fragments to make.
bool beginPixelCommand(Context& context, PixelKind kind, GLenum token) {
    const bool draws = prepareDrawState(context);
    const pipeline::Framebuffer& targets = context.drawState.framebuffer;
    require(!hasDepth(kind) || targets.depth.image, GL_INVALID_OPERATION, "the framebuffer has no depth buffer");
    require(!hasStencil(kind) || targets.stencil.image, GL_INVALID_OPERATION, "the framebuffer has no stencil buffer");
    if (!draws || !context.legacy->raster.valid) return false;
    if (context.renderMode == GL_FEEDBACK) feedBackRasterPosition(context, token);
    return context.renderMode == GL_RENDER;
}

// `skipped` is where the pixels that exist begin, within the rectangle at the raster position.
void drawPixels(Context& context, const PixelView& source, Offset skipped, PixelReader read) {
    const PixelLayout& layout = source.layout;
    const Extent size = source.size;
    const Vector4& position = context.legacy->raster.window;
    const std::array<float, 2>& zoom = context.legacy->settings.zoom;
    const Placement placement(
        context, {position[0] + double{zoom[0]} * skipped.x, position[1] + double{zoom[1]} * skipped.y}, zoom, size);
    if (size.empty() || placement.empty()) return;
    if (hasColor(layout.kind)) drawColors(context, placement, source, read);
    if (hasDepth(layout.kind)) drawDepths(context, placement, read, hasStencil(layout.kind));
    if (hasStencil(layout.kind)) drawStencils(context, placement, read);
}

PixelKind copiedKind(GLenum type) {
    switch (type) {
    case GL_COLOR: return PixelKind::Color;
    case GL_DEPTH: return PixelKind::Depth;
    case GL_STENCIL: return PixelKind::Stencil;
    case GL_DEPTH_STENCIL: return PixelKind::DepthStencil;
    default: failEnum(type, "kind of pixel");
    }
}

}  // namespace

void Bitmap(Context& context, GLsizei width, GLsizei height, GLfloat xorig, GLfloat yorig, GLfloat xmove, GLfloat ymove,
            const GLubyte* bitmap) {
    // A position that rounding left just short of a pixel counts as that pixel, as a vertex's would.
    constexpr double kHalfSubpixel = 1.0 / 512;
    std::vector<uint8_t> pixels = unpackBitmap(context, {width, height}, bitmap);
    RasterPosition& raster = context.legacy->raster;
    if (beginPixelCommand(context, PixelKind::Color, GL_BITMAP_TOKEN) && !pixels.empty()) {
        const Placement placement(context,
                                  {std::floor(kHalfSubpixel + raster.window[0] - xorig),
                                   std::floor(kHalfSubpixel + raster.window[1] - yorig)},
                                  {1, 1}, {width, height});
        const Offset first = placement.offset();
        auto* texels = reinterpret_cast<std::byte*>(pixels.data()) + ptrdiff_t{first.y} * width + first.x;
        if (!placement.empty())
            drawRectangle(context, context.drawState,
                          placement.upload(TexelRole::Coverage, kByteFormat, texels, width));
    }
    if (!raster.valid) return;
    raster.window[0] += xmove;
    raster.window[1] += ymove;
}

void DrawPixels(Context& context, GLsizei width, GLsizei height, GLenum format, GLenum type, const void* pixels) {
    const bool integers =
        format == GL_RG_INTEGER || (format >= GL_RED_INTEGER && format <= GL_LUMINANCE_ALPHA_INTEGER_EXT);
    require(!integers, GL_INVALID_OPERATION, "{} has integers", Enum{format});
    const PixelView source = unpackSource(context, {{format, type}, {width, height}, pixels});
    if (!beginPixelCommand(context, source.layout.kind, GL_DRAW_PIXEL_TOKEN) || !source.data) return;
    drawPixels(context, source, {}, [&](Offset from, const PixelView& to, const Conversion& conversion) {
        convertPixels(source.part(from, to.size), to, conversion);
    });
}

void CopyPixels(Context& context, GLint x, GLint y, GLsizei width, GLsizei height, GLenum type) {
    require(width >= 0 && height >= 0, GL_INVALID_VALUE, "the size {} by {} is negative", width, height);
    const PixelKind kind = copiedKind(type);
    PixelLayout layout = imageLayout(ReadSource(context, kind).format());
    require(layout.kind != PixelKind::Integer, GL_INVALID_OPERATION, "the read buffer has integers");
    layout.kind = kind;
    if (!beginPixelCommand(context, kind, GL_COPY_PIXEL_TOKEN)) return;

    const Completeness readable = requireComplete(context, *context.framebuffer->read);
    const Overlap inside =
        overlap({x, y}, {width, height}, {static_cast<int32_t>(readable.width), static_cast<int32_t>(readable.height)});
    drawPixels(context, {layout, inside.size}, inside.inBox,
               [&](Offset from, const PixelView& to, const Conversion& conversion) {
                   ReadSource(context, to.layout.kind)
                       .read({inside.inImage.x + from.x, inside.inImage.y + from.y}, to, conversion);
               });
}

}  // namespace tessera::gl
