#include "winsys/exports.h"

#include "winsys/entry_point.h"

void* tesseraFindFunction(const char* name) {
    using namespace tessera;
    const std::string_view wanted = name ? name : "";
    if (wanted.starts_with("egl")) return egl::functions().find(wanted);
    if (wanted.starts_with("glX")) return glx::functions().find(wanted);
    return osmesa::findFunction(wanted);
}

intptr_t tesseraRefuse(const char* name) {
    tessera::gl::refuseAbsent(name);
    return 0;
}
