// The pixel kernel: a warp for each tile of an area.
#include "devices/cuda/kernels/painter.h"

namespace tessera::cuda {

TESSERA_KERNEL run(const Round round, const PixelJob job) {
    declareCallRegisters(round);
    Painter(round, job, Tile(pixelTraits(), job)).paint();
}

}  // namespace tessera::cuda
