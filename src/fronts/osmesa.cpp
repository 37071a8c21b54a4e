// libOSMesa.so.8: programs link it for the GL functions as well as its own. Each finds the core's function of the
// same name when it is first called, so loading costs nothing and no other library's symbols can come between.
#include "gl/enums.h"
#include "winsys/exports.h"

namespace tessera::gl {
namespace {

void* resolve(void*& cache, const char* name) {
    void* function = __atomic_load_n(&cache, __ATOMIC_RELAXED);
    if (!function) {
        function = tesseraOsMesaFunction(name);
        __atomic_store_n(&cache, function, __ATOMIC_RELAXED);
    }
    return function;
}

}  // namespace

#define TESSERA_ENTRY_POINT(Result, name, parameters, arguments)                   \
    TESSERA_EXPORT Result name parameters {                                        \
        static void* cache;                                                        \
        return reinterpret_cast<decltype(&name)>(resolve(cache, #name)) arguments; \
    }

#include "fronts/osmesa.def"
#include "gl/entry_points.def"

}  // namespace tessera::gl
