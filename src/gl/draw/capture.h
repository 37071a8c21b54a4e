// Transform feedback objects.
#pragma once

#include "gl/buffer/buffer.h"

namespace tessera::gl {

struct TransformFeedback : Object {
    using Object::Object;

    std::array<IndexedBinding, pipeline::kMaxCaptureBuffers> bindings;
    bool active = false, paused = false;
    GLenum mode = GL_POINTS;
    const Object* program = nullptr;  // while active
    // Vertices written since glBeginTransformFeedback, and up to the last glEndTransformFeedback.
    std::shared_ptr<pipeline::Counter> written, completed;
    uint64_t room = 0;  // vertices that still fit, which OpenGL ES checks before a draw
};

struct CaptureState {
    std::shared_ptr<TransformFeedback> defaultObject, bound;
};

// Active and not paused.
inline bool isCapturing(const Context& context) {
    return context.capture->bound->active && !context.capture->bound->paused;
}

void requireInactive(const TransformFeedback& object);
IndexedBinding& captureBinding(TransformFeedback& object, GLuint index);
// For glDrawTransformFeedback.
uint32_t capturedVertexCount(Context& context, GLuint name);

// Whether any of the context's transform feedback objects is active, paused or not, with this program.
bool isCapturedFrom(const Context& context, const Object& program);

}  // namespace tessera::gl
