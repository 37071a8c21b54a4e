// The client's formats and types, and images' formats, as pixel layouts.
#include "gl/pixel/pixel_layout.h"

#include <algorithm>
#include <string_view>

#include "gl/context.h"
#include "gl/error.h"

namespace tessera::gl {
namespace {

using enum FieldType;
using enum InternalFormat::Trait;

struct FormatRow {
    GLenum name;
    PixelKind kind;
    std::string_view components;  // in the client's order: L is luminance, I an index, D depth and S stencil
    uint16_t apis;
};

constexpr FormatRow kClientFormats[] = {
    {GL_RGBA, PixelKind::Color, "RGBA", kEverywhere},
    {GL_BGRA, PixelKind::Color, "BGRA", kEverywhere},
    {GL_RGB, PixelKind::Color, "RGB", kEverywhere},
    {GL_BGR, PixelKind::Color, "BGR", kDesktop},
    {GL_RG, PixelKind::Color, "RG", kEverywhere},
    {GL_RED, PixelKind::Color, "R", kEverywhere},
    {GL_GREEN, PixelKind::Color, "G", kDesktop},
    {GL_BLUE, PixelKind::Color, "B", kDesktop},
    {GL_ALPHA, PixelKind::Color, "A", kEverywhere},
    {GL_LUMINANCE, PixelKind::Color, "L", kCompatibility | kEs},
    {GL_LUMINANCE_ALPHA, PixelKind::Color, "LA", kCompatibility | kEs},
    {GL_ABGR_EXT, PixelKind::Color, "ABGR", kDesktop},
    {GL_DEPTH_COMPONENT, PixelKind::Depth, "D", kEverywhere},
    {GL_DEPTH_STENCIL, PixelKind::DepthStencil, "DS", kEverywhere},
    {GL_STENCIL_INDEX, PixelKind::Stencil, "S", kEverywhere},
    {GL_COLOR_INDEX, PixelKind::Index, "I", kCompatibility},
    {GL_RGBA_INTEGER, PixelKind::Integer, "RGBA", kEverywhere},
    {GL_BGRA_INTEGER, PixelKind::Integer, "BGRA", kDesktop},
    {GL_RGB_INTEGER, PixelKind::Integer, "RGB", kEverywhere},
    {GL_BGR_INTEGER, PixelKind::Integer, "BGR", kDesktop},
    {GL_RG_INTEGER, PixelKind::Integer, "RG", kEverywhere},
    {GL_RED_INTEGER, PixelKind::Integer, "R", kEverywhere},
    {GL_GREEN_INTEGER, PixelKind::Integer, "G", kDesktop},
    {GL_BLUE_INTEGER, PixelKind::Integer, "B", kDesktop},
    {GL_ALPHA_INTEGER, PixelKind::Integer, "A", kCompatibility},
    {GL_LUMINANCE_INTEGER_EXT, PixelKind::Integer, "L", kCompatibility},
    {GL_LUMINANCE_ALPHA_INTEGER_EXT, PixelKind::Integer, "LA", kCompatibility},
};

struct TypeRow {
    GLenum name;
    uint8_t wordBytes;
    FieldType type;
    uint16_t apis;
    std::array<uint8_t, 4> packedBits = {};  // of each component, if they share a word
    bool reversed = false;                   // the first component is in the lowest bits

    size_t packedCount() const { return packedBits.size() - std::count(packedBits.begin(), packedBits.end(), 0); }
};

constexpr TypeRow kTypes[] = {
    {GL_UNSIGNED_BYTE, 1, Unorm, kEverywhere},
    {GL_FLOAT, 4, Float, kEverywhere},
    {GL_BYTE, 1, Snorm, kEverywhere},
    {GL_UNSIGNED_SHORT, 2, Unorm, kEverywhere},
    {GL_SHORT, 2, Snorm, kEverywhere},
    {GL_UNSIGNED_INT, 4, Unorm, kEverywhere},
    {GL_INT, 4, Snorm, kEverywhere},
    {GL_HALF_FLOAT, 2, Float, kEverywhere},
    {GL_HALF_FLOAT_OES, 2, Float, kEs},
    {GL_BITMAP, 1, Unorm, kCompatibility},
    {GL_UNSIGNED_BYTE_3_3_2, 1, Unorm, kDesktop, {3, 3, 2}},
    {GL_UNSIGNED_BYTE_2_3_3_REV, 1, Unorm, kDesktop, {3, 3, 2}, true},
    {GL_UNSIGNED_SHORT_5_6_5, 2, Unorm, kEverywhere, {5, 6, 5}},
    {GL_UNSIGNED_SHORT_5_6_5_REV, 2, Unorm, kDesktop, {5, 6, 5}, true},
    {GL_UNSIGNED_SHORT_4_4_4_4, 2, Unorm, kEverywhere, {4, 4, 4, 4}},
    {GL_UNSIGNED_SHORT_4_4_4_4_REV, 2, Unorm, kEverywhere, {4, 4, 4, 4}, true},
    {GL_UNSIGNED_SHORT_5_5_5_1, 2, Unorm, kEverywhere, {5, 5, 5, 1}},
    {GL_UNSIGNED_SHORT_1_5_5_5_REV, 2, Unorm, kEverywhere, {5, 5, 5, 1}, true},
    {GL_UNSIGNED_INT_8_8_8_8, 4, Unorm, kDesktop, {8, 8, 8, 8}},
    {GL_UNSIGNED_INT_8_8_8_8_REV, 4, Unorm, kDesktop, {8, 8, 8, 8}, true},
    {GL_UNSIGNED_INT_10_10_10_2, 4, Unorm, kDesktop, {10, 10, 10, 2}},
    {GL_UNSIGNED_INT_2_10_10_10_REV, 4, Unorm, kEverywhere, {10, 10, 10, 2}, true},
    {GL_UNSIGNED_INT_10F_11F_11F_REV, 4, Float, kEverywhere, {11, 11, 10}, true},
    {GL_UNSIGNED_INT_5_9_9_9_REV, 4, Float, kEverywhere, {9, 9, 9}, true},
    {GL_UNSIGNED_INT_24_8, 4, Unorm, kEverywhere, {24, 8}},
    {GL_FLOAT_32_UNSIGNED_INT_24_8_REV, 4, Float, kEverywhere, {32, 8}, true},
};

template <class Row, size_t kCount>
const Row* findRow(const Row (&rows)[kCount], GLenum name, uint16_t api) {
    const Row* row = std::find_if(rows, rows + kCount, [&](const Row& candidate) { return candidate.name == name; });
    return row != rows + kCount && (row->apis & api) != 0 ? row : nullptr;
}

// `wrongClass` is the error for a type that no format of this kind takes.
void requireMatch(const FormatRow& format, const TypeRow& type, GLenum wrongClass) {
    const size_t packed = type.packedCount(), components = format.components.size();
    const auto requireThat = [&](bool holds, GLenum error) {
        require(holds, error, "format {} does not go with type {}", Enum{format.name}, Enum{type.name});
    };
    requireThat(type.name != GL_BITMAP || format.kind == PixelKind::Index || format.kind == PixelKind::Stencil,
                wrongClass);
    requireThat(format.kind != PixelKind::DepthStencil || packed == 2, wrongClass);
    requireThat(format.kind != PixelKind::Integer || type.type != Float || packed != 0, wrongClass);
    if (packed == 0) return;
    requireThat(packed == components && (packed == 2) == (format.kind == PixelKind::DepthStencil),
                GL_INVALID_OPERATION);
    requireThat(packed != 3 || format.components == "RGB", GL_INVALID_OPERATION);
    requireThat(format.kind != PixelKind::Integer || type.type != Float, GL_INVALID_OPERATION);
}

FieldType clientFieldType(char component, PixelKind kind, const TypeRow& type) {
    if (component == 'S' && kind == PixelKind::DepthStencil) return Uint;
    const bool normalized = kind == PixelKind::Color || component == 'D';
    if (normalized || type.type == Float) return type.type;
    return type.type == Unorm ? Uint : Sint;
}

void place(PixelLayout& layout, char component, Field field) {
    switch (component) {
    case 'L': layout.fields[0] = layout.fields[1] = layout.fields[2] = field; break;
    case 'I': layout.fields[kIndexChannel] = field; break;
    case 'D': layout.fields[kDepthChannel] = field; break;
    case 'S': layout.fields[kStencilChannel] = field; break;
    default: layout.fields[std::string_view("RGBA").find(component)] = field;
    }
}

PixelLayout combine(const FormatRow& format, const TypeRow& type) {
    PixelLayout layout;
    layout.kind = format.kind;
    layout.wordBytes = type.wordBytes;
    const bool packed = type.packedCount() != 0;
    const unsigned wordBits = 8u * type.wordBytes;
    unsigned used = 0;
    for (size_t i = 0; i < format.components.size(); ++i) {
        const unsigned bits = packed ? type.packedBits[i] : wordBits;
        const unsigned offset = packed && !type.reversed ? wordBits - used - bits : used;
        const char component = format.components[i];
        place(
            layout, component,
            {static_cast<uint8_t>(offset), static_cast<uint8_t>(bits), clientFieldType(component, format.kind, type)});
        used += bits;
    }
    const unsigned words = type.name == GL_BITMAP ? 0 : (used + wordBits - 1) / wordBits;
    layout.bytes = static_cast<uint8_t>(words * type.wordBytes);
    return layout;
}

FieldType fieldTypeOf(pipeline::Encoding encoding) {
    switch (encoding) {
    case pipeline::Encoding::Snorm: return Snorm;
    case pipeline::Encoding::Uint: return Uint;
    case pipeline::Encoding::Sint: return Sint;
    case pipeline::Encoding::Float: return Float;
    default: return Unorm;
    }
}

GLenum naturalType(pipeline::Format format) {
    using enum pipeline::Packing;
    const FieldType type = fieldTypeOf(format.encoding);
    const bool isSigned = type == Snorm || type == Sint;
    if (format.channels == pipeline::Channels::DepthStencil) {
        return type == Float ? GL_FLOAT_32_UNSIGNED_INT_24_8_REV : GL_UNSIGNED_INT_24_8;
    }
    switch (format.packing) {
    case Bits8: return isSigned ? GL_BYTE : GL_UNSIGNED_BYTE;
    case Bits16: return type == Float ? GL_HALF_FLOAT : isSigned ? GL_SHORT : GL_UNSIGNED_SHORT;
    case Bits24:
    case Bits32: return type == Float ? GL_FLOAT : isSigned ? GL_INT : GL_UNSIGNED_INT;
    case Bits565: return GL_UNSIGNED_SHORT_5_6_5;
    case Bits4444: return GL_UNSIGNED_SHORT_4_4_4_4;
    case Bits5551: return GL_UNSIGNED_SHORT_5_5_5_1;
    case Bits1010102: return GL_UNSIGNED_INT_2_10_10_10_REV;
    case Bits111110: return GL_UNSIGNED_INT_10F_11F_11F_REV;
    case Bits999Exponent5: break;
    }
    return GL_UNSIGNED_INT_5_9_9_9_REV;
}

}  // namespace

PixelLayout PixelLayout::only(PixelKind part) const {
    if (kind != PixelKind::DepthStencil || part == kind) return *this;
    PixelLayout layout = *this;
    layout.kind = part;
    layout.isPart = true;
    layout.fields[part == PixelKind::Depth ? kStencilChannel : kDepthChannel] = {};
    return layout;
}

PixelLayout clientLayout(const Context& context, ClientFormat client) {
    const uint16_t api = apiTrait(context);
    const TypeRow* type = findRow(kTypes, client.type, api);
    require(type != nullptr, GL_INVALID_ENUM, "{} is not a pixel type", Enum{client.type});
    const FormatRow* format = findRow(kClientFormats, client.format, api);
    require(format != nullptr, GL_INVALID_ENUM, "{} is not a pixel format", Enum{client.format});
    // EXT_texture_type_2_10_10_10_REV leaves the last two bits unused.
    if (!context.isEs() || client != ClientFormat{GL_RGB, GL_UNSIGNED_INT_2_10_10_10_REV})
        requireMatch(*format, *type, context.isEs() ? GL_INVALID_OPERATION : GL_INVALID_ENUM);
    return combine(*format, *type);
}

bool isIntegerFormat(GLenum clientFormat) {
    const FormatRow* row = findRow(kClientFormats, clientFormat, kEverywhere);
    return row && row->kind == PixelKind::Integer;
}

PixelKind kindOf(pipeline::Format format) {
    if (format.hasDepth()) return format.hasStencil() ? PixelKind::DepthStencil : PixelKind::Depth;
    if (format.hasStencil()) return PixelKind::Stencil;
    return format.isInteger() ? PixelKind::Integer : PixelKind::Color;
}

PixelLayout imageLayout(pipeline::Format format) {
    const pipeline::TexelLayout texel = pipeline::layoutOf(format);
    const FieldType type = fieldTypeOf(format.encoding);
    PixelLayout layout;
    layout.kind = kindOf(format);
    layout.bytes = texel.bytes;
    layout.wordBytes = static_cast<uint8_t>(texel.elementBytes());
    const auto typed = [](pipeline::BitField field, FieldType as) {
        return field.bits != 0 ? Field{field.offset, field.bits, as} : Field{};
    };
    for (unsigned channel = 0; channel < layout.fields.size(); ++channel) {
        if (texel.stores(channel)) layout.fields[channel] = typed(texel.fields[channel], type);
    }
    if (format.hasStencil()) layout.fields[kStencilChannel] = typed(texel.stencil, Uint);
    layout.padding = typed(texel.padding, type);
    return layout;
}

ClientFormat naturalClientFormat(pipeline::Format format) {
    const GLenum base = format.channels == pipeline::Channels::Intensity ? GL_RED : baseFormat(format);
    const std::string_view components = findRow(kClientFormats, base, kEverywhere)->components;
    const PixelKind kind = kindOf(format);
    const FormatRow* row = std::find_if(
        std::begin(kClientFormats), std::end(kClientFormats),
        [&](const FormatRow& candidate) { return candidate.components == components && candidate.kind == kind; });
    return {row->name, naturalType(format)};
}

}  // namespace tessera::gl
