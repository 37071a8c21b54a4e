// The shaders that the workbench writes, to complete a pass or to make one of its own.
#pragma once

#include "tools/workbench/options.h"

namespace tessera::workbench {

// The names in generated shaders begin with this, which keeps them apart from the user's.
constexpr std::string_view kGeneratedPrefix = "tessera_";

// Null if it has none.
const tool::Shader* findStage(const Pass& pass, GLenum stage);

// Unless it has one. It writes each input of the next stage that has a known meaning.
void addVertexShader(Pass& pass, Project& project, const Assignments& bindings, bool drawsModel);

// The scene with another fragment shader: one that gives nothing, or the normal or the position as the camera sees it.
enum class Aspect : uint8_t { Depth, Normal, Position };
Pass aspectOf(const Pass& scene, Project& project, Aspect aspect);

// Shows a model's materials.
Pass defaultScene(Project& project);
// Shows u_cubeMap behind a model.
Pass environmentBackground(Project& project);

}  // namespace tessera::workbench
