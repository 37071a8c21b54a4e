// One description of a pixel's bits, for the client's formats and types and for images alike.
#pragma once

#include <array>
#include <cstdint>

#include "gl/pixel/internal_format.h"

namespace tessera::gl {

enum class PixelKind : uint8_t { Color, Integer, Index, Depth, Stencil, DepthStencil };

constexpr bool hasDepth(PixelKind kind) { return kind == PixelKind::Depth || kind == PixelKind::DepthStencil; }
constexpr bool hasStencil(PixelKind kind) { return kind == PixelKind::Stencil || kind == PixelKind::DepthStencil; }
constexpr bool hasColor(PixelKind kind) { return !hasDepth(kind) && !hasStencil(kind); }

// Colours take channels 0 to 3.
constexpr unsigned kAlphaChannel = 3, kIndexChannel = 0, kDepthChannel = 0, kStencilChannel = 1;

enum class FieldType : uint8_t { Unorm, Snorm, Uint, Sint, Float };

struct Field {
    uint8_t offset = 0, bits = 0;  // no bits if the channel is absent
    FieldType type = FieldType::Unorm;
    bool operator==(const Field&) const = default;
};

struct PixelLayout {
    PixelKind kind = PixelKind::Color;
    uint8_t bytes = 0;            // 0 for GL_BITMAP
    uint8_t wordBytes = 1;        // the unit of alignment and byte swapping; no field spans two words
    std::array<Field, 4> fields;  // by channel. Luminance repeats one field for red, green and blue
    Field padding;                // an image's unused alpha, which holds one
    bool isPart = false;          // the pixel has other fields, whose bits must be left alone

    bool isBitmap() const { return bytes == 0; }
    bool isLuminance() const { return fields[0].bits != 0 && fields[0] == fields[1]; }
    // Of a layout with depth and stencil, the fields of one.
    PixelLayout only(PixelKind part) const;
};

// What a client passes as `format` and `type`.
struct ClientFormat {
    GLenum format = GL_NONE, type = GL_NONE;
    bool operator==(const ClientFormat&) const = default;
};

// Raises the error for a format or type that the API lacks, or for a pair that does not go together.
PixelLayout clientLayout(const Context& context, ClientFormat client);

bool isIntegerFormat(GLenum clientFormat);

// Luminance and intensity are in red alone, as GL reads them back. sRGB is not converted.
PixelLayout imageLayout(pipeline::Format format);

PixelKind kindOf(pipeline::Format format);

// The client format that holds a format's texels with no loss.
ClientFormat naturalClientFormat(pipeline::Format format);

}  // namespace tessera::gl
