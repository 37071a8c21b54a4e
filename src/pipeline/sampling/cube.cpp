// Face selection, and its inverse for filtering across edges.
#include "pipeline/sampling/cube.h"

namespace tessera::pipeline::sampling {
namespace {

using namespace ir;

Float flipSign(Float value, Int signBit) { return floatFromBits(bitsOf(value) ^ signBit); }

// The inverse of CubeFace::project.
Float3 unproject(Int face, Float s, Float t, Float outwards) {
    const Int sign = face << 31;
    const Bool alongX = face<2, alongZ = face> 3;
    const Float major = flipSign(outwards, sign);
    return {select(alongX, major, select(alongZ, flipSign(s, sign), s)), select(alongX | alongZ, -t, major),
            select(alongZ, major, flipSign(select(alongX, -s, t), sign))};
}

}  // namespace

CubeFace::CubeFace(const Float3& direction) {
    const auto [x, y, z] = direction;
    alongZ_ = abs(z) >= max(abs(x), abs(y));
    alongY_ = (!alongZ_) & (abs(y) >= abs(x));
    sign_ = bitsOf(select(alongZ_, z, select(alongY_, y, x))) & 0x80000000;
}

Int CubeFace::index() const { return select(alongZ_, Int(4), select(alongY_, Int(2), Int(0))) | (sign_ >> 31); }

Float3 CubeFace::project(const Float3& vector) const {
    const auto [x, y, z] = vector;
    return {select(alongY_, x, flipSign(select(alongZ_, x, -z), sign_)), select(alongY_, flipSign(z, sign_), -y),
            flipSign(select(alongZ_, z, select(alongY_, y, x)), sign_)};
}

// In units of half a texel from the cube's centre, where every number is a small integer.
CubeTexel foldOverEdge(const CubeTexel& texel, Int size) {
    const Int last = size - 1;
    const auto centred = [&](Int index) { return toFloat(index + index - last); };
    const Float3 direction = unproject(texel.face, centred(texel.x), centred(texel.y), toFloat(size));
    const CubeFace face(direction);
    const Float3 position = face.project(direction);
    const auto indexOf = [&](Float value) { return clamp(shiftRightSigned(truncToInt(value) + last, 1), 0, last); };
    return {indexOf(position[0]), indexOf(position[1]), face.index()};
}

}  // namespace tessera::pipeline::sampling
