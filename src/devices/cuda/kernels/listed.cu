// The pixel kernel for an image that is drawn on demand: the warps share out a list of tiles.
#include "devices/cuda/kernels/painter.h"

namespace tessera::cuda {

TESSERA_KERNEL run(const Round round, const PixelJob job) {
    declareCallRegisters(round);
    const uint32_t count = round.progress->listedTiles, warps = blocksX() * (kBlockSize / kWarpSize);
#pragma nounroll
    for (uint32_t item = fromLane(threadInGrid() / kWarpSize, 0); item < count; item += warps)
        Painter(round, job, Tile(pixelTraits(), fromLane(job.tiles[item], 0))).paint();
}

}  // namespace tessera::cuda
