// Transform feedback objects.
#pragma once

#include "gl/buffer/buffer.h"

namespace tessera::gl {

// By vertex stream. One after the first that has no buffer has no counter.
using StreamCounts = std::array<std::shared_ptr<pipeline::Counter>, pipeline::kMaxVertexStreams>;

struct TransformFeedback : Object {
    using Object::Object;

    std::array<IndexedBinding, pipeline::kMaxCaptureBuffers> bindings;
    bool active = false, paused = false;
    GLenum mode = GL_POINTS;
    const Object* program = nullptr;  // while active
    // Vertices written since glBeginTransformFeedback, and up to the last glEndTransformFeedback.
    StreamCounts written, completed;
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
uint32_t capturedVertexCount(Context& context, GLuint name, GLuint stream);

// Whether any of the context's transform feedback objects is active, paused or not, with this program.
bool isCapturedFrom(const Context& context, const Object& program);

}  // namespace tessera::gl
