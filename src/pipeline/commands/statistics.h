// Pipeline statistics and the overflow of transform feedback, counted once for all devices.
//
// The counts are those of the pipeline as the specification draws it, which shades every vertex that is submitted and
// every fragment that is rasterised, and whose clipper passes all primitives on. So no shortcut or device changes them.
#pragma once

#include <unordered_map>

#include "pipeline/commands/queue.h"
#include "support/digest.h"

namespace tessera::pipeline {

struct Statistics {
    enum Kind : uint8_t {
        kVertices,
        kPrimitives,
        kControlPatches,
        kEvaluations,
        kGeometryInvocations,
        kGeometryPrimitives,
        kClipperPrimitives,
        kComputeInvocations,
        kUncaptured,  // for each stream, the primitives that its buffers had no room for
        kCount = kUncaptured + kMaxVertexStreams,
    };

    // Those that cost a wait for the device only grow while they are wanted.
    std::bitset<kCount> wanted;
    std::array<uint64_t, kCount> totals = {};
    Buffer* fragments = nullptr;  // a uint64_t, to which each invocation of a fragment shader adds one

    // For primitives that have left the vertex or evaluation shader.
    void addAssembled(const DrawState& state, uint64_t primitives);
};

// Stands between a queue and its draws that have Statistics.
class StatisticsGatherer {
public:
    using Submit = void (Queue::*)(const DrawState&, Changes, const DrawCall&);

    StatisticsGatherer(Device& device, Queue& queue, Submit submit) : device_(device), queue_(queue), submit_(submit) {}

    void draw(const DrawState& state, const DrawCall& call);

private:
    struct StreamCounts {
        uint64_t generated = 0, captured = 0;
    };

    void countSubmitted(const DrawCall& call);
    void countFragments(Buffer& total);
    // Gives the stream the counters that no query has given it.
    StreamCounts readStream(unsigned stream);

    Device& device_;
    Queue& queue_;
    Submit submit_;
    DrawState own_;
    std::array<std::array<std::shared_ptr<Counter>, 2>, kMaxVertexStreams> spareCounters_;
    std::unordered_map<Digest, std::shared_ptr<Shader>, DigestHash> countingShaders_;
};

}  // namespace tessera::pipeline
