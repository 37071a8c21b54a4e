// EGL's windows and pixmaps on one screen of an X server.
#pragma once

#include "winsys/platform/platform.h"

namespace tessera::x11 {

// Which library the program's display and identifiers belong to.
enum class Binding : uint8_t { Xlib, Xcb };

// A null display is the one that DISPLAY names, and a negative screen is the display's default.
// Returns null if a library or the server is missing.
std::shared_ptr<winsys::Platform> openPlatform(Binding binding, void* display, int screen);

}  // namespace tessera::x11
