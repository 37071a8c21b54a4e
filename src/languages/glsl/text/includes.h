// Finds the named strings that #include asks for.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "languages/glsl/diagnostics.h"

namespace tessera::glsl {

// Paths are numbered as source strings are, but from the top down.
constexpr uint16_t kFirstPathNumber = 0xffff;

// Empty for the number of a source string.
inline std::string_view pathNumbered(std::span<const std::string_view> paths, uint32_t number) {
    return kFirstPathNumber - number < paths.size() ? paths[kFirstPathNumber - number] : "";
}

class IncludeTree {
public:
    // `reached`, unless it is null, gets every string that decides a search.
    IncludeTree(const NamedStrings& strings, std::span<const std::string> searchPaths, NamedStrings* reached = nullptr)
        : strings_(strings), searchPaths_(searchPaths), reached_(reached) {}

    // `includer` is the location of the string whose neighbours come first, or empty. Fails if there is no such string.
    const NamedStrings::value_type& find(std::string_view path, std::string_view includer, Diagnostics& diagnostics,
                                         Location at);

private:
    const NamedStrings::value_type* lookUp(std::string_view directory, std::string_view path, Diagnostics& diagnostics,
                                           Location at);

    const NamedStrings& strings_;
    std::span<const std::string> searchPaths_;
    NamedStrings* reached_;
    size_t bytes_ = 0;
};

bool isValidPath(std::string_view path);

}  // namespace tessera::glsl
