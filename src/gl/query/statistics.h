// The queries that pipeline::Statistics answers: pipeline statistics, and the overflow of transform feedback.
#pragma once

#include <span>

#include "gl/context.h"
#include "pipeline/commands/statistics.h"

namespace tessera::gl {

struct Query;

class StatisticsQueries {
public:
    // The target's active queries, by index. Empty if it is not one of these in this context.
    std::span<std::shared_ptr<Query>> activeFor(const Context& context, GLenum target);
    // Between these, the query's result holds the total at which it began.
    void begin(Context& context, Query& query);
    void end(Query& query);
    // What draws add to. Null while no query is active.
    pipeline::Statistics* publish();

private:
    uint64_t totalFor(const Query& query) const;

    static constexpr size_t kTargets = 13;
    std::array<std::array<std::shared_ptr<Query>, pipeline::kMaxVertexStreams>, kTargets> active_;
    pipeline::Statistics statistics_;
};

}  // namespace tessera::gl
