// Texture objects: their parameters, their images, and whether those make a complete whole.
#pragma once

#include <optional>

#include "gl/texture/sampler.h"
#include "gl/texture/stored_image.h"

namespace tessera::gl {

using pipeline::TextureKind, pipeline::isCube, pipeline::isMultisample;

// GL_TEXTURE_EXTERNAL_OES has bindings of its own, and is a plane to the pipeline.
constexpr TextureKind kExternalKind{static_cast<uint8_t>(TextureKind::CubeArray) + 1};
constexpr TextureKind sampledKind(TextureKind kind) { return kind == kExternalKind ? TextureKind::Plane : kind; }

constexpr unsigned kTextureKindCount = static_cast<unsigned>(kExternalKind) + 1;
constexpr int32_t kCubeFaces = 6;
constexpr size_t kWholeBuffer = ~size_t{0};

// Whether a level has parts that can be attached one by one: layers, slices or faces.
constexpr bool hasLayers(TextureKind kind) {
    using enum TextureKind;
    return kind == LineArray || kind == PlaneArray || kind == MultisampleArray || kind == Volume || isCube(kind);
}

constexpr bool hasMipmaps(TextureKind kind) {
    return kind != TextureKind::Rectangle && kind != TextureKind::Buffer && kind != kExternalKind &&
           !isMultisample(kind);
}

struct TextureParameters {
    SamplerParameters sampler;
    int32_t baseLevel = 0, maxLevel = 1000;
    std::array<pipeline::Swizzle, 4> swizzle = pipeline::SamplerMode{}.swizzle;
    GLenum depthMode = GL_RED;
    bool readsStencil = false;  // if the format has depth too
    bool generatesMipmaps = false;
    float priority = 1;
    std::array<int32_t, 4> crop = {};  // what glDrawTex shows: x, y, width and height
};

using TextureList = std::vector<std::weak_ptr<Texture>>;

struct Texture : Object {
    Texture(GLuint objectName, TextureKind textureKind, Api api);

    // What the images and the range of levels allow.
    struct Levels {
        int32_t base = 0, last = 0;              // the range of a whole mipmap
        const StoredImage* baseImage = nullptr;  // null unless it, and in a cube map every face, is there
        bool mipmapComplete = false;
        std::shared_ptr<pipeline::MipChain> chain;       // the whole mipmap if it is complete, and else the base
        std::shared_ptr<pipeline::MipChain> blockChain;  // the same levels, if they are compressed
    };
    const Levels& levels() { return levels_ ? *levels_ : findLevels(); }
    bool isComplete(const Context& context, const SamplerParameters& sampler);

    int32_t faceCount() const { return kind == TextureKind::Cube ? kCubeFaces : 1; }
    // An unspecified image, for a level outside those there are.
    const StoredImage& image(int32_t level, int32_t face = 0) const;
    // For a change to the contents of an image that has storage.
    StoredImage& contents(int32_t level, int32_t face) { return images_[indexOf(level, face)]; }
    // Where a level that is not empty lies in its storage, with all its faces.
    pipeline::LayerRange layersOf(int32_t level) const;
    bool isCubeComplete(int32_t level) const;  // true for any other kind whose level is not empty

    // Gives the image storage, whose contents are unspecified. Fails with GL_OUT_OF_MEMORY.
    void specify(Context& context, int32_t level, int32_t face, const ImageSpecification& specification);
    void replace(Context& context, int32_t level, int32_t face, StoredImage image);
    void dropImages(Context& context);

    bool isImmutable() const { return immutableLevels_ != 0; }
    int32_t immutableLevels() const { return immutableLevels_; }
    int32_t immutableLayers() const;  // faces count, and a volume's slices do not
    void makeImmutable(Context& context, int32_t levelCount);
    // After a write to the blocks of one of its images, which views may share.
    void outdateViews(Context& context, const StoredImage& changed) const;
    bool readsStencil(const InternalFormat& format) const {
        return format.storage.hasStencil() && (parameters_.readsStencil || !format.storage.hasDepth());
    }

    const TextureParameters& parameters() const { return parameters_; }
    void setParameters(Context& context, const TextureParameters& parameters);

    const TextureKind kind;
    std::shared_ptr<Buffer> buffer;  // these four are a buffer texture's
    size_t bufferOffset = 0, bufferSize = kWholeBuffer;
    const InternalFormat* bufferFormat = nullptr;

    // Where a view begins in the immutable storage that it shares, and how many levels that has.
    struct Window {
        int32_t firstLevel = 0, firstLayer = 0, storedLevels = 0;
    } window;
    std::shared_ptr<TextureList> blockSharers;  // a compressed texture and its views, if it has any

    // Copies of the mipmap with its border around it, by SamplerMode::borderAxes. A change to texels outdates them.
    std::array<std::shared_ptr<pipeline::MipChain>, 8> borderedChains;
    int32_t borderedChainsBase = 0;  // the level that they begin with
    bool borderedChainsAreCurrent = false;

    bool mayAwaitDecoding = false;  // some image of it
    uint64_t pixelsFromBlocks = 0;  // roughly how many have been drawn while it did

private:
    size_t indexOf(int32_t level, int32_t face) const { return static_cast<size_t>(level) * faceCount() + face; }
    const StoredImage* reusableImage(int32_t level, const pipeline::ImageShape& shape) const;
    void giveBlocks(Context& context, int32_t level, StoredImage& image) const;
    const Levels& findLevels();
    void forgetLevels(Context& context);

    TextureParameters parameters_;
    std::vector<StoredImage> images_;
    int32_t immutableLevels_ = 0;
    std::optional<Levels> levels_;
};

// Whether a texture of this kind can have these filters and wrap modes.
bool suitsKind(TextureKind kind, const SamplerParameters& sampler);

// What a buffer texture reads of its buffer's present storage.
pipeline::BufferRange bufferTexels(const Texture& texture);

// Array layers are not halved.
Extent nextLevelSize(TextureKind kind, Extent size);
// Of a whole mipmap with this base.
int32_t levelCountOf(TextureKind kind, Extent size);
pipeline::ImageShape shapeOf(TextureKind kind, const ImageSpecification& specification);

}  // namespace tessera::gl
