// Hands the client's memory to the queue when it has the image's layout, and else converts it band by band.
#include "gl/pixel/image_transfer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "support/function_ref.h"

namespace tessera::gl {
namespace {

// Small enough to stay in cache between the conversion and the queue's copy.
constexpr size_t kBandBytes = 256 << 10;

using pipeline::TexelForm;

// The form in which the queue is to give or take texels: BGRA if the client has blue first.
struct HostForm {
    PixelLayout layout;
    TexelForm form = TexelForm::Stored;
    bool isView;  // the queue would change the form by the image's own format

    HostForm(pipeline::TypedImage typed, const PixelLayout& client)
        : layout(imageLayout(typed.format)), isView(typed.format != typed.image.shape().format) {
        if (!hasFourBytes() || client.fields[2].bits != 8 || client.fields[2].offset != 0 || client.isLuminance())
            return;
        form = TexelForm::BlueFirst;
        std::swap(layout.fields[0], layout.fields[2]);
    }

    // Takes a smaller form, if that is just what the client wants.
    void packAs(const PixelLayout& client) {
        PixelLayout packed;
        if (hasDepth(layout.kind)) {
            packed = {PixelKind::Depth, 4, 4, {{{0, 32, FieldType::Float}}}};
        } else if (hasFourBytes() && form == TexelForm::Stored) {
            packed = {layout.kind, 3, 1, {layout.fields[0], layout.fields[1], layout.fields[2]}};
        }
        if (packed.bytes == 0 || packed.kind != client.kind || !sameBits(packed, client)) return;
        form = hasDepth(layout.kind) ? TexelForm::DepthAsFloat : TexelForm::WithoutAlpha;
        layout = packed;
    }

    bool hasFourBytes() const { return !isView && layout.bytes == 4 && layout.fields[2].bits == 8; }
    pipeline::HostTexels texels(const PixelView& view) const {
        return {view.data, view.rowStride, view.layerStride, form};
    }
};

Offset operator+(Offset a, Offset b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }

bool isPlain(const PixelView& view, const Conversion& conversion) {
    return conversion.keepsValues() && !(view.swapBytes && view.layout.wordBytes > 1);
}

void convertImage(pipeline::ImageReader read, const HostForm& form, Offset from, const PixelView& destination,
                  const Conversion& conversion) {
    forEachBand(form.layout.only(destination.layout.kind), destination.size, [&](Offset offset, const PixelView& band) {
        read(boxOf(from + offset, band.size), form.texels(band));
        convertPixels(band, destination.part(offset, band.size), conversion);
    });
}

}  // namespace

// Their heights are even, as images pair their rows.
void forEachBand(const PixelLayout& layout, Extent size, FunctionRef<void(Offset, const PixelView&)> visit) {
    const size_t rowBytes = static_cast<size_t>(size.width) * layout.bytes;
    const int32_t rows = std::min(size.height, std::max(static_cast<int32_t>(kBandBytes / rowBytes) & ~1, 2));
    std::vector<std::byte> buffer(rowBytes * static_cast<size_t>(rows));
    for (int32_t z = 0; z < size.depth; ++z) {
        for (int32_t y = 0; y < size.height; y += rows) {
            const Extent band = {size.width, std::min(rows, size.height - y), 1};
            visit({0, y, z}, PixelView::tight(layout, band, buffer.data()));
        }
    }
}

void writeImage(pipeline::Queue& queue, const PixelView& source, pipeline::TypedImage target, Offset to,
                const Conversion& conversion) {
    if (!source.data || source.size.empty()) return;
    pipeline::Image& image = target.image;
    const HostForm form(target, source.layout);
    Conversion storing = conversion;
    storing.clamps |= hasDepth(form.layout.kind) && form.layout.fields[kDepthChannel].type == FieldType::Float;
    if (isPlain(source, storing) && sameBits(source.layout, form.layout)) {
        return queue.write(image, boxOf(to, source.size), form.texels(source));
    }
    // Depth alone leaves an image's stencil as it was.
    const bool partial = form.layout.kind == PixelKind::DepthStencil && source.layout.kind != form.layout.kind;
    forEachBand(form.layout.only(source.layout.kind), source.size, [&](Offset offset, const PixelView& band) {
        const pipeline::Box box = boxOf(to + offset, band.size);
        if (partial) queue.read(image, box, form.texels(band));
        convertPixels(source.part(offset, band.size), band, storing);
        queue.write(image, box, form.texels(band));
    });
}

void readImage(pipeline::Queue& queue, pipeline::TypedImage source, Offset from, PixelView destination,
               const Conversion& conversion) {
    pipeline::Buffer* const buffer = std::exchange(destination.buffer, nullptr);
    if ((!destination.data && !buffer) || destination.size.empty()) return;
    pipeline::Image& image = source.image;
    HostForm form(source, destination.layout);
    if (queue.packsTexels() && isPlain(destination, conversion)) form.packAs(destination.layout);
    if (isPlain(destination, conversion) && sameBits(form.layout, destination.layout)) {
        const pipeline::Box box = boxOf(from, destination.size);
        return buffer ? queue.readInto(image, box, *buffer, destination.bufferOffset, form.texels(destination))
                      : queue.read(image, box, form.texels(destination));
    }
    if (!buffer) {
        const auto read = [&](const pipeline::Box& box, const pipeline::HostTexels& to) { queue.read(image, box, to); };
        return convertImage(read, form, from, destination, conversion);
    }
    // The client may change the transfer state before the conversion runs.
    const auto transfer = conversion.transfer ? std::make_shared<const PixelState>(*conversion.transfer) : nullptr;
    Conversion later = conversion;
    later.transfer = transfer.get();
    queue.convertInto(image, *buffer, destination.bufferOffset,
                      [form, from, destination, later, transfer](pipeline::ImageReader read, std::byte* data) mutable {
                          destination.data = data;
                          convertImage(read, form, from, destination, later);
                      });
}

void fillImage(pipeline::Queue& queue, pipeline::Image& image, Offset offset, Extent size,
               const pipeline::TexelBits& texel) {
    if (size.empty()) return;
    const size_t bytes = pipeline::layoutOf(image.shape().format).bytes;
    std::vector<std::byte> row(bytes * static_cast<size_t>(size.width));
    for (size_t i = 0; i < row.size(); i += bytes) std::memcpy(&row[i], texel.data(), bytes);
    queue.write(image, boxOf(offset, size), {.data = row.data(), .rowStride = 0, .layerStride = 0});
}

Overlap overlap(Offset offset, Extent size, Extent imageSize) {
    Overlap result;
    const auto clip = [&](int32_t Offset::*start, int32_t Extent::*length) {
        const int64_t first = std::max(offset.*start, 0);
        const int64_t end = std::min<int64_t>(int64_t{offset.*start} + size.*length, imageSize.*length);
        result.size.*length = static_cast<int32_t>(std::max<int64_t>(end - first, 0));
        if (end <= first) return;
        result.inImage.*start = static_cast<int32_t>(first);
        result.inBox.*start = static_cast<int32_t>(first - offset.*start);
    };
    clip(&Offset::x, &Extent::width);
    clip(&Offset::y, &Extent::height);
    clip(&Offset::z, &Extent::depth);
    return result;
}

}  // namespace tessera::gl
