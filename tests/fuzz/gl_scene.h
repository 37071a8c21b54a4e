// The objects that a fuzzed context starts with, under small names, so that random calls find something to break.
#pragma once

#include <span>

#include "gl/context.h"

namespace tessera::fuzz {

enum class ScenePrograms : uint8_t { Plain, Compute, Tessellation, Pipeline };

void buildScene(gl::Context& context, ScenePrograms programs);

// Its shaders and the names in them, and two assembly programs.
std::span<const char* const> sceneStrings();

}  // namespace tessera::fuzz
