// The one table of internal formats.
#include "gl/pixel/internal_format.h"

#include <algorithm>
#include <array>

#include "gl/context.h"

namespace tessera::gl {
namespace {

using pipeline::Compression;
using enum pipeline::Channels;
using enum pipeline::Packing;
using enum pipeline::Encoding;
using enum InternalFormat::Trait;

constexpr uint16_t kLegacy = kCompatibility;
constexpr uint16_t kTarget = kEverywhere | kEsRenderable;
constexpr uint16_t kGeneric = kUnsized | kGenericCompressed;
constexpr uint16_t kListed = kEverywhere | kGeneralPurpose;
constexpr uint16_t kSliced = kEverywhere | kInVolumes;

constexpr InternalFormat kFormats[] = {
    // Unsized. ES picks a sized format from the client's type.
    {1, {Luminance, Bits8, Unorm}, kLegacy | kUnsized},
    {2, {LuminanceAlpha, Bits8, Unorm}, kLegacy | kUnsized},
    {3, {Rgb, Bits8, Unorm}, kLegacy | kUnsized},
    {4, {Rgba, Bits8, Unorm}, kLegacy | kUnsized},
    {GL_ALPHA, {Alpha, Bits8, Unorm}, kLegacy | kEs | kUnsized},
    {GL_LUMINANCE, {Luminance, Bits8, Unorm}, kLegacy | kEs | kUnsized},
    {GL_LUMINANCE_ALPHA, {LuminanceAlpha, Bits8, Unorm}, kLegacy | kEs | kUnsized},
    {GL_INTENSITY, {Intensity, Bits8, Unorm}, kLegacy | kUnsized},
    {GL_RED, {R, Bits8, Unorm}, kTarget | kUnsized},
    {GL_RG, {Rg, Bits8, Unorm}, kTarget | kUnsized},
    {GL_RGB, {Rgb, Bits8, Unorm}, kTarget | kUnsized},
    {GL_RGBA, {Rgba, Bits8, Unorm}, kTarget | kUnsized},
    {GL_SLUMINANCE, {Luminance, Bits8, Srgb}, kLegacy | kUnsized},
    {GL_SLUMINANCE_ALPHA, {LuminanceAlpha, Bits8, Srgb}, kLegacy | kUnsized},
    {GL_SRGB, {Rgb, Bits8, Srgb}, kDesktop | kUnsized},
    {GL_SRGB_ALPHA, {Rgba, Bits8, Srgb}, kDesktop | kUnsized},
    {GL_ALPHA_SNORM, {Alpha, Bits8, Snorm}, kLegacy | kUnsized},
    {GL_LUMINANCE_SNORM, {Luminance, Bits8, Snorm}, kLegacy | kUnsized},
    {GL_LUMINANCE_ALPHA_SNORM, {LuminanceAlpha, Bits8, Snorm}, kLegacy | kUnsized},
    {GL_INTENSITY_SNORM, {Intensity, Bits8, Snorm}, kLegacy | kUnsized},
    {GL_RED_SNORM, {R, Bits8, Snorm}, kDesktop | kUnsized},
    {GL_RG_SNORM, {Rg, Bits8, Snorm}, kDesktop | kUnsized},
    {GL_RGB_SNORM, {Rgb, Bits8, Snorm}, kDesktop | kUnsized},
    {GL_RGBA_SNORM, {Rgba, Bits8, Snorm}, kDesktop | kUnsized},
    {GL_DEPTH_COMPONENT, {Depth, Bits24, Unorm}, kTarget | kUnsized},
    {GL_DEPTH_STENCIL, {DepthStencil, Bits24, Unorm}, kTarget | kUnsized},
    {GL_STENCIL_INDEX, {Stencil, Bits8, Uint}, kDesktop | kUnsized},

    // Whole bytes.
    {GL_R8, {R, Bits8, Unorm}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RG8, {Rg, Bits8, Unorm}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RGB8, {Rgb, Bits8, Unorm}, kTarget | kReinterpretable},
    {GL_RGBA8, {Rgba, Bits8, Unorm}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_R16, {R, Bits16, Unorm}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RG16, {Rg, Bits16, Unorm}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RGB16, {Rgb, Bits16, Unorm}, kEverywhere | kReinterpretable},
    {GL_RGBA16, {Rgba, Bits16, Unorm}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_R8_SNORM, {R, Bits8, Snorm}, kTarget | kReinterpretable | kImageTexel},
    {GL_RG8_SNORM, {Rg, Bits8, Snorm}, kTarget | kReinterpretable | kImageTexel},
    {GL_RGB8_SNORM, {Rgb, Bits8, Snorm}, kEverywhere | kReinterpretable},
    {GL_RGBA8_SNORM, {Rgba, Bits8, Snorm}, kTarget | kReinterpretable | kImageTexel},
    {GL_R16_SNORM, {R, Bits16, Snorm}, kTarget | kReinterpretable | kImageTexel},
    {GL_RG16_SNORM, {Rg, Bits16, Snorm}, kTarget | kReinterpretable | kImageTexel},
    {GL_RGB16_SNORM, {Rgb, Bits16, Snorm}, kEverywhere | kReinterpretable},
    {GL_RGBA16_SNORM, {Rgba, Bits16, Snorm}, kTarget | kReinterpretable | kImageTexel},
    {GL_R16F, {R, Bits16, Float}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RG16F, {Rg, Bits16, Float}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RGB16F, {Rgb, Bits16, Float}, kTarget | kReinterpretable},
    {GL_RGBA16F, {Rgba, Bits16, Float}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_R32F, {R, Bits32, Float}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RG32F, {Rg, Bits32, Float}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RGB32F, {Rgb, Bits32, Float}, kEverywhere | kReinterpretable | kBufferTexel},
    {GL_RGBA32F, {Rgba, Bits32, Float}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_R8UI, {R, Bits8, Uint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RG8UI, {Rg, Bits8, Uint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RGB8UI, {Rgb, Bits8, Uint}, kEverywhere | kReinterpretable},
    {GL_RGBA8UI, {Rgba, Bits8, Uint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_R16UI, {R, Bits16, Uint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RG16UI, {Rg, Bits16, Uint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RGB16UI, {Rgb, Bits16, Uint}, kEverywhere | kReinterpretable},
    {GL_RGBA16UI, {Rgba, Bits16, Uint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_R32UI, {R, Bits32, Uint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RG32UI, {Rg, Bits32, Uint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RGB32UI, {Rgb, Bits32, Uint}, kEverywhere | kReinterpretable | kBufferTexel},
    {GL_RGBA32UI, {Rgba, Bits32, Uint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_R8I, {R, Bits8, Sint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RG8I, {Rg, Bits8, Sint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RGB8I, {Rgb, Bits8, Sint}, kEverywhere | kReinterpretable},
    {GL_RGBA8I, {Rgba, Bits8, Sint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_R16I, {R, Bits16, Sint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RG16I, {Rg, Bits16, Sint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RGB16I, {Rgb, Bits16, Sint}, kEverywhere | kReinterpretable},
    {GL_RGBA16I, {Rgba, Bits16, Sint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_R32I, {R, Bits32, Sint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RG32I, {Rg, Bits32, Sint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_RGB32I, {Rgb, Bits32, Sint}, kEverywhere | kReinterpretable | kBufferTexel},
    {GL_RGBA32I, {Rgba, Bits32, Sint}, kTarget | kReinterpretable | kBufferTexel | kImageTexel},
    {GL_SRGB8, {Rgb, Bits8, Srgb}, kEverywhere | kReinterpretable},
    {GL_SRGB8_ALPHA8, {Rgba, Bits8, Srgb}, kTarget | kReinterpretable},
    {GL_BGRA_EXT, {Rgba, Bits8, Unorm}, kEs | kEsRenderable},
    {kBgra8, {Rgba, Bits8, Unorm}, kEs | kEsRenderable},

    // Packed.
    {GL_RGB565, {Rgb, Bits565, Unorm}, kTarget},
    {GL_RGBA4, {Rgba, Bits4444, Unorm}, kTarget},
    {GL_RGB5_A1, {Rgba, Bits5551, Unorm}, kTarget},
    {GL_RGB10_A2, {Rgba, Bits1010102, Unorm}, kTarget | kReinterpretable | kImageTexel},
    {GL_RGB10_A2UI, {Rgba, Bits1010102, Uint}, kTarget | kReinterpretable | kImageTexel},
    {GL_R11F_G11F_B10F, {Rgb, Bits111110, Float}, kTarget | kReinterpretable | kImageTexel},
    {GL_RGB9_E5, {Rgb, Bits999Exponent5, Float}, kEverywhere | kReinterpretable},

    // Sizes that are rounded up.
    {GL_R3_G3_B2, {Rgb, Bits8, Unorm}, kDesktop},
    {GL_RGB4, {Rgb, Bits8, Unorm}, kDesktop},
    {GL_RGB5, {Rgb, Bits8, Unorm}, kDesktop},
    {GL_RGB10, {Rgb, Bits16, Unorm}, kEverywhere},
    {GL_RGB12, {Rgb, Bits16, Unorm}, kDesktop},
    {GL_RGBA2, {Rgba, Bits8, Unorm}, kDesktop},
    {GL_RGBA12, {Rgba, Bits16, Unorm}, kDesktop},
    {GL_ALPHA4, {Alpha, Bits8, Unorm}, kLegacy},
    {GL_ALPHA12, {Alpha, Bits16, Unorm}, kLegacy},
    {GL_LUMINANCE4, {Luminance, Bits8, Unorm}, kLegacy},
    {GL_LUMINANCE12, {Luminance, Bits16, Unorm}, kLegacy},
    {GL_LUMINANCE4_ALPHA4, {LuminanceAlpha, Bits8, Unorm}, kLegacy | kEs},
    {GL_LUMINANCE6_ALPHA2, {LuminanceAlpha, Bits8, Unorm}, kLegacy},
    {GL_LUMINANCE12_ALPHA4, {LuminanceAlpha, Bits16, Unorm}, kLegacy},
    {GL_LUMINANCE12_ALPHA12, {LuminanceAlpha, Bits16, Unorm}, kLegacy},
    {GL_INTENSITY4, {Intensity, Bits8, Unorm}, kLegacy},
    {GL_INTENSITY12, {Intensity, Bits16, Unorm}, kLegacy},

    // Alpha, luminance and intensity.
    {GL_ALPHA8, {Alpha, Bits8, Unorm}, kLegacy | kEs | kBufferTexel},
    {GL_LUMINANCE8, {Luminance, Bits8, Unorm}, kLegacy | kEs | kBufferTexel},
    {GL_LUMINANCE8_ALPHA8, {LuminanceAlpha, Bits8, Unorm}, kLegacy | kEs | kBufferTexel},
    {GL_INTENSITY8, {Intensity, Bits8, Unorm}, kLegacy | kBufferTexel},
    {GL_ALPHA16, {Alpha, Bits16, Unorm}, kLegacy | kBufferTexel},
    {GL_LUMINANCE16, {Luminance, Bits16, Unorm}, kLegacy | kBufferTexel},
    {GL_LUMINANCE16_ALPHA16, {LuminanceAlpha, Bits16, Unorm}, kLegacy | kBufferTexel},
    {GL_INTENSITY16, {Intensity, Bits16, Unorm}, kLegacy | kBufferTexel},
    {GL_ALPHA8_SNORM, {Alpha, Bits8, Snorm}, kLegacy},
    {GL_LUMINANCE8_SNORM, {Luminance, Bits8, Snorm}, kLegacy},
    {GL_LUMINANCE8_ALPHA8_SNORM, {LuminanceAlpha, Bits8, Snorm}, kLegacy},
    {GL_INTENSITY8_SNORM, {Intensity, Bits8, Snorm}, kLegacy},
    {GL_ALPHA16_SNORM, {Alpha, Bits16, Snorm}, kLegacy},
    {GL_LUMINANCE16_SNORM, {Luminance, Bits16, Snorm}, kLegacy},
    {GL_LUMINANCE16_ALPHA16_SNORM, {LuminanceAlpha, Bits16, Snorm}, kLegacy},
    {GL_INTENSITY16_SNORM, {Intensity, Bits16, Snorm}, kLegacy},
    {GL_ALPHA16F_ARB, {Alpha, Bits16, Float}, kLegacy | kBufferTexel},
    {GL_LUMINANCE16F_ARB, {Luminance, Bits16, Float}, kLegacy | kBufferTexel},
    {GL_LUMINANCE_ALPHA16F_ARB, {LuminanceAlpha, Bits16, Float}, kLegacy | kBufferTexel},
    {GL_INTENSITY16F_ARB, {Intensity, Bits16, Float}, kLegacy | kBufferTexel},
    {GL_ALPHA32F_ARB, {Alpha, Bits32, Float}, kLegacy | kBufferTexel},
    {GL_LUMINANCE32F_ARB, {Luminance, Bits32, Float}, kLegacy | kBufferTexel},
    {GL_LUMINANCE_ALPHA32F_ARB, {LuminanceAlpha, Bits32, Float}, kLegacy | kBufferTexel},
    {GL_INTENSITY32F_ARB, {Intensity, Bits32, Float}, kLegacy | kBufferTexel},
    {GL_ALPHA8UI_EXT, {Alpha, Bits8, Uint}, kLegacy | kBufferTexel},
    {GL_LUMINANCE8UI_EXT, {Luminance, Bits8, Uint}, kLegacy | kBufferTexel},
    {GL_LUMINANCE_ALPHA8UI_EXT, {LuminanceAlpha, Bits8, Uint}, kLegacy | kBufferTexel},
    {GL_INTENSITY8UI_EXT, {Intensity, Bits8, Uint}, kLegacy | kBufferTexel},
    {GL_ALPHA16UI_EXT, {Alpha, Bits16, Uint}, kLegacy | kBufferTexel},
    {GL_LUMINANCE16UI_EXT, {Luminance, Bits16, Uint}, kLegacy | kBufferTexel},
    {GL_LUMINANCE_ALPHA16UI_EXT, {LuminanceAlpha, Bits16, Uint}, kLegacy | kBufferTexel},
    {GL_INTENSITY16UI_EXT, {Intensity, Bits16, Uint}, kLegacy | kBufferTexel},
    {GL_ALPHA32UI_EXT, {Alpha, Bits32, Uint}, kLegacy | kBufferTexel},
    {GL_LUMINANCE32UI_EXT, {Luminance, Bits32, Uint}, kLegacy | kBufferTexel},
    {GL_LUMINANCE_ALPHA32UI_EXT, {LuminanceAlpha, Bits32, Uint}, kLegacy | kBufferTexel},
    {GL_INTENSITY32UI_EXT, {Intensity, Bits32, Uint}, kLegacy | kBufferTexel},
    {GL_ALPHA8I_EXT, {Alpha, Bits8, Sint}, kLegacy | kBufferTexel},
    {GL_LUMINANCE8I_EXT, {Luminance, Bits8, Sint}, kLegacy | kBufferTexel},
    {GL_LUMINANCE_ALPHA8I_EXT, {LuminanceAlpha, Bits8, Sint}, kLegacy | kBufferTexel},
    {GL_INTENSITY8I_EXT, {Intensity, Bits8, Sint}, kLegacy | kBufferTexel},
    {GL_ALPHA16I_EXT, {Alpha, Bits16, Sint}, kLegacy | kBufferTexel},
    {GL_LUMINANCE16I_EXT, {Luminance, Bits16, Sint}, kLegacy | kBufferTexel},
    {GL_LUMINANCE_ALPHA16I_EXT, {LuminanceAlpha, Bits16, Sint}, kLegacy | kBufferTexel},
    {GL_INTENSITY16I_EXT, {Intensity, Bits16, Sint}, kLegacy | kBufferTexel},
    {GL_ALPHA32I_EXT, {Alpha, Bits32, Sint}, kLegacy | kBufferTexel},
    {GL_LUMINANCE32I_EXT, {Luminance, Bits32, Sint}, kLegacy | kBufferTexel},
    {GL_LUMINANCE_ALPHA32I_EXT, {LuminanceAlpha, Bits32, Sint}, kLegacy | kBufferTexel},
    {GL_INTENSITY32I_EXT, {Intensity, Bits32, Sint}, kLegacy | kBufferTexel},
    {GL_SLUMINANCE8, {Luminance, Bits8, Srgb}, kLegacy},
    {GL_SLUMINANCE8_ALPHA8, {LuminanceAlpha, Bits8, Srgb}, kLegacy},

    // Depth and stencil.
    {GL_DEPTH_COMPONENT16, {Depth, Bits16, Unorm}, kTarget},
    {GL_DEPTH_COMPONENT24, {Depth, Bits24, Unorm}, kTarget},
    {GL_DEPTH_COMPONENT32, {Depth, Bits24, Unorm}, kDesktop},
    {GL_DEPTH_COMPONENT32F, {Depth, Bits32, Float}, kTarget},
    {GL_DEPTH24_STENCIL8, {DepthStencil, Bits24, Unorm}, kTarget},
    {GL_DEPTH32F_STENCIL8, {DepthStencil, Bits32, Float}, kTarget},
    {GL_STENCIL_INDEX1, {Stencil, Bits8, Uint}, kDesktop},
    {GL_STENCIL_INDEX4, {Stencil, Bits8, Uint}, kDesktop},
    {GL_STENCIL_INDEX8, {Stencil, Bits8, Uint}, kTarget},
    {GL_STENCIL_INDEX16, {Stencil, Bits8, Uint}, kDesktop},

    // Compressed.
    {GL_COMPRESSED_ALPHA, {Alpha, Bits8, Unorm}, kLegacy | kGeneric},
    {GL_COMPRESSED_LUMINANCE, {Luminance, Bits8, Unorm}, kLegacy | kGeneric},
    {GL_COMPRESSED_LUMINANCE_ALPHA, {LuminanceAlpha, Bits8, Unorm}, kLegacy | kGeneric},
    {GL_COMPRESSED_INTENSITY, {Intensity, Bits8, Unorm}, kLegacy | kGeneric},
    {GL_COMPRESSED_RED, {R, Bits8, Unorm}, kDesktop | kGeneric},
    {GL_COMPRESSED_RG, {Rg, Bits8, Unorm}, kDesktop | kGeneric},
    {GL_COMPRESSED_RGB, {Rgb, Bits8, Unorm}, kDesktop | kGeneric},
    {GL_COMPRESSED_RGBA, {Rgba, Bits8, Unorm}, kDesktop | kGeneric},
    {GL_COMPRESSED_SLUMINANCE, {Luminance, Bits8, Srgb}, kLegacy | kGeneric},
    {GL_COMPRESSED_SLUMINANCE_ALPHA, {LuminanceAlpha, Bits8, Srgb}, kLegacy | kGeneric},
    {GL_COMPRESSED_SRGB, {Rgb, Bits8, Srgb}, kDesktop | kGeneric},
    {GL_COMPRESSED_SRGB_ALPHA, {Rgba, Bits8, Srgb}, kDesktop | kGeneric},
    {GL_COMPRESSED_RGB_S3TC_DXT1_EXT, {Rgb, Bits8, Unorm}, kListed, Compression::Dxt1Rgb},
    {GL_COMPRESSED_SRGB_S3TC_DXT1_EXT, {Rgb, Bits8, Srgb}, kEverywhere, Compression::Dxt1Rgb},
    {GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, {Rgba, Bits8, Unorm}, kEverywhere, Compression::Dxt1Rgba},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT, {Rgba, Bits8, Srgb}, kEverywhere, Compression::Dxt1Rgba},
    {GL_COMPRESSED_RGBA_S3TC_DXT3_EXT, {Rgba, Bits8, Unorm}, kListed, Compression::Dxt3},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT, {Rgba, Bits8, Srgb}, kEverywhere, Compression::Dxt3},
    {GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, {Rgba, Bits8, Unorm}, kListed, Compression::Dxt5},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT, {Rgba, Bits8, Srgb}, kEverywhere, Compression::Dxt5},
    {GL_COMPRESSED_RED_RGTC1, {R, Bits8, Unorm}, kEverywhere, Compression::RgtcRed},
    {GL_COMPRESSED_SIGNED_RED_RGTC1, {R, Bits8, Snorm}, kEverywhere, Compression::RgtcSignedRed},
    {GL_COMPRESSED_RG_RGTC2, {Rg, Bits8, Unorm}, kEverywhere, Compression::RgtcRg},
    {GL_COMPRESSED_SIGNED_RG_RGTC2, {Rg, Bits8, Snorm}, kEverywhere, Compression::RgtcSignedRg},
    {GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, {Rgb, Bits16, Float}, kSliced, Compression::Bc6},
    {GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT, {Rgb, Bits16, Float}, kSliced, Compression::Bc6Signed},
    {GL_COMPRESSED_RGBA_BPTC_UNORM, {Rgba, Bits8, Unorm}, kSliced, Compression::Bc7},
    {GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM, {Rgba, Bits8, Srgb}, kSliced, Compression::Bc7},
    {GL_ETC1_RGB8_OES, {Rgb, Bits8, Unorm}, kEs, Compression::Etc2Rgb},
    {GL_COMPRESSED_RGB8_ETC2, {Rgb, Bits8, Unorm}, kListed, Compression::Etc2Rgb},
    {GL_COMPRESSED_SRGB8_ETC2, {Rgb, Bits8, Srgb}, kListed, Compression::Etc2Rgb},
    {GL_COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2, {Rgba, Bits8, Unorm}, kListed, Compression::Etc2PunchThrough},
    {GL_COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2, {Rgba, Bits8, Srgb}, kListed, Compression::Etc2PunchThrough},
    {GL_COMPRESSED_RGBA8_ETC2_EAC, {Rgba, Bits8, Unorm}, kListed, Compression::Etc2Rgba},
    {GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC, {Rgba, Bits8, Srgb}, kListed, Compression::Etc2Rgba},
    {GL_COMPRESSED_R11_EAC, {R, Bits16, Unorm}, kListed, Compression::EacRed},
    {GL_COMPRESSED_SIGNED_R11_EAC, {R, Bits16, Snorm}, kListed, Compression::EacSignedRed},
    {GL_COMPRESSED_RG11_EAC, {Rg, Bits16, Unorm}, kListed, Compression::EacRg},
    {GL_COMPRESSED_SIGNED_RG11_EAC, {Rg, Bits16, Snorm}, kListed, Compression::EacSignedRg},
};

// ASTC's names are in the order of its footprints.
constexpr auto kFormatsByName = [] {
    std::array<InternalFormat, std::size(kFormats) + size_t{2} * pipeline::kAstcFootprints> formats;
    auto* next = std::ranges::copy(kFormats, formats.data()).out;
    for (unsigned i = 0; i < pipeline::kAstcFootprints; ++i) {
        const auto after = [&](Compression first) {
            return static_cast<Compression>(static_cast<unsigned>(first) + i);
        };
        *next++ = {GL_COMPRESSED_RGBA_ASTC_4x4 + i, {Rgba, Bits16, Unorm}, kSliced, after(Compression::Astc4x4)};
        *next++ = {
            GL_COMPRESSED_SRGB8_ALPHA8_ASTC_4x4 + i, {Rgba, Bits8, Srgb}, kSliced, after(Compression::SrgbAstc4x4)};
    }
    std::sort(formats.begin(), formats.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
    return formats;
}();

}  // namespace

GLenum baseFormat(pipeline::Format format) {
    switch (format.channels) {
    case R: return GL_RED;
    case Rg: return GL_RG;
    case Rgb: return GL_RGB;
    case Rgba: return GL_RGBA;
    case Alpha: return GL_ALPHA;
    case Luminance: return GL_LUMINANCE;
    case LuminanceAlpha: return GL_LUMINANCE_ALPHA;
    case Intensity: return GL_INTENSITY;
    case Depth: return GL_DEPTH_COMPONENT;
    case Stencil: return GL_STENCIL_INDEX;
    case DepthStencil: return GL_DEPTH_STENCIL;
    case None: break;
    }
    return GL_NONE;
}

GLenum componentType(pipeline::Format format) {
    switch (format.encoding) {
    case Snorm: return GL_SIGNED_NORMALIZED;
    case Uint: return GL_UNSIGNED_INT;
    case Sint: return GL_INT;
    case Float: return GL_FLOAT;
    case Unorm:
    case Srgb: break;
    }
    return GL_UNSIGNED_NORMALIZED;
}

unsigned componentBits(pipeline::Format format, Component component) {
    const pipeline::TexelLayout layout = pipeline::layoutOf(format);
    const pipeline::Channels channels = format.channels;
    const bool luminance = channels == Luminance || channels == LuminanceAlpha;
    const auto firstFieldIf = [&](bool present) { return present ? layout.fields[0].bits : 0u; };
    switch (component) {
    case Component::Luminance: return firstFieldIf(luminance);
    case Component::Intensity: return firstFieldIf(channels == Intensity);
    case Component::Depth: return firstFieldIf(format.hasDepth());
    case Component::Stencil: return layout.stencil.bits;
    default: break;
    }
    if (format.hasDepth() || format.hasStencil() || channels == Intensity) return 0;
    if (luminance && component != Component::Alpha) return 0;
    return layout.fields[static_cast<size_t>(component)].bits;
}

unsigned componentBits(const InternalFormat& format, Component component) {
    const unsigned bits = componentBits(format.storage, component);
    if (format.compression == Compression::Dxt3 && component == Component::Alpha) return 4;
    return isAstc(format.compression) ? std::min(bits, 8u) : bits;
}

InternalFormat::Trait apiTrait(const Context& context) {
    return context.hasEsFormats() ? kEs : context.isCore() ? kCore : kCompatibility;
}

std::span<const InternalFormat> internalFormats() { return kFormatsByName; }

const InternalFormat* findInternalFormat(GLenum name) {
    const auto* found = std::partition_point(kFormatsByName.begin(), kFormatsByName.end(),
                                             [&](const InternalFormat& format) { return format.name < name; });
    return found != kFormatsByName.end() && found->name == name ? found : nullptr;
}

const InternalFormat* findInternalFormat(const Context& context, GLenum name) {
    const InternalFormat* format = findInternalFormat(name);
    return format && format->has(apiTrait(context)) ? format : nullptr;
}

bool isRenderable(const Context& context, const InternalFormat& format) {
    if (context.isEs()) return format.has(kEsRenderable);
    return !format.isCompressed() && !format.has(kGenericCompressed);
}

bool isAttachmentFormat(const Context& context, const InternalFormat& format) {
    const bool isComponentCount = format.name <= 4;
    if (isComponentCount || (context.isEs() && format.has(kUnsized))) return false;
    return isRenderable(context, format);
}

bool isBufferFormat(const Context& context, const InternalFormat& format) {
    return format.has(kBufferTexel) && (context.isCompatibility() || format.has(kCore));
}

int32_t maxSamples(const Context& context, const InternalFormat& format) {
    return context.isEs() && context.version < 31 && format.isInteger() ? 0
                                                                        : static_cast<int32_t>(pipeline::kMaxSamples);
}

const InternalFormat& sizedFormatOf(pipeline::Format storage) {
    const auto* found = std::find_if(std::begin(kFormats), std::end(kFormats), [&](const InternalFormat& format) {
        return format.storage == storage && !format.has(kUnsized);
    });
    return found != std::end(kFormats) ? *found : *findInternalFormat(GL_RGBA8);
}

}  // namespace tessera::gl
