// Exported functions that programs link by name. Each finds the core's function when it is first called, so loading
// costs nothing and no other library's symbols can come between.
#pragma once

#include <atomic>

#include "winsys/exports.h"

namespace tessera::fronts {

inline void* resolve(std::atomic<void*>& cache, const char* name) {
    void* function = cache.load(std::memory_order_relaxed);
    if (!function) {
        function = tesseraFindFunction(name);
        cache.store(function, std::memory_order_relaxed);
    }
    return function;
}

}  // namespace tessera::fronts

#define TESSERA_ENTRY_POINT(Result, name, parameters, arguments)                                         \
    TESSERA_EXPORT Result name parameters {                                                              \
        static constinit std::atomic<void*> cache = nullptr;                                             \
        return reinterpret_cast<Result(*) parameters>(tessera::fronts::resolve(cache, #name)) arguments; \
    }

#define TESSERA_ABSENT_ENTRY_POINT(name) \
    TESSERA_EXPORT intptr_t name() { return tesseraRefuse(#name); }

// Our functions of EGL and GLX take at most five integers or pointers and return at most one. All of those travel in
// registers on the processors that we support, so one signature forwards them all.
#define TESSERA_WINDOW_SYSTEM_FUNCTION(name)                                                             \
    TESSERA_EXPORT uint64_t name(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e) {           \
        static constinit std::atomic<void*> cache = nullptr;                                             \
        const auto function = reinterpret_cast<decltype(&name)>(tessera::fronts::resolve(cache, #name)); \
        return function ? function(a, b, c, d, e) : 0;                                                   \
    }
