// Chooses a draw's shaders and binds what they read. Each stage is that of the current GLSL program or pipeline if
// it has one, else the enabled assembly program, else fixed function.
#include "gl/program/stages.h"

#include <algorithm>

#include "gl/buffer/rewriting.h"
#include "gl/fixed/generated_stage.h"
#include "gl/fixed/stages.h"
#include "gl/hooks.h"
#include "gl/program/assembly.h"
#include "gl/program/pipeline.h"

namespace tessera::gl {
namespace {

using Origin = Context::Origin;

constexpr size_t kVertex = pipeline::indexOf(pipeline::Stage::Vertex);
constexpr size_t kFragment = pipeline::indexOf(pipeline::Stage::Fragment);
constexpr size_t kCompute = pipeline::indexOf(pipeline::Stage::Compute);

void setBlock(Context& context, size_t index, const pipeline::ConstantBlock& block) {
    context.drawState.constants[index] = block;
    context.changes.constantBlocks |= pipeline::Changes::bitOf(index);
}

// Returns the origin of a stage that the GLSL program has been offered.
Origin bindStage(Context& context, size_t stage, const AssemblyTarget& assembly) {
    pipeline::Shader*& shader = context.drawState.shaders[stage];
    if (shader) return Origin::Glsl;
    if (!assembly.enabled) return Origin::Fixed;
    const AssemblyProgram& program = *assembly.bound;
    require(program.code != nullptr, GL_INVALID_OPERATION, "{} is enabled, but program {} has no valid string",
            Enum{program.target}, program.name);
    shader = program.code->shader.get();
    return Origin::Assembly;
}

void requireValid(const Context& context, const ProgramPipeline& pipeline, bool dispatches) {
    const std::string fault = pipelineFault(context, pipeline, dispatches);
    require(fault.empty(), GL_INVALID_OPERATION, "program pipeline {} is not valid: {}", pipeline.name,
            std::string_view(fault));
}

void requireDistinctUnits(std::span<const TextureUse> uses) {
    const std::optional<unsigned> unit = conflictingUnit(uses);
    require(!unit, GL_INVALID_OPERATION, "samplers of different types are set to texture unit {}", unit.value_or(0));
}

void bindProgram(Context& context, Executable& executable, const Executable::Shaders& shaders, uint32_t firstBlock) {
    for (size_t stage = 0; stage < pipeline::kStageCount; ++stage) {
        if (shaders[stage]) context.drawState.shaders[stage] = shaders[stage].get();
    }
    context.program->bound.push_back({&executable, firstBlock});
    context.wideAttributes |= executable.wideAttributes;
}

void unbindPrograms(Context& context) {
    context.drawState.shaders = {};
    context.program->bound.clear();
    context.wideAttributes = 0;
    context.changes.parts |= pipeline::Changes::kShaders;
}

// Each program's blocks and textures follow those of the one before. Returns all their textures.
std::vector<TextureUse> bindPipeline(Context& context, const ProgramPipeline& pipeline) {
    // In the compatibility profile, what it leaves open is fixed function, even if that is everything.
    const ProgramChain chain(pipeline);
    if (!context.isCompatibility() || !chain.programs().empty()) requireValid(context, pipeline, false);

    std::vector<TextureUse> uses;
    const Executable* previous = nullptr;
    uint32_t firstBlock = 0;
    for (const Program* program : chain.programs()) {
        Executable& executable = *program->executable;
        const auto firstTexture = static_cast<uint32_t>(uses.size());
        require(firstTexture + executable.samplers.size() <= pipeline::kMaxTextures, GL_INVALID_OPERATION,
                "the programs of pipeline {} have more than {} samplers and images", pipeline.name,
                pipeline::kMaxTextures);
        bindProgram(context, executable,
                    previous ? executable.shadersBehind(*previous, firstBlock, firstTexture) : executable.shaders,
                    firstBlock);
        for (const TextureUse& use : executable.samplers) uses.emplace_back(use).index += firstTexture;
        firstBlock += executable.reflection.blockCount();
        previous = &executable;
    }
    return uses;
}

void bindSamplers(Context& context, std::span<const TextureUse> uses) {
    requireDistinctUnits(uses);
    const bool sharesTextures = context.isCompatibility() && context.fragmentOrigin != Origin::Glsl;
    require(!sharesTextures || uses.size() <= kFirstFixedTexture, GL_INVALID_OPERATION,
            "without a fragment shader, programs can have only {} samplers and images", kFirstFixedTexture);
    if (context.fragmentOrigin != Origin::Assembly) return setTextureUses(context, TextureUser::Program, uses);
    std::vector<TextureUse> both = context.program->fragmentAssembly.bound->code->samplers;
    both.insert(both.end(), uses.begin(), uses.end());
    setTextureUses(context, TextureUser::Program, both);
}

void bindShaders(Context& context) {
    const ProgramState& state = *context.program;
    unbindPrograms(context);
    std::vector<TextureUse> usesOfPipeline;
    std::span<const TextureUse> uses;
    if (Executable* executable = state.executable(); executable && !executable->shaders[kCompute]) {
        bindProgram(context, *executable, executable->shaders, 0);
        uses = executable->samplers;
    } else if (!executable && state.pipeline) {
        uses = usesOfPipeline = bindPipeline(context, *state.pipeline);
    }
    const auto& shaders = context.drawState.shaders;
    require(shaders[kVertex] || std::count(&shaders[kVertex], &shaders[kFragment], nullptr) == kFragment,
            GL_INVALID_OPERATION, "the program has a tessellation or geometry shader, but no vertex shader");
    context.vertexOrigin = bindStage(context, kVertex, state.vertexAssembly);
    context.fragmentOrigin = bindStage(context, kFragment, state.fragmentAssembly);
    bindSamplers(context, uses);
    if (context.fragmentOrigin != Origin::Fixed) setTextureUses(context, TextureUser::FixedFunction, {});

    context.markDirty(dirty::kUniforms | dirty::kUniformBuffers | dirty::kAttributes | dirty::kRaster |
                      dirty::kFixedVertex | dirty::kFixedFragment);
}

pipeline::ConstantBlock uniformBlock(Context& context, const IndexedBinding& binding) {
    const pipeline::BufferRange range = binding.range();
    if (!binding.buffer || !isRewritten(*binding.buffer)) return {.range = range};
    context.dirtyAgain |= dirty::kUniformBuffers;
    return {rangeToCopy(context, *binding.buffer, range.offset, range.size), range};
}

pipeline::ConstantBlock storageBlock(const IndexedBinding& binding) {
    pipeline::BufferRange range = binding.range();
    range.size = std::min<size_t>(range.size, glsl::Limits().storageBlockBytes);
    return {.range = range};
}

void updateBuffers(Context& context, const BoundProgram& program) {
    const glsl::Reflection& reflection = program.executable->reflection;
    const BufferState& buffers = *context.buffer;
    for (uint32_t block = 1; const uint32_t point : program.executable->blockBindings) {
        const bool isUniform = block < reflection.firstStorageBlock();
        const IndexedBinding& binding = isUniform                                 ? buffers.uniformBindings[point]
                                        : block < reflection.firstCounterBuffer() ? buffers.storageBindings[point]
                                                                                  : buffers.counterBindings[point];
        require(!binding.buffer || !binding.buffer->isBlocked(), GL_INVALID_OPERATION,
                "buffer {}, which a shader uses, is mapped", nameOf(binding.buffer));
        setBlock(context, program.firstBlock + block++,
                 isUniform ? uniformBlock(context, binding) : storageBlock(binding));
    }
}

void updateUniforms(Context& context, const BoundProgram& program) {
    Executable& executable = *program.executable;
    const bool changed = (context.dirty & dirty::kUniforms) != 0;
    if (changed && executable.hasSubroutines) storeSubroutines(*context.program, executable);
    const std::span<std::byte> block = std::as_writable_bytes(std::span(executable.words));
    const bool gathered = !executable.builtIns.empty() && executable.builtIns.gather(context, block.data());
    if (gathered || changed) setBlock(context, program.firstBlock, {block});
    if (context.dirty & dirty::kUniformBuffers) updateBuffers(context, program);
}

void updateParameters(Context& context, const AssemblyTarget& target) {
    AssemblyCode& code = *target.bound->code;
    const bool parametersChanged = (context.dirty & dirty::kUniforms) != 0;
    if (parametersChanged) code.copyParameters(target.environment, target.bound->local);
    if (code.gatherState(context) || parametersChanged) setBlock(context, code.blockIndex, {code.block()});
}

}  // namespace

void updateShaders(Context& context) {
    const ProgramState& state = *context.program;
    if (context.dirty & dirty::kProgram) bindShaders(context);
    for (const BoundProgram& program : state.bound) updateUniforms(context, program);
    if (!context.isCompatibility()) return;

    if (context.fragmentOrigin == Origin::Assembly) updateParameters(context, state.fragmentAssembly);
    if (context.fragmentOrigin == Origin::Fixed) updateFixedFragment(context);
    if (context.vertexOrigin == Origin::Assembly) updateParameters(context, state.vertexAssembly);
    if (context.vertexOrigin == Origin::Fixed) updateFixedVertex(context, context.drawState.shaders[kFragment]);
}

const pipeline::Shader& bindComputeShader(Context& context) {
    const ProgramState& state = *context.program;
    const Program* program = programFor(context, pipeline::Stage::Compute);
    require(program != nullptr, GL_INVALID_OPERATION, "no program with a compute shader is in use");
    if (!state.current) requireValid(context, *state.pipeline, true);
    Executable& executable = *program->executable;
    requireDistinctUnits(executable.samplers);

    context.markDirty(dirty::kProgram | dirty::kUniforms | dirty::kUniformBuffers);
    unbindPrograms(context);
    bindProgram(context, executable, executable.shaders, 0);
    setTextureUses(context, TextureUser::Program, executable.samplers);
    setTextureUses(context, TextureUser::FixedFunction, {});
    updateUniforms(context, state.bound.front());
    return *executable.shaders[kCompute];
}

CaptureLayout currentCaptureLayout(Context& context) {
    using enum pipeline::Stage;
    for (const pipeline::Stage stage : {Geometry, TessEvaluation, Vertex}) {
        const Program* program = programFor(context, stage);
        if (!program) continue;
        const glsl::Reflection& reflection = program->executable->reflection;
        if (reflection.capturedVaryings.empty()) break;
        return {program, reflection.capturedComponents, reflection.captureStrides, reflection.captureStreams};
    }
    return {};
}

}  // namespace tessera::gl
