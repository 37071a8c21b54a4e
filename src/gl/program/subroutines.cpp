// The functions that a context has chosen for its subroutine uniforms, and the older queries about them.
#include <algorithm>

#include "gl/program/pipeline.h"
#include "gl/program/program_state.h"
#include "gl/program/resources.h"

namespace tessera::gl {
namespace {

const Executable& executableFor(Context& context, pipeline::Stage stage, GLenum shaderType) {
    const Program* program = programFor(context, stage);
    require(program != nullptr, GL_INVALID_OPERATION, "no program with a {} is in use", Enum{shaderType});
    return *program->executable;
}

uint32_t chosenFunction(const ProgramState& state, const Executable& executable, size_t stage,
                        const glsl::SubroutineUniform& uniform, uint32_t element) {
    const SubroutineChoice& choice = state.subroutines[stage];
    return choice.executable == executable.serial ? choice.indices[uniform.location + element]
                                                  : uniform.compatible.front();
}

GLenum functionsOf(Context& context, GLenum shaderType) {
    return GL_VERTEX_SUBROUTINE + pipeline::indexOf(stageOf(context, shaderType));
}

GLenum subroutineUniformsOf(Context& context, GLenum shaderType) {
    return GL_VERTEX_SUBROUTINE_UNIFORM + pipeline::indexOf(stageOf(context, shaderType));
}

}  // namespace

void resetSubroutines(Context& context) {
    ProgramState& state = *context.program;
    if (!std::exchange(state.hasChosenSubroutines, false)) return;
    state.subroutines = {};
    context.markDirty(dirty::kUniforms);
}

void storeSubroutines(const ProgramState& state, Executable& executable) {
    for (size_t stage = 0; stage < pipeline::kStageCount; ++stage) {
        for (const glsl::SubroutineUniform& uniform : executable.reflection.subroutines[stage].uniforms) {
            for (uint32_t i = 0; i < uniform.elements(); ++i)
                executable.words[uniform.firstWord + i] = chosenFunction(state, executable, stage, uniform, i);
        }
    }
}

void UniformSubroutinesuiv(Context& context, GLenum shadertype, GLsizei count, const GLuint* indices) {
    const pipeline::Stage stage = stageOf(context, shadertype);
    const Executable& executable = executableFor(context, stage, shadertype);
    const glsl::StageSubroutines& subroutines = executable.reflection.subroutines[pipeline::indexOf(stage)];
    const std::span<const GLuint> chosen = nameList(count, indices);
    require(chosen.size() == subroutines.locations, GL_INVALID_VALUE,
            "the stage has {} locations of subroutine uniforms, not {}", subroutines.locations, chosen.size());
    for (const glsl::SubroutineUniform& uniform : subroutines.uniforms) {
        for (const GLuint index : chosen.subspan(uniform.location, uniform.elements())) {
            require(std::ranges::count(subroutines.functions, index, &glsl::Subroutine::index) != 0, GL_INVALID_VALUE,
                    "{} is not the index of a subroutine", index);
            require(std::ranges::count(uniform.compatible, index) != 0, GL_INVALID_OPERATION,
                    "subroutine {} does not have the type of {}", index, std::string_view(uniform.name));
        }
    }
    context.program->subroutines[pipeline::indexOf(stage)] = {executable.serial, {chosen.begin(), chosen.end()}};
    context.program->hasChosenSubroutines = true;
    context.markDirty(dirty::kUniforms);
}

void GetUniformSubroutineuiv(Context& context, GLenum shadertype, GLint location, GLuint* params) {
    const size_t stage = pipeline::indexOf(stageOf(context, shadertype));
    const Executable& executable = executableFor(context, static_cast<pipeline::Stage>(stage), shadertype);
    const glsl::StageSubroutines& subroutines = executable.reflection.subroutines[stage];
    require(static_cast<GLuint>(location) < subroutines.locations, GL_INVALID_VALUE,
            "{} is not among the stage's {} locations of subroutine uniforms", location, subroutines.locations);
    GLuint index = GL_INVALID_INDEX;
    for (const glsl::SubroutineUniform& uniform : subroutines.uniforms) {
        if (const uint32_t element = location - uniform.location; element < uniform.elements())
            index = chosenFunction(*context.program, executable, stage, uniform, element);
    }
    Value::mask(index).store(params);
}

GLuint GetSubroutineIndex(Context& context, GLuint program, GLenum shadertype, const GLchar* name) {
    return GetProgramResourceIndex(context, program, functionsOf(context, shadertype), name);
}

void GetActiveSubroutineName(Context& context, GLuint program, GLenum shadertype, GLuint index, GLsizei bufSize,
                             GLsizei* length, GLchar* name) {
    GetProgramResourceName(context, program, functionsOf(context, shadertype), index, bufSize, length, name);
}

GLint GetSubroutineUniformLocation(Context& context, GLuint program, GLenum shadertype, const GLchar* name) {
    return GetProgramResourceLocation(context, program, subroutineUniformsOf(context, shadertype), name);
}

void GetActiveSubroutineUniformName(Context& context, GLuint program, GLenum shadertype, GLuint index, GLsizei bufSize,
                                    GLsizei* length, GLchar* name) {
    GetProgramResourceName(context, program, subroutineUniformsOf(context, shadertype), index, bufSize, length, name);
}

void GetActiveSubroutineUniformiv(Context& context, GLuint program, GLenum shadertype, GLuint index, GLenum pname,
                                  GLint* values) {
    static constexpr PropertyAlias kNames[] = {
        {GL_NUM_COMPATIBLE_SUBROUTINES, GL_NUM_COMPATIBLE_SUBROUTINES},
        {GL_COMPATIBLE_SUBROUTINES, GL_COMPATIBLE_SUBROUTINES},
        {GL_UNIFORM_SIZE, GL_ARRAY_SIZE},
        {GL_UNIFORM_NAME_LENGTH, GL_NAME_LENGTH},
    };
    const GLenum interface = subroutineUniformsOf(context, shadertype);
    const Program& object = getProgram(context, program);
    storeProperty(object, interface, index, propertyFor(context, kNames, pname), values);
}

void GetProgramStageiv(Context& context, GLuint program, GLenum shadertype, GLenum pname, GLint* values) {
    const size_t stage = pipeline::indexOf(stageOf(context, shadertype));
    const Program& object = getProgram(context, program);
    const std::span functions = resourcesOf(object, functionsOf(context, shadertype));
    const std::span uniforms = resourcesOf(object, subroutineUniformsOf(context, shadertype));
    switch (pname) {
    case GL_ACTIVE_SUBROUTINES: return Value(functions.size()).store(values);
    case GL_ACTIVE_SUBROUTINE_MAX_LENGTH: return Value(longestName(functions)).store(values);
    case GL_ACTIVE_SUBROUTINE_UNIFORMS: return Value(uniforms.size()).store(values);
    case GL_ACTIVE_SUBROUTINE_UNIFORM_MAX_LENGTH: return Value(longestName(uniforms)).store(values);
    case GL_ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS:
        return Value(object.reflection().subroutines[stage].locations).store(values);
    default: failEnum(pname, "parameter of a stage");
    }
}

}  // namespace tessera::gl
