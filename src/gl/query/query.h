// Query objects and sync objects.
#pragma once

#include <array>

#include "gl/context.h"

namespace tessera::gl {

struct Query : Object {
    Query(GLuint objectName, GLenum queryTarget) : Object(objectName), target(queryTarget) {}

    GLenum target;
    bool active = false;
    std::shared_ptr<pipeline::Counter> counter;  // until it is read into the result
    uint64_t result = 0;
};

struct QueryState {
    // The active queries. The three kinds of occlusion query exclude one another.
    std::shared_ptr<Query> occlusion, primitivesGenerated, primitivesCaptured, timeElapsed;
    std::shared_ptr<Query> condition;
    bool conditionPasses = true;
};

// A fence completes the work before it as it is made, so it has no state.
struct Sync : Object {
    using Object::Object;
};

// GL_INVALID_VALUE unless the handle is a sync object's.
Sync& syncOf(Context& context, const void* handle);

// In nanoseconds.
uint64_t timestamp();

}  // namespace tessera::gl
