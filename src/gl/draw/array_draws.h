// The steps that the commands which draw from the bound vertex array are made of.
#pragma once

#include "gl/context.h"

namespace tessera::gl {

// As prepareDraw(), and brings the attributes up to date.
bool prepareArrayDraw(Context& context, GLenum mode);

// Validates what the indexed draws of one command share.
pipeline::DrawCall indexedCall(Context& context, GLenum mode, GLenum type);

// After prepareArrayDraw(). `drawId` counts the draws of one command.
void drawVertices(Context& context, const pipeline::DrawCall& call, uint32_t drawId = 0);
// `indices` is an offset if there is an element buffer. The call is left pointing at the indices that were used.
void drawIndices(Context& context, pipeline::DrawCall& call, const void* indices, uint32_t drawId = 0);

inline uint32_t checkedCount(GLsizei count, const char* role) {
    require(count >= 0, GL_INVALID_VALUE, "the {} {} is negative", role, count);
    return static_cast<uint32_t>(count);
}

}  // namespace tessera::gl
