// A launch costs microseconds, so the GPU must get thousands of draws at once. The planner lays them end to end, so
// that a thread can find its own work from its number by a binary search.
//
//     draws     [ draw 0        ][ draw 1 ][ draw 2                          ]
//     batches   [ 0             ][ 1      ][ 2          ] | [ 0              ]    primitives of one strip
//     slots     0 1 2 ...                               n | 0 1 2 ...             one for each primitive
//     runs      [ kernel A                ][ kernel B   ] | [ kernel B       ]    one launch each, in each phase
//               '------------------ round 0 --------------'--- round 1 ------'
//
// A round ends when its slots, its vertex memory or its batches run out, and a draw is cut there. Batches stay in the
// order of the draws, and each gets its own range of slots, of warps and of vertex memory. Draws that differ only in
// their constants form a multi-draw: the host writes its first batch, and the GPU derives the others.
#include "devices/cuda/planning/planner.h"

#include "pipeline/geometry/triangle_rules.h"
#include "support/settings.h"

namespace tessera::cuda {
namespace {

using namespace pipeline;

// A round may exceed it by a few vertices for each batch, and still stays within the 31 bits of an offset.
constexpr uint32_t kVertexBudget = 512 << 20;
// Fewer positions than this are not worth a look at their indices.
constexpr uint32_t kFewPositions = 96;

class Planner {
public:
    Planner(uint32_t mostSlots, FunctionRef<void(RoundPlan&&)> run) : mostSlots_(mostSlots), run_(run) {}

    void add(const Draw& draw, uint32_t drawIndex) {
        const Shader* geometry = draw.geometryShader();
        const Linkage& linkage = draw.program->linkage();
        draw_ = &draw;
        emitted_ = emittedSlots(draw);
        mostSlots_ = std::max(mostSlots_, emitted_);
        const uint32_t projected = linkage.layout.stride() + sizeof(VertexHeader) + 8;
        const uint32_t corners = patternOf(draw.topology).vertices;
        bytesPerPrimitive_ =
            geometry != nullptr ? corners * linkage.geometryInput.stride() + emitted_ * projected : corners * projected;

        const bool restarts = draw.restarts && draw.indexMemory != nullptr &&
                              findRestart(hostIndices(), draw.restartIndex, 0, draw.count) < draw.count;
        const Batch whole = {.draw = drawIndex, .range = wholeStrip(draw.count), .instances = draw.instances};
        const uint64_t primitives = uint64_t{whole.range.count} * whole.instances;
        for (copy_ = 0; copy_ < draw.copies && primitives != 0 && !draw_->isCancelled(); ++copy_) {
            if (restarts) {
                addStrips(drawIndex);
            } else if (const uint64_t fitting = room() / primitives; fitting == 0) {
                addStrip(whole);
            } else {
                const auto count = static_cast<uint32_t>(
                    std::min<uint64_t>({fitting, draw.copies - copy_, RoundPlan::kMostBatches - plan_.batchCount}));
                append(whole, count);
                copy_ += count - 1;
            }
        }
    }

    void finish() {
        plan_.isWholePass = isFirstRound_;
        endRound();
    }

private:
    void endRound() {
        isFirstRound_ = false;
        if (plan_.batchCount != 0) run_(std::exchange(plan_, {}));
    }

    PrimitiveRange wholeStrip(uint32_t length) const {
        return {draw_->topology, length, 0, primitiveCount(draw_->topology, length)};
    }

    Indices hostIndices() const {
        BufferMemory& storage = *draw_->indexMemory;
        storage.updateHost();
        const Indices& indices = draw_->indices;
        return {storage.host() + (indices.data - storage.device()), indices.available, indices.bytes};
    }

    void addStrips(uint32_t drawIndex) {
        const Draw& draw = *draw_;
        const Indices indices = hostIndices();
        for (uint32_t instance = 0; instance < draw.instances && !draw_->isCancelled(); ++instance) {
            uint32_t firstId = 0;
            for (uint32_t start = 0, end = 0; start < draw.count; start = end + 1) {
                end = findRestart(indices, draw.restartIndex, start, draw.count);
                const PrimitiveRange range = wholeStrip(end - start);
                if (range.count == 0) continue;
                addStrip({.draw = drawIndex,
                          .range = range,
                          .start = start,
                          .firstId = firstId,
                          .firstInstance = instance,
                          .instances = 1});
                firstId += primitiveId(draw.topology, range.count - 1) + 1;
            }
        }
    }

    // How many more of the draw's primitives fit.
    uint32_t room() const {
        if (plan_.batchCount == RoundPlan::kMostBatches || plan_.vertexBytes >= kVertexBudget) return 0;
        return std::min((mostSlots_ - plan_.slots) / std::max(emitted_, 1u),
                        (kVertexBudget - plan_.vertexBytes) / bytesPerPrimitive_);
    }

    // A batch has whole instances, or a part of one.
    void addStrip(const Batch& strip) {
        const uint32_t total = strip.range.count;
        Batch batch = strip;
        for (uint32_t done = 0; total != 0 && done < strip.instances && !draw_->isCancelled();) {
            if (room() == 0) endRound();
            const uint32_t fitting = room();
            batch.firstInstance = strip.firstInstance + done;
            batch.range.count = std::min(fitting, total - batch.range.first);
            batch.instances = batch.range.count == total ? std::min(fitting / total, strip.instances - done) : 1;
            append(batch, 1);
            batch.range.first += batch.range.count;
            if (batch.range.first < total) continue;
            batch.range.first = 0;
            done += batch.instances;
        }
    }

    // Shading each vertex between the lowest and highest index is less work than one for each position, in any mesh
    // that shares its vertices. But a shader that writes memory must not run for a vertex that no index names.
    void chooseVertices(Batch& batch) const {
        const VertexSpan span = verticesOf(batch.range);
        const uint32_t positions = span.end - span.begin;
        batch.lowest = span.begin;
        batch.withFirst = span.withFirst;
        batch.vertexCount = positions + (span.withFirst ? 1 : 0);
        const bool allExist =
            draw_->indexMemory != nullptr && uint64_t{batch.start} + span.end <= draw_->indices.available;
        if (!allExist || span.withFirst || uint64_t{positions} * batch.instances < kFewPositions ||
            draw_->program->linkage().geometryWritesMemory || debugging(DebugFlag::NoFastPaths))
            return;

        const Indices all = hostIndices();
        const auto [lowest, highest] = draw_->indexMemory->limitsOf(
            {all.data + size_t{batch.start + span.begin} * all.bytes, positions, all.bytes});
        if (highest - lowest >= positions) return;
        batch.byIndex = true;
        batch.lowest = lowest;
        batch.vertexCount = highest - lowest + 1;
    }

    uint32_t reserve(uint32_t count, uint32_t stride) {
        return std::exchange(plan_.vertexBytes, plan_.vertexBytes + (count * stride + 15) / 16 * 16);
    }

    // For `count` copies of the draw, from the current one on.
    void append(const Batch& wanted, uint32_t count) {
        Batch& batch = plan_.batches.emplace_back(wanted);
        const Draw& draw = *draw_;
        const Linkage& linkage = draw.program->linkage();
        chooseVertices(batch);
        const uint32_t vertices = batch.vertexCount * batch.instances, primitives = batch.range.count * batch.instances;
        const uint32_t slots = primitives * std::max(emitted_, 1u), projected = emitted_ != 0 ? slots : vertices;
        batch.headers = reserve(projected, sizeof(VertexHeader));
        batch.outcodes = reserve(projected, sizeof(uint32_t));
        batch.data = reserve(projected, linkage.layout.stride());
        batch.firstSlot = plan_.slots;
        MultiDraw multiDraw = {plan_.batchCount, slots, divideUp(vertices, kWarpSize), 0, 0, copy_, draw.viewStride};
        batch.firstVertexWarp = addWarps(Phase::Vertex, multiDraw.vertexWarps, count);
        if (emitted_ != 0) {
            batch.inputs = reserve(vertices, linkage.geometryInput.stride());
            batch.stripLengths = reserve(slots, sizeof(uint32_t));
            multiDraw.geometryWarps = divideUp(primitives, kWarpSize);
            batch.firstGeometryWarp = addWarps(Phase::Geometry, multiDraw.geometryWarps, count);
        }
        multiDraw.vertexBytes = plan_.vertexBytes - batch.headers;
        if (const Bounds area = draw.reach(); draw.program->drawsPixels() && !area.empty()) {
            Run& run = extend(Phase::Pixels, {plan_.slots, plan_.slots + count * slots});
            if (run.span.begin == plan_.slots) run.onlyDraw = batch.draw;
            if (run.onlyDraw != batch.draw) run.onlyDraw = PixelJob::kSeveralDraws;
            run.area = run.area | area;
            plan_.area = plan_.area | area;
        }
        plan_.counts |= draw.capture != nullptr || draw.counters->primitivesGenerated != nullptr;
        plan_.onlyFillsPolygons &= draw.fillsPolygons();
        plan_.widestVertex = std::max(plan_.widestVertex, linkage.layout.stride());
        plan_.stippled |= isStippled(draw);
        plan_.hasCopies |= draw.copies > 1;
        plan_.multiDraws.push_back(multiDraw);
        plan_.slots += count * slots;
        plan_.vertexBytes += (count - 1) * multiDraw.vertexBytes;
        plan_.batchCount += count;
    }

    // Extends the phase's last run by these batches, and returns the number of their first warp in the round.
    uint32_t addWarps(Phase phase, uint32_t warpsOfEach, uint32_t batches) {
        const uint32_t warps = warpsOfEach * batches;
        extend(phase, {plan_.batchCount, plan_.batchCount + batches}).warps += warps;
        uint32_t& total = plan_.warps[static_cast<size_t>(phase)];
        return std::exchange(total, total + warps);
    }

    Run& extend(Phase phase, Span span) {
        const ShaderKernel* kernel = &draw_->program->kernel(phase, draw_->shaders);
        std::vector<Run>& runs = plan_.runs[static_cast<size_t>(phase)];
        if (runs.empty() || runs.back().kernel != kernel || runs.back().span.end != span.begin)
            runs.push_back({kernel, draw_, span, 0, {0, 0, -1, -1}});
        runs.back().span.end = span.end;
        return runs.back();
    }

    uint32_t mostSlots_;
    FunctionRef<void(RoundPlan&&)> run_;
    RoundPlan plan_;
    bool isFirstRound_ = true;

    const Draw* draw_ = nullptr;
    uint32_t copy_ = 0;
    uint32_t emitted_ = 0;  // the most vertices that its geometry shader emits, or zero without one
    uint32_t bytesPerPrimitive_ = 0;
};

}  // namespace

void planRounds(std::span<const Draw> draws, uint32_t mostSlots, FunctionRef<void(RoundPlan&&)> run) {
    Planner planner(mostSlots, run);
    for (uint32_t index = 0; index < draws.size(); ++index) planner.add(draws[index], index);
    planner.finish();
}

}  // namespace tessera::cuda
