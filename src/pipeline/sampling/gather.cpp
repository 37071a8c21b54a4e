// A filter can clamp its position and let weights hide the taps that do not count. A gather shows all four, so each
// column and row is wrapped by itself, as an integer.
#include "pipeline/sampling/gather.h"

namespace tessera::pipeline::sampling {
namespace {

using namespace ir;

struct GatherAxis {
    Taps taps;
    std::array<Bool, 2> inBorder = {Bool(false), Bool(false)};
};

// Of whole numbers. The half keeps the quotient's rounding from crossing one.
Float wholeRemainder(Float index, Float period) { return fma(floor((index + 0.5f) / period), -period, index); }

Float wrapTap(Wrap wrap, Float index, Float size) {
    if (wrap == Wrap::Repeat) return wholeRemainder(index, size);
    if (wrap == Wrap::MirrorClampToEdge) return max(index, -1.0f - index);
    if (wrap != Wrap::MirroredRepeat) return index;
    const Float period = size + size, within = wholeRemainder(index, period);
    return min(within, period - 1.0f - within);
}

// A seamless cube's taps may lie one step outside their face.
GatherAxis gatherAxis(const SamplerMode& mode, const Level& level, const SamplePoint& point, unsigned index) {
    const Wrap wrap = mode.wrap[index];
    const float frame = mode.hasBorder(index) ? 1 : 0, margin = mode.seamless ? 1 : 0;
    const Float stored = level.sizeAsFloat(index), size = stored - 2 * frame;
    Float position = point.coordinates[index];
    if (mode.kind != TextureKind::Rectangle) position = position * size;
    if (wrap == Wrap::Clamp) position = clamp(position, 0.0f, size);
    Float first = floor(position - 0.5f);
    if (point.offset[index].present()) first = first + toFloat(point.offset[index]);

    GatherAxis axis;
    for (unsigned i = 0; i < 2; ++i) {
        const Float wrapped = wrapTap(wrap, first + static_cast<float>(i), size) + frame;
        const Float bounded = clamp(wrapped, -margin, stored + (margin - 1));
        axis.taps.at[i] = truncToInt(bounded);
        if ((wrap == Wrap::ClampToBorder || wrap == Wrap::Clamp) && !mode.hasBorder(index))
            axis.inBorder[i] = wrapped != bounded;
    }
    axis.taps.count = 2;
    axis.taps.position = oneTap(axis.taps.at[0]).position;
    return axis;
}

// A cube's corner has no fourth texel, and takes the mean of the other three.
Word4 gatherOnCube(const SamplerMode& mode, const Level& level, const Taps& columns, const Taps& rows,
                   const SamplePoint& point, FunctionRef<Int(const TexelWords&)> valueOf) {
    const TexelBox box = gatherAcrossEdges(level, columns, rows, point);
    Word4 values;
    for (unsigned tap = 0; tap < 4; ++tap) values[tap] = valueOf(box[tap]);
    if (mode.format.isInteger()) return values;
    std::array<Bool, 4> exists;
    Float sum = 0.0f;
    for (unsigned tap = 0; tap < 4; ++tap) {
        const Bool inColumns = lessUnsigned(columns.at[tap % 2], level.size(0));
        exists[tap] = inColumns | lessUnsigned(rows.at[tap / 2], level.size(0));
        sum = sum + select(exists[tap], floatFromBits(values[tap]), Float(0.0f));
    }
    const Int mean = bitsOf(sum / 3.0f);
    for (unsigned tap = 0; tap < 4; ++tap) values[tap] = select(exists[tap], values[tap], mean);
    return values;
}

}  // namespace

Word4 gatherLevel(const SamplerMode& mode, const Level& level, const SamplePoint& point,
                  FunctionRef<Int(const TexelWords&)> valueOf) {
    const GatherAxis x = gatherAxis(mode, level, point, 0), y = gatherAxis(mode, level, point, 1);
    Word4 values;
    if (mode.seamless) {
        values = gatherOnCube(mode, level, x.taps, y.taps, point, valueOf);
    } else {
        const Int layer = isArray(mode.kind) ? nearestLayer(point.coordinates[2], level.sizeAsFloat(2)) : point.layer();
        const Int slice = level.slice(layer);
        const TexelBox box = readWrapped(level, x.taps, y.taps, slice, x.taps.at[1] != x.taps.at[0] + 1);
        const Int border = valueOf(point.border);
        for (unsigned tap = 0; tap < 4; ++tap) {
            const Int value = valueOf(box[tap]);
            values[tap] = select(x.inBorder[tap % 2] | y.inBorder[tap / 2], border, value);
        }
    }
    return {values[2], values[3], values[1], values[0]};
}

}  // namespace tessera::pipeline::sampling
