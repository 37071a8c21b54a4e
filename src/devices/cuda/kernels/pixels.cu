// The pixel kernel: a warp for each tile of an area.
//
// A small picture of fine meshes has its shapes in a few tiles, whose warps would work on long after all others. So a
// kernel that splits has several warps for each tile. They agree on whether it is dense, and if not, the first takes
// all.
#include "devices/cuda/kernels/painter.h"

namespace tessera::cuda {

TESSERA_KERNEL run(const Round round, const PixelJob job) {
    constexpr uint32_t kFewChunks = 3;
    declareCallRegisters(round);
    Tile tile(pixelTraits(), job);
    if (tile.traits.splits != 0 && blocksZ() > 1) {
        tile.isSplit = Chunks(round, job, tile).count() > kFewChunks;
        if (!tile.isSplit && blockZ() != 0) return;
    }
    if (tile.traits.shades == 0 && !tile.multisampled() && job.clear.base != nullptr) {
        clearTile(job.clear, tile.left, tile.bottom);
        syncLanes();
    }
    Painter(round, job, tile).paint();
}

}  // namespace tessera::cuda
