// Texture units, and what draws and the fixed-function stages ask of them.
#pragma once

#include <span>
#include <vector>

#include "gl/texture/image_units.h"

namespace tessera::gl {

// What a draw's texture bindings and the fixed-function fragment stage are worked out from.
constexpr uint32_t kTexturingChanged = dirty::kTextures | dirty::kFixedFragment;

// One entry of DrawState::textures that a shader samples, or accesses as an image.
struct TextureUse {
    uint8_t index = 0, unit = 0;
    TextureKind kind = TextureKind::None;
    pipeline::Encoding result = pipeline::Encoding::Float;  // or Sint or Uint
    bool shadow = false;
    bool scalarComparison = false;  // as in GLSL 1.30, where a depth mode of GL_ALPHA must not hide the result
    bool isImage = false;           // and so `unit` is an image unit
    bool operator==(const TextureUse&) const = default;
};

enum class TextureUser : uint8_t { Program, FixedFunction };

// Replaces one user's list, and marks dirty::kTextures if it differs.
void setTextureUses(Context& context, TextureUser user, std::span<const TextureUse> uses);

struct TextureUnit {
    std::array<std::shared_ptr<Texture>, kTextureKindCount> bound;  // by kind, and never null but for None
    std::shared_ptr<Sampler> sampler;
    float lodBias = 0;  // glTexEnv's; whoever writes it marks dirty::kTextures

    Texture& texture(TextureKind kind) const { return *bound[static_cast<size_t>(kind)]; }
};

using ProxyLevels = std::array<ImageSpecification, pipeline::kMaxLevels>;

struct TextureState {
    unsigned activeUnit = 0;
    unsigned unitsInUse = 1;  // the others hold default textures alone
    std::array<TextureUnit, kMaxTextureUnits> units;
    std::vector<ImageUnit> imageUnits;  // up to the last that has been named
    std::array<std::shared_ptr<Texture>, kTextureKindCount> defaults;
    std::array<ProxyLevels, kTextureKindCount> proxies;
    std::array<std::vector<TextureUse>, 2> uses;  // by TextureUser

    ProxyLevels& proxy(TextureKind kind) { return proxies[static_cast<size_t>(kind)]; }
};

// What fixed function samples on a unit.
struct EnabledTexture {
    TextureKind kind = TextureKind::None;  // None if the unit is off, or its texture incomplete
    GLenum baseFormat = GL_NONE;           // of a depth texture, its depth mode
    bool compares = false;
};
// `enabledKinds` has bit 1 << kind for each target that is enabled.
EnabledTexture enabledTexture(Context& context, unsigned unit, uint32_t enabledKinds);

// The part of GL_TEXTURE_BIT that lies here: the active unit, bindings, the parameters of what is bound, and biases.
struct TextureAttributes;
std::shared_ptr<const TextureAttributes> saveTextureAttributes(Context& context);
void restoreTextureAttributes(Context& context, const TextureAttributes& attributes);

}  // namespace tessera::gl
