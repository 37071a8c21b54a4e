// From GL's enumerants to the pipeline's enumerations. One that has no counterpart is GL_INVALID_ENUM.
#pragma once

#include <algorithm>
#include <array>

#include "gl/error.h"
#include "pipeline/state.h"

namespace tessera::gl {

// The enumerants of a pipeline enumeration, in its order.
template <class Translated, size_t kCount>
struct Translation {
    const char* role;
    std::array<GLenum, kCount> enumerants;

    Translated operator()(GLenum value) const {
        const auto found = std::find(enumerants.begin(), enumerants.end(), value);
        requireEnum(found != enumerants.end(), value, role);
        return static_cast<Translated>(found - enumerants.begin());
    }
};

inline pipeline::Compare compareOf(GLenum function) {
    requireEnum(function >= GL_NEVER && function <= GL_ALWAYS, function, "comparison");
    return static_cast<pipeline::Compare>(function - GL_NEVER);
}

}  // namespace tessera::gl
