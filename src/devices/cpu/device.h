#pragma once

#include "pipeline/device.h"

namespace tessera::cpu {

// The process's CPU device. It starts no thread until there is work for one, and is never destroyed.
pipeline::Device& device();

}  // namespace tessera::cpu
