// Runs the GLSL compiler for a context. Compiles and links are tasks, and their object takes the result when it is
// first asked about. Diagnostics then go to the info log, to KHR_debug and to TESSERA_DEBUG=shaders.
#pragma once

#include "gl/program/program.h"

namespace tessera::gl {

const glsl::Options& compilerOptions(Context& context);

std::shared_ptr<Compilation> startCompile(Context& context, std::shared_ptr<const ShaderText> source);
void compileShader(Context& context, ShaderObject& shader, std::vector<std::string> searchPaths = {});
// With a copy of the named strings that it includes, so that later changes to them reach no compile or binary.
std::shared_ptr<const ShaderText> withIncludes(Context& context, std::shared_ptr<const ShaderText> source,
                                               std::vector<std::string> searchPaths = {});
void specializeShader(Context& context, ShaderObject& shader, std::shared_ptr<const ShaderText> source);

// The first step of every link. Fails if transform feedback is using the program.
void unlinkProgram(Context& context, Program& program);

struct LinkedShader {
    std::shared_ptr<Compilation> compilation;  // null if there has been none
    GLuint name = 0;                           // zero for one from a program binary or glCreateShaderProgramv
};
// The inputs' texts are filled in from the shaders.
void linkProgram(Context& context, Program& program, LinkInputs inputs, std::vector<LinkedShader> shaders);
// Ends a link that cannot reach the linker.
void refuseLink(Context& context, Program& program, std::string cause);

// These wait for the last compile or link, and give its results to the object.
void finishCompile(Context& context, ShaderObject& shader);
void finishLink(Context& context, Program& program);
// For GL_COMPLETION_STATUS_KHR. They wait only if no other thread can do the work.
bool isComplete(const ShaderObject& shader);
bool isComplete(const Program& program);

}  // namespace tessera::gl
