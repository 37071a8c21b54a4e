// The wanted blocks are few and far apart, so sorting triangles to tiles would cost more than drawing them. It goes the
// other way round: each cluster that has wanted blocks within its bounds tests its triangles on those. The triangles
// that are clipped or very large come last, which a test that keeps the least or the greatest depth cannot notice.
// Threads take bands of the image.
#include "devices/cpu/demand/sparse_renderer.h"

#include <bit>
#include <cstring>

#include "devices/cpu/geometry/small_triangles.h"
#include "pipeline/geometry/setup_lines.h"
#include "pipeline/geometry/setup_points.h"
#include "pipeline/geometry/setup_polygons.h"
#include "support/tasks/scheduler.h"
#include "support/tasks/scratch.h"
#include "support/wide_vectors.h"

namespace tessera::cpu {
namespace {

using namespace pipeline;

struct WantedClusters {
    const Draw* draw;
    ClusterSet clusters;
    GroupBounds bounds;
};

std::vector<WantedClusters> findWantedClusters(std::span<const Draw* const> draws, const BlockDemand& demand) {
    std::vector<WantedClusters> found;
    for (const Draw* draw : draws) {
        for (uint32_t instance = 0; instance < draw->instances; ++instance) {
            forEachVisibleGroup(*draw, instance, [&](ClusterSet clusters, const GroupBounds& bounds) {
                for (uint32_t rest = clusters.mask; rest != 0; rest &= rest - 1)
                    if (!demand.mayWant(bounds[std::countr_zero(rest)])) clusters.mask ^= rest & -rest;
                if (clusters.mask != 0) found.push_back({draw, clusters, bounds});
            });
        }
    }
    return found;
}

// Narrows a cluster's bounds to its positions, along the line from the first to the middle one.
Slab fitCluster(const ClusterPositions& positions, const Bounds& bounds) {
    // Clipping makes corners elsewhere.
    uint32_t outcodes = 0;
    for (const uint32_t code : positions.outcodes) outcodes |= code;
    if ((outcodes & kNeedsClipping) != 0) return {bounds};

    using Row = std::array<float, kClusterPositions>;
    const auto inPixels = [&](size_t axis) {
        Row row;
        for (size_t i = 0; i < row.size(); ++i)
            row[i] = static_cast<float>(static_cast<int32_t>(positions.headers[axis][i])) / kSubpixels;
        return row;
    };
    const auto limitsOf = [](Row low) {
        Row high = low;
        for (size_t half = low.size() / 2; half != 0; half /= 2)
            for (size_t i = 0; i < half; ++i) {
                low[i] = std::min(low[i], low[i + half]);
                high[i] = std::max(high[i], high[i + half]);
            }
        return std::pair(low[0] - 1, high[0] + 1);
    };
    const Row x = inPixels(0), y = inPixels(1);
    const auto [left, right] = limitsOf(x);
    const auto [bottom, top] = limitsOf(y);
    const auto whole = [](float at) { return static_cast<int32_t>(at); };
    Slab slab = {Bounds{whole(left), whole(bottom), whole(right), whole(top)} & bounds};

    constexpr float kSteepest = 16;  // which keeps the rounding far below a pixel
    const float across = x[kClusterPositions / 2] - x[0], up = y[kClusterPositions / 2] - y[0];
    if (std::abs(across) >= kSteepest * std::abs(up)) return slab;
    slab.slope = across / up;
    Row sheared;
    for (size_t i = 0; i < sheared.size(); ++i) sheared[i] = x[i] - slab.slope * y[i];
    std::tie(slab.low, slab.high) = limitsOf(sheared);
    return slab;
}

// It is a sink for Setup too.
class BandWorker {
public:
    using Slot = uint16_t;
    using Record = PrimitiveFacts;

    void begin(const Image& image, const BlockDemand& demand, const Bounds& band, uint32_t clearValue) {
        demand_ = &demand;
        band_ = band;
        count_ = 0;
        targets_.attachments[kDepthAttachment] = {image.address(0, 0, 0, 0), image.memory().pairStride};
        std::array<uint32_t, size_t{2} * kLargestBlockSide> rowPair;
        rowPair.fill(clearValue);
        job_.blocks = demand.blocks();
        for (const WantedCell& cell : demand.cellsIn({band}, cells_))
            for (const auto [x, y] : demand.blocksOf(cell))
                for (int32_t row = y; row < y + kLargestBlockSide; row += 2)
                    std::memcpy(image.address(0, 0, x, row), rowPair.data(), sizeof rowPair);
    }

    void draw(const WantedClusters& wanted) {
        ClusterSet clusters = wanted.clusters;
        for (uint32_t rest = clusters.mask; rest != 0; rest &= rest - 1)
            if ((wanted.bounds[std::countr_zero(rest)] & band_).empty()) clusters.mask ^= rest & -rest;
        if (clusters.mask == 0) return;

        const Draw& draw = *(draw_ = wanted.draw);
        ClusterWorker& worker = threadScratch<ClusterWorker>();
        worker.transform(draw, clusters);
        TriangleBatch batch = describeTriangles(draw, 0);
        batch.corners = clusters.group->corners;
        job_.batch = &batch;
        job_.viewport = draw.raster->viewport;
        for (uint32_t rest = clusters.mask; rest != 0; rest &= rest - 1) {
            const unsigned cluster = std::countr_zero(rest);
            job_.positions = &worker.positions(cluster);
            job_.begin = clusters.group->starts[cluster];
            job_.end = clusters.group->starts[cluster + 1];
            for (uint64_t others = testCluster(wanted.bounds[cluster] & band_); others != 0; others &= others - 1)
                worker.list(draw, job_.begin + std::countr_zero(others));
        }

        Arena noVaryings;
        const AssembledPrimitives others = worker.assemble(draw, noVaryings);
        uint32_t noStipple = 0;
        Setup setup({*draw.raster, draw.program->linkage().layout, others.vertices, draw.topology}, *this, noStipple);
        for (const Primitive& triangle : others.primitives)
            if (!setup.addIfPlain(triangle, 0)) setup.addOutline(triangle, 0);
        testListed();
    }

    static Record record(const SourcePrimitive& source, int32_t x, int32_t y, const Planes& planes, const Planes&) {
        return PrimitiveFacts::of(planes, x, y, source.flags, 0);
    }

    void emit(const pipeline::Shape& whole, const Record& facts, uint32_t /*layer*/) {
        const Shape shape = {{whole.edges, whole.bounds & band_}, facts};
        if (shape.bounds.empty()) return;
        for (const WantedCell& cell : demand_->cellsIn({shape.bounds}, cells_))
            if (shape.mayCover(cell.pixels()))
                for (const BlockCorner corner : demand_->blocksOf(cell)) list(shape, corner);
    }

    Clipper& clipper() { return clipper_; }
    static std::byte* allocateVertices(size_t /*bytes*/) { return nullptr; }

private:
    // Returns the triangles that are left, a bit each.
    uint64_t testCluster(const Bounds& bounds) {
        Slab slab;
        withWideVectors([&] { slab = fitCluster(*job_.positions, bounds); });
        if (slab.area.empty()) return 0;
        job_.others = 0;
        for (std::span cells = demand_->cellsIn(slab, cells_); !cells.empty(); cells = cells.subspan(job_.cellCount)) {
            job_.cells = cells.data();
            job_.cellCount = static_cast<uint32_t>(std::min(cells.size(), SparseJob::kMostCells));
            draw_->run(KernelKind::Sparse, &job_, &targets_);
        }
        return job_.others;
    }

    void list(const Shape& shape, BlockCorner corner) {
        const Bounds block = {corner.x, corner.y, corner.x + kLargestBlockSide - 1, corner.y + kLargestBlockSide - 1};
        if ((block & shape.bounds).empty() || !shape.mayCover(block)) return;
        ScatteredBlock& listed = listed_[count_];
        shape.cut(block, listed.shape);
        listed.x = corner.x;
        listed.y = corner.y;
        if (++count_ == listed_.size()) testListed();
    }

    void testListed() {
        if (count_ == 0) return;
        ScatteredJob job = {{.count = std::exchange(count_, 0)}, listed_.data()};
        draw_->run(KernelKind::Scattered, &job, &targets_);
    }

    const BlockDemand* demand_ = nullptr;
    Bounds band_;
    TileTargets targets_ = {};
    const Draw* draw_ = nullptr;
    std::vector<WantedCell> cells_;
    SparseJob job_;
    uint32_t count_ = 0;
    std::array<ScatteredBlock, 64> listed_;
    Clipper clipper_;
};

}  // namespace

void drawWantedBlocks(const Image& image, uint32_t clearValue, std::span<const Draw* const> draws,
                      const BlockDemand& demand) {
    const std::vector<WantedClusters> wanted = findWantedClusters(draws, demand);
    // A cluster is set up again in each band that it reaches, so there are only enough to keep the threads busy.
    constexpr int32_t kCell = 1 << MarkTable::kCellShift;
    const auto bands = static_cast<int32_t>(std::min(4 * activeThreadCount() - 3, 32u));
    const int32_t height = image.memory().height, rows = (height / bands + kCell) & -kCell;
    parallelFor((height + rows - 1) / rows, [&](size_t index) {
        const int32_t bottom = static_cast<int32_t>(index) * rows;
        const Bounds band = Bounds{0, bottom, INT32_MAX, bottom + rows - 1} & image.bounds();
        BandWorker& worker = threadScratch<BandWorker>();
        worker.begin(image, demand, band, clearValue);
        for (const WantedClusters& each : wanted) worker.draw(each);
    });
}

}  // namespace tessera::cpu
