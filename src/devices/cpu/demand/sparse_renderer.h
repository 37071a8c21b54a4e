#pragma once

#include <span>

#include "devices/cpu/demand/block_demand.h"
#include "devices/cpu/draw.h"
#include "devices/cpu/image.h"

namespace tessera::cpu {

// Clears the wanted blocks of a depth image, and runs on those alone draws that have meshes and only test depth.
void drawWantedBlocks(const Image& image, uint32_t clearValue, std::span<const Draw* const> draws,
                      const BlockDemand& demand);

}  // namespace tessera::cpu
