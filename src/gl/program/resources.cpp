// Makes the tables of a program's resources from what the linker tells.
#include "gl/program/resources.h"

#include <algorithm>

#include "gl/program/executable.h"

namespace tessera::gl {
namespace {

// By glsl::Scalar, then by rows.
constexpr GLenum kVectorTypes[][4] = {
    {GL_FLOAT, GL_FLOAT_VEC2, GL_FLOAT_VEC3, GL_FLOAT_VEC4},
    {GL_INT, GL_INT_VEC2, GL_INT_VEC3, GL_INT_VEC4},
    {GL_UNSIGNED_INT, GL_UNSIGNED_INT_VEC2, GL_UNSIGNED_INT_VEC3, GL_UNSIGNED_INT_VEC4},
    {GL_BOOL, GL_BOOL_VEC2, GL_BOOL_VEC3, GL_BOOL_VEC4},
    {GL_DOUBLE, GL_DOUBLE_VEC2, GL_DOUBLE_VEC3, GL_DOUBLE_VEC4},
};

// By columns, then by rows.
constexpr GLenum kMatrixTypes[3][3] = {
    {GL_FLOAT_MAT2, GL_FLOAT_MAT2x3, GL_FLOAT_MAT2x4},
    {GL_FLOAT_MAT3x2, GL_FLOAT_MAT3, GL_FLOAT_MAT3x4},
    {GL_FLOAT_MAT4x2, GL_FLOAT_MAT4x3, GL_FLOAT_MAT4},
};
constexpr GLenum kDoubleMatrixTypes[3][3] = {
    {GL_DOUBLE_MAT2, GL_DOUBLE_MAT2x3, GL_DOUBLE_MAT2x4},
    {GL_DOUBLE_MAT3x2, GL_DOUBLE_MAT3, GL_DOUBLE_MAT3x4},
    {GL_DOUBLE_MAT4x2, GL_DOUBLE_MAT4x3, GL_DOUBLE_MAT4},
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
    {GL_SAMPLER_CUBE_MAP_ARRAY, GL_INT_SAMPLER_CUBE_MAP_ARRAY, GL_UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY,
     GL_SAMPLER_CUBE_MAP_ARRAY_SHADOW},
};
constexpr GLenum kImageTypes[][3] = {
    {},
    {GL_IMAGE_1D, GL_INT_IMAGE_1D, GL_UNSIGNED_INT_IMAGE_1D},
    {GL_IMAGE_2D, GL_INT_IMAGE_2D, GL_UNSIGNED_INT_IMAGE_2D},
    {GL_IMAGE_3D, GL_INT_IMAGE_3D, GL_UNSIGNED_INT_IMAGE_3D},
    {GL_IMAGE_CUBE, GL_INT_IMAGE_CUBE, GL_UNSIGNED_INT_IMAGE_CUBE},
    {GL_IMAGE_2D_RECT, GL_INT_IMAGE_2D_RECT, GL_UNSIGNED_INT_IMAGE_2D_RECT},
    {GL_IMAGE_1D_ARRAY, GL_INT_IMAGE_1D_ARRAY, GL_UNSIGNED_INT_IMAGE_1D_ARRAY},
    {GL_IMAGE_2D_ARRAY, GL_INT_IMAGE_2D_ARRAY, GL_UNSIGNED_INT_IMAGE_2D_ARRAY},
    {GL_IMAGE_2D_MULTISAMPLE, GL_INT_IMAGE_2D_MULTISAMPLE, GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE},
    {GL_IMAGE_2D_MULTISAMPLE_ARRAY, GL_INT_IMAGE_2D_MULTISAMPLE_ARRAY, GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY},
    {GL_IMAGE_BUFFER, GL_INT_IMAGE_BUFFER, GL_UNSIGNED_INT_IMAGE_BUFFER},
    {GL_IMAGE_CUBE_MAP_ARRAY, GL_INT_IMAGE_CUBE_MAP_ARRAY, GL_UNSIGNED_INT_IMAGE_CUBE_MAP_ARRAY},
};

GLenum typeEnum(const glsl::BasicType& type) {
    const auto scalar = static_cast<size_t>(type.scalar), kind = static_cast<size_t>(type.texture);
    if (type.isCounter()) return GL_UNSIGNED_INT_ATOMIC_COUNTER;
    if (type.isExternal()) return GL_SAMPLER_EXTERNAL_OES;
    if (type.isImage()) return kImageTypes[kind][scalar];
    if (type.isSampler()) return kSamplerTypes[kind][type.shadow ? 3 : scalar];
    if (type.columns == 1) return kVectorTypes[scalar][type.rows - 1];
    return (type.isDouble() ? kDoubleMatrixTypes : kMatrixTypes)[type.columns - 2][type.rows - 2];
}

using Rows = std::vector<ProgramResource>;

ProgramResource& addVariable(Rows& rows, const glsl::Resource& variable) {
    return rows.emplace_back(
        ProgramResource{variable.arraySize != 0 && !variable.name.empty() ? variable.name + "[0]" : variable.name,
                        static_cast<GLint>(typeEnum(variable.type)), static_cast<GLint>(variable.elements())});
}

Rows listPorts(std::span<const glsl::Port> ports, bool areColors) {
    Rows rows;
    for (const glsl::Port& port : ports) {
        ProgramResource& row = addVariable(rows, port);
        row.location = port.location;
        row.locationStride = port.locationStride;
        if (areColors && port.location >= 0) row.locationIndex = port.index;
        row.component = port.component;
        row.isPerPatch = port.patch;
        row.stages = port.stages;
    }
    return rows;
}

// `locations` is empty for the members of storage blocks.
Rows listUniforms(std::span<const glsl::Uniform> uniforms, std::span<const GLint> locations) {
    Rows rows;
    for (const glsl::Uniform& uniform : uniforms) {
        ProgramResource& row = addVariable(rows, uniform);
        if (!locations.empty()) row.location = locations[rows.size() - 1];
        if (uniform.isUnsized) row.arraySize = 0;
        row.block = uniform.block;
        row.counterBuffer = uniform.counterBuffer;
        row.stages = uniform.stages;
        if (uniform.block < 0 && uniform.counterBuffer < 0) continue;
        row.offset = static_cast<GLint>(uniform.offset);
        row.arrayStride = static_cast<GLint>(uniform.arrayStride);
        row.matrixStride = static_cast<GLint>(uniform.matrixStride);
        row.isRowMajor = uniform.rowMajor;
        row.topLevelSize = static_cast<GLint>(uniform.topLevelSize);
        row.topLevelStride = static_cast<GLint>(uniform.topLevelStride);
    }
    return rows;
}

// `firstBlock` is the first one's number in the draw.
Rows listBlocks(std::span<const glsl::UniformBlock> blocks, uint32_t firstBlock,
                std::span<const glsl::Uniform> variables, int32_t glsl::Uniform::*owner) {
    Rows rows;
    for (const glsl::UniformBlock& block : blocks) {
        ProgramResource row = {block.name};
        row.dataSize = static_cast<GLint>(block.size);
        row.binding = firstBlock - 1 + static_cast<uint32_t>(rows.size());
        row.stages = block.stages;
        for (size_t i = 0; i < variables.size(); ++i) {
            if (variables[i].*owner == static_cast<int32_t>(block.first)) row.members.push_back(static_cast<GLint>(i));
        }
        rows.push_back(std::move(row));
    }
    return rows;
}

Rows listCaptureBuffers(const glsl::Reflection& reflection) {
    Rows rows;
    for (uint32_t buffer = 0; buffer < reflection.captureStrides.size(); ++buffer) {
        ProgramResource row = {.captureStride = static_cast<GLint>(reflection.captureStrides[buffer]),
                               .binding = buffer};
        for (size_t i = 0; i < reflection.capturedVaryings.size(); ++i) {
            if (reflection.capturedVaryings[i].buffer == static_cast<int32_t>(buffer))
                row.members.push_back(static_cast<GLint>(i));
        }
        if (!row.members.empty()) rows.push_back(std::move(row));
    }
    return rows;
}

Rows listCaptured(const glsl::Reflection& reflection) {
    Rows rows;
    for (const glsl::CapturedVarying& varying : reflection.capturedVaryings) {
        const bool isGap = varying.type.rows == 0;
        rows.push_back({varying.name, static_cast<GLint>(isGap ? GL_NONE : typeEnum(varying.type)),
                        static_cast<GLint>(isGap ? varying.arraySize : varying.elements())});
        rows.back().offset = varying.offset;
    }
    for (GLint index = 0; const ProgramResource& buffer : listCaptureBuffers(reflection)) {
        for (const GLint member : buffer.members) rows[member].captureBuffer = index;
        ++index;
    }
    return rows;
}

// An index that the shader's own numbering leaves out has no name.
Rows listSubroutines(const glsl::StageSubroutines& stage) {
    Rows rows;
    for (const glsl::Subroutine& function : stage.functions) {
        rows.resize(std::max<size_t>(rows.size(), function.index + 1));
        rows[function.index].name = function.name;
    }
    return rows;
}

Rows listSubroutineUniforms(const glsl::StageSubroutines& stage) {
    Rows rows;
    for (const glsl::SubroutineUniform& uniform : stage.uniforms) {
        ProgramResource& row = addVariable(rows, uniform);
        row.location = static_cast<GLint>(uniform.location);
        row.members.assign(uniform.compatible.begin(), uniform.compatible.end());
    }
    return rows;
}

}  // namespace

std::vector<ProgramResource> listResources(const Executable& executable, GLenum interface) {
    using glsl::Uniform;
    const glsl::Reflection& all = executable.reflection;
    switch (interface) {
    case GL_PROGRAM_INPUT:
        return listPorts(executable.has(pipeline::Stage::Vertex) ? all.attributes : all.inputs, false);
    case GL_PROGRAM_OUTPUT: return listPorts(all.outputs, executable.has(pipeline::Stage::Fragment));
    case GL_UNIFORM: return listUniforms(all.uniforms, executable.firstLocations());
    case GL_BUFFER_VARIABLE: return listUniforms(all.bufferVariables, {});
    case GL_UNIFORM_BLOCK: return listBlocks(all.blocks, 1, all.uniforms, &Uniform::block);
    case GL_SHADER_STORAGE_BLOCK:
        return listBlocks(all.storageBlocks, all.firstStorageBlock(), all.bufferVariables, &Uniform::block);
    case GL_ATOMIC_COUNTER_BUFFER:
        return listBlocks(all.counterBuffers, all.firstCounterBuffer(), all.uniforms, &Uniform::counterBuffer);
    case GL_TRANSFORM_FEEDBACK_VARYING: return listCaptured(all);
    case GL_TRANSFORM_FEEDBACK_BUFFER: return listCaptureBuffers(all);
    default:
        if (interface < GL_VERTEX_SUBROUTINE_UNIFORM)
            return listSubroutines(all.subroutines[interface - GL_VERTEX_SUBROUTINE]);
        return listSubroutineUniforms(all.subroutines[interface - GL_VERTEX_SUBROUTINE_UNIFORM]);
    }
}

std::span<const ProgramResource> resourcesOf(const Program& program, GLenum interface) {
    if (!program.linked) return {};
    auto& tables = program.executable->resources;
    const auto found = tables.find(interface);
    return found != tables.end()
               ? found->second
               : tables.emplace(interface, listResources(*program.executable, interface)).first->second;
}

const ProgramResource& resourceAt(const Program& program, GLenum interface, GLuint index) {
    const std::span resources = resourcesOf(program, interface);
    require(index < resources.size(), GL_INVALID_VALUE, "index {} is beyond the program's {} of {}", index,
            resources.size(), Enum{interface});
    return resources[index];
}

size_t longestName(std::span<const ProgramResource> resources) {
    size_t longest = 0;
    for (const ProgramResource& resource : resources) longest = std::max(longest, resource.name.size() + 1);
    return longest;
}

std::string_view nameArgument(const GLchar* name) {
    require(name != nullptr, GL_INVALID_VALUE, "a name is null");
    return name;
}

}  // namespace tessera::gl
