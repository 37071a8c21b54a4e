// The draw path, for commands that bring their own vertices or shaders.
#pragma once

#include <span>

#include "gl/context.h"

namespace tessera::gl {

// Brings all of the draw state but its attributes up to date. Fails as a draw would. False if nothing is to be drawn.
bool prepareDrawState(Context& context);

// The same, and fails unless that state may draw this kind of primitive.
bool prepareDraw(Context& context, GLenum mode);

// After prepareDraw(). The set bits of `slots` take their entries of `attributes`, which is numbered as the current
// values are, in place of the vertex array's. All other slots take their current values.
void drawWithAttributes(Context& context, const pipeline::DrawCall& call, uint64_t slots,
                        std::span<const pipeline::VertexAttribute> attributes);

// GL_INVALID_ENUM unless the context's API has this primitive.
pipeline::Topology topologyOf(const Context& context, GLenum mode);

// The shader whose outputs are captured and rasterised. Null if there is no vertex shader.
const pipeline::Shader* lastVertexStage(const pipeline::DrawState& state);
// What that stage makes of a draw with this topology.
pipeline::Topology rasterizedTopology(const pipeline::DrawState& state, pipeline::Topology topology);

// False while conditional rendering discards draws, dispatches, clears and blits.
bool passesRenderCondition(Context& context);

}  // namespace tessera::gl
