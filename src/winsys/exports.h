// All that the core library exports. The libraries that programs load are thin fronts over these functions.
#pragma once

#include <cstdint>

#define TESSERA_EXPORT extern "C" __attribute__((visibility("default")))

// libglvnd's handshakes, __egl_Main and __glx_Main.
TESSERA_EXPORT unsigned tesseraEglMain(uint32_t version, const void* exports, void* imports);
TESSERA_EXPORT int tesseraGlxMain(uint32_t version, const void* exports, void* imports);
// A function of GL, EGL, GLX or OSMesa, or null. This is every GetProcAddress of the fronts that need no libglvnd.
TESSERA_EXPORT void* tesseraFindFunction(const char* name);
// Stands for a GL function that the driver lacks: raises an error that names it, and returns zero.
TESSERA_EXPORT intptr_t tesseraRefuse(const char* name);
// The program tessera-server.
TESSERA_EXPORT int tesseraServerMain(int argc, char** argv);
// For `tessera info`: lines about the GPUs' servers, which the caller frees.
TESSERA_EXPORT char* tesseraDescribeServers();
