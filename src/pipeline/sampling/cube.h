// The geometry of cube maps, as IR.
#pragma once

#include "ir/typed.h"

namespace tessera::pipeline::sampling {

using Float3 = std::array<ir::Float, 3>;

// The face that a direction points at.
class CubeFace {
public:
    explicit CubeFace(const Float3& direction);

    ir::Int index() const;
    // A vector in the face's frame: along s, along t and outwards.
    Float3 project(const Float3& vector) const;

private:
    ir::Bool alongY_, alongZ_;
    ir::Int sign_;
};

struct CubeTexel {
    ir::Int x, y, face;
};

// Takes a texel that lies one step over one edge to the neighbouring face. One inside its face stays.
CubeTexel foldOverEdge(const CubeTexel& texel, ir::Int size);

}  // namespace tessera::pipeline::sampling
