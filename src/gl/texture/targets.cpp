// The table of texture targets.
#include "gl/texture/targets.h"

#include "gl/texture/units.h"

namespace tessera::gl {
namespace {

struct KindRow {
    GLenum target, proxy, binding;
    unsigned dimensions;
    Extent maxSize;
    bool inEs = false;
};

constexpr int32_t kMax = kMaxTextureSize;

// In the order of TextureKind.
constexpr KindRow kKinds[kTextureKindCount] = {
    {GL_NONE, GL_NONE, GL_NONE, 0, {}},
    {GL_TEXTURE_1D, GL_PROXY_TEXTURE_1D, GL_TEXTURE_BINDING_1D, 1, {kMax}},
    {GL_TEXTURE_2D, GL_PROXY_TEXTURE_2D, GL_TEXTURE_BINDING_2D, 2, {kMax, kMax}, true},
    {GL_TEXTURE_3D,
     GL_PROXY_TEXTURE_3D,
     GL_TEXTURE_BINDING_3D,
     3,
     {kMax3dTextureSize, kMax3dTextureSize, kMax3dTextureSize},
     true},
    {GL_TEXTURE_CUBE_MAP, GL_PROXY_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP, 2, {kMax, kMax}, true},
    {GL_TEXTURE_RECTANGLE, GL_PROXY_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE, 2, {kMax, kMax}},
    {GL_TEXTURE_1D_ARRAY, GL_PROXY_TEXTURE_1D_ARRAY, GL_TEXTURE_BINDING_1D_ARRAY, 2, {kMax, kMaxArrayLayers}},
    {GL_TEXTURE_2D_ARRAY,
     GL_PROXY_TEXTURE_2D_ARRAY,
     GL_TEXTURE_BINDING_2D_ARRAY,
     3,
     {kMax, kMax, kMaxArrayLayers},
     true},
    {GL_TEXTURE_2D_MULTISAMPLE,
     GL_PROXY_TEXTURE_2D_MULTISAMPLE,
     GL_TEXTURE_BINDING_2D_MULTISAMPLE,
     2,
     {kMax, kMax},
     true},
    {GL_TEXTURE_2D_MULTISAMPLE_ARRAY,
     GL_PROXY_TEXTURE_2D_MULTISAMPLE_ARRAY,
     GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY,
     3,
     {kMax, kMax, kMaxArrayLayers},
     true},
    {GL_TEXTURE_BUFFER, GL_NONE, GL_TEXTURE_BINDING_BUFFER, 0, {kMaxBufferTexels}, true},
    {GL_TEXTURE_CUBE_MAP_ARRAY,
     GL_PROXY_TEXTURE_CUBE_MAP_ARRAY,
     GL_TEXTURE_BINDING_CUBE_MAP_ARRAY,
     3,
     {kMax, kMax, kMaxArrayLayers},
     true},
    {GL_TEXTURE_EXTERNAL_OES, GL_NONE, GL_TEXTURE_BINDING_EXTERNAL_OES, 0, {kMax, kMax}, true},
};

const KindRow& rowOf(TextureKind kind) { return kKinds[static_cast<size_t>(kind)]; }

bool takesImages(TextureKind kind) { return dimensionsOf(kind) != 0 && !isMultisample(kind); }

}  // namespace

Target findTarget(const Context& context, GLenum target) {
    if (const GLenum face = target - GL_TEXTURE_CUBE_MAP_POSITIVE_X; face < GLenum{kCubeFaces}) {
        return {.kind = TextureKind::Cube, .face = static_cast<int32_t>(face), .isFace = true};
    }
    for (size_t index = 1; index < kTextureKindCount; ++index) {
        const KindRow& row = kKinds[index];
        const auto kind = static_cast<TextureKind>(index);
        if (target == row.target && (context.isEs() ? row.inEs : kind != kExternalKind)) return {.kind = kind};
        if (target == row.proxy && target != GL_NONE && !context.isEs()) return {.kind = kind, .isProxy = true};
    }
    return {};
}

GLenum targetOf(TextureKind kind) { return rowOf(kind).target; }

TextureKind kindOfBindingQuery(GLenum name) {
    for (size_t index = 1; index < kTextureKindCount; ++index) {
        if (name == kKinds[index].binding) return static_cast<TextureKind>(index);
    }
    return TextureKind::None;
}

unsigned dimensionsOf(TextureKind kind) { return rowOf(kind).dimensions; }

Extent maxSizeOf(TextureKind kind) { return rowOf(kind).maxSize; }

void requireLevel(TextureKind kind, GLint level) {
    const int32_t count = levelCountOf(kind, maxSizeOf(kind));
    require(level >= 0 && level < count, GL_INVALID_VALUE, "level {} is outside 0 to {}, the range of {}", level,
            count - 1, Enum{targetOf(kind)});
}

Texture& boundTexture(Context& context, TextureKind kind) {
    const TextureState& state = *context.texture;
    return state.units[state.activeUnit].texture(kind);
}

Texture& namedTexture(Context& context, GLuint name) { return context.shared->textures.get(name, "texture"); }

Offset borderOf(TextureKind kind, int32_t border) {
    const bool isLine = kind == TextureKind::Line || kind == TextureKind::LineArray;
    return {border, isLine ? 0 : border, kind == TextureKind::Volume ? border : 0};
}

Extent TextureLevel::size() const {
    const Extent size = image().size;
    return {size.width, size.height, allFaces ? kCubeFaces : size.depth};
}

Offset TextureLevel::border() const { return borderOf(texture.kind, image().border); }

TextureLevel boundLevel(Context& context, GLenum target, GLint level, unsigned dimensions) {
    const Target found = findTarget(context, target);
    requireEnum(found.namesImage() && !found.isProxy && takesImages(found.kind) &&
                    (dimensions == 0 || dimensions == dimensionsOf(found.kind)),
                target, "target for this command");
    requireLevel(found.kind, level);
    return {boundTexture(context, found.kind), level, found.face};
}

TextureLevel namedLevel(Context& context, GLuint name, GLint level, unsigned dimensions) {
    Texture& texture = namedTexture(context, name);
    const bool isCube = texture.kind == TextureKind::Cube;
    require(takesImages(texture.kind) && (dimensions == 0 || dimensions == (isCube ? 3 : dimensionsOf(texture.kind))),
            GL_INVALID_OPERATION, "this command does not take a {} texture", Enum{targetOf(texture.kind)});
    requireLevel(texture.kind, level);
    require(!isCube || texture.isCubeComplete(level), GL_INVALID_OPERATION,
            "the faces of the cube map's level {} differ or are missing", level);
    return {texture, level, 0, isCube};
}

}  // namespace tessera::gl
