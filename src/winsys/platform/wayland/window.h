// A program's wl_egl_window, as the target of a surface.
#pragma once

#include <wayland-egl-backend.h>

#include "winsys/platform/wayland/shared_memory.h"

namespace tessera::wayland {

// The window must have no other target. Either may be destroyed first.
std::unique_ptr<winsys::Target> createWindowTarget(wl_display* display, std::shared_ptr<SharedMemory> sharedMemory,
                                                   wl_egl_window& window, bool hasAlpha);

}  // namespace tessera::wayland
