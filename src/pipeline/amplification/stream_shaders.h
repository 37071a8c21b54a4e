// Geometry shaders, rewritten to the one invocation and one stream that devices have.
#pragma once

#include "shader/module.h"

namespace tessera::pipeline {

// It emits only the vertices of this stream, for one invocation after another. After tessellation it takes the number
// of its primitive from varying::kPrimitiveId.
ShaderSource geometryOfStream(const Shader& geometry, unsigned stream, bool followsTessellation);

// For a shader of any stage that has to run a second time. Its atomic operations only read.
ShaderSource withoutWrites(const Shader& shader);

}  // namespace tessera::pipeline
