// What is drawn: a built-in shape, or a model from a file.
#pragma once

#include <string>

#include "tools/kit/shapes.h"

namespace tessera::workbench {

// "sphere", "cube", "torus", "knot", "square", or a file that Assimp reads. A file's meshes become one.
kit::Shape loadModel(const std::string& name);

// Moves the vertices. A matrix that scaled them would change the length of normals, which many shaders rely on.
void fitIntoUnitBall(kit::Shape& shape);

}  // namespace tessera::workbench
