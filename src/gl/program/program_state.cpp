// The state of the programmable stages, as glGet and glEnable see it.
#include "gl/program/program_state.h"

#include <mutex>

#include "gl/buffer/buffer.h"
#include "gl/hooks.h"
#include "gl/program/assembly.h"
#include "gl/program/pipeline.h"
#include "gl/texture/image_units.h"

namespace tessera::gl {
namespace {

constexpr glsl::Limits kLimits;
static_assert(kLimits.combinedTextureUnits == kMaxTextureUnits && kLimits.stageTextureUnits >= arb::kTextureUnits &&
              kLimits.uniformBufferBindings == kMaxUniformBufferBindings &&
              kLimits.vertexAttributes == kMaxVertexAttributes && kLimits.drawBuffers == kMaxDrawBuffers);
static_assert(kLimits.storageBufferBindings == kMaxStorageBufferBindings &&
              kLimits.counterBufferBindings == kMaxCounterBufferBindings && kLimits.imageUnits == kMaxImageUnits);

Value queryUniformLimit(GLenum name) {
    switch (name) {
    case GL_MAX_VERTEX_UNIFORM_COMPONENTS:
    case GL_MAX_TESS_CONTROL_UNIFORM_COMPONENTS:
    case GL_MAX_TESS_EVALUATION_UNIFORM_COMPONENTS:
    case GL_MAX_GEOMETRY_UNIFORM_COMPONENTS:
    case GL_MAX_FRAGMENT_UNIFORM_COMPONENTS:
    case GL_MAX_COMPUTE_UNIFORM_COMPONENTS: return kLimits.stageUniformComponents;
    case GL_MAX_VERTEX_UNIFORM_VECTORS:
    case GL_MAX_FRAGMENT_UNIFORM_VECTORS: return kLimits.stageUniformComponents / 4;
    case GL_MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS:
    case GL_MAX_COMBINED_TESS_CONTROL_UNIFORM_COMPONENTS:
    case GL_MAX_COMBINED_TESS_EVALUATION_UNIFORM_COMPONENTS:
    case GL_MAX_COMBINED_GEOMETRY_UNIFORM_COMPONENTS:
    case GL_MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS:
    case GL_MAX_COMBINED_COMPUTE_UNIFORM_COMPONENTS:
        return kLimits.stageUniformComponents + kLimits.stageUniformBlocks * kLimits.uniformBlockBytes / 4;
    case GL_MAX_UNIFORM_LOCATIONS: return kLimits.uniformLocations;
    case GL_MAX_VERTEX_UNIFORM_BLOCKS:
    case GL_MAX_TESS_CONTROL_UNIFORM_BLOCKS:
    case GL_MAX_TESS_EVALUATION_UNIFORM_BLOCKS:
    case GL_MAX_GEOMETRY_UNIFORM_BLOCKS:
    case GL_MAX_FRAGMENT_UNIFORM_BLOCKS:
    case GL_MAX_COMPUTE_UNIFORM_BLOCKS: return kLimits.stageUniformBlocks;
    case GL_MAX_COMBINED_UNIFORM_BLOCKS: return kLimits.combinedUniformBlocks;
    case GL_MAX_UNIFORM_BLOCK_SIZE: return kLimits.uniformBlockBytes;
    case GL_MAX_SUBROUTINES: return kLimits.subroutines;
    case GL_MAX_SUBROUTINE_UNIFORM_LOCATIONS: return kLimits.subroutineUniformLocations;

    case GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS:
    case GL_MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS:
    case GL_MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS:
    case GL_MAX_GEOMETRY_TEXTURE_IMAGE_UNITS:
    case GL_MAX_TEXTURE_IMAGE_UNITS:
    case GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS: return kLimits.stageTextureUnits;
    case GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS: return kLimits.combinedTextureUnits;
    case GL_MIN_PROGRAM_TEXEL_OFFSET:
    case GL_MIN_PROGRAM_TEXTURE_GATHER_OFFSET: return kLimits.minTexelOffset;
    case GL_MAX_PROGRAM_TEXEL_OFFSET:
    case GL_MAX_PROGRAM_TEXTURE_GATHER_OFFSET: return kLimits.maxTexelOffset;
    default: return {};
    }
}

Value queryMemoryLimit(GLenum name) {
    switch (name) {
    case GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS:
    case GL_MAX_TESS_CONTROL_SHADER_STORAGE_BLOCKS:
    case GL_MAX_TESS_EVALUATION_SHADER_STORAGE_BLOCKS:
    case GL_MAX_GEOMETRY_SHADER_STORAGE_BLOCKS:
    case GL_MAX_FRAGMENT_SHADER_STORAGE_BLOCKS:
    case GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS: return kLimits.stageStorageBlocks;
    case GL_MAX_COMBINED_SHADER_STORAGE_BLOCKS: return kLimits.combinedStorageBlocks;
    case GL_MAX_SHADER_STORAGE_BLOCK_SIZE: return kLimits.storageBlockBytes;
    case GL_MAX_VERTEX_ATOMIC_COUNTER_BUFFERS:
    case GL_MAX_TESS_CONTROL_ATOMIC_COUNTER_BUFFERS:
    case GL_MAX_TESS_EVALUATION_ATOMIC_COUNTER_BUFFERS:
    case GL_MAX_GEOMETRY_ATOMIC_COUNTER_BUFFERS:
    case GL_MAX_FRAGMENT_ATOMIC_COUNTER_BUFFERS:
    case GL_MAX_COMPUTE_ATOMIC_COUNTER_BUFFERS: return kLimits.stageCounterBuffers;
    case GL_MAX_COMBINED_ATOMIC_COUNTER_BUFFERS: return kLimits.combinedCounterBuffers;
    case GL_MAX_ATOMIC_COUNTER_BUFFER_SIZE: return kLimits.counterBufferBytes;
    case GL_MAX_VERTEX_ATOMIC_COUNTERS:
    case GL_MAX_TESS_CONTROL_ATOMIC_COUNTERS:
    case GL_MAX_TESS_EVALUATION_ATOMIC_COUNTERS:
    case GL_MAX_GEOMETRY_ATOMIC_COUNTERS:
    case GL_MAX_FRAGMENT_ATOMIC_COUNTERS:
    case GL_MAX_COMPUTE_ATOMIC_COUNTERS: return kLimits.stageCounters;
    case GL_MAX_COMBINED_ATOMIC_COUNTERS: return kLimits.combinedCounters;
    case GL_MAX_VERTEX_IMAGE_UNIFORMS:
    case GL_MAX_TESS_CONTROL_IMAGE_UNIFORMS:
    case GL_MAX_TESS_EVALUATION_IMAGE_UNIFORMS:
    case GL_MAX_GEOMETRY_IMAGE_UNIFORMS:
    case GL_MAX_FRAGMENT_IMAGE_UNIFORMS:
    case GL_MAX_COMPUTE_IMAGE_UNIFORMS: return kLimits.stageImageUniforms;
    case GL_MAX_COMBINED_IMAGE_UNIFORMS: return kLimits.combinedImageUniforms;
    case GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES: return kLimits.combinedOutputResources;
    case GL_MAX_COMPUTE_SHARED_MEMORY_SIZE: return pipeline::kMaxSharedBytes;
    case GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS: return pipeline::kMaxGroupInvocations;
    default: return {};
    }
}

Value queryVaryingLimit(GLenum name) {
    switch (name) {
    case GL_MAX_VARYING_COMPONENTS:
    case GL_MAX_VERTEX_OUTPUT_COMPONENTS:
    case GL_MAX_TESS_CONTROL_INPUT_COMPONENTS:
    case GL_MAX_TESS_CONTROL_OUTPUT_COMPONENTS:
    case GL_MAX_TESS_EVALUATION_INPUT_COMPONENTS:
    case GL_MAX_TESS_EVALUATION_OUTPUT_COMPONENTS:
    case GL_MAX_GEOMETRY_INPUT_COMPONENTS:
    case GL_MAX_GEOMETRY_OUTPUT_COMPONENTS:
    case GL_MAX_FRAGMENT_INPUT_COMPONENTS: return kLimits.varyingComponents;
    case GL_MAX_VARYING_VECTORS: return kLimits.varyingComponents / 4;
    case GL_MAX_CULL_DISTANCES:
    case GL_MAX_COMBINED_CLIP_AND_CULL_DISTANCES: return kLimits.clipDistances;
    case GL_MAX_TESS_PATCH_COMPONENTS: return kLimits.patchComponents;
    case GL_MAX_TESS_CONTROL_TOTAL_OUTPUT_COMPONENTS: return kLimits.controlTotalOutputComponents;
    case GL_MAX_PATCH_VERTICES: return pipeline::kMaxPatchVertices;
    case GL_MAX_TESS_GEN_LEVEL: return pipeline::kMaxTessLevel;
    case GL_MAX_GEOMETRY_OUTPUT_VERTICES: return kLimits.geometryOutputVertices;
    case GL_MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS: return kLimits.geometryTotalOutputComponents;
    case GL_MAX_GEOMETRY_SHADER_INVOCATIONS: return pipeline::kMaxGeometryInvocations;
    case GL_MAX_VERTEX_STREAMS: return pipeline::kMaxVertexStreams;
    case GL_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS: return kLimits.captureInterleavedComponents;
    case GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS: return kLimits.captureSeparateAttributes;
    case GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS: return kLimits.captureSeparateComponents;
    default: return {};
    }
}

Value queryLanguageLimit(GLenum name) {
    for (const auto query : {queryUniformLimit, queryMemoryLimit, queryVaryingLimit}) {
        if (const Value value = query(name)) return value;
    }
    return {};
}

}  // namespace

ProgramState::~ProgramState() {
    const std::lock_guard lock(group.lock);
    replaceUsed(group, current, nullptr);
    pipelines.forEach([&](ProgramPipeline& each) { each.releasePrograms(group); });
}

void initPrograms(Context& context) {
    std::shared_ptr<SharedProgramState>& shared = context.shared->program;
    if (!shared) {
        shared = std::make_shared<SharedProgramState>();
        shared->defaultVertex = std::make_shared<AssemblyProgram>(0, GL_VERTEX_PROGRAM_ARB);
        shared->defaultFragment = std::make_shared<AssemblyProgram>(0, GL_FRAGMENT_PROGRAM_ARB);
    }
    context.program = std::make_shared<ProgramState>(*context.shared);
    context.program->vertexAssembly.bound = shared->defaultVertex;
    context.program->fragmentAssembly.bound = shared->defaultFragment;
}

Value queryProgramState(Context& context, GLenum name) {
    const ProgramState& state = *context.program;
    switch (name) {
    case GL_CURRENT_PROGRAM: return nameOf(state.current);
    case GL_PROGRAM_ERROR_POSITION_ARB: return state.errorPosition;
    case GL_MAX_SHADER_COMPILER_THREADS_KHR: return static_cast<GLint>(state.compilerThreads);
    case GL_SHADER_COMPILER: return true;
    case GL_NUM_SHADER_BINARY_FORMATS: return shaderBinaryFormats(context).size();
    case GL_SHADER_BINARY_FORMATS: return shaderBinaryFormats(context);
    case GL_NUM_SPIR_V_EXTENSIONS: return spirv::extensionNames().size();
    case GL_NUM_PROGRAM_BINARY_FORMATS: return 1;
    case GL_PROGRAM_BINARY_FORMATS: return kProgramBinaryFormat;
    case GL_PROGRAM_PIPELINE_BINDING: return nameOf(state.pipeline);
    default: return queryLanguageLimit(name);
    }
}

Value queryIndexedProgramState(Context&, GLenum name, GLuint index) {
    if (!isOneOf(name, GL_MAX_COMPUTE_WORK_GROUP_COUNT, GL_MAX_COMPUTE_WORK_GROUP_SIZE)) return {};
    require(index < kLimits.groupSize.size(), GL_INVALID_VALUE, "work groups have no dimension {}", index);
    return name == GL_MAX_COMPUTE_WORK_GROUP_COUNT ? Value(pipeline::kMaxGroupCount) : kLimits.groupSize[index];
}

const char* programErrorString(Context& context) { return context.program->errorString.c_str(); }

Capability findProgramCapability(Context& context, GLenum name) {
    switch (name) {
    case GL_VERTEX_PROGRAM_ARB: return {context.program->vertexAssembly.enabled, dirty::kProgram};
    case GL_FRAGMENT_PROGRAM_ARB: return {context.program->fragmentAssembly.enabled, dirty::kProgram};
    default: return {};
    }
}

}  // namespace tessera::gl
