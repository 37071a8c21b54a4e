#pragma once

#include "devices/cpu/image.h"
#include "pipeline/device.h"

namespace tessera::cpu {

// A tile that nothing was drawn to since its clear is passed on as a clear, and its samples are never written or read.
void resolveTexels(const pipeline::Resolve& resolve);

}  // namespace tessera::cpu
