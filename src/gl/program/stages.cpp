// Chooses a draw's shaders and binds what they read. Each stage is the current GLSL program's if that has one, else
// the enabled assembly program, else fixed function.
#include "gl/fixed/stages.h"
#include "gl/buffer/rewriting.h"

#include "gl/buffer/buffer.h"
#include "gl/hooks.h"
#include "gl/program/assembly.h"
#include "gl/program/executable.h"

namespace tessera::gl {
namespace {

using Origin = Context::Origin;

constexpr auto kVertex = static_cast<size_t>(pipeline::Stage::Vertex);
constexpr auto kGeometry = static_cast<size_t>(pipeline::Stage::Geometry);
constexpr auto kFragment = static_cast<size_t>(pipeline::Stage::Fragment);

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

void bindSamplers(Context& context, const Executable* executable) {
    std::span<const TextureUse> uses;
    if (executable) uses = executable->samplers;
    if (context.fragmentOrigin != Origin::Assembly) return setTextureUses(context, TextureUser::Program, uses);
    std::vector<TextureUse> both = context.program->fragmentAssembly.bound->code->samplers;
    both.insert(both.end(), uses.begin(), uses.end());
    setTextureUses(context, TextureUser::Program, both);
}

void bindShaders(Context& context, const Executable* executable) {
    if (executable) {
        const std::optional<unsigned> unit = executable->conflictingUnit();
        require(!unit, GL_INVALID_OPERATION, "samplers of different types are set to texture unit {}",
                unit.value_or(0));
    }
    for (size_t stage = 0; stage < pipeline::kStageCount; ++stage)
        context.drawState.shaders[stage] = executable ? executable->shaders[stage].get() : nullptr;
    context.vertexOrigin = bindStage(context, kVertex, context.program->vertexAssembly);
    context.fragmentOrigin = bindStage(context, kFragment, context.program->fragmentAssembly);
    bindSamplers(context, executable);
    if (context.fragmentOrigin != Origin::Fixed) setTextureUses(context, TextureUser::FixedFunction, {});

    context.changes.parts |= pipeline::Changes::kShaders;
    context.markDirty(dirty::kUniforms | dirty::kUniformBuffers | dirty::kAttributes | dirty::kRaster |
                      dirty::kFixedVertex | dirty::kFixedFragment);
}

pipeline::ConstantBlock uniformBlock(Context& context, const IndexedBinding& binding) {
    const pipeline::BufferRange range = binding.range();
    if (!binding.buffer || !isRewritten(*binding.buffer)) return {.range = range};
    context.dirtyAgain |= dirty::kUniformBuffers;
    return {rangeToCopy(context, *binding.buffer, range.offset, range.size), range};
}

void updateUniforms(Context& context, Executable& executable) {
    const std::span<std::byte> block = std::as_writable_bytes(std::span(executable.words));
    const bool gathered = !executable.builtIns.empty() && executable.builtIns.gather(context, block.data());
    if (gathered || (context.dirty & dirty::kUniforms)) setBlock(context, 0, {block});
    if (!(context.dirty & dirty::kUniformBuffers)) return;

    for (size_t i = 0; i < executable.blockBindings.size(); ++i) {
        const IndexedBinding& binding = context.buffer->uniformBindings[executable.blockBindings[i]];
        require(!binding.buffer || !binding.buffer->isBlocked(), GL_INVALID_OPERATION, "uniform buffer {} is mapped",
                nameOf(binding.buffer));
        setBlock(context, i + 1, uniformBlock(context, binding));
    }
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
    Executable* executable = state.executable();
    if (context.dirty & dirty::kProgram) bindShaders(context, executable);
    if (executable) updateUniforms(context, *executable);
    if (!context.isCompatibility()) return;

    if (context.fragmentOrigin == Origin::Assembly) updateParameters(context, state.fragmentAssembly);
    if (context.fragmentOrigin == Origin::Fixed) updateFixedFragment(context);
    const auto& shaders = context.drawState.shaders;
    if (context.vertexOrigin == Origin::Assembly) updateParameters(context, state.vertexAssembly);
    if (context.vertexOrigin == Origin::Fixed)
        updateFixedVertex(context, shaders[shaders[kGeometry] ? kGeometry : kFragment]);
}

CaptureLayout currentCaptureLayout(Context& context) {
    const Executable* executable = context.program->executable();
    if (!executable || executable->reflection.capturedVaryings.empty()) return {};
    const glsl::Reflection& reflection = executable->reflection;
    return {context.program->current.get(), reflection.capturedComponents, reflection.captureStrides};
}

}  // namespace tessera::gl
