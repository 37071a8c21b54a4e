// Versions, profiles and extensions: which language a shader is written in, and what that language has.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "languages/glsl/compiler.h"

namespace tessera::glsl {

using pipeline::Stage;

namespace extension {
constexpr ExtensionSet kBitEncoding = 1 << 0;
constexpr ExtensionSet kCompatibility = 1 << 1;
constexpr ExtensionSet kDrawBuffers = 1 << 2;
constexpr ExtensionSet kDrawBuffersEs = 1 << 3;
constexpr ExtensionSet kDrawInstanced = 1 << 4;
constexpr ExtensionSet kDrawInstancedEs = 1 << 5;
constexpr ExtensionSet kEs2Compatibility = 1 << 6;
constexpr ExtensionSet kEs3Compatibility = 1 << 7;
constexpr ExtensionSet kExplicitAttribLocation = 1 << 8;
constexpr ExtensionSet kExplicitUniformLocation = 1 << 9;
constexpr ExtensionSet kFragDepth = 1 << 10;
constexpr ExtensionSet kFragmentCoordConventions = 1 << 11;
constexpr ExtensionSet k420Pack = 1 << 12;
constexpr ExtensionSet kPacking = 1 << 13;
constexpr ExtensionSet kStandardDerivatives = 1 << 14;
constexpr ExtensionSet kTexture3D = 1 << 15;
constexpr ExtensionSet kTextureArray = 1 << 16;
constexpr ExtensionSet kTextureLod = 1 << 17;
constexpr ExtensionSet kTextureMultisample = 1 << 18;
constexpr ExtensionSet kTextureRectangle = 1 << 19;
constexpr ExtensionSet kUniformBufferObject = 1 << 20;
constexpr ExtensionSet kDualSource = 1 << 21;
constexpr ExtensionSet kNoPerspective = 1 << 22;
constexpr ExtensionSet kTextureLodEs = 1 << 23;
constexpr ExtensionSet kDebugPrintf = ExtensionSet{1} << 63;  // no context lists it, and all have it
}  // namespace extension

constexpr uint16_t kNever = 1000;

// A feature is there from a version of each language on, or wherever one of the extensions is enabled.
struct Availability {
    uint16_t desktop = kNever, es = kNever;
    ExtensionSet extensions = 0;
    bool compatibilityOnly = false;
    uint16_t removedFromEs = kNever;
};

constexpr Availability kEverywhere = {110, 100};
constexpr Availability kDesktop = {110};
constexpr Availability kCompatibilityOnly = {.desktop = 110, .compatibilityOnly = true};
constexpr Availability kBeforeEs300 = {.desktop = 110, .es = 100, .removedFromEs = 300};
constexpr Availability kSince120 = {120, 300};
constexpr Availability kSince130 = {130, 300};
constexpr Availability kSince420 = {420, kNever, extension::k420Pack};
constexpr Availability kUniformBlocks = {140, 300, extension::kUniformBufferObject};

// A set of stages.
constexpr uint8_t stageBit(Stage stage) { return static_cast<uint8_t>(1 << static_cast<unsigned>(stage)); }
constexpr uint8_t kInVertex = stageBit(Stage::Vertex), kInGeometry = stageBit(Stage::Geometry);
constexpr uint8_t kInFragment = stageBit(Stage::Fragment), kInAllStages = kInVertex | kInGeometry | kInFragment;
std::string_view stageName(Stage stage);

struct Language {
    Stage stage = Stage::Vertex;
    uint16_t version = 110;
    bool es = false, compatibility = true;
    bool allInvariant = false;  // by a #pragma. It matters only for matching, as every output is invariant in any case
    ExtensionSet enabled = 0;
    ExtensionSet warned = 0;  // enabled, but each use gets a warning

    bool hasInCore(const Availability& feature) const {
        if (es) return version >= feature.es && version < feature.removedFromEs;
        return version >= feature.desktop && (compatibility || !feature.compatibilityOnly);
    }
    bool has(const Availability& feature) const {
        return hasInCore(feature) || ((feature.extensions & enabled) != 0 && (!es || version < feature.removedFromEs));
    }
    bool isIn(uint8_t stages) const { return (stages & stageBit(stage)) != 0; }

    std::string name() const;
    // Such as "needs GLSL 1.30, but this is GLSL 1.10".
    std::string explainAbsence(const Availability& feature) const;
};

// An extension that #extension can name.
struct Extension {
    std::string_view name;
    ExtensionSet bit;
    Availability languages;
};

std::span<const Extension> knownExtensions();

}  // namespace tessera::glsl
