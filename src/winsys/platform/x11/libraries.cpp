#include "winsys/platform/x11/libraries.h"

#include "winsys/handles.h"

namespace tessera::x11 {

const Xcb& xcb() { return winsys::lasting<Xcb>(); }
const XcbShm& xcbShm() { return winsys::lasting<XcbShm>(); }

}  // namespace tessera::x11
