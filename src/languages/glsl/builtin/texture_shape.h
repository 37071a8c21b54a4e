// What the kind of a sampler or image means for the arguments of the functions that take it.
#pragma once

#include <algorithm>
#include <string_view>

#include "languages/glsl/types.h"

namespace tessera::glsl {

struct TextureShape {
    std::string_view name;  // as in "sampler2DArray"
    unsigned dimensions = 0;
    bool layered = false, hasLevels = true, filters = true, isCube = false, multisampled = false;

    unsigned coordinates() const { return dimensions + (layered ? 1 : 0); }
    // Of its size. They also address a texel of an image, but for a single cube's, which has its face as a third.
    unsigned extents() const { return coordinates() - (isCube ? 1 : 0); }
    // Where a comparison's reference lies among the coordinates. At 4 it is an argument of its own.
    unsigned reference() const { return std::max(coordinates(), 2u); }
};

// By TextureKind.
constexpr TextureShape kTextureShapes[] = {
    {""},
    {"1D", 1},
    {"2D", 2},
    {"3D", 3},
    {.name = "Cube", .dimensions = 3, .isCube = true},
    {.name = "2DRect", .dimensions = 2, .hasLevels = false},
    {"1DArray", 1, true},
    {"2DArray", 2, true},
    {.name = "2DMS", .dimensions = 2, .hasLevels = false, .filters = false, .multisampled = true},
    {.name = "2DMSArray", .dimensions = 2, .layered = true, .hasLevels = false, .filters = false, .multisampled = true},
    {.name = "Buffer", .dimensions = 1, .hasLevels = false, .filters = false},
    {.name = "CubeArray", .dimensions = 3, .layered = true, .isCube = true},
};

constexpr const TextureShape& shapeOf(TextureKind kind) { return kTextureShapes[static_cast<size_t>(kind)]; }

// The kind that the name of a type or function spells, or None. A later shape's name may extend an earlier one's.
constexpr TextureKind kindSpeltIn(std::string_view name) {
    const size_t start = name.find_first_of("123BC");
    size_t kind = start == std::string_view::npos ? 0 : std::size(kTextureShapes) - 1;
    while (kind > 0 && !name.substr(start).starts_with(kTextureShapes[kind].name)) --kind;
    return static_cast<TextureKind>(kind);
}

}  // namespace tessera::glsl
