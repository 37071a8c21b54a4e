// Experiments on a queue: draws that are made only to count, capture or read something. It knows no device.
#pragma once

#include <vector>

#include "inspect/options.h"
#include "pipeline/commands/queue.h"

namespace tessera::inspect {

// Where Replayer::gather looks: at pixel (x, y) + step * (i, j), for each element (i, j) of its result.
struct Grid {
    float x = 0, y = 0, step = 0;
    uint32_t width = 1, height = 1;
};

// What experiments keep from one to the next.
struct Supplies {
    struct Scratch {
        unsigned role = 0;
        std::shared_ptr<pipeline::Image> image;
    };
    std::vector<Scratch> images;                 // the most recently used is last
    std::shared_ptr<pipeline::Buffer> captured;  // or what shaders have stored
    std::shared_ptr<pipeline::Shader> coverAll, fetchOne, fetchMean, addOne;
};

constexpr size_t kEvaluation = indexOf(pipeline::Stage::TessEvaluation), kGeometry = indexOf(pipeline::Stage::Geometry);
constexpr size_t kFragment = indexOf(pipeline::Stage::Fragment), kCompute = indexOf(pipeline::Stage::Compute);

constexpr pipeline::Format kWords = {pipeline::Channels::Rgba, pipeline::Packing::Bits32, pipeline::Encoding::Uint};
constexpr pipeline::Format kOneByte = {pipeline::Channels::R};

// Takes away the application's transform feedback and queries.
void stopCounting(pipeline::DrawState& state);
// The same draw, but it also writes to no attachment.
pipeline::DrawState withoutEffects(pipeline::DrawState state);

pipeline::Rect intersection(const pipeline::Rect& a, const pipeline::Rect& b);
// These two are for all viewports.
void setScissors(pipeline::DrawState& state, pipeline::Rect area);
void narrowScissors(pipeline::DrawState& state, pipeline::Rect area);

// Of the primitives that reach the geometry shader, and of those that reach the rasteriser.
pipeline::Topology tessellatedTopology(const pipeline::DrawState& state, const pipeline::DrawCall& call);
pipeline::Topology finalTopology(const pipeline::DrawState& state, const pipeline::DrawCall& call);

class Replayer {
public:
    Replayer(pipeline::Device& device, pipeline::Queue& queue, Supplies& supplies)
        : device(device), queue(queue), supplies_(supplies) {}

    // The application's own draw or dispatch. Returns the samples that pass, which its query counts too.
    uint64_t perform(pipeline::DrawState state, const pipeline::DrawCall& call);
    // Every experiment goes through one of these two, whose shaders write only to copies of buffers and images.
    void replay(pipeline::DrawState state, const pipeline::DrawCall& call);
    uint64_t countSamples(pipeline::DrawState state, const pipeline::DrawCall& call);

    // Of at least this size. It holds anything, and only until the next capture.
    pipeline::Buffer& scratchBuffer(size_t size);

    struct Captured {
        uint64_t primitives = 0;
        std::span<const uint32_t> words;  // until the next capture. Those of a huge draw stop early
    };
    // These components of the corners of all primitives.
    Captured capture(pipeline::DrawState state, const pipeline::DrawCall& call, std::span<const unsigned> components);

    // Holds anything. Images that are needed at the same time differ in shape or role.
    pipeline::Attachment scratch(const pipeline::ImageShape& shape, unsigned role = 0);
    void erase(const pipeline::Attachment& target, pipeline::Rect area);
    // Adds one to a target of kOneByte for every fragment that the draw rasterises.
    void addFragments(pipeline::DrawState state, const pipeline::DrawCall& call, const pipeline::Attachment& target);

    // Stored values, without sRGB decoding: with `averages` the mean of four in each cell, and else one. A grid without
    // a step gives the samples of its pixel.
    std::vector<pipeline::ColorBits> gather(pipeline::Attachment source, const Grid& grid, bool averages);
    std::vector<pipeline::ColorBits> samplesAt(const pipeline::Attachment& source, Pixel pixel);
    uint32_t stencilAt(const pipeline::Attachment& source, Pixel pixel);

    // Runs the experiment, and then puts back what this area of the targets held.
    void undoing(const pipeline::Framebuffer& targets, pipeline::Rect area, const std::function<void()>& experiment);

    pipeline::Device& device;
    pipeline::Queue& queue;

private:
    void submit(const pipeline::DrawState& state, const pipeline::DrawCall& call);

    Supplies& supplies_;
};

}  // namespace tessera::inspect
