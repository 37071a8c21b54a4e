#pragma once

#include "cpu/device.h"

namespace tessera::winsys {

// The device that every context and surface uses.
inline pipeline::Device& device() { return cpu::device(); }

}  // namespace tessera::winsys
