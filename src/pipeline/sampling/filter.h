// Wrapping and filtering within one mipmap level, as IR.
#pragma once

#include "pipeline/sampling/cube.h"
#include "pipeline/sampling/level.h"
#include "pipeline/state.h"

namespace tessera::pipeline::sampling {

// The axes along which a kind of texture is filtered. An array's layer follows them.
unsigned dimensionsOf(TextureKind kind);
bool isArray(TextureKind kind);  // of flat images

// A fraction below one, in the low kFractionBits. The other bits are arbitrary.
using Weight = ir::Int;

// The arithmetic between texels and the colour. Its values are the stored channels as floats or integers, or for
// 8-bit normalised channels two words of two fixed-point numbers each.
class Mixer {
public:
    // With a reference, a texel's value is the outcome of the comparison.
    Mixer(const SamplerMode& mode, ir::Float reference);

    unsigned words() const { return words_; }
    ir::Word4 unpack(const TexelWords& texel) const;
    ir::Word4 mix(const ir::Word4& first, const ir::Word4& second, Weight weight) const;
    // What mixing gives when the other value has no weight.
    ir::Word4 alone(const ir::Word4& value) const;
    ir::Word4 color(const ir::Word4& value) const;

private:
    ir::Bool compare(const TexelWords& texel) const;

    const SamplerMode& mode_;
    TexelLayout layout_;
    ir::Float reference_;
    bool fixedPoint_;
    unsigned words_ = 0;
};

struct SamplePoint {
    Float3 coordinates;       // within the face, for a cube
    ir::Int face, cubeStart;  // the layer of the cube's first face
    std::array<ir::Int, 3> offset;
    ir::Bool minified;  // needed only if the two filters differ
    TexelWords border;

    ir::Int layer() const { return face.present() ? cubeStart + face : face; }  // of a cube
};

ir::Int nearestLayer(ir::Float layer, ir::Float count);
// As Level::read, but where `wraps` holds, the second column need not follow the first.
TexelBox readWrapped(const Level& level, const Taps& columns, const Taps& rows, ir::Int slice, ir::Bool wraps);
// Of a cube, whose taps may lie one step outside the point's face. At a corner, both taps beyond x read one texel.
TexelBox gatherAcrossEdges(const Level& level, const Taps& columns, const Taps& rows, const SamplePoint& point);

// A value of the mixer's.
ir::Word4 filterLevel(const SamplerMode& mode, const Mixer& mixer, const Level& level, const SamplePoint& point);

}  // namespace tessera::pipeline::sampling
