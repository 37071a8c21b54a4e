// glGetInternalformat: what can be done with a format, in a renderbuffer or a kind of texture. Whatever is not
// supported answers zero, which is also GL_FALSE and GL_NONE.
#include <algorithm>

#include "gl/pixel/format_classes.h"
#include "gl/texture/specification.h"

namespace tessera::gl {
namespace {

using Answer = std::optional<int64_t>;  // empty for a name that another function knows

// A format, and what it would be the format of.
struct FormatUse {
    const Context& context;
    const InternalFormat& format;
    TextureKind kind;  // None for a renderbuffer

    bool isTexture() const { return kind != TextureKind::None; }
    bool hasImages() const { return isTexture() && kind != TextureKind::Buffer; }
    bool canHaveSamples() const { return !isTexture() || isMultisample(kind); }
    // It has images that are specified, filtered and read back.
    bool takesTexels() const { return !canHaveSamples() && kind != TextureKind::Buffer; }
    bool isLayered() const {
        using enum TextureKind;
        return kind == LineArray || kind == PlaneArray || kind == MultisampleArray || kind == CubeArray;
    }
    bool isAttachable() const { return kind != TextureKind::Buffer && isRenderable(context, format); }

    bool isSupported() const {
        if (kind == TextureKind::Buffer) return isBufferFormat(context, format);
        return canHaveSamples() ? isAttachmentFormat(context, format) : targetFault(kind, format) == GL_NO_ERROR;
    }
};

GLenum supportIf(bool holds) { return holds ? GL_FULL_SUPPORT : GL_NONE; }

// In falling order.
std::vector<int32_t> sampleCountsOf(const FormatUse& use) {
    std::vector<int32_t> counts;
    if (!use.canHaveSamples() || !isRenderable(use.context, use.format)) return counts;
    for (int32_t count = maxSamples(use.context, use.format); count > 1; count /= 2)
        if (grantedSamples(use.context, use.format, count) == count) counts.push_back(count);
    return counts;
}

// These do not depend on the target.
Answer answerForFormat(const FormatUse& use, GLenum name) {
    const InternalFormat& format = use.format;
    const bool renders = isRenderable(use.context, format);
    switch (name) {
    case GL_INTERNALFORMAT_SUPPORTED: return true;
    case GL_INTERNALFORMAT_PREFERRED: return format.name;
    case GL_COLOR_COMPONENTS: return format.isColor();
    case GL_DEPTH_COMPONENTS: return format.storage.hasDepth();
    case GL_STENCIL_COMPONENTS: return format.storage.hasStencil();
    case GL_COLOR_RENDERABLE: return renders && format.isColor();
    case GL_DEPTH_RENDERABLE: return renders && format.storage.hasDepth();
    case GL_STENCIL_RENDERABLE: return renders && format.storage.hasStencil();
    default: return {};
    }
}

Answer answerForComponents(const FormatUse& use, GLenum name) {
    struct Row {
        Component component;
        GLenum size, type;
    };
    constexpr Row kRows[] = {
        {Component::Red, GL_INTERNALFORMAT_RED_SIZE, GL_INTERNALFORMAT_RED_TYPE},
        {Component::Green, GL_INTERNALFORMAT_GREEN_SIZE, GL_INTERNALFORMAT_GREEN_TYPE},
        {Component::Blue, GL_INTERNALFORMAT_BLUE_SIZE, GL_INTERNALFORMAT_BLUE_TYPE},
        {Component::Alpha, GL_INTERNALFORMAT_ALPHA_SIZE, GL_INTERNALFORMAT_ALPHA_TYPE},
        {Component::Depth, GL_INTERNALFORMAT_DEPTH_SIZE, GL_INTERNALFORMAT_DEPTH_TYPE},
        {Component::Stencil, GL_INTERNALFORMAT_STENCIL_SIZE, GL_INTERNALFORMAT_STENCIL_TYPE},
    };
    const InternalFormat& format = use.format;
    for (const Row& row : kRows) {
        const unsigned bits = componentBits(format, row.component);
        if (name == row.size) return bits;
        if (name != row.type) continue;
        return bits == 0                             ? GL_NONE
               : row.component == Component::Stencil ? GL_UNSIGNED_INT
                                                     : componentType(format.storage);
    }
    const bool isSrgb = format.storage.encoding == pipeline::Encoding::Srgb;
    const pipeline::BlockShape block = format.isCompressed() ? format.block() : pipeline::BlockShape{0, 0, 0};
    switch (name) {
    case GL_INTERNALFORMAT_SHARED_SIZE: return format.storage.packing == pipeline::Packing::Bits999Exponent5 ? 5 : 0;
    case GL_COLOR_ENCODING: return !format.isColor() ? GL_NONE : isSrgb ? GL_SRGB : GL_LINEAR;
    case GL_SRGB_READ: return supportIf(isSrgb);
    case GL_SRGB_WRITE: return supportIf(isSrgb && use.isAttachable());
    case GL_SRGB_DECODE_ARB: return supportIf(isSrgb && use.isTexture());
    case GL_TEXTURE_COMPRESSED: return format.isCompressed();
    case GL_TEXTURE_COMPRESSED_BLOCK_WIDTH: return block.width;
    case GL_TEXTURE_COMPRESSED_BLOCK_HEIGHT: return block.height;
    case GL_TEXTURE_COMPRESSED_BLOCK_SIZE: return block.bytes;
    default: return {};
    }
}

Answer answerForSize(const FormatUse& use, GLenum name) {
    const TextureKind kind = use.isTexture() ? use.kind : TextureKind::Plane;
    const Extent most = maxSizeOf(kind);
    const unsigned dimensions = dimensionsOf(kind);
    switch (name) {
    case GL_MAX_WIDTH: return most.width;
    case GL_MAX_HEIGHT: return dimensions >= 2 ? most.height : 0;
    case GL_MAX_DEPTH: return dimensions == 3 ? most.depth : 0;
    case GL_MAX_LAYERS: return !use.isLayered() ? 0 : dimensions == 3 ? most.depth : most.height;
    case GL_MAX_COMBINED_DIMENSIONS:
        return int64_t{most.width} * most.height * (kind == TextureKind::Cube ? kCubeFaces : most.depth) *
               (isMultisample(kind) ? maxSamples(use.context, use.format) : 1);
    default: return {};
    }
}

Answer answerForTransfers(const FormatUse& use, GLenum name) {
    const InternalFormat& format = use.format;
    const ClientFormat client = naturalClientFormat(format.storage);
    const bool uploads = use.takesTexels() && !isAstc(format.compression);
    const bool viewable = use.hasImages() && !format.has(InternalFormat::kUnsized);
    const bool downsamples =
        hasMipmaps(use.kind) && use.isTexture() && !format.storage.isInteger() && !format.storage.hasStencil();
    switch (name) {
    case GL_READ_PIXELS: return supportIf(use.isAttachable());
    case GL_READ_PIXELS_FORMAT: return use.isAttachable() ? client.format : GL_NONE;
    case GL_READ_PIXELS_TYPE: return use.isAttachable() ? client.type : GL_NONE;
    case GL_TEXTURE_IMAGE_FORMAT: return uploads ? client.format : GL_NONE;
    case GL_TEXTURE_IMAGE_TYPE: return uploads ? client.type : GL_NONE;
    case GL_GET_TEXTURE_IMAGE_FORMAT: return use.takesTexels() ? client.format : GL_NONE;
    case GL_GET_TEXTURE_IMAGE_TYPE: return use.takesTexels() ? client.type : GL_NONE;
    case GL_MIPMAP: return use.isTexture() && hasMipmaps(use.kind);
    case GL_MANUAL_GENERATE_MIPMAP: return supportIf(downsamples);
    case GL_AUTO_GENERATE_MIPMAP: return supportIf(downsamples && use.context.isCompatibility());
    case GL_CLEAR_BUFFER: return supportIf(use.kind == TextureKind::Buffer);
    case GL_CLEAR_TEXTURE:
        return supportIf(use.hasImages() && !format.isCompressed() && !format.has(InternalFormat::kGenericCompressed));
    case GL_TEXTURE_VIEW: return supportIf(viewable);
    case GL_VIEW_COMPATIBILITY_CLASS: return viewable ? viewClassOf(format) : GL_NONE;
    default: return {};
    }
}

Answer answerForDraws(const FormatUse& use, GLenum name) {
    using enum TextureKind;
    const pipeline::Format storage = use.format.storage;
    const bool gathers = use.takesTexels() && use.kind != Line && use.kind != LineArray && use.kind != Volume;
    switch (name) {
    case GL_FRAMEBUFFER_RENDERABLE: return supportIf(use.isAttachable());
    case GL_FRAMEBUFFER_RENDERABLE_LAYERED:
        return supportIf(use.isAttachable() && (use.isLayered() || use.kind == Cube || use.kind == Volume));
    case GL_FRAMEBUFFER_BLEND: return supportIf(use.isAttachable() && use.format.isColor() && !storage.isInteger());
    case GL_FILTER: return supportIf(use.takesTexels() && !storage.isInteger());
    case GL_VERTEX_TEXTURE:
    case GL_TESS_CONTROL_TEXTURE:
    case GL_TESS_EVALUATION_TEXTURE:
    case GL_GEOMETRY_TEXTURE:
    case GL_FRAGMENT_TEXTURE:
    case GL_COMPUTE_TEXTURE: return supportIf(use.isTexture());
    case GL_TEXTURE_SHADOW: return supportIf(use.takesTexels() && storage.hasDepth());
    case GL_TEXTURE_GATHER: return supportIf(gathers);
    case GL_TEXTURE_GATHER_SHADOW: return supportIf(gathers && storage.hasDepth());
    case GL_SIMULTANEOUS_TEXTURE_AND_DEPTH_TEST: return supportIf(use.isTexture() && storage.hasDepth());
    case GL_SIMULTANEOUS_TEXTURE_AND_STENCIL_TEST: return supportIf(use.isTexture() && storage.hasStencil());
    case GL_SIMULTANEOUS_TEXTURE_AND_DEPTH_WRITE:
    case GL_SIMULTANEOUS_TEXTURE_AND_STENCIL_WRITE:
        return supportIf(use.isTexture() && storage.channels == pipeline::Channels::DepthStencil);
    default: return {};
    }
}

Answer answerForImages(const FormatUse& use, GLenum name) {
    const InternalFormat& format = use.format;
    const auto ifImage = [&](int64_t value) {
        return use.isTexture() && format.has(InternalFormat::kImageTexel) ? value : 0;
    };
    switch (name) {
    case GL_SHADER_IMAGE_LOAD:
    case GL_SHADER_IMAGE_STORE: return ifImage(GL_FULL_SUPPORT);
    case GL_SHADER_IMAGE_ATOMIC: return ifImage(supportIf(isOneOf(format.name, GL_R32I, GL_R32UI)));
    case GL_IMAGE_TEXEL_SIZE: return ifImage(storedBitsOf(format));
    case GL_IMAGE_COMPATIBILITY_CLASS: return ifImage(imageClassOf(format));
    case GL_IMAGE_PIXEL_FORMAT: return ifImage(naturalClientFormat(format.storage).format);
    case GL_IMAGE_PIXEL_TYPE: return ifImage(naturalClientFormat(format.storage).type);
    case GL_IMAGE_FORMAT_COMPATIBILITY_TYPE:  // a texture parameter, of which a buffer texture has none
        return use.hasImages() ? GL_IMAGE_FORMAT_COMPATIBILITY_BY_SIZE : GL_NONE;
    default: return {};
    }
}

Value answerFor(const FormatUse& use, bool isKnown, GLenum name) {
    if (isOneOf(name, GL_SAMPLES, GL_NUM_SAMPLE_COUNTS)) {
        const std::vector<int32_t> counts = isKnown ? sampleCountsOf(use) : std::vector<int32_t>();
        return name == GL_SAMPLES ? Value(std::span(counts)) : Value(counts.size());
    }
    if (const Answer answer = answerForFormat(use, name)) return isKnown ? *answer : 0;
    for (const auto ask : {answerForComponents, answerForSize, answerForTransfers, answerForDraws, answerForImages})
        if (const Answer answer = ask(use, name)) return isKnown && use.isSupported() ? *answer : 0;
    failEnum(name, "internal format parameter");
}

template <class Integer>
void getFormatParameter(Context& context, GLenum target, GLenum formatName, GLenum name, GLsizei count,
                        Integer* destination) {
    const Target found = findTarget(context, target);
    requireEnum(target == GL_RENDERBUFFER || found.isBindable(), target, "target for format queries");
    const InternalFormat* format = findInternalFormat(context, formatName);
    // An unknown format has no answers, but its question is checked like any other.
    const FormatUse use = {context, format ? *format : *findInternalFormat(GL_RGBA8), found.kind};
    if (context.isEs()) {
        requireEnum(use.canHaveSamples(), target, "multisampled target");
        requireEnum(format && isRenderable(context, *format), formatName, "renderable format");
        requireEnum(isOneOf(name, GL_NUM_SAMPLE_COUNTS, GL_SAMPLES), name, "internal format parameter");
    }
    const Value value = answerFor(use, format != nullptr, name);
    require(count >= 0, GL_INVALID_VALUE, "the buffer size {} is negative", count);
    std::array<Integer, Value::kCapacity> all;
    value.store(all.data());
    if (destination) std::copy_n(all.begin(), std::min<size_t>(count, value.size()), destination);
}

}  // namespace

void GetInternalformativ(Context& context, GLenum target, GLenum internalformat, GLenum pname, GLsizei count,
                         GLint* params) {
    getFormatParameter(context, target, internalformat, pname, count, params);
}

void GetInternalformati64v(Context& context, GLenum target, GLenum internalformat, GLenum pname, GLsizei count,
                           GLint64* params) {
    getFormatParameter(context, target, internalformat, pname, count, params);
}

}  // namespace tessera::gl
