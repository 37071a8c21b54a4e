// Mipmap generation, on request and automatic.
#include <algorithm>

#include "gl/texture/blocks.h"
#include "gl/texture/borders.h"
#include "gl/texture/decoding.h"
#include "gl/texture/specification.h"

namespace tessera::gl {
namespace {

bool canDownsample(const Context& context, const StoredImage& base) {
    const InternalFormat& format = *base.format;
    if (format.isInteger() || format.storage.hasStencil()) return false;
    return !context.isEs() || (format.isColor() && (!base.isSized() || isRenderable(context, format)));
}

// From the level given, which is the base, for its face or for all.
void generate(Context& context, const TextureLevel& base) {
    Texture& texture = base.texture;
    decodeImages(context, texture);
    ImageSpecification specification = base.image();
    const int32_t count = levelCountOf(texture.kind, specification.size);
    const int32_t limit = texture.isImmutable() ? texture.levels().last : texture.parameters().maxLevel;
    const int32_t last = std::min(base.level + count - 1, limit);
    for (int32_t level = base.level + 1; level <= last; ++level) {
        const TextureLevel made = {texture, level, base.face, base.allFaces};
        specification.size = nextLevelSize(texture.kind, specification.size);
        for (int32_t face = 0; face < texture.faceCount(); ++face) {
            const StoredImage& old = texture.image(level, face);
            const bool ready = old.format == specification.format && old.size == specification.size &&
                               old.border == specification.border;
            if (!ready && (base.allFaces || face == base.face)) texture.specify(context, level, face, specification);
        }
        context.blitter.downsample(texture.kind, texture.image(level - 1, base.face).attachment(),
                                   made.image().attachment(),
                                   static_cast<uint32_t>(made.image().arrange(made.size()).depth));
        if (specification.border != 0) downsampleBorder(context, made);
    }
    // Only now, so that no level inherits the losses of the one before.
    for (int32_t level = base.level + 1; level <= last && specification.format->isCompressed(); ++level) {
        const TextureLevel made = {texture, level, base.face, base.allFaces};
        compressTexels(context, made, {}, made.size());
    }
}

void generateOnRequest(Context& context, Texture& texture) {
    const bool isCube = texture.kind == TextureKind::Cube;
    const TextureLevel base = {texture, texture.levels().base, 0, isCube};
    if (!texture.levels().baseImage) {
        require(!isCube, GL_INVALID_OPERATION, "the faces of the cube map's base level differ or are missing");
        if (!context.isEs()) return;
        require(base.image().format, GL_INVALID_OPERATION, "the base level has not been specified");
    }
    require(canDownsample(context, base.image()), GL_INVALID_OPERATION, "mipmaps cannot be generated for format {}",
            Enum{base.image().requested});
    if (texture.levels().baseImage) generate(context, base);
}

}  // namespace

void updateAutomaticMipmaps(Context& context, const TextureLevel& level) {
    const TextureParameters& parameters = level.texture.parameters();
    if (parameters.generatesMipmaps && level.level == parameters.baseLevel && canDownsample(context, level.image())) {
        generate(context, level);
    }
}

void GenerateMipmap(Context& context, GLenum target) {
    const Target found = findTarget(context, target);
    requireEnum(found.isBindable() && hasMipmaps(found.kind), target, "target with mipmaps");
    generateOnRequest(context, boundTexture(context, found.kind));
}

void GenerateTextureMipmap(Context& context, GLuint texture) {
    Texture& object = namedTexture(context, texture);
    require(hasMipmaps(object.kind), GL_INVALID_OPERATION, "a {} texture has no mipmaps", Enum{targetOf(object.kind)});
    generateOnRequest(context, object);
}

}  // namespace tessera::gl
