// The wanted blocks are few and far apart, so sorting triangles to tiles would cost more than drawing them. Demand
// rejects work at each step: a cluster by its bounds, a vector of triangles by theirs, and then the blocks of the few
// that are set up. Threads take bands of the image, and each draws its own in order.
#include "devices/cpu/demand/sparse_renderer.h"

#include <cstring>

#include "devices/cpu/geometry/small_triangles.h"
#include "pipeline/geometry/setup_lines.h"
#include "pipeline/geometry/setup_points.h"
#include "pipeline/geometry/setup_polygons.h"
#include "support/tasks/scheduler.h"
#include "support/tasks/scratch.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;

struct WantedClusters {
    const Draw* draw;
    ClusterSet clusters;
    std::array<int32_t, kClustersInGroup> bottom, top;

    ClusterSet within(const Bounds& band) const {
        uint32_t mask = 0;
        for (uint32_t i = 0; i < kClustersInGroup; ++i) mask |= (bottom[i] <= band.top && top[i] >= band.bottom) << i;
        return {clusters.group, clusters.instance, clusters.mask & mask};
    }
};

std::vector<WantedClusters> findWantedClusters(std::span<const Draw* const> draws, const BlockDemand& demand) {
    std::vector<WantedClusters> found;
    for (const Draw* draw : draws) {
        for (uint32_t instance = 0; instance < draw->instances; ++instance) {
            forEachVisibleGroup(*draw, instance, [&](ClusterSet clusters, const GroupBounds& bounds) {
                for (uint32_t rest = clusters.mask; rest != 0; rest &= rest - 1)
                    if (!demand.wantsAny(bounds[std::countr_zero(rest)])) clusters.mask ^= rest & -rest;
                if (clusters.mask != 0) found.push_back({draw, clusters, bounds.bottom, bounds.top});
            });
        }
    }
    return found;
}

// A sink for Setup.
class BandWorker {
public:
    using Slot = uint16_t;
    using Record = PrimitiveFacts;

    BandWorker(const Image& image, const BlockDemand& demand, const Bounds& band)
        : image_(image), demand_(demand), band_(band) {
        targets_.attachments[kDepthAttachment] = {image.address(0, 0, 0, 0), image.memory().pairStride};
    }

    void clear(uint32_t value) const {
        std::array<uint32_t, size_t{2} * kLargestBlockSide> rowPair;
        rowPair.fill(value);
        demand_.forEachWanted(band_, [&](int32_t x, int32_t y) {
            for (int32_t row = y; row < y + kLargestBlockSide; row += 2)
                std::memcpy(image_.address(0, 0, x, row), rowPair.data(), sizeof rowPair);
        });
    }

    void draw(const Draw& draw, const ClusterSet& clusters) {
        const Bounds viewport = draw.raster->viewport & band_;
        if (clusters.mask == 0 || viewport.empty()) return;
        ClusterWorker& worker = threadScratch<ClusterWorker>();
        const TriangleBatch batch = describeTriangles(draw, 0);
        const std::span vectors =
            worker.cull(draw, clusters, {.cull = {.batch = &batch, .viewport = viewport}, .demand = demand_.table()});
        for (CulledVector& vector : vectors) vector.others |= vector.small;
        Arena noVaryings;
        const AssembledPrimitives triangles = worker.assembleOthers(draw, clusters, vectors, noVaryings);

        draw_ = &draw;
        uint32_t noStipple = 0;
        Setup setup({*draw.raster, draw.program->linkage().layout, triangles.vertices, draw.topology}, *this,
                    noStipple);
        for (const Primitive& triangle : triangles.primitives)
            if (!setup.addIfPlain(triangle, 0)) setup.addOutline(triangle, 0);
        testListed();
    }

    static Record record(const SourcePrimitive& source, int32_t x, int32_t y, const Planes& planes, const Planes&) {
        return PrimitiveFacts::of(planes, x, y, source.flags, 0);
    }

    void emit(const pipeline::Shape& whole, const Record& facts, uint32_t /*layer*/) {
        const Shape shape = {{whole.edges, whole.bounds & band_}, facts};
        if (shape.bounds.empty()) return;
        demand_.forEachWanted(shape.bounds, [&](int32_t x, int32_t y) {
            const Bounds block = {x, y, x + kLargestBlockSide - 1, y + kLargestBlockSide - 1};
            if (!shape.mayCover(block)) return;
            ScatteredBlock& listed = listed_[count_];
            shape.cut(block, listed.shape);
            listed.x = x;
            listed.y = y;
            if (++count_ == listed_.size()) testListed();
        });
    }

    Clipper& clipper() { return clipper_; }
    static std::byte* allocateVertices(size_t /*bytes*/) { return nullptr; }

private:
    void testListed() {
        if (count_ == 0) return;
        ScatteredJob job = {{.count = std::exchange(count_, 0)}, listed_.data()};
        draw_->run(KernelKind::Scattered, &job, &targets_);
    }

    const Image& image_;
    const BlockDemand& demand_;
    Bounds band_;
    TileTargets targets_ = {};
    const Draw* draw_ = nullptr;
    uint32_t count_ = 0;
    std::array<ScatteredBlock, 64> listed_;
    Clipper clipper_;
};

}  // namespace

void drawWantedBlocks(const Image& image, uint32_t clearValue, std::span<const Draw* const> draws,
                      const BlockDemand& demand) {
    const std::vector<WantedClusters> wanted = findWantedClusters(draws, demand);
    // A band's blocks should stay in the cache from their clear on. A cluster is culled again in each that it reaches.
    const int32_t height = image.memory().height, rows = threadCount() > 2 ? 128 : 512;
    parallelFor((height + rows - 1) / rows, [&](size_t index) {
        const int32_t bottom = static_cast<int32_t>(index) * rows;
        const Bounds band = Bounds{0, bottom, INT32_MAX, bottom + rows - 1} & image.bounds();
        BandWorker worker(image, demand, band);
        worker.clear(clearValue);
        for (const WantedClusters& each : wanted) worker.draw(*each.draw, each.within(band));
    });
}

}  // namespace tessera::cpu
