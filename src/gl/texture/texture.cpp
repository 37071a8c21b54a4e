// A texture's images: their storage, and the mipmap that they make.
#include "gl/texture/texture.h"

#include <algorithm>
#include <bit>

#include "gl/texture/borders.h"
#include "gl/texture/decoding.h"
#include "gl/texture/units.h"
#include "pipeline/commands/decompression.h"

namespace tessera::gl {
namespace {

bool sameShape(const pipeline::ImageShape& a, const pipeline::ImageShape& b) {
    return a.format == b.format && a.width == b.width && a.height == b.height && a.layers == b.layers &&
           a.samples == b.samples;
}

bool matches(const StoredImage& image, const StoredImage& model, Extent size) {
    return image.format == model.format && image.border == model.border && image.size == size;
}

}  // namespace

void requireFitsInMemory(const Context& context, const pipeline::ImageShape& shape) {
    require(context.device.canHold(shape), GL_OUT_OF_MEMORY,
            "an image of {}x{}x{} texels is larger than the device's memory, or than 32 GiB", shape.width, shape.height,
            shape.layers);
}

std::shared_ptr<pipeline::Image> allocateImage(Context& context, const pipeline::ImageShape& shape) {
    requireFitsInMemory(context, shape);
    return context.device.createImage(shape);
}

Extent nextLevelSize(TextureKind kind, Extent size) {
    const auto halve = [](int32_t length) { return std::max(length / 2, 1); };
    return {halve(size.width), kind == TextureKind::LineArray ? size.height : halve(size.height),
            kind == TextureKind::Volume ? halve(size.depth) : size.depth};
}

int32_t levelCountOf(TextureKind kind, Extent size) {
    if (!hasMipmaps(kind)) return 1;
    const int32_t longest = std::max(
        {size.width, kind == TextureKind::LineArray ? 1 : size.height, kind == TextureKind::Volume ? size.depth : 1});
    return static_cast<int32_t>(std::bit_width(static_cast<uint32_t>(longest)));
}

pipeline::ImageShape shapeOf(TextureKind kind, const ImageSpecification& specification) {
    Extent size = specification.size;
    if (kind == TextureKind::LineArray) std::swap(size.height, size.depth);
    return {specification.format->storage, static_cast<uint32_t>(size.width), static_cast<uint32_t>(size.height),
            static_cast<uint32_t>(kind == TextureKind::Cube ? kCubeFaces : size.depth),
            static_cast<uint32_t>(std::max(specification.samples, 1))};
}

bool suitsKind(TextureKind kind, const SamplerParameters& sampler) {
    using pipeline::Wrap;
    const auto clamps = [](Wrap wrap) {
        return wrap == Wrap::ClampToEdge || wrap == Wrap::Clamp || wrap == Wrap::ClampToBorder;
    };
    const bool usesOneLevel = sampler.mip == pipeline::MipFilter::None;
    if (kind == TextureKind::Rectangle) return usesOneLevel && std::ranges::all_of(sampler.wrap, clamps);
    return kind != kExternalKind ||
           (usesOneLevel && sampler.wrap[0] == Wrap::ClampToEdge && sampler.wrap[1] == Wrap::ClampToEdge);
}

Texture::Texture(GLuint objectName, TextureKind textureKind, Api api) : Object(objectName), kind(textureKind) {
    if (api == Api::Compatibility) parameters_.depthMode = GL_LUMINANCE;
    if (!hasMipmaps(kind)) {
        parameters_.sampler.wrap.fill(pipeline::Wrap::ClampToEdge);
        parameters_.sampler.minify = parameters_.sampler.magnify =
            isMultisample(kind) ? pipeline::Filter::Nearest : pipeline::Filter::Linear;
        parameters_.sampler.mip = pipeline::MipFilter::None;
    }
    if (kind == TextureKind::Buffer)
        bufferFormat = findInternalFormat(api == Api::Compatibility ? GL_LUMINANCE8 : GL_R8);
}

const StoredImage& Texture::image(int32_t level, int32_t face) const {
    static const StoredImage kUnspecified;
    const bool exists = level >= 0 && level < static_cast<int32_t>(images_.size()) / faceCount();
    return exists ? images_[indexOf(level, face)] : kUnspecified;
}

pipeline::LayerRange Texture::layersOf(int32_t level) const {
    const StoredImage& first = image(level);
    return {static_cast<uint32_t>(first.layer), static_cast<uint32_t>(first.arrange(first.size).depth * faceCount())};
}

int32_t Texture::immutableLayers() const {
    if (!isImmutable()) return 0;
    return kind == TextureKind::Volume ? 1 : static_cast<int32_t>(layersOf(0).count);
}

bool Texture::isCubeComplete(int32_t level) const {
    const StoredImage& first = image(level);
    for (int32_t face = 1; face < faceCount(); ++face) {
        if (!matches(image(level, face), first, first.size)) return false;
    }
    return first.storage != nullptr;
}

// Cube faces of one shape thus share one storage, and an image that is specified every frame is allocated once.
const StoredImage* Texture::reusableImage(int32_t level, const pipeline::ImageShape& shape) const {
    for (int32_t face = 0; face < faceCount(); ++face) {
        const StoredImage& old = image(level, face);
        if (old.storage && !old.hasSiblings && sameShape(old.storage->shape(), shape)) return &old;
    }
    return nullptr;
}

// Images of one format that share their storage share their blocks too.
void Texture::giveBlocks(Context& context, int32_t level, StoredImage& image) const {
    for (int32_t face = 0; face < faceCount(); ++face) {
        const StoredImage& old = this->image(level, face);
        if (old.storage != image.storage || old.format != image.format) continue;
        image.blocks = old.blocks;
        image.awaitsDecoding |= face == image.layer && old.awaitsDecoding;
    }
    if (image.blocks) return;
    const pipeline::Box box = pipeline::boxOfBlocks(boxOf({}, image.size), image.format->compression);
    image.blocks = allocateImage(context, {blockFormat(image.format->compression), static_cast<uint32_t>(box.width),
                                           static_cast<uint32_t>(box.height), image.storage->shape().layers});
}

void Texture::specify(Context& context, int32_t level, int32_t face, const ImageSpecification& specification) {
    StoredImage stored(specification);
    stored.layer = face;
    stored.rowsAreLayers = kind == TextureKind::LineArray;
    if (!specification.size.empty()) {
        const pipeline::ImageShape shape = shapeOf(kind, specification);
        const StoredImage* old = reusableImage(level, shape);
        stored.storage = old ? old->storage : allocateImage(context, shape);
        if (specification.border != 0) stored.frame = frameFor(context, *this, level, stored);
        if (specification.format->isCompressed()) giveBlocks(context, level, stored);
    }
    // Texels that outlive their blocks must not depend on whether those happened to be decoded.
    const StoredImage& old = image(level, face);
    if (old.awaitsDecoding && !stored.awaitsDecoding && (old.storage == stored.storage || kind == TextureKind::Cube))
        decodeImages(context, *this);
    replace(context, level, face, std::move(stored));
}

void Texture::replace(Context& context, int32_t level, int32_t face, StoredImage image) {
    images_.resize(std::max(images_.size(), indexOf(level + 1, 0)));
    images_[indexOf(level, face)] = std::move(image);
    forgetLevels(context);
}

void Texture::dropImages(Context& context) {
    images_.clear();
    forgetLevels(context);
}

void Texture::makeImmutable(Context& context, int32_t levelCount) {
    immutableLevels_ = window.storedLevels = levelCount;
    forgetLevels(context);
}

void Texture::setParameters(Context& context, const TextureParameters& parameters) {
    if (parameters.baseLevel != parameters_.baseLevel || parameters.maxLevel != parameters_.maxLevel) {
        forgetLevels(context);
    }
    parameters_ = parameters;
    context.markDirty(kTexturingChanged);
}

void Texture::forgetLevels(Context& context) {
    levels_.reset();
    borderedChainsAreCurrent = false;
    context.markDirty(kTexturingChanged | dirty::kFramebuffer);
}

const Texture::Levels& Texture::findLevels() {
    Levels found;
    found.base = parameters_.baseLevel;
    found.last = parameters_.maxLevel;
    if (isImmutable()) {
        found.base = std::min(found.base, immutableLevels_ - 1);
        found.last = std::clamp(found.last, found.base, immutableLevels_ - 1);
    }
    if (!isCubeComplete(found.base)) return levels_.emplace(found);

    const StoredImage& base = image(found.base);
    found.baseImage = &base;
    found.last = std::min(found.last, found.base + levelCountOf(kind, base.size) - 1);
    found.mipmapComplete = found.base <= found.last;
    std::vector chain = {base.storage};
    Extent size = base.size;
    for (int32_t level = found.base + 1; level <= found.last && found.mipmapComplete; ++level) {
        size = nextLevelSize(kind, size);
        found.mipmapComplete = matches(image(level), base, size) && isCubeComplete(level);
        chain.push_back(image(level).storage);
    }
    if (!found.mipmapComplete) chain.resize(1);
    const pipeline::LayerRange layers = kind == TextureKind::Volume ? pipeline::LayerRange{} : layersOf(found.base);
    found.chain = std::make_shared<pipeline::MipChain>(std::move(chain), layers);
    if (base.blocks) {
        std::vector<std::shared_ptr<pipeline::Image>> blocks(found.chain->levels().size());
        for (int32_t level = found.base; auto& each : blocks) each = image(level++).blocks;
        found.blockChain = std::make_shared<pipeline::MipChain>(std::move(blocks), found.chain->memory(), layers);
    }
    return levels_.emplace(std::move(found));
}

bool Texture::isComplete(const Context& context, const SamplerParameters& sampler) {
    using pipeline::Filter, pipeline::MipFilter;
    const Levels& range = levels();
    if (!range.baseImage) return false;
    if (isMultisample(kind)) return true;
    if (kind == kExternalKind && !suitsKind(kind, sampler)) return false;
    if (sampler.mip != MipFilter::None && !range.mipmapComplete) return false;
    const InternalFormat& format = *range.baseImage->format;
    // OES_depth_texture's unsized formats may be filtered.
    const bool plainEsDepth =
        context.isEs() && format.storage.hasDepth() && !sampler.compares && range.baseImage->isSized();
    if (!format.isInteger() && !plainEsDepth && !readsStencil(format)) return true;
    return sampler.magnify == Filter::Nearest && sampler.minify == Filter::Nearest && sampler.mip != MipFilter::Linear;
}

}  // namespace tessera::gl
