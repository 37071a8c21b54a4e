// What a client chooses about a program's resources: locations, the bindings of blocks, and the varyings to capture.
#include "gl/draw/capture.h"
#include "gl/program/executable.h"
#include "gl/program/resources.h"

namespace tessera::gl {
namespace {

void bindLocation(std::vector<glsl::LocationBinding>& bindings, std::string_view name, GLuint location, GLuint index) {
    require(!name.starts_with("gl_"), GL_INVALID_OPERATION, "the name {} is reserved", name);
    std::erase_if(bindings, [&](const glsl::LocationBinding& binding) { return binding.name == name; });
    bindings.push_back({std::string(name), location, index});
}

void bindBlock(Context& context, GLuint program, GLenum interface, GLuint index, GLuint binding, GLuint bindings) {
    const Program& object = getProgram(context, program);
    const ProgramResource& block = resourceAt(object, interface, index);
    require(binding < bindings, GL_INVALID_VALUE, "binding {} is beyond the last, {}", binding, bindings - 1);
    object.executable->blockBindings[block.binding] = binding;
    context.markDirty(dirty::kUniformBuffers);
}

void checkCaptureGaps(std::span<const std::string> names, bool separately) {
    unsigned buffers = 1;
    for (const std::string& name : names) {
        const std::optional<uint32_t> gap = glsl::captureGap(name);
        require(!gap || !separately, GL_INVALID_OPERATION, "{} needs GL_INTERLEAVED_ATTRIBS", std::string_view(name));
        if (gap == 0u) ++buffers;
    }
    require(buffers <= pipeline::kMaxCaptureBuffers, GL_INVALID_OPERATION,
            "the varyings need {} buffers, and the limit is {}", buffers, pipeline::kMaxCaptureBuffers);
}

}  // namespace

void BindAttribLocation(Context& context, GLuint program, GLuint index, const GLchar* name) {
    Program& object = getProgram(context, program);
    require(index < kMaxVertexAttributes, GL_INVALID_VALUE, "attribute {} is beyond the last, {}", index,
            kMaxVertexAttributes - 1);
    bindLocation(object.nextLink.attributes, nameArgument(name), index, 0);
}

void BindFragDataLocationIndexed(Context& context, GLuint program, GLuint colorNumber, GLuint index,
                                 const GLchar* name) {
    Program& object = getProgram(context, program);
    require(index <= 1, GL_INVALID_VALUE, "the index {} is neither 0 nor 1", index);
    const GLuint limit = index == 0 ? kMaxDrawBuffers : kMaxDualSourceDrawBuffers;
    require(colorNumber < limit, GL_INVALID_VALUE, "colour {} is beyond the last, {}", colorNumber, limit - 1);
    bindLocation(object.nextLink.outputs, nameArgument(name), colorNumber, index);
}

void BindFragDataLocation(Context& context, GLuint program, GLuint color, const GLchar* name) {
    BindFragDataLocationIndexed(context, program, color, 0, name);
}

void UniformBlockBinding(Context& context, GLuint program, GLuint uniformBlockIndex, GLuint uniformBlockBinding) {
    bindBlock(context, program, GL_UNIFORM_BLOCK, uniformBlockIndex, uniformBlockBinding, kMaxUniformBufferBindings);
}

void ShaderStorageBlockBinding(Context& context, GLuint program, GLuint storageBlockIndex, GLuint storageBlockBinding) {
    bindBlock(context, program, GL_SHADER_STORAGE_BLOCK, storageBlockIndex, storageBlockBinding,
              kMaxStorageBufferBindings);
}

void TransformFeedbackVaryings(Context& context, GLuint program, GLsizei count, const GLchar* const* varyings,
                               GLenum bufferMode) {
    Program& object = getProgram(context, program);
    // OpenGL ES has no such rule.
    require(context.isEs() || !context.capture->bound->active, GL_INVALID_OPERATION, "transform feedback is active");
    requireEnum(isOneOf(bufferMode, GL_INTERLEAVED_ATTRIBS, GL_SEPARATE_ATTRIBS), bufferMode, "buffer mode");
    const bool separately = bufferMode == GL_SEPARATE_ATTRIBS;
    require(!separately || count <= glsl::Limits().captureSeparateAttributes, GL_INVALID_VALUE,
            "{} varyings are more than can be captured separately", count);
    std::vector<std::string> names;
    for (const GLchar* name : nameList(count, varyings)) names.emplace_back(nameArgument(name));
    if (!context.isEs()) checkCaptureGaps(names, separately);
    object.nextLink.capturedVaryings = std::move(names);
    object.nextLink.captureSeparately = separately;
}

}  // namespace tessera::gl
