// Queries of framebuffers, their attachments and renderbuffers.
#include <algorithm>
#include <bit>

#include "gl/framebuffer/framebuffer.h"
#include "gl/state/render_state.h"
#include "gl/texture/targets.h"
#include "pipeline/output/sample_pattern.h"

namespace tessera::gl {
namespace {

// The three ways to ask for a component's size.
struct SizeQuery {
    Component component;
    GLenum ofDrawBuffer, ofAttachment, ofRenderbuffer;
};

constexpr SizeQuery kSizeQueries[] = {
    {Component::Red, GL_RED_BITS, GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE, GL_RENDERBUFFER_RED_SIZE},
    {Component::Green, GL_GREEN_BITS, GL_FRAMEBUFFER_ATTACHMENT_GREEN_SIZE, GL_RENDERBUFFER_GREEN_SIZE},
    {Component::Blue, GL_BLUE_BITS, GL_FRAMEBUFFER_ATTACHMENT_BLUE_SIZE, GL_RENDERBUFFER_BLUE_SIZE},
    {Component::Alpha, GL_ALPHA_BITS, GL_FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE, GL_RENDERBUFFER_ALPHA_SIZE},
    {Component::Depth, GL_DEPTH_BITS, GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE, GL_RENDERBUFFER_DEPTH_SIZE},
    {Component::Stencil, GL_STENCIL_BITS, GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE, GL_RENDERBUFFER_STENCIL_SIZE},
};

std::optional<Component> sizedComponent(GLenum SizeQuery::*way, GLenum name) {
    for (const SizeQuery& query : kSizeQueries) {
        if (query.*way == name) return query.component;
    }
    return std::nullopt;
}

pipeline::Format formatOfBuffer(const Context& context, const Framebuffer& framebuffer, GLenum buffer) {
    const uint32_t slots = slotsOf(context, framebuffer, buffer);
    return slots != 0 ? formatAt(context, framebuffer, static_cast<unsigned>(std::countr_zero(slots)))
                      : pipeline::Format{};
}

// A window's colour format, or that of an object's first draw buffer.
pipeline::Format drawFormat(const Context& context) {
    const Framebuffer& framebuffer = *context.framebuffer->draw;
    return formatOfBuffer(context, framebuffer, framebuffer.isWindow() ? GL_FRONT : framebuffer.drawBuffers[0]);
}

unsigned drawBufferBits(const Context& context, Component component) {
    const Framebuffer& framebuffer = *context.framebuffer->draw;
    if (component < Component::Depth) return componentBits(drawFormat(context), component);
    return componentBits(formatAt(context, framebuffer, component == Component::Depth ? kDepthSlot : kStencilSlot),
                         component);
}

std::array<bool, 4> signedComponents(pipeline::Format format) {
    using enum pipeline::Encoding;
    const auto fields = pipeline::layoutOf(format).fields;
    // Floats of fewer than 16 bits have no sign.
    const auto isSigned = [&](size_t channel) {
        const unsigned bits = fields[channel].bits;
        return format.encoding == Float ? bits >= 16
                                        : bits != 0 && (format.encoding == Snorm || format.encoding == Sint);
    };
    return {isSigned(0), isSigned(1), isSigned(2), isSigned(3)};
}

bool drawsIntegers(const Context& context, const Framebuffer& framebuffer) {
    return std::any_of(framebuffer.drawBuffers.begin(), framebuffer.drawBuffers.end(),
                       [&](GLenum buffer) { return formatOfBuffer(context, framebuffer, buffer).isInteger(); });
}

uint32_t sampleCount(const Context& context, const Framebuffer& framebuffer) {
    const Completeness whole = checkFramebuffer(context, framebuffer);
    return whole.isComplete() && whole.samples > 1 ? whole.samples : 0;
}

ClientFormat preferredReadFormat(const Context& context, const Framebuffer& framebuffer) {
    const pipeline::Format format = formatOfBuffer(context, framebuffer, framebuffer.readBuffer);
    require(checkFramebuffer(context, framebuffer).isComplete() && format.channels != pipeline::Channels::None,
            GL_INVALID_OPERATION, "framebuffer {} has no colour buffer to read", framebuffer.name);
    return naturalClientFormat(format);
}

// A slot that a window never has stands for its missing buffers.
unsigned windowSlot(const Context& context, const Framebuffer& window, GLenum attachment) {
    if (attachment == GL_DEPTH) return kDepthSlot;
    if (attachment == GL_STENCIL) return kStencilSlot;
    require(context.isEs() ? attachment == GL_BACK : attachment >= GL_FRONT_LEFT && attachment <= GL_BACK,
            context.isEs() ? GL_INVALID_OPERATION : GL_INVALID_ENUM, "the default framebuffer has no attachment {}",
            Enum{attachment});
    const uint32_t slots = slotsOf(context, window, attachment);
    return slots != 0 ? static_cast<unsigned>(std::countr_zero(slots)) : kBackSlot + 1;
}

unsigned objectSlot(const Framebuffer& framebuffer, GLenum attachment, GLenum name) {
    if (attachment == GL_DEPTH_STENCIL_ATTACHMENT) {
        require(framebuffer.points[kDepthSlot] == framebuffer.points[kStencilSlot], GL_INVALID_OPERATION,
                "the depth and stencil attachments differ");
        require(name != GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE, GL_INVALID_OPERATION,
                "depth and stencil have no common type");
    }
    return static_cast<unsigned>(std::countr_zero(attachmentSlots(attachment)));
}

Value findTextureParameter(const AttachmentPoint& point, GLenum name) {
    const bool isFace = point.texture->kind == TextureKind::Cube && !point.layered;
    switch (name) {
    case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL: return point.level;
    case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE:
        return isFace ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + static_cast<GLenum>(point.face) : 0;
    case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER: return point.layer;
    case GL_FRAMEBUFFER_ATTACHMENT_LAYERED: return point.layered;
    default: return {};
    }
}

Value findFormatParameter(const Context& context, pipeline::Format format, unsigned slot, GLenum name) {
    if (const auto component = sizedComponent(&SizeQuery::ofAttachment, name)) return componentBits(format, *component);
    if (name == GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING)
        return format.encoding == pipeline::Encoding::Srgb ? GL_SRGB : GL_LINEAR;
    if (name != GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) return {};
    if (format.channels == pipeline::Channels::None) return GL_NONE;
    if (slot == kStencilSlot) return context.isCompatibility() ? GL_INDEX : GL_UNSIGNED_INT;
    return componentType(format);
}

Value attachmentParameter(const Context& context, const Framebuffer& framebuffer, GLenum attachment, GLenum name) {
    const unsigned slot = framebuffer.isWindow() ? windowSlot(context, framebuffer, attachment)
                                                 : objectSlot(framebuffer, attachment, name);
    const AttachmentPoint& point = framebuffer.points[slot];
    const pipeline::Format format = formatAt(context, framebuffer, slot);
    const GLenum type = point.texture                                 ? GL_TEXTURE
                        : point.renderbuffer                          ? GL_RENDERBUFFER
                        : format.channels != pipeline::Channels::None ? GL_FRAMEBUFFER_DEFAULT
                                                                      : GL_NONE;
    if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) return type;
    if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME && type != GL_FRAMEBUFFER_DEFAULT) {
        return point.texture ? point.texture->name : nameOf(point.renderbuffer);
    }
    require(type != GL_NONE, GL_INVALID_OPERATION, "{} has no image to give {}", Enum{attachment}, Enum{name});
    Value value = findFormatParameter(context, format, slot, name);
    if (!value && point.texture) value = findTextureParameter(point, name);
    requireEnum(value && context.knows(name), name, "parameter of this attachment");
    return value;
}

Value renderbufferParameter(const Context& context, const Renderbuffer& renderbuffer, GLenum name) {
    const StoredImage& image = renderbuffer.image;
    if (const auto component = sizedComponent(&SizeQuery::ofRenderbuffer, name)) {
        return image.format ? componentBits(image.format->storage, *component) : 0;
    }
    switch (name) {
    case GL_RENDERBUFFER_WIDTH: return image.size.width;
    case GL_RENDERBUFFER_HEIGHT: return image.size.height;
    case GL_RENDERBUFFER_SAMPLES: return image.samples;
    case GL_RENDERBUFFER_INTERNAL_FORMAT: return !image.format && context.isEs() ? GL_RGBA4 : image.requested;
    default: failEnum(name, "renderbuffer parameter");
    }
}

}  // namespace

Value queryDependentState(const Context& context, const Framebuffer& draw, const Framebuffer& read, GLenum name) {
    const Drawable* drawable = drawableOf(context, draw);
    switch (name) {
    case GL_DOUBLEBUFFER: return drawable && drawable->visual.doubleBuffered;
    case GL_STEREO: return false;
    case GL_SAMPLES: return sampleCount(context, draw);
    case GL_SAMPLE_BUFFERS: return sampleCount(context, draw) > 0;
    case GL_IMPLEMENTATION_COLOR_READ_FORMAT: return preferredReadFormat(context, read).format;
    case GL_IMPLEMENTATION_COLOR_READ_TYPE: return preferredReadFormat(context, read).type;
    default: return {};
    }
}

Value queryFramebufferState(Context& context, GLenum name) {
    const FramebufferState& state = *context.framebuffer;
    const Framebuffer& draw = *state.draw;
    const Drawable* drawable = drawableOf(context, draw);
    switch (name) {
    case GL_DRAW_FRAMEBUFFER_BINDING: return draw.name;
    case GL_READ_FRAMEBUFFER_BINDING: return state.read->name;
    case GL_RENDERBUFFER_BINDING: return nameOf(state.renderbuffer);
    case GL_DRAW_BUFFER: return bufferName(context, draw, draw.drawBuffers[0]);
    case GL_READ_BUFFER: return bufferName(context, *state.read, state.read->readBuffer);
    case GL_COLOR_CLEAR_VALUE: return queriedColor(context, std::bit_cast<Vector4>(state.clear.color));
    case GL_DEPTH_CLEAR_VALUE: return Value::normalized(state.clear.depth);
    case GL_STENCIL_CLEAR_VALUE: return state.clear.stencil;
    case GL_MAX_DRAW_BUFFERS: return kMaxDrawBuffers;
    case GL_MAX_COLOR_ATTACHMENTS: return kMaxColorAttachments;
    case GL_MAX_RENDERBUFFER_SIZE: return kMaxTextureSize;
    case GL_MAX_SAMPLES:
    case GL_MAX_COLOR_TEXTURE_SAMPLES:
    case GL_MAX_DEPTH_TEXTURE_SAMPLES:
    case GL_MAX_INTEGER_SAMPLES: return kMaxSamples;
    case GL_ACCUM_RED_BITS:
    case GL_ACCUM_GREEN_BITS:
    case GL_ACCUM_BLUE_BITS:
    case GL_ACCUM_ALPHA_BITS: return drawable ? drawable->visual.accumulationBits : 0;
    case GL_AUX_BUFFERS:
    case GL_INDEX_BITS:
    case GL_INDEX_MODE: return 0;
    case GL_RGBA_MODE: return true;
    case GL_RGBA_FLOAT_MODE_ARB: return drawFormat(context).encoding == pipeline::Encoding::Float;
    case GL_RGBA_INTEGER_MODE_EXT: return drawsIntegers(context, draw);
    case GL_RGBA_SIGNED_COMPONENTS_EXT: return signedComponents(drawFormat(context));
    case GL_FRAMEBUFFER_SRGB_CAPABLE_EXT: return drawFormat(context).encoding == pipeline::Encoding::Srgb;
    default: break;
    }
    if (const GLenum index = name - GL_DRAW_BUFFER0; index < kMaxDrawBuffers)
        return bufferName(context, draw, draw.drawBuffers[index]);
    if (const auto component = sizedComponent(&SizeQuery::ofDrawBuffer, name))
        return drawBufferBits(context, *component);
    if (Value limit = queryFramebufferLimit(name)) return limit;
    return queryDependentState(context, draw, *state.read, name);
}

void GetFramebufferAttachmentParameteriv(Context& context, GLenum target, GLenum attachment, GLenum pname,
                                         GLint* params) {
    attachmentParameter(context, boundFramebuffer(context, target), attachment, pname).store(params);
}

void GetNamedFramebufferAttachmentParameteriv(Context& context, GLuint framebuffer, GLenum attachment, GLenum pname,
                                              GLint* params) {
    attachmentParameter(context, namedFramebuffer(context, framebuffer), attachment, pname).store(params);
}

void GetRenderbufferParameteriv(Context& context, GLenum target, GLenum pname, GLint* params) {
    renderbufferParameter(context, boundRenderbuffer(context, target), pname).store(params);
}

void GetNamedRenderbufferParameteriv(Context& context, GLuint renderbuffer, GLenum pname, GLint* params) {
    renderbufferParameter(context, namedRenderbuffer(context, renderbuffer), pname).store(params);
}

void GetMultisamplefv(Context& context, GLenum pname, GLuint index, GLfloat* val) {
    requireEnum(pname == GL_SAMPLE_POSITION, pname, "multisample parameter");
    require(index < sampleCount(context, *context.framebuffer->draw), GL_INVALID_VALUE,
            "the framebuffer has no sample {}", index);
    const pipeline::SampleOffset offset =
        pipeline::sampleOffset(sampleCount(context, *context.framebuffer->draw), index);
    constexpr double kStep = 1.0 / pipeline::kSampleGrid;
    Value(std::array{0.5 + offset.x * kStep, 0.5 + offset.y * kStep}).store(val);
}

}  // namespace tessera::gl
