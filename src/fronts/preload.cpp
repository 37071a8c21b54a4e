// What `tessera run` preloads. A search path alone cannot select the driver: a program's own RPATH (conda's Python
// has one) comes before LD_LIBRARY_PATH, and launchers overwrite that variable. But a library that is already loaded
// answers to its name first. So this loads ours, privately: it captures no symbol.
#include <dlfcn.h>

#include <cstdio>
#include <initializer_list>

namespace {

// They are found through this library's RPATH, which is its own folder.
[[gnu::constructor]] void loadFronts() {
    for (const char* name : {TESSERA_FRONT_NAMES}) {
        if (!dlopen(name, RTLD_LAZY | RTLD_LOCAL)) std::fprintf(stderr, "tessera: %s\n", dlerror());
    }
}

}  // namespace
