// All that the core library exports. The libraries that programs load are thin fronts over these three functions.
#pragma once

#include <cstdint>

#define TESSERA_EXPORT extern "C" __attribute__((visibility("default")))

// libglvnd's handshakes, __egl_Main and __glx_Main.
TESSERA_EXPORT unsigned tesseraEglMain(uint32_t version, const void* exports, void* imports);
TESSERA_EXPORT int tesseraGlxMain(uint32_t version, const void* exports, void* imports);
// An OSMesa or GL function, or null.
TESSERA_EXPORT void* tesseraOsMesaFunction(const char* name);
