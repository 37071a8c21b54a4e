// The queries that each kind of resource had before OpenGL 4.3, as views of the same tables.
#include "gl/debug/views.h"
#include "gl/program/executable.h"
#include "gl/program/resources.h"

namespace tessera::gl {
namespace {

constexpr PropertyAlias kUniformParameters[] = {
    {GL_UNIFORM_TYPE, GL_TYPE},
    {GL_UNIFORM_SIZE, GL_ARRAY_SIZE},
    {GL_UNIFORM_NAME_LENGTH, GL_NAME_LENGTH},
    {GL_UNIFORM_BLOCK_INDEX, GL_BLOCK_INDEX},
    {GL_UNIFORM_OFFSET, GL_OFFSET},
    {GL_UNIFORM_ARRAY_STRIDE, GL_ARRAY_STRIDE},
    {GL_UNIFORM_MATRIX_STRIDE, GL_MATRIX_STRIDE},
    {GL_UNIFORM_IS_ROW_MAJOR, GL_IS_ROW_MAJOR},
    {GL_UNIFORM_ATOMIC_COUNTER_BUFFER_INDEX, GL_ATOMIC_COUNTER_BUFFER_INDEX},
};

constexpr PropertyAlias kBlockParameters[] = {
    {GL_UNIFORM_BLOCK_BINDING, GL_BUFFER_BINDING},
    {GL_UNIFORM_BLOCK_DATA_SIZE, GL_BUFFER_DATA_SIZE},
    {GL_UNIFORM_BLOCK_NAME_LENGTH, GL_NAME_LENGTH},
    {GL_UNIFORM_BLOCK_ACTIVE_UNIFORMS, GL_NUM_ACTIVE_VARIABLES},
    {GL_UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES, GL_ACTIVE_VARIABLES},
    {GL_UNIFORM_BLOCK_REFERENCED_BY_VERTEX_SHADER, GL_REFERENCED_BY_VERTEX_SHADER},
    {GL_UNIFORM_BLOCK_REFERENCED_BY_TESS_CONTROL_SHADER, GL_REFERENCED_BY_TESS_CONTROL_SHADER},
    {GL_UNIFORM_BLOCK_REFERENCED_BY_TESS_EVALUATION_SHADER, GL_REFERENCED_BY_TESS_EVALUATION_SHADER},
    {GL_UNIFORM_BLOCK_REFERENCED_BY_GEOMETRY_SHADER, GL_REFERENCED_BY_GEOMETRY_SHADER},
    {GL_UNIFORM_BLOCK_REFERENCED_BY_FRAGMENT_SHADER, GL_REFERENCED_BY_FRAGMENT_SHADER},
    {GL_UNIFORM_BLOCK_REFERENCED_BY_COMPUTE_SHADER, GL_REFERENCED_BY_COMPUTE_SHADER},
};

constexpr PropertyAlias kCounterBufferParameters[] = {
    {GL_ATOMIC_COUNTER_BUFFER_BINDING, GL_BUFFER_BINDING},
    {GL_ATOMIC_COUNTER_BUFFER_DATA_SIZE, GL_BUFFER_DATA_SIZE},
    {GL_ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTERS, GL_NUM_ACTIVE_VARIABLES},
    {GL_ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTER_INDICES, GL_ACTIVE_VARIABLES},
    {GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_VERTEX_SHADER, GL_REFERENCED_BY_VERTEX_SHADER},
    {GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_TESS_CONTROL_SHADER, GL_REFERENCED_BY_TESS_CONTROL_SHADER},
    {GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_TESS_EVALUATION_SHADER, GL_REFERENCED_BY_TESS_EVALUATION_SHADER},
    {GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_GEOMETRY_SHADER, GL_REFERENCED_BY_GEOMETRY_SHADER},
    {GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_FRAGMENT_SHADER, GL_REFERENCED_BY_FRAGMENT_SHADER},
    {GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_COMPUTE_SHADER, GL_REFERENCED_BY_COMPUTE_SHADER},
};

void describeVariable(const ProgramResource& variable, GLsizei bufferSize, GLsizei* length, GLint* size, GLenum* type,
                      GLchar* name) {
    returnString(variable.name, bufferSize, length, name);
    Value(variable.arraySize).store(size);
    Value(variable.type).store(type);
}

}  // namespace

// ---- Attributes, fragment outputs and captured varyings

GLint GetAttribLocation(Context& context, GLuint program, const GLchar* name) {
    if (!getLinked(context, program).has(pipeline::Stage::Vertex)) return -1;
    return GetProgramResourceLocation(context, program, GL_PROGRAM_INPUT, name);
}

void GetActiveAttrib(Context& context, GLuint program, GLuint index, GLsizei bufSize, GLsizei* length, GLint* size,
                     GLenum* type, GLchar* name) {
    const Program& object = getProgram(context, program);
    const size_t count = object.reflection().attributes.size();
    require(index < count, GL_INVALID_VALUE, "index {} is beyond the program's {} active attributes", index, count);
    // Programs match an array by its plain name, which is what this query gave before there were interfaces.
    ProgramResource attribute = resourceAt(object, GL_PROGRAM_INPUT, index);
    if (attribute.name.ends_with("[0]")) attribute.name.resize(attribute.name.size() - 3);
    describeVariable(attribute, bufSize, length, size, type, name);
}

GLint GetFragDataLocation(Context& context, GLuint program, const GLchar* name) {
    if (!getLinked(context, program).has(pipeline::Stage::Fragment)) return -1;
    return GetProgramResourceLocation(context, program, GL_PROGRAM_OUTPUT, name);
}

GLint GetFragDataIndex(Context& context, GLuint program, const GLchar* name) {
    return GetProgramResourceLocationIndex(context, program, GL_PROGRAM_OUTPUT, name);
}

void GetTransformFeedbackVarying(Context& context, GLuint program, GLuint index, GLsizei bufSize, GLsizei* length,
                                 GLsizei* size, GLenum* type, GLchar* name) {
    describeVariable(resourceAt(getProgram(context, program), GL_TRANSFORM_FEEDBACK_VARYING, index), bufSize, length,
                     size, type, name);
}

// ---- Uniforms

GLint GetUniformLocation(Context& context, GLuint program, const GLchar* name) {
    const GLint location = getLinked(context, program).uniformLocation(nameArgument(name));
    if (Observer* watcher = observer(); watcher && location < 0)
        watcher->missedUniform(ProgramView(context, getProgram(context, program)), nameArgument(name));
    return location;
}

void GetActiveUniform(Context& context, GLuint program, GLuint index, GLsizei bufSize, GLsizei* length, GLint* size,
                      GLenum* type, GLchar* name) {
    describeVariable(resourceAt(getProgram(context, program), GL_UNIFORM, index), bufSize, length, size, type, name);
}

void GetActiveUniformName(Context& context, GLuint program, GLuint uniformIndex, GLsizei bufSize, GLsizei* length,
                          GLchar* uniformName) {
    GetProgramResourceName(context, program, GL_UNIFORM, uniformIndex, bufSize, length, uniformName);
}

void GetUniformIndices(Context& context, GLuint program, GLsizei uniformCount, const GLchar* const* uniformNames,
                       GLuint* uniformIndices) {
    getProgram(context, program);
    GLuint* index = uniformIndices;
    for (const GLchar* name : nameList(uniformCount, uniformIndices ? uniformNames : nullptr))
        *index++ = GetProgramResourceIndex(context, program, GL_UNIFORM, name);
}

void GetActiveUniformsiv(Context& context, GLuint program, GLsizei uniformCount, const GLuint* uniformIndices,
                         GLenum pname, GLint* params) {
    const Program& object = getProgram(context, program);
    const std::span<const GLuint> indices = nameList(uniformCount, uniformIndices);
    // Nothing may be written if any index is wrong.
    for (const GLuint index : indices) resourceAt(object, GL_UNIFORM, index);
    const GLenum property = propertyFor(context, kUniformParameters, pname);
    for (size_t i = 0; i < indices.size(); ++i)
        storeProperty(object, GL_UNIFORM, indices[i], property, params ? params + i : nullptr);
}

// ---- Uniform blocks and atomic counter buffers

GLuint GetUniformBlockIndex(Context& context, GLuint program, const GLchar* uniformBlockName) {
    return GetProgramResourceIndex(context, program, GL_UNIFORM_BLOCK, uniformBlockName);
}

void GetActiveUniformBlockName(Context& context, GLuint program, GLuint uniformBlockIndex, GLsizei bufSize,
                               GLsizei* length, GLchar* uniformBlockName) {
    GetProgramResourceName(context, program, GL_UNIFORM_BLOCK, uniformBlockIndex, bufSize, length, uniformBlockName);
}

void GetActiveUniformBlockiv(Context& context, GLuint program, GLuint uniformBlockIndex, GLenum pname, GLint* params) {
    const Program& object = getProgram(context, program);
    resourceAt(object, GL_UNIFORM_BLOCK, uniformBlockIndex);
    storeProperty(object, GL_UNIFORM_BLOCK, uniformBlockIndex, propertyFor(context, kBlockParameters, pname), params);
}

void GetActiveAtomicCounterBufferiv(Context& context, GLuint program, GLuint bufferIndex, GLenum pname, GLint* params) {
    const Program& object = getProgram(context, program);
    resourceAt(object, GL_ATOMIC_COUNTER_BUFFER, bufferIndex);
    storeProperty(object, GL_ATOMIC_COUNTER_BUFFER, bufferIndex, propertyFor(context, kCounterBufferParameters, pname),
                  params);
}

}  // namespace tessera::gl
