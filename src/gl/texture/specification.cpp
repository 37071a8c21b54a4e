// Validation of new images and of boxes within images.
#include "gl/texture/specification.h"

#include "gl/texture/blocks.h"
#include "gl/texture/units.h"

namespace tessera::gl {
namespace {

void requireInsideLevel(const TextureLevel& level, Offset offset, Extent size) {
    const Extent whole = level.size();
    require(liesInside(offset, size, whole, level.border()), GL_INVALID_VALUE,
            "{}x{}x{} texels at ({}, {}, {}) do not lie inside the image of {}x{}x{}", size.width, size.height,
            size.depth, offset.x, offset.y, offset.z, whole.width, whole.height, whole.depth);
}

}  // namespace

NewImage::NewImage(Context& context, unsigned dimensions, GLenum target, GLint level, Extent size, GLint border)
    : context_(context), target_(findTarget(context, target)), level_(level), border_(border), size_(size) {
    const TextureKind kind = target_.kind;
    requireEnum(target_.namesImage() && dimensionsOf(kind) == dimensions && !isMultisample(kind), target,
                "target for this command");
    requireLevel(kind, level);
    requireSize(size);
    require(border == 0 || (border == 1 && context.isCompatibility() && kind != TextureKind::Rectangle),
            GL_INVALID_VALUE, "the border cannot be {}", border);
    size_ = grown(size, origin());
}

Offset NewImage::origin() const { return borderOf(target_.kind, -border_); }

std::optional<TextureLevel> NewImage::specify(GLenum requested, const InternalFormat& format) const {
    const TextureKind kind = target_.kind;
    requireSuitsTarget(kind, format);
    require(border_ == 0 || !format.isCompressed(), GL_INVALID_OPERATION, "a compressed image cannot have a border");
    const ImageSpecification specification = {&format, requested, size_, border_};
    if (target_.isProxy) {
        const bool fits = isValidSize(kind, level_, size_) && context_.device.canHold(shapeOf(kind, specification));
        context_.texture->proxy(kind)[static_cast<size_t>(level_)] = fits ? specification : ImageSpecification{};
        return std::nullopt;
    }
    requireValidSize(kind, level_, size_);
    Texture& texture = boundTexture(context_, kind);
    requireMutable(texture);
    texture.specify(context_, level_, target_.face, specification);
    return TextureLevel{texture, level_, target_.face};
}

void requireSize(Extent size) {
    require(size.width >= 0 && size.height >= 0 && size.depth >= 0, GL_INVALID_VALUE, "the size {}x{}x{} is negative",
            size.width, size.height, size.depth);
}

GLenum targetFault(TextureKind kind, const InternalFormat& format) {
    using enum TextureKind;
    if (kind == Volume) {
        const bool suits = format.isCompressed() ? format.has(InternalFormat::kInVolumes) : format.isColor();
        return suits ? GL_NO_ERROR : GL_INVALID_OPERATION;
    }
    if (!format.isCompressed() || kind == Plane || kind == Cube) return GL_NO_ERROR;
    if (kind != PlaneArray && kind != CubeArray) return GL_INVALID_ENUM;
    return format.name != GL_ETC1_RGB8_OES ? GL_NO_ERROR : GL_INVALID_OPERATION;
}

void requireSuitsTarget(TextureKind kind, const InternalFormat& format) {
    const GLenum fault = targetFault(kind, format);
    require(fault == GL_NO_ERROR, fault, "a {} texture cannot have format {}", Enum{targetOf(kind)}, Enum{format.name});
}

void requireMutable(const Texture& texture) {
    require(!texture.isImmutable(), GL_INVALID_OPERATION, "texture {} has immutable storage", texture.name);
}

bool isValidSize(TextureKind kind, int32_t level, Extent size) {
    Extent limit = maxSizeOf(kind);
    for (int32_t i = 0; i < level; ++i) limit = nextLevelSize(kind, limit);
    if (kind == TextureKind::CubeArray && size.depth % kCubeFaces != 0) return false;
    return liesInside({}, size, limit, {}) && (!isCube(kind) || size.width == size.height);
}

void requireValidSize(TextureKind kind, int32_t level, Extent size) {
    require(isValidSize(kind, level, size), GL_INVALID_VALUE, "level {} of a {} texture cannot be {}x{}x{}", level,
            Enum{targetOf(kind)}, size.width, size.height, size.depth);
}

int32_t grantedSamples(const Context& context, const InternalFormat& format, GLsizei samples) {
    const int32_t limit = maxSamples(context, format);
    require(samples <= limit, GL_INVALID_OPERATION, "{} samples are more than the {} that {} can have", samples, limit,
            Enum{format.name});
    return samplesFor(samples);
}

bool liesInside(Offset offset, Extent size, Extent imageSize, Offset border) {
    const auto fits = [](int64_t start, int64_t length, int64_t limit, int64_t margin) {
        return length >= 0 && start >= -margin && start + length <= limit + margin;
    };
    return fits(offset.x, size.width, imageSize.width, border.x) &&
           fits(offset.y, size.height, imageSize.height, border.y) &&
           fits(offset.z, size.depth, imageSize.depth, border.z);
}

void requireSubImage(const TextureLevel& level, Offset offset, Extent size) {
    requireSize(size);
    const InternalFormat* format = level.image().format;
    require(format != nullptr, GL_INVALID_OPERATION, "level {} of texture {} has not been specified", level.level,
            level.texture.name);
    requireInsideLevel(level, offset, size);
    require(format->name != GL_ETC1_RGB8_OES, GL_INVALID_OPERATION, "an ETC1 image can only be replaced whole");
    require(!format->isCompressed() || coversWholeBlocks(*format, offset, size, level.size()), GL_INVALID_OPERATION,
            "{}x{} texels at ({}, {}) are not whole blocks", size.width, size.height, offset.x, offset.y);
}

void requireReadableBox(const TextureLevel& level, Offset offset, Extent size) {
    requireSize(size);
    require(offset.x >= 0 && offset.y >= 0 && offset.z >= 0, GL_INVALID_VALUE, "the offset ({}, {}, {}) is negative",
            offset.x, offset.y, offset.z);
    requireInsideLevel(level, offset, size);
}

void texelsChanged(Context& context, const TextureLevel& level, Offset offset, Extent size) {
    if (size.empty()) return;
    if (level.image().format->isCompressed()) compressTexels(context, level, offset, size);
    updateAutomaticMipmaps(context, level);
}

}  // namespace tessera::gl
