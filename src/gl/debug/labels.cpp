// The labels that KHR_debug and EXT_debug_label give to objects.
#include <algorithm>

#include "gl/debug/debug_state.h"
#include "gl/hooks.h"
#include "gl/program/pipeline.h"
#include "gl/query/query.h"

namespace tessera::gl {
namespace {

Object* findLabelled(Context& context, GLenum identifier, GLuint name) {
    const ShareGroup& shared = *context.shared;
    switch (identifier) {
    case GL_BUFFER: return shared.buffers.findObject(name);
    case GL_FRAMEBUFFER: return context.framebuffers.findObject(name);
    case GL_PROGRAM: return IsProgram(context, name) ? shared.shadersAndPrograms.findObject(name) : nullptr;
    case GL_PROGRAM_PIPELINE: return findPipeline(context, name);
    case GL_QUERY: return context.queries.findObject(name);
    case GL_RENDERBUFFER: return shared.renderbuffers.findObject(name);
    case GL_SAMPLER: return shared.samplers.findObject(name);
    case GL_SHADER: return IsShader(context, name) ? shared.shadersAndPrograms.findObject(name) : nullptr;
    case GL_TEXTURE: return shared.textures.findObject(name);
    case GL_TRANSFORM_FEEDBACK: return context.transformFeedbacks.findObject(name);
    case GL_VERTEX_ARRAY: return context.vertexArrays.findObject(name);
    default:
        requireEnum(identifier == GL_DISPLAY_LIST && context.isCompatibility(), identifier, "kind of object");
        return findDisplayList(context, name);
    }
}

Object& labelled(Context& context, GLenum identifier, GLuint name) {
    Object* object = findLabelled(context, identifier, name);
    require(object != nullptr, GL_INVALID_VALUE, "{} is not the name of a {}", name, Enum{identifier});
    return *object;
}

// EXT_debug_label has its own names for some kinds, and its own error.
Object& labelledByExt(Context& context, GLenum type, GLuint name) {
    constexpr std::pair<GLenum, GLenum> kKinds[] = {{GL_BUFFER_OBJECT_EXT, GL_BUFFER},
                                                    {GL_FRAMEBUFFER, GL_FRAMEBUFFER},
                                                    {GL_PROGRAM_OBJECT_EXT, GL_PROGRAM},
                                                    {GL_PROGRAM_PIPELINE_OBJECT_EXT, GL_PROGRAM_PIPELINE},
                                                    {GL_QUERY_OBJECT_EXT, GL_QUERY},
                                                    {GL_RENDERBUFFER, GL_RENDERBUFFER},
                                                    {GL_SAMPLER, GL_SAMPLER},
                                                    {GL_SHADER_OBJECT_EXT, GL_SHADER},
                                                    {GL_TEXTURE, GL_TEXTURE},
                                                    {GL_TRANSFORM_FEEDBACK, GL_TRANSFORM_FEEDBACK},
                                                    {GL_VERTEX_ARRAY_OBJECT_EXT, GL_VERTEX_ARRAY}};
    const auto* kind = std::ranges::find(kKinds, type, &std::pair<GLenum, GLenum>::first);
    requireEnum(kind != std::end(kKinds), type, "kind of object");
    Object* object = findLabelled(context, kind->second, name);
    require(object != nullptr, GL_INVALID_OPERATION, "{} is not the name of a {}", name, Enum{kind->second});
    return *object;
}

void setLabel(Object& object, GLsizei length, const GLchar* label) {
    object.label = label ? boundedString(label, length, kMaxLabelLength) : "";
}

void getLabel(const Object& object, GLsizei capacity, GLsizei* length, GLchar* label) {
    require(capacity >= 0, GL_INVALID_VALUE, "the buffer size {} is negative", capacity);
    size_t count = object.label.size();
    if (label && capacity > 0) {
        count = object.label.copy(label, static_cast<size_t>(capacity) - 1);
        label[count] = 0;
    }
    if (length) *length = static_cast<GLsizei>(count);
}

}  // namespace

void ObjectLabel(Context& context, GLenum identifier, GLuint name, GLsizei length, const GLchar* label) {
    setLabel(labelled(context, identifier, name), length, label);
}

void ObjectPtrLabel(Context& context, const void* ptr, GLsizei length, const GLchar* label) {
    setLabel(syncOf(context, ptr), length, label);
}

void GetObjectLabel(Context& context, GLenum identifier, GLuint name, GLsizei bufSize, GLsizei* length, GLchar* label) {
    getLabel(labelled(context, identifier, name), bufSize, length, label);
}

void LabelObjectEXT(Context& context, GLenum type, GLuint object, GLsizei length, const GLchar* label) {
    require(length >= 0, GL_INVALID_VALUE, "the length {} is negative", length);
    labelledByExt(context, type, object).label = !label ? "" : length == 0 ? label : std::string(label, length);
}

void GetObjectLabelEXT(Context& context, GLenum type, GLuint object, GLsizei bufSize, GLsizei* length, GLchar* label) {
    getLabel(labelledByExt(context, type, object), bufSize, length, label);
}

void GetObjectPtrLabel(Context& context, const void* ptr, GLsizei bufSize, GLsizei* length, GLchar* label) {
    getLabel(syncOf(context, ptr), bufSize, length, label);
}

}  // namespace tessera::gl
