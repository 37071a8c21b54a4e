// Runs the GLSL compiler for a context. Diagnostics go to the info log, to KHR_debug and to TESSERA_DEBUG=shaders.
#pragma once

#include "gl/program/program.h"

namespace tessera::gl {

using CompiledShaders = std::vector<std::shared_ptr<const glsl::Shader>>;

const glsl::Options& compilerOptions(Context& context);

// Null after an error. Appends to `log`.
std::shared_ptr<const glsl::Shader> compileText(Context& context, const ShaderText& source, std::string& log);

// The first step of every link. Fails if transform feedback is using the program.
void unlinkProgram(Context& context, Program& program);

// `shaders` are the compiled forms of the inputs' texts.
void linkProgram(Context& context, Program& program, LinkInputs inputs, CompiledShaders shaders);

// Ends a link that cannot reach the linker.
void refuseLink(Context& context, Program& program, std::string cause);

}  // namespace tessera::gl
