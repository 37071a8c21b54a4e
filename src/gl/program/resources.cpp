// A program's interface: binding its attributes, outputs, blocks and captured varyings, and asking about them.
#include "gl/program/resources.h"

#include "gl/debug/views.h"
#include "gl/draw/capture.h"
#include "gl/program/executable.h"
#include "gl/program/program_state.h"

namespace tessera::gl {
namespace {

using pipeline::Stage;

// By glsl::Scalar, then by rows.
constexpr GLenum kVectorTypes[4][4] = {
    {GL_FLOAT, GL_FLOAT_VEC2, GL_FLOAT_VEC3, GL_FLOAT_VEC4},
    {GL_INT, GL_INT_VEC2, GL_INT_VEC3, GL_INT_VEC4},
    {GL_UNSIGNED_INT, GL_UNSIGNED_INT_VEC2, GL_UNSIGNED_INT_VEC3, GL_UNSIGNED_INT_VEC4},
    {GL_BOOL, GL_BOOL_VEC2, GL_BOOL_VEC3, GL_BOOL_VEC4},
};

// By columns, then by rows.
constexpr GLenum kMatrixTypes[3][3] = {
    {GL_FLOAT_MAT2, GL_FLOAT_MAT2x3, GL_FLOAT_MAT2x4},
    {GL_FLOAT_MAT3x2, GL_FLOAT_MAT3, GL_FLOAT_MAT3x4},
    {GL_FLOAT_MAT4x2, GL_FLOAT_MAT4x3, GL_FLOAT_MAT4},
};

// By pipeline::TextureKind, then float, int, unsigned and shadow.
constexpr GLenum kSamplerTypes[][4] = {
    {},
    {GL_SAMPLER_1D, GL_INT_SAMPLER_1D, GL_UNSIGNED_INT_SAMPLER_1D, GL_SAMPLER_1D_SHADOW},
    {GL_SAMPLER_2D, GL_INT_SAMPLER_2D, GL_UNSIGNED_INT_SAMPLER_2D, GL_SAMPLER_2D_SHADOW},
    {GL_SAMPLER_3D, GL_INT_SAMPLER_3D, GL_UNSIGNED_INT_SAMPLER_3D},
    {GL_SAMPLER_CUBE, GL_INT_SAMPLER_CUBE, GL_UNSIGNED_INT_SAMPLER_CUBE, GL_SAMPLER_CUBE_SHADOW},
    {GL_SAMPLER_2D_RECT, GL_INT_SAMPLER_2D_RECT, GL_UNSIGNED_INT_SAMPLER_2D_RECT, GL_SAMPLER_2D_RECT_SHADOW},
    {GL_SAMPLER_1D_ARRAY, GL_INT_SAMPLER_1D_ARRAY, GL_UNSIGNED_INT_SAMPLER_1D_ARRAY, GL_SAMPLER_1D_ARRAY_SHADOW},
    {GL_SAMPLER_2D_ARRAY, GL_INT_SAMPLER_2D_ARRAY, GL_UNSIGNED_INT_SAMPLER_2D_ARRAY, GL_SAMPLER_2D_ARRAY_SHADOW},
    {GL_SAMPLER_2D_MULTISAMPLE, GL_INT_SAMPLER_2D_MULTISAMPLE, GL_UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE},
    {GL_SAMPLER_2D_MULTISAMPLE_ARRAY, GL_INT_SAMPLER_2D_MULTISAMPLE_ARRAY,
     GL_UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE_ARRAY},
    {GL_SAMPLER_BUFFER, GL_INT_SAMPLER_BUFFER, GL_UNSIGNED_INT_SAMPLER_BUFFER},
};

GLenum typeEnum(const glsl::BasicType& type) {
    const auto scalar = static_cast<size_t>(type.scalar);
    if (type.isSampler()) return kSamplerTypes[static_cast<size_t>(type.texture)][type.shadow ? 3 : scalar];
    return type.columns > 1 ? kMatrixTypes[type.columns - 2][type.rows - 2] : kVectorTypes[scalar][type.rows - 1];
}

std::string_view nameArgument(const GLchar* name) {
    require(name != nullptr, GL_INVALID_VALUE, "a name is null");
    return name;
}

template <class Item>
const Item& itemAt(const std::vector<Item>& items, GLuint index, const char* kind) {
    require(index < items.size(), GL_INVALID_VALUE, "index {} is beyond the program's {} active {}", index,
            items.size(), kind);
    return items[index];
}

const glsl::Uniform& uniformAt(const Program& program, GLuint index) {
    return itemAt(program.reflection().uniforms, index, "uniforms");
}

const glsl::UniformBlock& blockAt(const Program& program, GLuint index) {
    return itemAt(program.reflection().blocks, index, "uniform blocks");
}

void returnShape(const glsl::Resource& resource, GLint* size, GLenum* type) {
    Value(std::max(resource.arraySize, 1u)).store(size);
    Value(typeEnum(resource.type)).store(type);
}

void bindLocation(std::vector<glsl::LocationBinding>& bindings, std::string_view name, GLuint location, GLuint index) {
    require(!name.starts_with("gl_"), GL_INVALID_OPERATION, "the name {} is reserved", name);
    std::erase_if(bindings, [&](const glsl::LocationBinding& binding) { return binding.name == name; });
    bindings.push_back({std::string(name), location, index});
}

// An attribute or output, with the location of the element that the name selects.
template <class Item>
std::pair<const Item*, GLint> findLocated(const std::vector<Item>& items, std::string_view name) {
    const auto [base, element] = splitSubscript(name);
    for (const Item& item : items) {
        if (item.name != base || base.starts_with("gl_") || (element && *element >= item.arraySize)) continue;
        return {&item, item.location + static_cast<GLint>(element.value_or(0)) * item.type.columns};
    }
    return {nullptr, -1};
}

Value queryUniform(const glsl::Uniform& uniform, GLenum name) {
    const auto inBlock = [&](uint32_t bytes) { return uniform.block < 0 ? -1 : static_cast<GLint>(bytes); };
    const bool isMatrix = uniform.type.columns > 1;
    switch (name) {
    case GL_UNIFORM_TYPE: return typeEnum(uniform.type);
    case GL_UNIFORM_SIZE: return std::max(uniform.arraySize, 1u);
    case GL_UNIFORM_NAME_LENGTH: return listedName(uniform).size() + 1;
    case GL_UNIFORM_BLOCK_INDEX: return uniform.block;
    case GL_UNIFORM_OFFSET: return inBlock(uniform.offset);
    case GL_UNIFORM_ARRAY_STRIDE: return inBlock(uniform.arraySize != 0 ? uniform.arrayStride : 0);
    case GL_UNIFORM_MATRIX_STRIDE: return inBlock(isMatrix ? uniform.matrixStride : 0);
    case GL_UNIFORM_IS_ROW_MAJOR: return isMatrix && uniform.rowMajor;
    default: failEnum(name, "uniform parameter");
    }
}

// The elements of an array of blocks have their members in common, and those name the first.
std::vector<GLint> membersOf(const glsl::Reflection& reflection, GLuint index) {
    const auto first = static_cast<GLint>(index - splitSubscript(reflection.blocks[index].name).element.value_or(0));
    std::vector<GLint> members;
    for (size_t i = 0; i < reflection.uniforms.size(); ++i) {
        if (reflection.uniforms[i].block == first) members.push_back(static_cast<GLint>(i));
    }
    return members;
}

Value queryBlock(Context& context, const Program& program, GLuint index, GLenum name) {
    const glsl::UniformBlock& block = blockAt(program, index);
    const auto isUsedBy = [&](Stage stage) { return (block.stages >> static_cast<unsigned>(stage) & 1) != 0; };
    switch (context.knows(name) ? name : GL_NONE) {
    case GL_UNIFORM_BLOCK_BINDING: return program.executable->blockBindings[index];
    case GL_UNIFORM_BLOCK_DATA_SIZE: return block.size;
    case GL_UNIFORM_BLOCK_NAME_LENGTH: return block.name.size() + 1;
    case GL_UNIFORM_BLOCK_ACTIVE_UNIFORMS: return membersOf(program.reflection(), index).size();
    case GL_UNIFORM_BLOCK_REFERENCED_BY_VERTEX_SHADER: return isUsedBy(Stage::Vertex);
    case GL_UNIFORM_BLOCK_REFERENCED_BY_GEOMETRY_SHADER: return isUsedBy(Stage::Geometry);
    case GL_UNIFORM_BLOCK_REFERENCED_BY_FRAGMENT_SHADER: return isUsedBy(Stage::Fragment);
    default: failEnum(name, "uniform block parameter");
    }
}

}  // namespace

// ---- Attributes and fragment outputs

void BindAttribLocation(Context& context, GLuint program, GLuint index, const GLchar* name) {
    Program& object = getProgram(context, program);
    require(index < kMaxVertexAttributes, GL_INVALID_VALUE, "attribute {} is beyond the last, {}", index,
            kMaxVertexAttributes - 1);
    bindLocation(object.nextLink.attributes, nameArgument(name), index, 0);
}

GLint GetAttribLocation(Context& context, GLuint program, const GLchar* name) {
    return findLocated(getLinked(context, program).reflection.attributes, nameArgument(name)).second;
}

void GetActiveAttrib(Context& context, GLuint program, GLuint index, GLsizei bufSize, GLsizei* length, GLint* size,
                     GLenum* type, GLchar* name) {
    const auto& attribute = itemAt(getProgram(context, program).reflection().attributes, index, "attributes");
    returnString(listedName(attribute), bufSize, length, name);
    returnShape(attribute, size, type);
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

GLint GetFragDataLocation(Context& context, GLuint program, const GLchar* name) {
    return findLocated(getLinked(context, program).reflection.outputs, nameArgument(name)).second;
}

GLint GetFragDataIndex(Context& context, GLuint program, const GLchar* name) {
    const auto* output = findLocated(getLinked(context, program).reflection.outputs, nameArgument(name)).first;
    return output ? output->index : -1;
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
    const glsl::Uniform& uniform = uniformAt(getProgram(context, program), index);
    returnString(listedName(uniform), bufSize, length, name);
    returnShape(uniform, size, type);
}

void GetActiveUniformName(Context& context, GLuint program, GLuint uniformIndex, GLsizei bufSize, GLsizei* length,
                          GLchar* uniformName) {
    GetActiveUniform(context, program, uniformIndex, bufSize, length, nullptr, nullptr, uniformName);
}

void GetUniformIndices(Context& context, GLuint program, GLsizei uniformCount, const GLchar* const* uniformNames,
                       GLuint* uniformIndices) {
    const Program& object = getProgram(context, program);
    GLuint* index = uniformIndices;
    for (const GLchar* name : nameList(uniformCount, uniformIndices ? uniformNames : nullptr))
        *index++ =
            object.linked ? static_cast<GLuint>(object.executable->uniformIndex(nameArgument(name))) : GL_INVALID_INDEX;
}

void GetActiveUniformsiv(Context& context, GLuint program, GLsizei uniformCount, const GLuint* uniformIndices,
                         GLenum pname, GLint* params) {
    const Program& object = getProgram(context, program);
    const std::span<const GLuint> indices = nameList(uniformCount, uniformIndices);
    // Nothing may be written if any index is wrong.
    for (const GLuint index : indices) uniformAt(object, index);
    for (size_t i = 0; i < indices.size(); ++i)
        queryUniform(uniformAt(object, indices[i]), pname).store(params ? params + i : nullptr);
}

// ---- Uniform blocks

GLuint GetUniformBlockIndex(Context& context, GLuint program, const GLchar* uniformBlockName) {
    const auto& blocks = getProgram(context, program).reflection().blocks;
    const std::string name(nameArgument(uniformBlockName));
    for (GLuint index = 0; index < blocks.size(); ++index) {
        if (blocks[index].name == name || blocks[index].name == name + "[0]") return index;
    }
    return GL_INVALID_INDEX;
}

void GetActiveUniformBlockName(Context& context, GLuint program, GLuint uniformBlockIndex, GLsizei bufSize,
                               GLsizei* length, GLchar* uniformBlockName) {
    returnString(blockAt(getProgram(context, program), uniformBlockIndex).name, bufSize, length, uniformBlockName);
}

void GetActiveUniformBlockiv(Context& context, GLuint program, GLuint uniformBlockIndex, GLenum pname, GLint* params) {
    const Program& object = getProgram(context, program);
    if (pname != GL_UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES)
        return queryBlock(context, object, uniformBlockIndex, pname).store(params);
    blockAt(object, uniformBlockIndex);
    const std::vector<GLint> members = membersOf(object.reflection(), uniformBlockIndex);
    if (params) std::copy(members.begin(), members.end(), params);
}

void UniformBlockBinding(Context& context, GLuint program, GLuint uniformBlockIndex, GLuint uniformBlockBinding) {
    const Program& object = getProgram(context, program);
    blockAt(object, uniformBlockIndex);
    require(uniformBlockBinding < kMaxUniformBufferBindings, GL_INVALID_VALUE, "binding {} is beyond the last, {}",
            uniformBlockBinding, kMaxUniformBufferBindings - 1);
    object.executable->blockBindings[uniformBlockIndex] = uniformBlockBinding;
    context.markDirty(dirty::kUniformBuffers);
}

// ---- Transform feedback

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
    object.nextLink.capturedVaryings = std::move(names);
    object.nextLink.captureSeparately = separately;
}

void GetTransformFeedbackVarying(Context& context, GLuint program, GLuint index, GLsizei bufSize, GLsizei* length,
                                 GLsizei* size, GLenum* type, GLchar* name) {
    const auto& varying =
        itemAt(getProgram(context, program).reflection().capturedVaryings, index, "captured varyings");
    returnString(varying.name, bufSize, length, name);
    returnShape(varying, size, type);
}

size_t longestCapturedName(const glsl::Reflection& reflection) {
    size_t longest = 0;
    for (const glsl::Resource& varying : reflection.capturedVaryings)
        longest = std::max(longest, varying.name.size() + 1);
    return longest;
}

}  // namespace tessera::gl
