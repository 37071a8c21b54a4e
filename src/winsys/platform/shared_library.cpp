#include "winsys/platform/shared_library.h"

#include <dlfcn.h>

#include "support/settings.h"
#include "support/text.h"

namespace tessera::winsys {

SharedLibrary::SharedLibrary(const char* name) : handle_(dlopen(name, RTLD_LAZY | RTLD_LOCAL)) {
    if (!handle_ && debugging(DebugFlag::Errors)) logLine(dlerror());
}

void* SharedLibrary::find(const char* name) {
    void* address = handle_ ? dlsym(handle_, name) : nullptr;
    complete_ &= address != nullptr;
    return address;
}

}  // namespace tessera::winsys
