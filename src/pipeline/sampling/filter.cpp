// Each axis gives one or two taps and a weight; the texels there are then mixed along x, y and z in turn.
#include "pipeline/sampling/filter.h"

#include "ir/math.h"
#include "pipeline/compare.h"

namespace tessera::pipeline::sampling {
namespace {

using namespace ir;

// A channel in fixed point is its byte times 128, so that differences fit a signed half.
constexpr uint32_t kFixedPointMask = 0x7f807f80;
constexpr float kFixedPointUnit = 1.0f / 255 / 128;

// -weight in both halves, as a signed fraction: unlike one, minus one has such a form. Rounding to 256 steps makes a
// coordinate that interpolation has moved off a texel's centre by a hair read that texel alone.
Int negatedFixedPointWeight(Float weight) { return pickBytes(bitsOf(0x1.8p15f - weight) << 7, {0, 1, 0, 1}); }

struct Axis {
    Taps taps;
    Float weight;   // of the second tap
    Int unwrapped;  // the first tap
    std::array<Bool, 2> inBorder = {Bool(false), Bool(false)};
};

Axis fixedAxis(Int index) { return {{{index}}}; }

Axis layerAxis(Float layer, Float count) { return fixedAxis(truncToInt(clamp(layer + 0.5f, 0.0f, count - 1.0f))); }

// Within [0, extent], or a little outside it for the border. Only Repeat lets a NaN through.
Float wrapCoordinate(Wrap wrap, Float coordinate, Float extent) {
    switch (wrap) {
    case Wrap::Repeat: return fract(coordinate);
    case Wrap::MirroredRepeat: return min(abs(fma(roundEven(coordinate * 0.5f), -2.0f, coordinate)), 1.0f);
    case Wrap::ClampToBorder: return clamp(coordinate, -1.0f, extent + 1.0f);
    case Wrap::ClampToEdge:
    case Wrap::Clamp: break;
    }
    return clamp(coordinate, 0.0f, extent);
}

void wrapTaps(Axis& axis, Wrap wrap, Int size) {
    const Int last = size - 1, first = axis.unwrapped;
    auto& at = axis.taps.at;
    if (wrap == Wrap::ClampToBorder || (wrap == Wrap::Clamp && axis.taps.count == 2)) {
        axis.inBorder = {!lessUnsigned(first, size), !lessUnsigned(first + 1, size)};
        at = {clamp(first, 0, last), clamp(first + 1, 0, last)};
    } else if (wrap == Wrap::Repeat || axis.taps.count == 1) {
        at[0] = minUnsigned(first, last);
        at[1] = select(at[0] == last, Int(0), at[0] + 1);
    } else {
        at = {max(first, 0), min(first + 1, last)};
    }
}

Axis filteredAxis(const SamplerMode& mode, const Level& level, const SamplePoint& point, unsigned index) {
    const Wrap wrap = mode.wrap[index];
    const bool normalised = mode.kind != TextureKind::Rectangle;
    const Float size = level.sizeAsFloat(index), scale = normalised ? size : 1.0f;
    Float coordinate = point.coordinates[index];
    if (point.offset[index].present()) coordinate = coordinate + toFloat(point.offset[index]) / scale;
    coordinate = wrapCoordinate(wrap, coordinate, normalised ? 1.0f : size);

    Axis axis;
    const Float nearest = wrap == Wrap::ClampToBorder ? floor(coordinate * scale) : coordinate * scale;
    if (mode.minify == Filter::Nearest && mode.magnify == Filter::Nearest) {
        axis.unwrapped = truncToInt(nearest);
    } else {
        Float position = fma(coordinate, scale, -0.5f);
        if (mode.minify != mode.magnify) {  // lanes with the nearest filter go to their texel's centre
            const Float centre = wrap == Wrap::ClampToBorder ? nearest : min(floor(nearest), size - 1.0f);
            position = select(mode.minify == Filter::Linear ? point.minified : !point.minified, position, centre);
        }
        axis.taps.count = 2;
        axis.unwrapped = truncToInt(floor(position));
        axis.weight = fract(position);
    }
    wrapTaps(axis, wrap, level.size(index));
    return axis;
}

// A cube's corner has no fourth texel, and takes the mean of the other three. Here both taps beyond x read one texel,
// so two new weights can give each of the three its share.
std::array<Float, 2> cornerWeights(const Axis& x, const Axis& y) {
    const auto outwards = [](const Axis& axis, Float weight) {
        return select(axis.unwrapped < 0, 1.0f - weight, weight);
    };
    const Float beyondX = outwards(x, x.weight), beyondY = outwards(y, y.weight);
    const Float moved = beyondX * beyondY * (2.0f / 3);
    return {outwards(x, beyondX - moved), outwards(y, (beyondY - moved) / (1.0f - (beyondX - moved)))};
}

// Also changes the weights at corners.
TexelBox readAcrossSeams(const Level& level, Axis& x, Axis& y, Int face) {
    const Int size = level.size(0);
    const Bool crossesX = !lessUnsigned(x.unwrapped, size - 1), crossesY = !lessUnsigned(y.unwrapped, size - 1);
    const Variable<Float> weightX(x.weight), weightY(y.weight);
    const auto withinFace = [&] { return level.read(x.taps, y.taps, level.slice(face)); };
    const auto folded = [&] {
        TexelBox box;
        for (unsigned tap = 0; tap < 4; ++tap) {
            const Int column = x.unwrapped + tap % 2;
            const Int row = select(lessUnsigned(column, size), y.unwrapped + tap / 2, y.taps.at[tap / 2]);
            const CubeTexel texel = foldOverEdge({column, row, face}, size);
            box[tap] = level.gather(texel.x, texel.y, level.slice(texel.face));
        }
        const auto corner = cornerWeights(x, y);
        weightX.set(select(crossesX & crossesY, corner[0], x.weight));
        weightY.set(select(crossesX & crossesY, corner[1], y.weight));
        return box;
    };
    const TexelBox box = chooseBox(inNoLane(crossesX | crossesY), 2, 2, level.planes(), withinFace, folded);
    x.weight = weightX.get();
    y.weight = weightY.get();
    return box;
}

}  // namespace

unsigned dimensionsOf(TextureKind kind) {
    if (kind == TextureKind::Line || kind == TextureKind::LineArray || kind == TextureKind::Buffer) return 1;
    return kind == TextureKind::Volume ? 3 : 2;
}

bool isArray(TextureKind kind) {
    return kind == TextureKind::LineArray || kind == TextureKind::PlaneArray || kind == TextureKind::MultisampleArray;
}

Mixer::Mixer(const SamplerMode& mode, Float reference)
    : mode_(mode),
      layout_(layoutOf(mode.format)),
      reference_(mode.compares ? reference : Float()),
      fixedPoint_(mode.format.packing == Packing::Bits8 && mode.format.encoding == Encoding::Unorm &&
                  (mode.minify == Filter::Linear || mode.magnify == Filter::Linear || mode.mip == MipFilter::Linear)) {
    for (unsigned channel = 0; channel < 4; ++channel) words_ += layout_.stores(channel);
    if (fixedPoint_ && words_ > 2) words_ = 2;
}

// A normalised depth meets the reference in its own precision, which saves converting each texel.
Bool Mixer::compare(const TexelWords& texel) const {
    const unsigned bits = layout_.fields[0].bits;
    if (mode_.format.encoding == Encoding::Float) return passes(mode_.compare, reference_, floatFromBits(texel[0]));
    const Int reference = encodeTexel(mode_.format, {bitsOf(reference_)})[0];
    return passes(mode_.compare, reference, texel[0] & ((1u << bits) - 1));
}

Word4 Mixer::unpack(const TexelWords& texel) const {
    if (fixedPoint_) return {(texel[0] << 7) & kFixedPointMask, (texel[0] >> 1) & kFixedPointMask};
    if (reference_.present()) return {bitsOf(select(compare(texel), Float(1.0f), Float(0.0f)))};
    const Word4 color = decodeTexel(mode_.format, texel);
    Word4 value;
    for (unsigned channel = 0, word = 0; channel < 4; ++channel)
        if (layout_.stores(channel)) value[word++] = color[channel];
    return value;
}

Word4 Mixer::mix(const Word4& first, const Word4& second, Float weight) const {
    const bool mayBeInfinite = mode_.format.encoding == Encoding::Float && !reference_.present();
    Word4 value;
    for (unsigned i = 0; i < words_; ++i) {
        if (fixedPoint_) {
            value[i] = add16(first[i], mulRound16(sub16(first[i], second[i]), negatedFixedPointWeight(weight)));
            continue;
        }
        const Float start = floatFromBits(first[i]), mixed = fma(floatFromBits(second[i]) - start, weight, start);
        value[i] = bitsOf(mayBeInfinite ? select((weight == 0.0f) | (start - start != 0.0f), start, mixed) : mixed);
    }
    return value;
}

Word4 Mixer::color(const Word4& value) const {
    Word4 color = {0, 0, 0, oneBits(mode_.format)};
    for (unsigned channel = 0, stored = 0; channel < 4; ++channel) {
        if (!layout_.stores(channel)) {
            if (layout_.fields[channel].bits != 0) color[channel] = color[0];
            continue;
        }
        const unsigned index = stored++;
        if (!fixedPoint_)
            color[channel] = value[index];
        else
            color[channel] =
                bitsOf(toFloat(index < 2 ? value[index] & 0xffff : value[index - 2] >> 16) * kFixedPointUnit);
    }
    return color;
}

Word4 filterLevel(const SamplerMode& mode, const Mixer& mixer, const Level& level, const SamplePoint& point) {
    std::array<Axis, 3> axes = {Axis{}, fixedAxis(0), fixedAxis(point.face)};
    const unsigned dimensions = dimensionsOf(mode.kind);
    for (unsigned i = 0; i < dimensions; ++i) axes[i] = filteredAxis(mode, level, point, i);
    if (isArray(mode.kind)) axes[2] = layerAxis(point.coordinates[dimensions], level.sizeAsFloat(2));

    Axis &x = axes[0], &y = axes[1], &z = axes[2];
    const auto mixAlong = [&](const Axis& axis, FunctionRef<Word4(unsigned)> valueAt) {
        const Word4 first = valueAt(0);
        return axis.taps.count == 1 ? first : mixer.mix(first, valueAt(1), axis.weight);
    };
    return mixAlong(z, [&](unsigned k) {
        const TexelBox box = mode.seamless ? readAcrossSeams(level, x, y, point.face)
                                           : level.read(x.taps, y.taps, level.slice(z.taps.at[k]));
        return mixAlong(y, [&](unsigned j) {
            return mixAlong(x, [&](unsigned i) {
                const Bool inBorder = x.inBorder[i] | y.inBorder[j] | z.inBorder[k];
                TexelWords texel;
                for (unsigned plane = 0; plane < level.planes(); ++plane)
                    texel[plane] = select(inBorder, point.border[plane], box[2 * j + i][plane]);
                return mixer.unpack(texel);
            });
        });
    });
}

}  // namespace tessera::pipeline::sampling
