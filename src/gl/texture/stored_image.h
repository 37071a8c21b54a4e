// What GL knows of one image: a level of a texture, a face of a cube map's level, or a renderbuffer's storage.
#pragma once

#include <bit>

#include <memory>
#include <vector>

#include "gl/pixel/pixel_view.h"
#include "pipeline/state.h"

namespace tessera::gl {

constexpr int32_t kMaxSamples = pipeline::kMaxSamples;

// How many samples there are where so many, and at most kMaxSamples, are asked for. 0 means not multisampled.
constexpr int32_t samplesFor(int32_t requested) {
    return requested > 0 ? static_cast<int32_t>(std::bit_ceil(static_cast<uint32_t>(std::max(requested, 2)))) : 0;
}

// A proxy texture has this alone.
struct ImageSpecification {
    const InternalFormat* format = nullptr;  // null until it is specified
    GLenum requested = GL_RGBA;              // as the client named it; in ES, `format` is the effective one
    Extent size = {0, 0, 0};                 // without the border
    int32_t border = 0;                      // 0 or 1
    int32_t samples = 0;                     // from samplesFor()
    bool fixedSampleLocations = true;

    bool isSized() const { return requested == format->name && !format->has(InternalFormat::kUnsized); }
};

struct StoredImage : ImageSpecification {
    StoredImage() = default;
    explicit StoredImage(const ImageSpecification& specification) : ImageSpecification(specification) {}

    std::shared_ptr<pipeline::Image> storage;  // null if the size is empty
    int32_t layer = 0;                         // its first in storage that it shares: a cube face's, or a view's
    std::shared_ptr<pipeline::Image> blocks;   // of a compressed format: as the storage, with a texel for each block
    bool awaitsDecoding = false;               // the blocks are newer than the storage
    bool hasSiblings = false;                  // the storage is an EGLImage's, so a new specification must leave it
    // Laid out as the storage, but larger by the border. Only its outermost texels count. Null without a border.
    std::shared_ptr<pipeline::Image> frame;

    bool rowsAreLayers = false;  // in a one-dimensional array, so that each can be a render target

    // The storage, or an image laid out like it, in this image's format. A view's is not the storage's own.
    pipeline::TypedImage typed(pipeline::Image& image) const { return {image, format->storage}; }
    pipeline::Attachment attachment(int32_t ownLayer = 0) const {
        return {storage.get(), static_cast<uint32_t>(layer + ownLayer), format->storage};
    }

    // Where texels of this image lie in its storage.
    Offset locate(Offset texel) const {
        return rowsAreLayers ? Offset{texel.x, 0, texel.y + layer} : Offset{texel.x, texel.y, texel.z + layer};
    }
    Extent arrange(Extent box) const { return rowsAreLayers ? Extent{box.width, 1, box.height} : box; }
    PixelView arrange(PixelView view) const {
        view.size = arrange(view.size);
        if (rowsAreLayers) view.layerStride = view.rowStride;
        return view;
    }
};

// These fail with GL_OUT_OF_MEMORY.
void requireFitsInMemory(const Context& context, const pipeline::ImageShape& shape);
std::shared_ptr<pipeline::Image> allocateImage(Context& context, const pipeline::ImageShape& shape);

}  // namespace tessera::gl
