// Warnings about shaders that are valid, but probably not what their author meant. None is a guess.
#pragma once

#include <span>

#include "languages/glsl/link/stage.h"

namespace tessera::glsl {

// Variables that are read before anything can have set them.
void lintShader(const Shader& shader, Diagnostics& diagnostics);
// Uniforms that nothing uses, and outputs that nothing writes.
void lintProgram(std::span<const LinkedStage> stages, Diagnostics& diagnostics);

}  // namespace tessera::glsl
