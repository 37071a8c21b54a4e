// EGL's windows on a Wayland compositor.
#pragma once

#include "winsys/platform/platform.h"

namespace tessera::wayland {

// Whether this points to a wl_display. It loads no library.
bool isDisplay(const void* native);

// A null display is the one that WAYLAND_DISPLAY names. Returns null if the library or the compositor is missing.
std::shared_ptr<winsys::Platform> openPlatform(void* display);

}  // namespace tessera::wayland
