// The names under which the API lists a program's attributes, uniforms, blocks and captured varyings.
#pragma once

#include <algorithm>

#include "languages/glsl/reflection.h"

namespace tessera::gl {

inline std::string listedName(const glsl::Resource& resource) {
    return resource.arraySize != 0 ? resource.name + "[0]" : resource.name;
}
// Only OpenGL 4.3 gave arrays of attributes the suffix too.
inline std::string listedName(const glsl::Attribute& attribute) { return attribute.name; }
inline std::string listedName(const glsl::UniformBlock& block) { return block.name; }

// These lengths include the terminator, and are 0 for an empty list.
template <class Item>
size_t longestName(const std::vector<Item>& items) {
    size_t longest = 0;
    for (const Item& item : items) longest = std::max(longest, listedName(item).size() + 1);
    return longest;
}

// A captured varying keeps the name by which it was asked for.
size_t longestCapturedName(const glsl::Reflection& reflection);

}  // namespace tessera::gl
