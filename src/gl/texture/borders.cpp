// The frames that hold border texels, and the copies of a mipmap through which draws sample them.
#include "gl/texture/borders.h"

#include <utility>

namespace tessera::gl {
namespace {

pipeline::ImageShape grownShape(TextureKind kind, ImageSpecification image, Offset border) {
    image.size = grown(image.size, border);
    return shapeOf(kind, image);
}

pipeline::Box wholeOf(const pipeline::Image& image, Offset corner) {
    const pipeline::ImageShape& shape = image.shape();
    return boxOf(corner, {static_cast<int32_t>(shape.width), static_cast<int32_t>(shape.height),
                          static_cast<int32_t>(shape.layers)});
}

// The image with its border along some axes.
std::shared_ptr<pipeline::Image> withBorder(Context& context, TextureKind kind, const StoredImage& image, Offset kept) {
    const Offset whole = borderOf(kind, 1), skipped = {whole.x - kept.x, whole.y - kept.y, whole.z - kept.z};
    std::shared_ptr<pipeline::Image> copy = allocateImage(context, grownShape(kind, image, kept));
    context.queue->copy(*image.frame, wholeOf(*copy, skipped), *copy, {});
    context.queue->copy(*image.storage, wholeOf(*image.storage, {}), *copy, {kept.x, kept.y, kept.z});
    return copy;
}

Offset borderAlong(unsigned axes) {
    return {static_cast<int32_t>(axes & 1), static_cast<int32_t>(axes >> 1 & 1), static_cast<int32_t>(axes >> 2 & 1)};
}

}  // namespace

std::shared_ptr<pipeline::Image> frameFor(Context& context, const Texture& texture, int32_t level,
                                          const StoredImage& image) {
    for (int32_t face = 0; face < texture.faceCount(); ++face) {
        const StoredImage& old = texture.image(level, face);
        if (old.frame && old.storage == image.storage) return old.frame;
    }
    return allocateImage(context, grownShape(texture.kind, image, borderOf(texture.kind, 1)));
}

void outdateBorders(Context& context, const TextureLevel& level) {
    if (!level.image().frame) return;
    level.texture.borderedChainsAreCurrent = false;
    context.markDirty(dirty::kTextures);
}

void writeEachStorage(const TextureLevel& level, Offset offset, Extent size,
                      FunctionRef<void(pipeline::Image&, const Overlap&)> visit) {
    const auto visitPart = [&](pipeline::Image* image, Offset border) {
        const Offset corner = {offset.x + border.x, offset.y + border.y, offset.z + border.z};
        const Overlap inside = overlap(corner, size, grown(level.size(), border));
        if (image && !inside.size.empty()) visit(*image, inside);
    };
    visitPart(level.image().frame.get(), level.border());
    visitPart(level.image().storage.get(), {});
    // The copies take the same change, which costs far less than making them again.
    Texture& texture = level.texture;
    if (!level.image().frame || !texture.borderedChainsAreCurrent) return;
    for (unsigned axes = 0; axes < texture.borderedChains.size(); ++axes) {
        const std::shared_ptr<pipeline::MipChain> chain = texture.borderedChains[axes];
        const auto index = static_cast<size_t>(level.level - texture.borderedChainsBase);
        if (chain && index < chain->levels().size()) visitPart(chain->levels()[index].get(), borderAlong(axes));
    }
}

void downsampleBorder(Context& context, const TextureLevel& level) {
    pipeline::Image &larger = *level.texture.image(level.level - 1, level.face).frame, &smaller = *level.image().frame;
    const pipeline::Box from = wholeOf(larger, {}), to = wholeOf(smaller, {});
    const pipeline::Format format = withoutSrgb(larger.shape().format);
    for (int32_t layer = 0; layer < to.layers; ++layer) {
        const int32_t nearest = (2 * layer + 1) * from.layers / (2 * to.layers);
        context.blitter.blit({{&larger, static_cast<uint32_t>(nearest), format},
                              {&smaller, static_cast<uint32_t>(layer), format},
                              {0, 0, from.width, from.height},
                              {0, 0, to.width, to.height},
                              format.hasDepth() ? pipeline::Aspect::Depth : pipeline::Aspect::Color});
    }
    outdateBorders(context, level);
}

void bindBorders(Context& context, Texture& texture, pipeline::TextureBinding& binding) {
    using pipeline::Wrap;
    pipeline::SamplerMode& mode = binding.mode;
    const auto reaches = [&](size_t axis) {
        return mode.wrap[axis] == Wrap::Clamp || mode.wrap[axis] == Wrap::ClampToBorder ? 1 : 0;
    };
    const Offset whole = borderOf(texture.kind, 1);
    const Offset kept = {whole.x * reaches(0), whole.y * reaches(1), whole.z * reaches(2)};
    if (mode.seamless && isCube(texture.kind)) return;
    mode.borderAxes = static_cast<uint8_t>(kept.x | kept.y << 1 | kept.z << 2);
    if (mode.borderAxes == 0) return;

    if (!std::exchange(texture.borderedChainsAreCurrent, true)) texture.borderedChains = {};
    std::shared_ptr<pipeline::MipChain>& chain = texture.borderedChains[mode.borderAxes];
    if (!chain) {
        const Texture::Levels& levels = texture.levels();
        texture.borderedChainsBase = levels.base;
        std::vector<std::shared_ptr<pipeline::Image>> images(levels.chain->levels().size());
        for (int32_t level = levels.base; auto& image : images)
            image = withBorder(context, texture.kind, texture.image(level++), kept);
        chain = std::make_shared<pipeline::MipChain>(std::move(images));
    }
    binding.chain = chain.get();
}

}  // namespace tessera::gl
