// Reduces GL state to the keys of the fixed-function shaders.
#pragma once

#include "gl/fixed/fragment_shader.h"
#include "gl/fixed/vertex_shader.h"

namespace tessera::gl {

struct Context;

// What the stages after the vertex stage read of its colours, texture coordinates and the rest.
struct WantedOutputs {
    uint8_t colors = 0;
    uint32_t textureCoordinates = 0;
    bool fog = false, clipVertex = false, pointSize = false;

    static WantedOutputs by(const pipeline::Shader* nextStage);
};

VertexKey vertexKey(const Context& context, WantedOutputs wanted);
FragmentKey fragmentKey(Context& context);

}  // namespace tessera::gl
