// The frame's own steps in bringing the draw state up to date. They follow the rules of those in gl/hooks.h.
#pragma once

#include "gl/context.h"

namespace tessera::gl {

void updateRaster(Context& context);
void updateViews(Context& context);  // part of updateRaster
void updateOutput(Context& context);
void updateDepthStencil(const RenderState& state, pipeline::OutputState& output);  // part of updateOutput
void updateCapture(Context& context);

// Works out VertexState::usedSlots, from the vertex shader and the raster state.
void updateUsedSlots(Context& context);
void useCurrentValue(Context& context, unsigned slot);
// From the bound vertex array. Arrays in client memory still need copyClientArrays().
void updateAttributes(Context& context);
// Copies the elements of those arrays that a draw reads: its instances, and vertices `first` to `last`.
void copyClientArrays(Context& context, const pipeline::DrawCall& call, uint32_t first, uint32_t last);
// Before each draw while there are VertexState::rewrittenSlots. Copies the same elements of them, if they are few.
void copyRewrittenArrays(Context& context, const pipeline::DrawCall& call, uint32_t first, uint32_t last);
// Copies these elements of the client's arrays, none of which is instanced, to become elements 0, 1 and so on.
void gatherClientArrays(Context& context, std::span<const uint32_t> elements);

// Last before a draw from the bound vertex array, if there are Context::wideAttributes.
void useUpperHalves(Context& context);

// These fail unless the draw state, which is up to date, may be drawn with.
void checkPrimitives(const Context& context, pipeline::Topology topology);
void checkAdvancedBlending(const Context& context);

}  // namespace tessera::gl
