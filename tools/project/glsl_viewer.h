// glslViewer's conventions, by which one file holds several passes and macros choose among them.
#pragma once

#include "tools/project/project.h"

namespace tessera::tool {

// Adds the scene, and before and after it every pass whose macro its shaders test.
void addGlslViewerPasses(Project& project, Pass scene);

constexpr int kShadowMapSize = 2048;

}  // namespace tessera::tool
