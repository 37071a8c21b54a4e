#include "winsys/osmesa/client_buffer.h"

#include <GL/gl.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

namespace tessera::osmesa {
namespace {

using pipeline::Channels;
using pipeline::Encoding;
using pipeline::Packing;

struct ChannelOrder {
    int format;
    unsigned count;
    std::array<uint8_t, 4> sources;  // for each of the client's channels: red, green, blue or alpha
};

constexpr ChannelOrder kOrders[] = {
    {kRgba, 4, {0, 1, 2, 3}}, {kBgra, 4, {2, 1, 0, 3}}, {kArgb, 4, {3, 0, 1, 2}},
    {kRgb, 3, {0, 1, 2}},     {kBgr, 3, {2, 1, 0}},
};

const ChannelOrder* orderOf(int format) {
    const ChannelOrder* order = std::ranges::find(kOrders, format, &ChannelOrder::format);
    return order == std::end(kOrders) ? nullptr : order;
}

// Our texels have red in their low bits, and the client's in their high bits.
void reverse565(const std::byte* texel, std::byte* pixel) {
    uint16_t bits = 0;
    std::memcpy(&bits, texel, sizeof bits);
    bits = static_cast<uint16_t>(bits >> 11 | (bits & 0x07e0) | bits << 11);
    std::memcpy(pixel, &bits, sizeof bits);
}

void reorder(const ChannelOrder& order, size_t channelBytes, const std::byte* texel, std::byte* pixel) {
    for (unsigned i = 0; i < order.count; ++i) {
        std::copy_n(texel + order.sources[i] * channelBytes, channelBytes, pixel + i * channelBytes);
    }
}

}  // namespace

bool isPixelFormat(int format) { return format == kRgb565 || orderOf(format); }

pipeline::HostTexels hostRows(std::byte* first, size_t stride, uint32_t height, bool yUp) {
    const auto step = static_cast<ptrdiff_t>(stride);
    return yUp ? pipeline::HostTexels{first, step} : pipeline::HostTexels{first + (height - 1) * stride, -step};
}

std::optional<pipeline::Format> ClientBuffer::colorFormat() const {
    if ((format == kRgb565) != (type == GL_UNSIGNED_SHORT_5_6_5)) return std::nullopt;
    if (format == kRgb565) return pipeline::Format{Channels::Rgb, Packing::Bits565};
    const Channels channels = orderOf(format)->count == 4 ? Channels::Rgba : Channels::Rgb;
    switch (type) {
    case GL_UNSIGNED_BYTE: return pipeline::Format{channels, Packing::Bits8};
    case GL_UNSIGNED_SHORT: return pipeline::Format{channels, Packing::Bits16};
    case GL_FLOAT: return pipeline::Format{channels, Packing::Bits32, Encoding::Float};
    default: return std::nullopt;
    }
}

void ClientBuffer::write(pipeline::Queue& queue, pipeline::Image& picture) const {
    const pipeline::TexelLayout layout = layoutOf(picture.shape().format);
    const ChannelOrder* order = orderOf(format);
    const size_t channelBytes = layout.fields[0].bits / 8;
    const size_t pixelBytes = order ? order->count * channelBytes : layout.bytes;
    const size_t stride = (rowLength != 0 ? rowLength : size.width) * pixelBytes;
    pipeline::HostTexels rows = hostRows(pixels, stride, size.height, yUp);

    const bool isBlueFirst = format == kBgra && type == GL_UNSIGNED_BYTE;
    if (isBlueFirst) rows.form = pipeline::TexelForm::BlueFirst;
    if (format == kRgba || isBlueFirst) return queue.read(picture, winsys::wholeOf(picture), rows);

    std::vector<std::byte> texels(size_t{size.width} * size.height * layout.bytes);
    queue.read(picture, winsys::wholeOf(picture),
               hostRows(texels.data(), size_t{size.width} * layout.bytes, size.height, true));
    const std::byte* texel = texels.data();
    for (ptrdiff_t y = 0; y < size.height; ++y) {
        std::byte* pixel = rows.data + y * rows.rowStride;
        for (uint32_t x = 0; x < size.width; ++x, texel += layout.bytes, pixel += pixelBytes) {
            order ? reorder(*order, channelBytes, texel, pixel) : reverse565(texel, pixel);
        }
    }
}

}  // namespace tessera::osmesa
