// The internal formats of textures and renderbuffers, and how each is stored.
#pragma once

#include <cstdint>
#include <span>

#include "gl/enums.h"
#include "pipeline/formats/compression.h"
#include "pipeline/formats/format.h"

namespace tessera::gl {

struct Context;

// EXT_texture_format_BGRA8888 gained this name after the registry that Debian ships.
constexpr GLenum kBgra8 = 0x93a1;

struct InternalFormat {
    enum Trait : uint16_t {
        kCore = 1,  // where the name is valid
        kCompatibility = 2,
        kEs = 4,
        kDesktop = kCore | kCompatibility,
        kEverywhere = kDesktop | kEs,
        kEsRenderable = 8,
        kUnsized = 16,
        kGenericCompressed = 32,  // stored uncompressed
        kReinterpretable = 64,    // its bits may be read as any other such format of its size
        kBufferTexel = 128,       // valid for buffer textures and glClearBufferData
        kGeneralPurpose = 256,    // listed in GL_COMPRESSED_TEXTURE_FORMATS
        kInVolumes = 512,         // compressed, and yet valid for 3D textures, whose slices have blocks of their own
        kImageTexel = 1024,       // valid for image units
    };

    GLenum name = GL_NONE;
    pipeline::Format storage;
    uint16_t traits = 0;
    pipeline::Compression compression = pipeline::Compression::None;

    bool has(Trait trait) const { return (traits & trait) != 0; }
    bool isCompressed() const { return compression != pipeline::Compression::None; }
    pipeline::BlockShape block() const { return pipeline::blockShape(compression); }
    bool isColor() const { return !storage.hasDepth() && !storage.hasStencil(); }
    bool isInteger() const { return isColor() && storage.isInteger(); }
};

// GL_RGBA, GL_LUMINANCE, GL_DEPTH_STENCIL...
GLenum baseFormat(pipeline::Format format);
// GL_UNSIGNED_NORMALIZED, GL_FLOAT, GL_INT...
GLenum componentType(pipeline::Format format);

enum class Component : uint8_t { Red, Green, Blue, Alpha, Luminance, Intensity, Depth, Stencil };

// 0 for a component that the base format lacks.
unsigned componentBits(pipeline::Format format, Component component);
// Likewise, but of a compressed format the precision that its blocks can give.
unsigned componentBits(const InternalFormat& format, Component component);

// kCore, kCompatibility or kEs.
InternalFormat::Trait apiTrait(const Context& context);

std::span<const InternalFormat> internalFormats();
// In any API. Null for an unknown name.
const InternalFormat* findInternalFormat(GLenum name);
// Null also for a name that this context's API lacks.
const InternalFormat* findInternalFormat(const Context& context, GLenum name);

// As a colour, depth or stencil attachment.
bool isRenderable(const Context& context, const InternalFormat& format);
// Whether a renderbuffer or multisample texture may be asked for with this format.
bool isAttachmentFormat(const Context& context, const InternalFormat& format);
bool isBufferFormat(const Context& context, const InternalFormat& format);
// 0 if it cannot be multisampled.
int32_t maxSamples(const Context& context, const InternalFormat& format);

// The plainest name for storage that came from the window system.
const InternalFormat& sizedFormatOf(pipeline::Format storage);

// The same bits, with no sRGB conversion.
inline pipeline::Format withoutSrgb(pipeline::Format format) {
    if (format.encoding == pipeline::Encoding::Srgb) format.encoding = pipeline::Encoding::Unorm;
    return format;
}

}  // namespace tessera::gl
