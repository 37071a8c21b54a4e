// The compiler's own limits. They lie far above real use, and bound its time, memory and stack on any input.
#pragma once

#include <cstddef>

namespace tessera::glsl {

struct Bound {
    size_t most;
    const char* what;
};

constexpr Bound kSourceBound = {8 << 20, "bytes of source"};
constexpr Bound kIncludedBound = {8 << 20, "bytes of included strings and their paths"};
constexpr Bound kIncludeDepthBound = {64, "levels of #include"};
constexpr Bound kPathBound = {4096, "different paths"};
constexpr Bound kTokenBound = {2 << 20, "tokens, with those that macros expand to"};
constexpr Bound kNameBound = {1 << 16, "characters in a name or number"};
constexpr Bound kNestingBound = {128, "levels of nesting"};
constexpr Bound kInlinedNestingBound = {256, "levels of nesting once functions are inlined"};
constexpr Bound kOverloadBound = {1024, "overloads of one function"};
constexpr Bound kMemberBound = {4096, "members of one structure or block"};
constexpr Bound kTypeSizeBound = {1 << 18, "components in one variable"};
constexpr Bound kConstantBound = {1 << 22, "components in constant expressions"};
constexpr Bound kGlobalBound = {1 << 20, "components of global variables"};
constexpr Bound kVariableBound = {1 << 16, "components in one stage's arrays"};
constexpr Bound kUniformBound = {1 << 18, "components of uniforms"};
constexpr Bound kInliningBound = {1 << 20, "operations once functions are inlined"};

}  // namespace tessera::glsl
