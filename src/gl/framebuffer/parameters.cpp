// The parameters of framebuffers: the size and samples that stand in for attachments, and what glGet also tells.
#include "gl/framebuffer/framebuffer.h"
#include "gl/texture/targets.h"

namespace tessera::gl {
namespace {

struct DefaultRow {
    GLenum name, limitName;
    int32_t FramebufferDefaults::*member;
    int32_t limit;
};

constexpr DefaultRow kDefaultRows[] = {
    {GL_FRAMEBUFFER_DEFAULT_WIDTH, GL_MAX_FRAMEBUFFER_WIDTH, &FramebufferDefaults::width, kMaxTextureSize},
    {GL_FRAMEBUFFER_DEFAULT_HEIGHT, GL_MAX_FRAMEBUFFER_HEIGHT, &FramebufferDefaults::height, kMaxTextureSize},
    {GL_FRAMEBUFFER_DEFAULT_LAYERS, GL_MAX_FRAMEBUFFER_LAYERS, &FramebufferDefaults::layers, kMaxArrayLayers},
    {GL_FRAMEBUFFER_DEFAULT_SAMPLES, GL_MAX_FRAMEBUFFER_SAMPLES, &FramebufferDefaults::samples, kMaxSamples},
};

const DefaultRow* findDefaultRow(GLenum DefaultRow::*column, GLenum name) {
    for (const DefaultRow& row : kDefaultRows) {
        if (row.*column == name) return &row;
    }
    return nullptr;
}

void requireDefault(const Framebuffer& framebuffer, GLenum name) {
    requireEnum(findDefaultRow(&DefaultRow::name, name) || name == GL_FRAMEBUFFER_DEFAULT_FIXED_SAMPLE_LOCATIONS, name,
                "framebuffer parameter");
    require(!framebuffer.isWindow(), GL_INVALID_OPERATION, "the default framebuffer has no {}", Enum{name});
}

void setDefault(Context& context, Framebuffer& framebuffer, GLenum name, GLint value) {
    requireDefault(framebuffer, name);
    if (const DefaultRow* row = findDefaultRow(&DefaultRow::name, name)) {
        require(value >= 0 && value <= row->limit, GL_INVALID_VALUE, "{} is outside 0 to {}, the range of {}", value,
                row->limit, Enum{name});
        framebuffer.defaults.*row->member = value;
    } else {
        framebuffer.defaults.fixedSampleLocations = value != 0;
    }
    context.markDirty(dirty::kFramebuffer);
}

Value getFramebufferParameter(const Context& context, const Framebuffer& draw, const Framebuffer& read, GLenum name) {
    if (!context.isEs()) {
        if (Value value = queryDependentState(context, draw, read, name)) return value;
    }
    requireDefault(draw, name);
    if (const DefaultRow* row = findDefaultRow(&DefaultRow::name, name)) return draw.defaults.*row->member;
    return draw.defaults.fixedSampleLocations;
}

}  // namespace

Value queryFramebufferLimit(GLenum name) {
    const DefaultRow* row = findDefaultRow(&DefaultRow::limitName, name);
    return row ? row->limit : Value();
}

void FramebufferParameteri(Context& context, GLenum target, GLenum pname, GLint param) {
    setDefault(context, boundFramebuffer(context, target), pname, param);
}

void NamedFramebufferParameteri(Context& context, GLuint framebuffer, GLenum pname, GLint param) {
    setDefault(context, context.framebuffers.get(framebuffer, "framebuffer"), pname, param);
}

void GetFramebufferParameteriv(Context& context, GLenum target, GLenum pname, GLint* params) {
    const Framebuffer& framebuffer = boundFramebuffer(context, target);
    getFramebufferParameter(context, framebuffer, framebuffer, pname).store(params);
}

void GetNamedFramebufferParameteriv(Context& context, GLuint framebuffer, GLenum pname, GLint* param) {
    const Framebuffer& draw = namedFramebuffer(context, framebuffer);
    getFramebufferParameter(context, draw, namedFramebuffer(context, framebuffer, GL_READ_FRAMEBUFFER), pname)
        .store(param);
}

}  // namespace tessera::gl
