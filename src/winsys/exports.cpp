#include "winsys/exports.h"

#include <cstring>

#include "devices/cuda/server/main.h"
#include "winsys/device.h"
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

int tesseraServerMain(int argc, char** argv) { return tessera::cuda::server::main(argc, argv); }

char* tesseraDescribeServers() { return strdup(tessera::winsys::describeServers().c_str()); }
