#include "gl/texture/decoding.h"

#include <algorithm>

#include "gl/observer.h"
#include "gl/pixel/image_transfer.h"
#include "gl/state/render_state.h"
#include "support/settings.h"

namespace tessera::gl {
namespace {

// Decoding a smaller image takes less time than compiling a draw's kernels a second time.
constexpr uint64_t kFewestSampledTexels = 1 << 20;
// With some overdraw, a pixel that filters blocks loses the time in which this many texels are decoded.
constexpr uint64_t kTexelsPerPixel = 16;
// It covers the cost of binding again for each draw, and bounds the number of draws.
constexpr uint64_t kFewestPixels = 1024;

void decodeBox(Context& context, const StoredImage& image, Offset offset, Extent size) {
    context.queue->decompress(*image.blocks, image.format->compression, *image.storage,
                              boxOf(image.locate(offset), size));
}

// A guess: overdraw and the number of lookups are unknown.
uint64_t pixelsOfDraw(const Context& context) {
    const pipeline::Framebuffer& framebuffer = context.drawState.framebuffer;
    const ViewportArea& viewport = context.render->viewports[0].area;
    return std::max(
        std::min<uint64_t>(viewport.width, framebuffer.width) * std::min<uint64_t>(viewport.height, framebuffer.height),
        kFewestPixels);
}

bool shouldSampleBlocks(const Context& context, Texture& texture) {
    const Texture::Levels& levels = texture.levels();
    const StoredImage& base = *levels.baseImage;
    const pipeline::ImageShape& shape = base.storage->shape();
    const uint64_t texels = uint64_t{shape.width} * shape.height * shape.layers;
    if (texels < kFewestSampledTexels || !canBeSampled(base.format->compression)) return false;
    if (observer() != nullptr || debugging(DebugFlag::NoFastPaths)) return false;
    for (int32_t level = 0; level < std::ssize(levels.chain->levels()); ++level) {
        for (int32_t face = 0; face < texture.faceCount(); ++face)
            if (!texture.image(levels.base + level, face).awaitsDecoding) return false;
    }
    return (texture.pixelsFromBlocks + pixelsOfDraw(context)) * kTexelsPerPixel <= texels;
}

}  // namespace

void blocksChanged(Context& context, const TextureLevel& level, Offset offset, Extent size) {
    if (level.allFaces) {
        for (int32_t face = offset.z; face < offset.z + size.depth; ++face)
            blocksChanged(context, {level.texture, level.level, face}, {offset.x, offset.y}, {size.width, size.height});
        return;
    }
    StoredImage& image = level.texture.contents(level.level, level.face);
    if (size == image.size && !image.hasSiblings) {
        image.awaitsDecoding = level.texture.mayAwaitDecoding = true;
        level.texture.pixelsFromBlocks = 0;
        context.markDirty(dirty::kTextures);
    }
    if (!image.awaitsDecoding) return decodeBox(context, image, offset, size);
    // Another context may be the one to decode, and it must do so after this one's commands.
    if (image.blocks->isInUse() || image.storage->isInUse()) context.queue->flush();
}

void decodeImages(Context& context, Texture& texture) {
    if (!texture.mayAwaitDecoding) return;
    for (int32_t level = 0; level < int32_t{pipeline::kMaxLevels}; ++level) {
        for (int32_t face = 0; face < texture.faceCount(); ++face) {
            const StoredImage& image = texture.image(level, face);
            if (!image.awaitsDecoding) continue;
            decodeBox(context, image, {}, image.size);
            texture.contents(level, face).awaitsDecoding = false;
        }
    }
    texture.mayAwaitDecoding = false;
}

void bindBlocksOrDecode(Context& context, Texture& texture, pipeline::TextureBinding& binding) {
    if (!texture.mayAwaitDecoding) return;
    if (!shouldSampleBlocks(context, texture)) return decodeImages(context, texture);
    texture.pixelsFromBlocks += pixelsOfDraw(context);
    context.dirtyAgain |= dirty::kTextures;
    binding.mode.compression = texture.levels().baseImage->format->compression;
    binding.chain = texture.levels().blockChain.get();
}

}  // namespace tessera::gl
