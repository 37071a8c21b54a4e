#include "winsys/platform/x11/libraries.h"

#include <dlfcn.h>

#include "support/settings.h"
#include "support/text.h"
#include "winsys/handles.h"

namespace tessera::x11 {

SharedLibrary::SharedLibrary(const char* name) : handle_(dlopen(name, RTLD_LAZY | RTLD_LOCAL)) {
    if (!handle_ && debugging(DebugFlag::Errors)) logLine(dlerror());
}

void* SharedLibrary::find(const char* name) {
    void* address = handle_ ? dlsym(handle_, name) : nullptr;
    complete_ &= address != nullptr;
    return address;
}

const Xcb& xcb() { return winsys::lasting<Xcb>(); }
const XcbShm& xcbShm() { return winsys::lasting<XcbShm>(); }

}  // namespace tessera::x11
