// The commands of all queries, and conditional rendering.
#include "gl/query/query.h"

#include <cstring>

#include "gl/draw/draw.h"
#include "gl/query/results.h"
#include "pipeline/commands/fence.h"

namespace tessera::gl {
namespace {

bool isBoolean(GLenum target) {
    return isOneOf(target, GL_ANY_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED_CONSERVATIVE, GL_TRANSFORM_FEEDBACK_OVERFLOW,
                   GL_TRANSFORM_FEEDBACK_STREAM_OVERFLOW);
}

bool isStatistic(Context& context, GLenum target) {
    return !context.query->statistics.activeFor(context, target).empty();
}

// By index, which for most targets can only be zero.
std::span<std::shared_ptr<Query>> activeQueries(Context& context, GLenum target) {
    QueryState& state = *context.query;
    switch (context.knows(target) ? target : GL_NONE) {
    case GL_ANY_SAMPLES_PASSED:
    case GL_ANY_SAMPLES_PASSED_CONSERVATIVE:
    case GL_SAMPLES_PASSED: return {&state.occlusion, 1};
    case GL_PRIMITIVES_GENERATED: return state.primitivesGenerated;
    case GL_TIME_ELAPSED: return {&state.timeElapsed, 1};
    case GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN: return state.primitivesCaptured;
    default:
        requireEnum(isStatistic(context, target), target, "query target");
        return state.statistics.activeFor(context, target);
    }
}

void requireIndex(Context& context, GLenum target, GLuint index) {
    const size_t count = target == GL_TIMESTAMP ? 1 : activeQueries(context, target).size();
    require(index < count, GL_INVALID_VALUE, "{} has no index {}", Enum{target}, index);
}

std::shared_ptr<Query>& activeQuery(Context& context, GLenum target, GLuint index) {
    const auto queries = activeQueries(context, target);
    requireIndex(context, target, index);
    return queries[index];
}

void publishCounters(Context& context) {
    const auto counterOf = [](const std::shared_ptr<Query>& query) { return query ? query->counter.get() : nullptr; };
    QueryState& state = *context.query;
    context.drawState.queries = {counterOf(state.occlusion), counterOf(state.primitivesGenerated[0]),
                                 counterOf(state.primitivesCaptured[0]), state.statistics.publish()};
    for (unsigned i = 1; i < pipeline::kMaxVertexStreams; ++i) {
        pipeline::StreamCounters& stream = context.drawState.furtherStreams[i - 1];
        stream.primitivesGenerated = counterOf(state.primitivesGenerated[i]);
        stream.primitivesCaptured = counterOf(state.primitivesCaptured[i]);
    }
    context.changes.parts |= pipeline::Changes::kCounting;
}

// Later commands wait for it, or they might run on the wrong side of the time that it takes.
std::shared_ptr<pipeline::Fence> takeTime(Context& context) {
    std::shared_ptr<pipeline::Fence> fence = context.queue->fence();
    context.queue->waitOnDevice(fence);
    return fence;
}

// The object is made on first use, which also fixes its target.
std::shared_ptr<Query> queryToStart(Context& context, GLenum target, GLuint name) {
    require(name != 0 && (context.isCompatibility() || context.queries.isReserved(name)), GL_INVALID_OPERATION,
            "{} is not a name from glGenQueries", name);
    std::shared_ptr<Query> query = context.queries.share(name);
    if (!query) return context.queries.create(name, target);
    require(!query->active, GL_INVALID_OPERATION, "query {} is already active", name);
    require(query->target == target, GL_INVALID_OPERATION, "query {} is a {} query", name, Enum{query->target});
    require(query != context.query->condition, GL_INVALID_OPERATION, "query {} conditions rendering", name);
    return query;
}

Query& finishedQuery(Context& context, GLuint name) {
    Query& query = context.queries.get(name, "query");
    require(!query.active, GL_INVALID_OPERATION, "query {} is still active", name);
    return query;
}

bool isAvailable(Context& context, const Query& query, std::chrono::nanoseconds timeout) {
    bool done = query.end == nullptr;
    if (!done) whileUnlocked(context, [&] { done = context.queue->wait(*query.end, timeout); });
    return done;
}

uint64_t resultOf(Context& context, Query& query) {
    if (query.end) {
        isAvailable(context, query, std::chrono::nanoseconds::max());
        if (query.counter) {
            query.result = context.queue->read(*query.counter);
        } else if (query.fragments) {
            constexpr size_t kBytes = sizeof query.result;
            std::memcpy(&query.result, context.queue->access(*query.fragments, 0, kBytes, pipeline::Access::Read),
                        kBytes);
        } else if (isOneOf(query.target, GL_TIME_ELAPSED, GL_TIMESTAMP)) {
            query.result = query.end->time() - (query.begin ? query.begin->time() : 0);
        }
        query.counter = nullptr;
        query.fragments = nullptr;
        query.begin = query.end = nullptr;
    }
    return isBoolean(query.target) ? query.result != 0 : query.result;
}

}  // namespace

uint64_t timestamp() { return pipeline::Fence::now(); }

void GenQueries(Context& context, GLsizei n, GLuint* ids) { context.queries.generate(n, ids); }

void CreateQueries(Context& context, GLenum target, GLsizei n, GLuint* ids) {
    requireIndex(context, target, 0);
    for (GLuint& name : nameList(n, ids)) name = context.queries.create(context.queries.reserve(), target)->name;
}

void DeleteQueries(Context& context, GLsizei n, const GLuint* ids) {
    for (const GLuint name : nameList(n, ids)) {
        if (const Query* query = context.queries.find(name); query && query->active)
            EndQueryIndexed(context, query->target, query->stream);
        context.queries.erase(name);
    }
}

GLboolean IsQuery(Context& context, GLuint id) { return context.queries.find(id) != nullptr; }

void BeginQuery(Context& context, GLenum target, GLuint id) { BeginQueryIndexed(context, target, 0, id); }
void EndQuery(Context& context, GLenum target) { EndQueryIndexed(context, target, 0); }

void BeginQueryIndexed(Context& context, GLenum target, GLuint index, GLuint id) {
    std::shared_ptr<Query>& active = activeQuery(context, target, index);
    if (active) fail(GL_INVALID_OPERATION, "a {} query is already active", Enum{active->target});
    std::shared_ptr<Query> query = queryToStart(context, target, id);
    query->stream = index;
    if (target == GL_TIME_ELAPSED) {
        query->begin = takeTime(context);
    } else if (isStatistic(context, target)) {
        context.query->statistics.begin(context, *query);
    } else {
        query->counter = context.device.createCounter();
    }
    query->active = true;
    active = std::move(query);
    publishCounters(context);
}

void EndQueryIndexed(Context& context, GLenum target, GLuint index) {
    std::shared_ptr<Query>& active = activeQuery(context, target, index);
    require(active && active->target == target, GL_INVALID_OPERATION, "no {} query is active", Enum{target});
    active->end = target == GL_TIME_ELAPSED ? takeTime(context) : context.queue->looseFence();
    if (isStatistic(context, target)) context.query->statistics.end(*active);
    active->active = false;
    active.reset();
    publishCounters(context);
}

void QueryCounter(Context& context, GLuint id, GLenum target) {
    requireEnum(target == GL_TIMESTAMP, target, "counter");
    require(context.queries.isReserved(id), GL_INVALID_OPERATION, "{} is not a name from glGenQueries", id);
    queryToStart(context, target, id)->end = takeTime(context);
}

void GetQueryiv(Context& context, GLenum target, GLenum pname, GLint* params) {
    GetQueryIndexediv(context, target, 0, pname, params);
}

void GetQueryIndexediv(Context& context, GLenum target, GLuint index, GLenum pname, GLint* params) {
    requireIndex(context, target, index);
    if (pname == GL_CURRENT_QUERY) {
        const Query* active = target == GL_TIMESTAMP ? nullptr : activeQuery(context, target, index).get();
        return Value::mask(active && active->target == target ? active->name : 0).store(params);
    }
    requireEnum(pname == GL_QUERY_COUNTER_BITS, pname, "parameter of a query target");
    Value(isBoolean(target) ? 1 : 64).store(params);
}

Value queryParameter(Context& context, GLuint id, GLenum pname) {
    Query& query = finishedQuery(context, id);
    switch (context.knows(pname) ? pname : GL_NONE) {
    case GL_QUERY_RESULT: return resultOf(context, query);
    case GL_QUERY_RESULT_AVAILABLE: return isAvailable(context, query, {});
    case GL_QUERY_RESULT_NO_WAIT: return isAvailable(context, query, {}) ? resultOf(context, query) : Value();
    case GL_QUERY_TARGET: return query.target;
    default: failEnum(pname, "parameter of a query");
    }
}

void BeginConditionalRender(Context& context, GLuint id, GLenum mode) {
    QueryState& state = *context.query;
    require(!state.condition, GL_INVALID_OPERATION, "conditional rendering has already begun");
    require(context.queries.find(id) != nullptr, GL_INVALID_VALUE, "{} is not the name of a query", id);
    requireEnum(mode >= GL_QUERY_WAIT && mode <= GL_QUERY_BY_REGION_NO_WAIT_INVERTED && context.knows(mode), mode,
                "conditional rendering mode");
    Query& query = finishedQuery(context, id);
    require(query.target == GL_SAMPLES_PASSED || isBoolean(query.target), GL_INVALID_OPERATION,
            "query {} is neither an occlusion nor an overflow query", id);
    state.conditionPasses = (resultOf(context, query) != 0) != (mode >= GL_QUERY_WAIT_INVERTED);
    state.condition = context.queries.share(id);
}

void EndConditionalRender(Context& context) {
    require(context.query->condition != nullptr, GL_INVALID_OPERATION, "conditional rendering has not begun");
    context.query->condition.reset();
    context.query->conditionPasses = true;
}

bool passesRenderCondition(Context& context) { return context.query->conditionPasses; }

}  // namespace tessera::gl
