// libGLX_tessera.so.0: what libglvnd's libGLX loads.
#include "winsys/exports.h"

TESSERA_EXPORT int __glx_Main(uint32_t version, const void* exports, void*, void* imports) {
    return tesseraGlxMain(version, exports, imports);
}
