// Converts views row by row: with a fast loop if there is one, or else through runs of doubles.
#include "gl/pixel/convert.h"

#include <algorithm>
#include <cstring>

#include "gl/pixel/fast_rows.h"
#include "gl/pixel/pixel_run.h"
#include "support/float_mode.h"

namespace tessera::gl {
namespace {

constexpr size_t kLargestPixel = 16;
using RunBytes = std::array<std::byte, PixelRun::kCapacity * kLargestPixel>;

bool swaps(const PixelView& view) { return view.swapBytes && view.layout.wordBytes > 1; }

void swapWords(std::byte* bytes, size_t size, size_t wordBytes) {
    for (size_t i = 0; i < size; i += wordBytes) std::reverse(bytes + i, bytes + i + wordBytes);
}

size_t bitmapChannel(const PixelLayout& layout) {
    return layout.kind == PixelKind::Stencil ? kStencilChannel : kIndexChannel;
}

void loadRun(const PixelView& view, const std::byte* row, size_t x, PixelRun& run) {
    const PixelLayout& layout = view.layout;
    if (layout.isBitmap()) {
        for (auto& channel : run.channels) channel.fill(0);
        for (size_t i = 0; i < run.count; ++i) run.channels[bitmapChannel(layout)][i] = view.bit(row, x + i) ? 1 : 0;
        return;
    }
    const std::byte* pixels = row + x * layout.bytes;
    if (!swaps(view)) return decodeRun(layout, pixels, run);
    RunBytes swapped;
    std::memcpy(swapped.data(), pixels, run.count * layout.bytes);
    swapWords(swapped.data(), run.count * layout.bytes, layout.wordBytes);
    decodeRun(layout, swapped.data(), run);
}

void storeRun(const PixelView& view, const PixelRun& run, std::byte* row, size_t x) {
    const PixelLayout& layout = view.layout;
    if (layout.isBitmap()) {
        const auto& indices = run.channels[bitmapChannel(layout)];
        for (size_t i = 0; i < run.count; ++i) view.setBit(row, x + i, (indexBits(indices[i]) & 1) != 0);
        return;
    }
    std::byte* pixels = row + x * layout.bytes;
    // Swapping first as well keeps the bits that are not written in their place.
    if (swaps(view)) swapWords(pixels, run.count * layout.bytes, layout.wordBytes);
    encodeRun(layout, run, pixels);
    if (swaps(view)) swapWords(pixels, run.count * layout.bytes, layout.wordBytes);
}

void adjustRun(const Conversion& conversion, PixelKind kind, PixelRun& run) {
    if (conversion.transfer) transferRun(*conversion.transfer, kind, run);
    if (conversion.sumsLuminance) {
        for (size_t i = 0; i < run.count; ++i) run.channels[0][i] += run.channels[1][i] + run.channels[2][i];
    }
    if (!conversion.clamps) return;
    const size_t channels = hasColor(kind) ? 4 : hasDepth(kind) ? 1 : 0;
    for (size_t channel = 0; channel < channels; ++channel) {
        for (double& value : run.channel(channel)) value = clampToUnit(value);
    }
}

}  // namespace

bool sameBits(const PixelLayout& from, const PixelLayout& to) {
    if (from.bytes != to.bytes || from.isBitmap() || (to.padding.bits != 0 && to.padding != from.padding)) return false;
    if (to.isPart || (!hasColor(to.kind) && from.kind != to.kind)) return false;
    for (size_t channel = 0; channel < 4; ++channel) {
        const Field field = to.fields[channel];
        const bool written = field.bits != 0 && (channel == 0 || field != to.fields[0]);
        if (written && field != from.fields[channel]) return false;
    }
    return true;
}

void convertPixels(const PixelView& from, const PixelView& to, const Conversion& conversion) {
    if (from.size.empty()) return;
    const FloatModeScope floatMode;
    const auto width = static_cast<size_t>(from.size.width);
    const bool plain = conversion.keepsValues() && !swaps(from) && !swaps(to);
    const std::optional<FastRows> fast = plain ? FastRows::find(from.layout, to.layout) : std::nullopt;
    PixelRun run;
    for (int32_t z = 0; z < from.size.depth; ++z) {
        for (int32_t y = 0; y < from.size.height; ++y) {
            if (fast) {
                fast->convert(from.row(y, z), to.row(y, z), width);
                continue;
            }
            for (size_t x = 0; x < width; x += run.count) {
                run.count = std::min(width - x, PixelRun::kCapacity);
                loadRun(from, from.row(y, z), x, run);
                adjustRun(conversion, from.layout.kind, run);
                storeRun(to, run, to.row(y, z), x);
            }
        }
    }
}

pipeline::TexelBits convertPixel(const PixelLayout& layout, const void* pixel, pipeline::Format format) {
    pipeline::TexelBits source = {}, texel = {};
    std::memcpy(source.data(), pixel, layout.bytes);
    convertPixels(PixelView::tight(layout, {1, 1, 1}, reinterpret_cast<std::byte*>(source.data())),
                  PixelView::tight(imageLayout(format), {1, 1, 1}, reinterpret_cast<std::byte*>(texel.data())),
                  {.clamps = format.hasDepth()});
    return texel;
}

}  // namespace tessera::gl
