// Derivatives without helper lanes.
#pragma once

#include <optional>

#include "ir/function.h"

namespace tessera::cuda {

// Where triangles are a few pixels large, most lanes of a quad only help with derivatives. This rewrites a function of
// a PixelCall so that each lane works out its neighbours' values itself, with the same bits, and may then have any
// shape. There is no result if a value depends on more than the pixel and the shape, or costs too much to repeat.
std::optional<ir::Function> withoutNeighbours(const ir::Function& function);

}  // namespace tessera::cuda
