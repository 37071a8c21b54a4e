// Cube maps in host memory, and the light that one sheds.
#pragma once

#include <array>
#include <functional>

#include "tools/workbench/texels.h"

namespace tessera::workbench {

constexpr int kFaceCount = 6;

// Turns (s, t, 1), with s and t from -1 to 1, into the direction that GL maps to that place on a face.
mat3 axesOfFace(int face);

struct CubeMap {
    // Calls a function at each texel's centre.
    static CubeMap paint(int side, const std::function<vec4(vec3 direction)>& color);
    // One file with a panorama, a cross or a strip; Shadertoy's six files; or a folder of px, nx, py and so on.
    static CubeMap load(const std::string& path, Inputs& inputs);

    // Nine spherical harmonics, already blurred as a matte surface sees them, with the signs that LYGIA expects.
    std::array<vec3, 9> irradiance() const;

    int side = 0;
    std::vector<vec4> texels;  // face by face
};

}  // namespace tessera::workbench
