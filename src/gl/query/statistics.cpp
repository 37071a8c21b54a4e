// A result is what some of the running totals gained between the query's begin and its end.
#include "gl/query/statistics.h"

#include <algorithm>
#include <numeric>

#include "gl/query/query.h"

namespace tessera::gl {
namespace {

using pipeline::Statistics;

struct StatisticsTarget {
    GLenum name;
    uint8_t first;       // of the totals, for index 0
    uint8_t totals = 1;  // that are summed
    uint8_t indices = 1;
};

constexpr auto kStatisticsTargets = std::to_array<StatisticsTarget>({
    {GL_VERTICES_SUBMITTED, Statistics::kVertices},
    {GL_PRIMITIVES_SUBMITTED, Statistics::kPrimitives},
    {GL_VERTEX_SHADER_INVOCATIONS, Statistics::kVertices},
    {GL_TESS_CONTROL_SHADER_PATCHES, Statistics::kControlPatches},
    {GL_TESS_EVALUATION_SHADER_INVOCATIONS, Statistics::kEvaluations},
    {GL_GEOMETRY_SHADER_INVOCATIONS, Statistics::kGeometryInvocations},
    {GL_GEOMETRY_SHADER_PRIMITIVES_EMITTED, Statistics::kGeometryPrimitives},
    {GL_CLIPPING_INPUT_PRIMITIVES, Statistics::kClipperPrimitives},
    {GL_CLIPPING_OUTPUT_PRIMITIVES, Statistics::kClipperPrimitives},
    {GL_FRAGMENT_SHADER_INVOCATIONS, 0, 0},  // counted in a buffer of the query's own
    {GL_COMPUTE_SHADER_INVOCATIONS, Statistics::kComputeInvocations},
    {GL_TRANSFORM_FEEDBACK_OVERFLOW, Statistics::kUncaptured, pipeline::kMaxVertexStreams},
    {GL_TRANSFORM_FEEDBACK_STREAM_OVERFLOW, Statistics::kUncaptured, 1, pipeline::kMaxVertexStreams},
});

size_t rowOfStatistic(GLenum target) {
    return std::ranges::find(kStatisticsTargets, target, &StatisticsTarget::name) - kStatisticsTargets.begin();
}

}  // namespace

std::span<std::shared_ptr<Query>> StatisticsQueries::activeFor(const Context& context, GLenum target) {
    static_assert(kStatisticsTargets.size() == kTargets);
    const size_t row = rowOfStatistic(target);
    // This name is also a parameter of programs, which contexts without these queries know.
    const GLenum witness = target == GL_GEOMETRY_SHADER_INVOCATIONS ? GL_VERTICES_SUBMITTED : target;
    if (row == kTargets || !context.knows(witness)) return {};
    return std::span(active_[row]).first(kStatisticsTargets[row].indices);
}

uint64_t StatisticsQueries::totalFor(const Query& query) const {
    const StatisticsTarget& target = kStatisticsTargets[rowOfStatistic(query.target)];
    const auto totals = std::span(statistics_.totals).subspan(target.first + query.stream, target.totals);
    return std::accumulate(totals.begin(), totals.end(), uint64_t{0});
}

void StatisticsQueries::begin(Context& context, Query& query) {
    if (query.target == GL_FRAGMENT_SHADER_INVOCATIONS) query.fragments = context.device.createBuffer(sizeof(uint64_t));
    query.result = totalFor(query);
}

void StatisticsQueries::end(Query& query) { query.result = totalFor(query) - query.result; }

Statistics* StatisticsQueries::publish() {
    statistics_.wanted.reset();
    statistics_.fragments = nullptr;
    for (size_t row = 0; row < kTargets; ++row) {
        const StatisticsTarget& target = kStatisticsTargets[row];
        for (size_t index = 0; index < target.indices; ++index) {
            const Query* query = active_[row][index].get();
            if (query == nullptr) continue;
            for (size_t i = 0; i < target.totals; ++i) statistics_.wanted.set(target.first + index + i);
            if (query->fragments) statistics_.fragments = query->fragments.get();
        }
    }
    return statistics_.wanted.any() || statistics_.fragments != nullptr ? &statistics_ : nullptr;
}

}  // namespace tessera::gl
