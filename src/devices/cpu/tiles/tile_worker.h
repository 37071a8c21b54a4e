// One thread's part in the pixel phase. A tile's tile shapes are first rasterised and tested, which leaves a list of
// covered blocks. Read backwards, that list shows which samples a later opaque draw overwrites, and those are never
// shaded.
#pragma once

#include <span>

#include "devices/cpu/draw.h"
#include "devices/cpu/geometry/bins.h"
#include "devices/cpu/image.h"
#include "devices/cpu/tiles/late_varyings.h"
#include "devices/cpu/tiles/marked_blocks.h"
#include "devices/cpu/tiles/quad_packer.h"

namespace tessera::cpu {

// One band of a tile and one group of its samples, in one round.
struct TileTask {
    const pipeline::Framebuffer& framebuffer;
    std::span<const Draw* const> draws;
    const Grid& grid;
    TilePosition tile;
    Band band;
    uint32_t firstSample;
    bool outgrowsCaches;   // with the other tiles of the round
    MarkedBlocks* marked;  // if the round is marked
};

class TileWorker {
public:
    TileWorker();

    // Marks what the draws will look up in images that are drawn on demand. It changes no pixel.
    void mark(const TileTask& task);
    void render(const TileTask& task);
    // Settles the tile's lazy clears, after which several threads may draw parts of it.
    void prepareForBands(const pipeline::Framebuffer& framebuffer, const TilePosition& tile);

private:
    // The blocks of one draw.
    struct Run {
        const Draw* draw;
        uint32_t begin, end;
        uint32_t instance;  // of its small triangles, if it has a mesh
    };

    static constexpr uint32_t kEnoughBlocks = 16384, kEnoughRecords = 2048;

    void aim(const pipeline::Framebuffer& framebuffer, const TilePosition& tile, uint32_t firstSample = 0);
    Image& imageOf(unsigned attachment) const { return Image::of(*attachments_[attachment]->image); }
    TilePosition tileIn(unsigned attachment) const;
    void prepare(unsigned attachment, unsigned plane, TileUse use);
    void stageDepthIfCleared();
    void prepareTests(const pipeline::TestMode& tests);
    void rasterize(const Draw& draw, const TileContents::Run& run);
    void runRasterKernel(const Draw& draw, KernelKind kind, RasterJob& job, std::optional<uint32_t> instance);
    void shadeRuns();
    bool removeHidden();
    bool begin(const TileTask& task, MarkedBlocks* marking);
    void finishRun(const Run& run, TileUse use);
    void shade(const Draw& draw, std::span<const CoveredBlock> blocks, size_t liveQuads, TileUse use);
    void markRun(const Run& run);

    void countSamples(const Draw& draw, const PerLane<uint32_t>& counts) const;

    unsigned lanes_;
    BlockShape block_;
    bool fastPaths_;
    MarkedBlocks* marking_ = nullptr;
    std::array<const pipeline::Attachment*, pipeline::kAttachmentCount> attachments_ = {};
    TilePosition tile_ = {};
    TileTargets targets_ = {};
    uint64_t wholeBlock_ = 0;  // the mask of all its samples

    TileContents contents_;
    std::vector<Run> runs_;
    uint32_t blockCount_ = 0, recordCount_ = 0;
    std::unique_ptr<CoveredBlock[]> blocks_;
    std::unique_ptr<pipeline::PrimitiveRecord[]> records_;  // of small triangles
    LateVaryings varyings_;
    Arena vertices_;  // of one run
    QuadPacker quads_;
    TriangleScratch triangleScratch_;
    std::array<uint64_t, kMostBlocksInTile> overwritten_;
    bool mayStageDepth_ = false, stagesDepth_ = false;
    alignas(64) std::array<uint32_t, size_t{kTileSize} * kTileSize> stagedDepth_;
};

}  // namespace tessera::cpu
