// The frame's own tables of state queries and capabilities. They follow the rules of those in gl/hooks.h.
#pragma once

#include <optional>

#include "gl/hooks.h"

namespace tessera::gl {

Value queryViewState(Context& context, GLenum name);
Value queryRasterState(Context& context, GLenum name);
Value queryFragmentState(Context& context, GLenum name);
Value queryDepthStencilState(Context& context, GLenum name);
Value queryBufferState(Context& context, GLenum name);
Value queryVertexState(Context& context, GLenum name);
Value queryCaptureState(Context& context, GLenum name);
Value queryDebugState(Context& context, GLenum name);

// These fail if the name is theirs and the index is too large.
Value queryIndexedViewState(Context& context, GLenum name, GLuint index);
Value queryIndexedFragmentState(Context& context, GLenum name, GLuint index);
Value queryIndexedBufferState(Context& context, GLenum name, GLuint index);
Value queryIndexedVertexState(Context& context, GLenum name, GLuint index);

Capability findRasterCapability(Context& context, GLenum name);
Capability findFragmentCapability(Context& context, GLenum name);
Capability findVertexCapability(Context& context, GLenum name);
Capability findDebugCapability(Context& context, GLenum name);

// From all the tables.
Capability findCapability(Context& context, GLenum name);

std::optional<const void*> findArrayPointer(Context& context, GLenum name);

// These return the index, or fail with GL_INVALID_VALUE.
GLuint viewportIndex(GLuint index);
GLuint drawBufferIndex(GLuint index);

// Sets a field, and marks the bits only if that changes it.
template <class T>
void change(Context& context, T& field, const std::type_identity_t<T>& value, uint32_t dirtyBits) {
    if (field == value) return;
    field = value;
    context.markDirty(dirtyBits);
}

}  // namespace tessera::gl
