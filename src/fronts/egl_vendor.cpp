// libEGL_tessera.so.0: what libglvnd's libEGL loads.
#include "winsys/exports.h"

TESSERA_EXPORT unsigned __egl_Main(uint32_t version, const void* exports, void*, void* imports) {
    return tesseraEglMain(version, exports, imports);
}
