// The lives of program pipelines, and their validation.
#include "gl/program/pipeline.h"

#include <algorithm>

#include "gl/draw/capture.h"
#include "gl/program/program_state.h"
#include "support/text.h"

namespace tessera::gl {
namespace {

using pipeline::indexOf;
using pipeline::Stage;

constexpr std::array<GLbitfield, pipeline::kStageCount> kStageBits = {
    GL_VERTEX_SHADER_BIT,   GL_TESS_CONTROL_SHADER_BIT, GL_TESS_EVALUATION_SHADER_BIT,
    GL_GEOMETRY_SHADER_BIT, GL_FRAGMENT_SHADER_BIT,     GL_COMPUTE_SHADER_BIT};

// A name from glGenProgramPipelines gets its object when it is first used.
ProgramPipeline& getPipeline(Context& context, GLuint name) {
    NameTable<ProgramPipeline>& table = context.program->pipelines;
    require(table.isReserved(name), GL_INVALID_OPERATION, "{} is not a name from glGenProgramPipelines", name);
    return table.find(name) ? *table.find(name) : *table.create(name);
}

void setBoundPipeline(Context& context, std::shared_ptr<ProgramPipeline> pipeline) {
    ProgramState& state = *context.program;
    if (!state.current) resetSubroutines(context);
    if (state.pipeline == pipeline) return;
    state.pipeline = std::move(pipeline);
    context.markDirty(dirty::kProgram);
}

// A program that has been linked again may have lost the stage.
Program* servingProgram(const ProgramPipeline& pipeline, size_t stage) {
    Program* program = pipeline.stages[stage].get();
    return program && program->executable->shaders[stage] ? program : nullptr;
}

// The other combined limits are the sums of the stages' own, which each program keeps.
std::string combinedLimitFault(std::span<const Program* const> programs) {
    constexpr glsl::Limits kMost;
    int64_t images = 0, counters = 0;
    for (const Program* program : programs) {
        images += std::ranges::count_if(program->executable->samplers, [](const TextureUse& use) {
            return use.isImage && use.kind != TextureKind::None;
        });
        counters += program->executable->reflection.counterCount;
    }
    if (images > kMost.combinedImageUniforms)
        return text("its programs use more than {} images", kMost.combinedImageUniforms);
    return counters > kMost.combinedCounters
               ? text("its programs use more than {} atomic counters", kMost.combinedCounters)
               : "";
}

std::string chainFault(const Context& context, const ProgramPipeline& pipeline) {
    const ProgramChain chain(pipeline);
    const std::span<const Program* const> programs = chain.programs();
    for (size_t i = 0; i < programs.size(); ++i) {
        const Executable& executable = *programs[i]->executable;
        for (size_t stage = 0; stage < pipeline::kStageCount; ++stage) {
            if (executable.shaders[stage] && pipeline.stages[stage].get() != programs[i])
                return text("program {} serves only some of the stages that it was linked with", programs[i]->name);
        }
        if (std::count(programs.begin(), programs.end(), programs[i]) > 1)
            return text("another program lies between the stages of program {}", programs[i]->name);
    }
    if (std::string fault = combinedLimitFault(programs); !fault.empty()) return fault;
    const auto has = [&](Stage stage) { return servingProgram(pipeline, indexOf(stage)) != nullptr; };
    if (!has(Stage::Vertex) && (has(Stage::TessControl) || has(Stage::TessEvaluation) || has(Stage::Geometry)))
        return "it has a tessellation or geometry shader, but no vertex shader";
    if (!context.isEs()) return {};
    if (has(Stage::TessControl) != has(Stage::TessEvaluation)) return "it has only one of the two tessellation shaders";
    for (size_t i = 1; i < programs.size(); ++i) {
        const std::string mismatch =
            glsl::findMismatch(programs[i - 1]->executable->reflection, programs[i]->executable->reflection);
        if (!mismatch.empty())
            return text("between programs {} and {}, {}", programs[i - 1]->name, programs[i]->name, mismatch);
    }
    return {};
}

std::string validationFault(const Context& context, const ProgramPipeline& pipeline) {
    const ProgramChain chain(pipeline);
    const Program* compute = servingProgram(pipeline, indexOf(Stage::Compute));
    if (std::string fault = pipelineFault(context, pipeline, chain.programs().empty()); !fault.empty()) return fault;
    std::vector<TextureUse> uses;
    for (const Program* program : chain.programs())
        uses.insert(uses.end(), program->executable->samplers.begin(), program->executable->samplers.end());
    std::optional<unsigned> unit = conflictingUnit(uses);
    if (!unit && compute) unit = conflictingUnit(compute->executable->samplers);
    return unit ? text("samplers of different types are set to texture unit {}", *unit) : "";
}

}  // namespace

void ProgramPipeline::releasePrograms(ShareGroup& group) {
    for (std::shared_ptr<Program>& program : stages) replaceUsed(group, program, nullptr);
    replaceUsed(group, active, nullptr);
}

Object* findPipeline(Context& context, GLuint name) { return context.program->pipelines.find(name); }

Program* programFor(const Context& context, Stage stage) {
    const ProgramState& state = *context.program;
    if (state.current) return state.current->executable->shaders[indexOf(stage)] ? state.current.get() : nullptr;
    return state.pipeline ? servingProgram(*state.pipeline, indexOf(stage)) : nullptr;
}

ProgramChain::ProgramChain(const ProgramPipeline& pipeline) {
    for (size_t stage = 0; stage < indexOf(Stage::Compute); ++stage) {
        const Program* program = servingProgram(pipeline, stage);
        if (program && (count_ == 0 || programs_[count_ - 1] != program)) programs_[count_++] = program;
    }
}

std::string pipelineFault(const Context& context, const ProgramPipeline& pipeline, bool dispatches) {
    bool isEmpty = true;
    for (size_t stage = 0; stage < pipeline::kStageCount; ++stage) {
        const Program* program = pipeline.stages[stage].get();
        if (program && !program->executable->inputs.separable)
            return text("program {} has been linked again, and is no longer separable", program->name);
        isEmpty &= servingProgram(pipeline, stage) == nullptr;
    }
    if (isEmpty) return "it has no program";
    return dispatches ? std::string() : chainFault(context, pipeline);
}

void GenProgramPipelines(Context& context, GLsizei n, GLuint* pipelines) {
    context.program->pipelines.generate(n, pipelines);
}

void CreateProgramPipelines(Context& context, GLsizei n, GLuint* pipelines) {
    NameTable<ProgramPipeline>& table = context.program->pipelines;
    for (GLuint& name : nameList(n, pipelines)) name = table.create(table.reserve())->name;
}

void DeleteProgramPipelines(Context& context, GLsizei n, const GLuint* pipelines) {
    ProgramState& state = *context.program;
    for (const GLuint name : nameList(n, pipelines)) {
        if (ProgramPipeline* pipeline = state.pipelines.find(name)) {
            if (pipeline == state.pipeline.get()) setBoundPipeline(context, nullptr);
            pipeline->releasePrograms(*context.shared);
        }
        state.pipelines.erase(name);
    }
}

GLboolean IsProgramPipeline(Context& context, GLuint pipeline) { return findPipeline(context, pipeline) != nullptr; }

void BindProgramPipeline(Context& context, GLuint pipeline) {
    require(!isCapturing(context), GL_INVALID_OPERATION, "transform feedback is active and not paused");
    if (pipeline != 0) getPipeline(context, pipeline);
    setBoundPipeline(context, context.program->pipelines.share(pipeline));
}

void UseProgramStages(Context& context, GLuint pipeline, GLbitfield stages, GLuint program) {
    GLbitfield unknown = stages == GL_ALL_SHADER_BITS ? 0 : stages;
    for (const GLbitfield bit : kStageBits) unknown &= ~bit;
    require(unknown == 0, GL_INVALID_VALUE, "the stages {:#x} have unknown bits", stages);
    ProgramPipeline& object = getPipeline(context, pipeline);
    const bool isCurrent = &object == context.program->pipeline.get() && !context.program->current;
    require(!isCurrent || !isCapturing(context), GL_INVALID_OPERATION, "transform feedback is active and not paused");
    const Executable* executable = program != 0 ? &getLinked(context, program) : nullptr;
    require(!executable || executable->inputs.separable, GL_INVALID_OPERATION,
            "program {} was not linked with GL_PROGRAM_SEPARABLE", program);

    // It may be deleted already, and then lives only as long as something uses it.
    std::shared_ptr<Program> held;
    replaceUsed(*context.shared, held, findProgram(context, program));
    for (size_t stage = 0; stage < pipeline::kStageCount; ++stage) {
        if ((stages & kStageBits[stage]) == 0) continue;
        replaceUsed(*context.shared, object.stages[stage],
                    executable && executable->shaders[stage] ? held.get() : nullptr);
        if (isCurrent) context.program->subroutines[stage] = {};
    }
    replaceUsed(*context.shared, held, nullptr);
    if (isCurrent) context.markDirty(dirty::kProgram);
}

void ActiveShaderProgram(Context& context, GLuint pipeline, GLuint program) {
    ProgramPipeline& object = getPipeline(context, pipeline);
    if (program != 0) getLinked(context, program);
    replaceUsed(*context.shared, object.active, findProgram(context, program));
}

void ValidateProgramPipeline(Context& context, GLuint pipeline) {
    ProgramPipeline& object = getPipeline(context, pipeline);
    const std::string fault = validationFault(context, object);
    object.validated = fault.empty();
    object.log = fault.empty() ? "" : text("error: the pipeline is not valid: {}\n", fault);
}

void GetProgramPipelineiv(Context& context, GLuint pipeline, GLenum pname, GLint* params) {
    const ProgramPipeline& object = getPipeline(context, pipeline);
    switch (pname) {
    case GL_ACTIVE_PROGRAM: return Value(nameOf(object.active)).store(params);
    case GL_VALIDATE_STATUS: return Value(object.validated).store(params);
    case GL_INFO_LOG_LENGTH: return Value(terminatedLength(object.log)).store(params);
    default: return Value(nameOf(object.stages[indexOf(stageOf(context, pname))])).store(params);
    }
}

void GetProgramPipelineInfoLog(Context& context, GLuint pipeline, GLsizei bufSize, GLsizei* length, GLchar* infoLog) {
    require(context.program->pipelines.isReserved(pipeline), GL_INVALID_VALUE,
            "{} is not the name of a program pipeline", pipeline);
    returnString(getPipeline(context, pipeline).log, bufSize, length, infoLog);
}

}  // namespace tessera::gl
