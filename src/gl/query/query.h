// Query objects and sync objects.
#pragma once

#include <array>

#include "gl/context.h"
#include "gl/query/statistics.h"

namespace tessera::gl {

struct Query : Object {
    Query(GLuint objectName, GLenum queryTarget) : Object(objectName), target(queryTarget) {}

    GLenum target;
    GLuint stream = 0;
    bool active = false;
    std::shared_ptr<pipeline::Counter> counter;   // until it is read into the result
    std::shared_ptr<pipeline::Buffer> fragments;  // likewise, for pipeline::Statistics
    // The result is available once `end` is done. Programs take that to mean that all earlier commands are.
    std::shared_ptr<pipeline::Fence> begin, end;
    uint64_t result = 0;
};

struct QueryState {
    // The active queries. The three kinds of occlusion query exclude one another.
    std::shared_ptr<Query> occlusion, timeElapsed;
    std::array<std::shared_ptr<Query>, pipeline::kMaxVertexStreams> primitivesGenerated, primitivesCaptured;
    StatisticsQueries statistics;
    std::shared_ptr<Query> condition;
    bool conditionPasses = true;
};

struct Sync : Object {
    Sync(GLuint objectName, std::shared_ptr<pipeline::Fence> flushed) : Object(objectName), fence(std::move(flushed)) {}

    std::shared_ptr<pipeline::Fence> fence;
};

// After all of the context's commands so far. It is flushed, so no wait for it depends on this context's thread.
std::shared_ptr<pipeline::Fence> flushedFence(Context& context);

// GL_INVALID_VALUE unless the handle is a sync object's.
Sync& syncOf(Context& context, const void* handle);

// In nanoseconds.
uint64_t timestamp();

}  // namespace tessera::gl
