// The work of Queue::decompress. The host decodes, for any device.
#pragma once

#include "pipeline/device.h"
#include "pipeline/formats/compression.h"

namespace tessera::pipeline {

// The blocks of a box that starts at a block's corner.
Box boxOfBlocks(const Box& texels, Compression compression);

void decompressImage(Device& device, Image& blocks, Compression compression, Image& image, const Box& box);

}  // namespace tessera::pipeline
