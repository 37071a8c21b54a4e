// The state of the programmable stages, as glGet and glEnable see it.
#include "gl/program/program_state.h"

#include <mutex>

#include "gl/hooks.h"
#include "gl/program/assembly.h"

namespace tessera::gl {
namespace {

constexpr glsl::Limits kLimits;
static_assert(kLimits.combinedTextureUnits == kMaxTextureUnits && kLimits.stageTextureUnits >= arb::kTextureUnits &&
              kLimits.uniformBufferBindings == kMaxUniformBufferBindings &&
              kLimits.vertexAttributes == kMaxVertexAttributes && kLimits.drawBuffers == kMaxDrawBuffers);

}  // namespace

ProgramState::~ProgramState() {
    const std::lock_guard lock(group.lock);
    if (current) release(group, *current);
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
    case GL_NUM_SHADER_BINARY_FORMATS: return 0;
    case GL_SHADER_BINARY_FORMATS: return std::span<const GLenum>();
    case GL_NUM_PROGRAM_BINARY_FORMATS: return 1;
    case GL_PROGRAM_BINARY_FORMATS: return kProgramBinaryFormat;

    case GL_MAX_VERTEX_UNIFORM_COMPONENTS:
    case GL_MAX_GEOMETRY_UNIFORM_COMPONENTS:
    case GL_MAX_FRAGMENT_UNIFORM_COMPONENTS: return kLimits.stageUniformComponents;
    case GL_MAX_VERTEX_UNIFORM_VECTORS:
    case GL_MAX_FRAGMENT_UNIFORM_VECTORS: return kLimits.stageUniformComponents / 4;
    case GL_MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS:
    case GL_MAX_COMBINED_GEOMETRY_UNIFORM_COMPONENTS:
    case GL_MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS:
        return kLimits.stageUniformComponents + kLimits.stageUniformBlocks * kLimits.uniformBlockBytes / 4;
    case GL_MAX_UNIFORM_LOCATIONS: return kLimits.uniformLocations;
    case GL_MAX_VERTEX_UNIFORM_BLOCKS:
    case GL_MAX_GEOMETRY_UNIFORM_BLOCKS:
    case GL_MAX_FRAGMENT_UNIFORM_BLOCKS: return kLimits.stageUniformBlocks;
    case GL_MAX_COMBINED_UNIFORM_BLOCKS: return kLimits.combinedUniformBlocks;
    case GL_MAX_UNIFORM_BLOCK_SIZE: return kLimits.uniformBlockBytes;

    case GL_MAX_TEXTURE_IMAGE_UNITS:
    case GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS:
    case GL_MAX_GEOMETRY_TEXTURE_IMAGE_UNITS: return kLimits.stageTextureUnits;
    case GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS: return kLimits.combinedTextureUnits;
    case GL_MIN_PROGRAM_TEXEL_OFFSET: return kLimits.minTexelOffset;
    case GL_MAX_PROGRAM_TEXEL_OFFSET: return kLimits.maxTexelOffset;

    case GL_MAX_VARYING_COMPONENTS:
    case GL_MAX_VERTEX_OUTPUT_COMPONENTS:
    case GL_MAX_GEOMETRY_INPUT_COMPONENTS:
    case GL_MAX_GEOMETRY_OUTPUT_COMPONENTS:
    case GL_MAX_FRAGMENT_INPUT_COMPONENTS: return kLimits.varyingComponents;
    case GL_MAX_VARYING_VECTORS: return kLimits.varyingComponents / 4;
    case GL_MAX_GEOMETRY_OUTPUT_VERTICES: return kLimits.geometryOutputVertices;
    case GL_MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS: return kLimits.geometryTotalOutputComponents;
    case GL_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS: return kLimits.captureInterleavedComponents;
    case GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS: return kLimits.captureSeparateAttributes;
    case GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS: return kLimits.captureSeparateComponents;
    default: return {};
    }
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
