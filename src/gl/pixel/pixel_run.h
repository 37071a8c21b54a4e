// The general route between pixel layouts: a piece of a row as doubles, which hold every field's value exactly.
#pragma once

#include "gl/pixel/pixel_state.h"
#include "gl/pixel/pixel_view.h"

namespace tessera::gl {

struct PixelRun {
    static constexpr size_t kCapacity = 128;

    size_t count = 0;
    std::array<std::array<double, kCapacity>, 4> channels;

    std::span<double> channel(size_t index) { return {channels[index].data(), count}; }
};

// Reads run.count pixels. Absent channels are zero, but alpha is one.
void decodeRun(const PixelLayout& layout, const std::byte* pixels, PixelRun& run);
// Values are clamped to the range of their fields, but stencil is masked. Bits outside the fields are left alone.
void encodeRun(const PixelLayout& layout, const PixelRun& run, std::byte* pixels);

// Scale, bias, shift and maps. Colour indices become colours.
void transferRun(const PixelState& state, PixelKind kind, PixelRun& run);

// The bits of a value in a field of this width and type. NaN is zero in all but a float.
uint32_t encodeValue(Field field, double value);

inline double clampToUnit(double value) { return value > 0 ? (value < 1 ? value : 1) : 0; }

// The integer part of an index, modulo 2^32.
uint32_t indexBits(double index);

}  // namespace tessera::gl
