// What the tables of EGL, GLX and OSMesa functions are made of.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <type_traits>

#include "gl/winsys.h"
#include "winsys/error.h"

namespace tessera::winsys {

// A command's name as a template argument.
template <size_t kSize>
struct Name {
    constexpr Name(const char (&name)[kSize]) { std::copy_n(name, kSize, characters); }
    char characters[kSize] = {};
};

// Calls `function` through runCommand. A command that fails returns zero.
template <class Function, class Report>
auto guarded(std::string_view command, int outOfMemoryCode, const Function& function, const Report& report) {
    using Result = std::invoke_result_t<Function>;
    if constexpr (std::is_void_v<Result>) {
        runCommand(command, outOfMemoryCode, function, report);
    } else {
        Result result = {};
        const auto keepResult = [&] { result = function(); };
        runCommand(command, outOfMemoryCode, keepResult, report);
        return result;
    }
}

struct NamedFunction {
    template <class Function>
    NamedFunction(const char* name, Function* function, Function* stub = nullptr, int* dispatchIndex = nullptr)
        : name(name),
          function(reinterpret_cast<void*>(function)),
          stub(reinterpret_cast<void*>(stub)),
          dispatchIndex(dispatchIndex) {}

    std::string_view name;
    void* function;
    // libglvnd asks a vendor for the stubs of extension functions. A stub finds the vendor of its arguments, who may
    // be another, and calls the function at this index of that vendor's table.
    void* stub;
    int* dispatchIndex;
};

class FunctionTable {
public:
    explicit FunctionTable(std::span<const NamedFunction> functions) : functions_(functions) {}

    // One of the table's functions, or else one of GL's.
    void* find(std::string_view name) const;
    void* findStub(std::string_view name) const;
    void setDispatchIndex(std::string_view name, int index) const;

private:
    const NamedFunction* entry(std::string_view name) const;

    std::span<const NamedFunction> functions_;
};

}  // namespace tessera::winsys

namespace tessera::egl {
winsys::FunctionTable functions();
}
namespace tessera::glx {
winsys::FunctionTable functions();
}
namespace tessera::osmesa {
void* findFunction(std::string_view name);  // also GL's
}
