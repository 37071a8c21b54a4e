// The tables of formats in sections 8.4 and 8.6 of OpenGL ES 3.2, and what extensions add to them.
#include "gl/pixel/es_formats.h"

#include <algorithm>

#include "gl/error.h"

namespace tessera::gl {
namespace {

// An unsized format takes pixels of the format of that name.
struct UnsizedRow {
    GLenum format, type, effective;
};

constexpr UnsizedRow kUnsizedRows[] = {
    {GL_RGBA, GL_UNSIGNED_BYTE, GL_RGBA8},
    {GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4, GL_RGBA4},
    {GL_RGBA, GL_UNSIGNED_SHORT_5_5_5_1, GL_RGB5_A1},
    {GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV, GL_RGB10_A2},
    {GL_RGBA, GL_HALF_FLOAT_OES, GL_RGBA16F},
    {GL_RGBA, GL_FLOAT, GL_RGBA32F},
    {GL_RGB, GL_UNSIGNED_BYTE, GL_RGB8},
    {GL_RGB, GL_UNSIGNED_SHORT_5_6_5, GL_RGB565},
    {GL_RGB, GL_UNSIGNED_INT_2_10_10_10_REV, GL_RGB10},
    {GL_RGB, GL_HALF_FLOAT_OES, GL_RGB16F},
    {GL_RGB, GL_FLOAT, GL_RGB32F},
    {GL_RG, GL_UNSIGNED_BYTE, GL_RG8},
    {GL_RG, GL_HALF_FLOAT_OES, GL_RG16F},
    {GL_RG, GL_FLOAT, GL_RG32F},
    {GL_RED, GL_UNSIGNED_BYTE, GL_R8},
    {GL_RED, GL_HALF_FLOAT_OES, GL_R16F},
    {GL_RED, GL_FLOAT, GL_R32F},
    {GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE, GL_LUMINANCE8_ALPHA8},
    {GL_LUMINANCE_ALPHA, GL_HALF_FLOAT_OES, GL_LUMINANCE_ALPHA16F_ARB},
    {GL_LUMINANCE_ALPHA, GL_FLOAT, GL_LUMINANCE_ALPHA32F_ARB},
    {GL_LUMINANCE, GL_UNSIGNED_BYTE, GL_LUMINANCE8},
    {GL_LUMINANCE, GL_HALF_FLOAT_OES, GL_LUMINANCE16F_ARB},
    {GL_LUMINANCE, GL_FLOAT, GL_LUMINANCE32F_ARB},
    {GL_ALPHA, GL_UNSIGNED_BYTE, GL_ALPHA8},
    {GL_ALPHA, GL_HALF_FLOAT_OES, GL_ALPHA16F_ARB},
    {GL_ALPHA, GL_FLOAT, GL_ALPHA32F_ARB},
    {GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, GL_DEPTH_COMPONENT16},
    {GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, GL_DEPTH_COMPONENT24},
    {GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, GL_DEPTH24_STENCIL8},
};

// A sized format takes its natural type, and these wider ones.
bool takesWiderType(const InternalFormat& format, GLenum type) {
    using enum pipeline::Packing;
    if (isOneOf(format.name, GL_RGB10, GL_RGB8, GL_RGB565) && type == GL_UNSIGNED_INT_2_10_10_10_REV) return true;
    switch (format.storage.packing) {
    case Bits565:
    case Bits4444: return type == GL_UNSIGNED_BYTE;
    case Bits5551: return isOneOf(type, GL_UNSIGNED_BYTE, GL_UNSIGNED_INT_2_10_10_10_REV);
    case Bits111110:
    case Bits999Exponent5: return isOneOf(type, GL_HALF_FLOAT, GL_FLOAT);
    case Bits16:
        if (format.storage.hasDepth()) return type == GL_UNSIGNED_INT;
        return format.storage.encoding == pipeline::Encoding::Float && type == GL_FLOAT;
    default: return false;
    }
}

// Luminance stands for red.
std::array<unsigned, 4> colorBits(pipeline::Format format) {
    const PixelLayout layout = imageLayout(format);
    return {layout.fields[0].bits, layout.fields[1].bits, layout.fields[2].bits, layout.fields[3].bits};
}

}  // namespace

const InternalFormat* effectiveEsFormat(const InternalFormat& requested, ClientFormat client) {
    if (requested.has(InternalFormat::kUnsized)) {
        const UnsizedRow* row =
            std::find_if(std::begin(kUnsizedRows), std::end(kUnsizedRows), [&](const UnsizedRow& candidate) {
                return candidate.format == requested.name && ClientFormat{candidate.format, candidate.type} == client;
            });
        return row != std::end(kUnsizedRows) ? findInternalFormat(row->effective) : nullptr;
    }
    if (!esTakesTexels(requested)) return nullptr;
    ClientFormat natural = naturalClientFormat(requested.storage);
    if (isOneOf(requested.name, GL_BGRA_EXT, kBgra8)) natural.format = GL_BGRA_EXT;
    if (requested.name == GL_RGB10) natural.type = GL_NONE;  // it is stored in 16 bits, which ES has no type for
    const bool compresses = requested.isCompressed();
    const bool formatSuits = client.format == natural.format || (compresses && client.format == GL_RGBA);
    const bool typeSuits = client.type == natural.type || takesWiderType(requested, client.type) ||
                           (compresses && client.type == GL_FLOAT);
    return formatSuits && typeSuits ? &requested : nullptr;
}

bool esCanCopy(pipeline::Format source, const InternalFormat& format) {
    if (!format.isColor() || format.isCompressed() || format.storage.packing == pipeline::Packing::Bits999Exponent5)
        return false;
    const auto has = colorBits(source), needs = colorBits(format.storage);
    return source.encoding == format.storage.encoding &&
           std::equal(has.begin(), has.end(), needs.begin(), [](unsigned a, unsigned b) { return a != 0 || b == 0; });
}

const InternalFormat* effectiveEsCopyFormat(const InternalFormat& requested, pipeline::Format source) {
    if (requested.has(InternalFormat::kUnsized)) {
        if (source.packing == pipeline::Packing::Bits1010102) return nullptr;
        const InternalFormat* same = effectiveEsFormat(requested, naturalClientFormat(source));
        return same ? same : effectiveEsFormat(requested, {requested.name, GL_UNSIGNED_BYTE});
    }
    const auto has = colorBits(source), needs = colorBits(requested.storage);
    const auto agree = [](unsigned a, unsigned b) { return a == b || b == 0; };
    return std::equal(has.begin(), has.end(), needs.begin(), agree) ? &requested : nullptr;
}

bool esCanRead(pipeline::Format source, ClientFormat client) {
    const bool isFloat = source.encoding == pipeline::Encoding::Float;
    switch (client.format) {
    case GL_DEPTH_COMPONENT:
        return isFloat ? client.type == GL_FLOAT : isOneOf(client.type, GL_UNSIGNED_SHORT, GL_UNSIGNED_INT);
    case GL_DEPTH_STENCIL: return isFloat == (client.type == GL_FLOAT_32_UNSIGNED_INT_24_8_REV);
    case GL_STENCIL_INDEX: return client.type == GL_UNSIGNED_BYTE;
    case GL_BGRA_EXT:
        return !isFloat && !source.isInteger() &&
               isOneOf(client.type, GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT_4_4_4_4_REV, GL_UNSIGNED_SHORT_1_5_5_5_REV);
    default: break;
    }
    if (client == naturalClientFormat(source)) return true;
    switch (source.encoding) {
    case pipeline::Encoding::Uint: return client == ClientFormat{GL_RGBA_INTEGER, GL_UNSIGNED_INT};
    case pipeline::Encoding::Sint: return client == ClientFormat{GL_RGBA_INTEGER, GL_INT};
    case pipeline::Encoding::Float: return client == ClientFormat{GL_RGBA, GL_FLOAT};
    case pipeline::Encoding::Snorm: return client == ClientFormat{GL_RGBA, naturalClientFormat(source).type};
    default: break;
    }
    const bool isWide = source.packing == pipeline::Packing::Bits16;
    return client.format == GL_RGBA &&
           (client.type == GL_UNSIGNED_BYTE || (isWide && client.type == GL_UNSIGNED_SHORT));
}

}  // namespace tessera::gl
