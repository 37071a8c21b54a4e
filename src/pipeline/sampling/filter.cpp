// Each axis gives one or two taps and a weight; the texels there are then mixed along x, y and z in turn.
#include "pipeline/sampling/filter.h"

#include "ir/math.h"
#include "pipeline/output/compare.h"

namespace tessera::pipeline::sampling {
namespace {

using namespace ir;

// A channel in fixed point is its byte times 128, so that differences fit a signed half.
constexpr uint32_t kFixedPointMask = 0x7f807f80;
constexpr float kFixedPointUnit = 1.0f / 255 / 128;

Float fractionOf(Weight weight) { return toFloat(weight & (kFixedOne - 1)) * (1.0f / kFixedOne); }
Weight weightOf(Float fraction) { return roundToInt(min(fraction * float{kFixedOne}, kFixedOne - 1.0f)); }

Int indexAt(Float position) { return (bitsOf(position) >> kFractionBits) - (kOriginBits >> kFractionBits); }

struct Axis {
    Taps taps;
    Weight weight = 0;      // of the second tap
    Float coverage = 1.0f;  // the share of the filter that is not in the border
};

// Lanes that use the nearest filter go to their texel's centre.
Float positionAlong(const SamplerMode& mode, const SamplePoint& point, unsigned axis, Float size) {
    const Wrap wrap = mode.wrap[axis];
    const bool normalised = mode.kind != TextureKind::Rectangle;
    const Float scale = normalised ? size : 1.0f;
    Float coordinate = point.coordinates[axis];
    if (point.offset[axis].present()) coordinate = coordinate + toFloat(point.offset[axis]) / scale;
    if (wrap == Wrap::Repeat) coordinate = fract(coordinate);
    if (wrap == Wrap::MirroredRepeat) coordinate = abs(fma(roundEven(coordinate * 0.5f), -2.0f, coordinate));
    if (wrap == Wrap::MirrorClampToEdge) coordinate = abs(coordinate);
    if (wrap == Wrap::Clamp) coordinate = clamp(coordinate, 0.0f, normalised ? 1.0f : size);

    const Float linear = fma(coordinate, scale, kOrigin - 0.5f), texel = floor(coordinate * scale);
    // On a cube's edge, rounding may put the coordinate just beyond its face.
    const Float nearest = (wrap == Wrap::Clamp || mode.seamless ? clamp(texel, 0.0f, size - 1.0f) : texel) + kOrigin;
    const auto positionFor = [&](Filter filter) { return filter == Filter::Linear ? linear : nearest; };
    if (mode.minify == mode.magnify) return positionFor(mode.minify);
    return select(point.minified, positionFor(mode.minify), positionFor(mode.magnify));
}

// A clamped position gives a tap past the end no weight. A seamless cube's taps may lie one step outside their face.
Axis filteredAxis(const SamplerMode& mode, const Level& level, const SamplePoint& point, unsigned index) {
    const Wrap wrap = mode.wrap[index];
    const Float size = level.sizeAsFloat(index);
    const Float position = mode.hasBorder(index) ? positionAlong(mode, point, index, size - 2.0f) + 1.0f
                                                 : positionAlong(mode, point, index, size);
    Axis axis;
    Taps& taps = axis.taps;
    taps.count = mode.minify == Filter::Linear || mode.magnify == Filter::Linear ? 2 : 1;
    taps.position = bitsOf(position);
    if (wrap == Wrap::Repeat) {
        const Int last = level.size(index) - 1, first = minUnsigned(indexAt(position), last);
        taps.at = {first, select(first == last, Int(0), first + 1)};
        axis.weight = bitsOf(position);
        return axis;
    }
    const float margin = mode.seamless ? 0.5f : 0;
    const Float bounded = clamp(position, kOrigin - margin, size + (kOrigin - 1 + margin));
    taps.at = {indexAt(bounded), indexAt(bounded) + 1};
    axis.weight = bitsOf(bounded);
    if ((wrap == Wrap::ClampToBorder || wrap == Wrap::Clamp) && !mode.hasBorder(index))
        axis.coverage = max(1.0f - abs(position - bounded), 0.0f);
    return axis;
}

// A cube's corner has no fourth texel, and takes the mean of the other three. Here both taps beyond x read one texel,
// so two new weights can give each of the three its share.
std::array<Weight, 2> cornerWeights(const Axis& x, const Axis& y) {
    const auto outwards = [](const Axis& axis, Float weight) {
        return select(axis.taps.at[0] < 0, 1.0f - weight, weight);
    };
    const Float beyondX = outwards(x, fractionOf(x.weight)), beyondY = outwards(y, fractionOf(y.weight));
    const Float moved = beyondX * beyondY * (2.0f / 3);
    return {weightOf(outwards(x, beyondX - moved)),
            weightOf(outwards(y, (beyondY - moved) / (1.0f - (beyondX - moved))))};
}

// Also changes the weights at corners.
TexelBox readSeamless(const Level& level, Axis& x, Axis& y, const SamplePoint& point) {
    const auto crosses = [&](const Axis& axis) { return !lessUnsigned(axis.taps.at[0], level.size(0) - 1); };
    const Variable<Weight> weightX(x.weight), weightY(y.weight);
    const BoxVariables box(2, 2, level.planes());
    const auto withinFace = [&] { box.set(level.read(x.taps, y.taps, level.slice(point.layer()))); };
    const auto acrossEdges = [&] {
        box.set(gatherAcrossEdges(level, x.taps, y.taps, point));
        const auto corner = cornerWeights(x, y);
        weightX.set(select(crosses(x) & crosses(y), corner[0], x.weight));
        weightY.set(select(crosses(x) & crosses(y), corner[1], y.weight));
    };
    when(inNoLane(crosses(x) | crosses(y)), withinFace, acrossEdges);
    x.weight = weightX.get();
    y.weight = weightY.get();
    return box.get();
}

Word4 mixAlong(const Mixer& mixer, const Axis& axis, FunctionRef<Word4(unsigned)> valueAt) {
    const Word4 first = valueAt(0);
    return axis.taps.count == 1 ? first : mixer.mix(first, valueAt(1), axis.weight);
}

Word4 filterSlice(const SamplerMode& mode, const Mixer& mixer, const Level& level, const SamplePoint& point, Axis x,
                  Axis y, Int layer) {
    const Int slice = level.slice(layer);
    const auto filterAll = [&] {
        const bool repeats = mode.wrap[0] == Wrap::Repeat && x.taps.count == 2;
        const TexelBox box = mode.seamless ? readSeamless(level, x, y, point)
                             : repeats     ? readWrapped(level, x.taps, y.taps, slice, x.taps.at[1] == 0)
                                           : level.read(x.taps, y.taps, slice);
        return mixAlong(mixer, y, [&](unsigned j) {
            return mixAlong(mixer, x, [&](unsigned i) { return mixer.unpack(box[2 * j + i]); });
        });
    };
    const bool flat = mode.kind == TextureKind::Plane || mode.kind == TextureKind::Rectangle;
    if (!level.hasWindows() || !flat || x.taps.count == 1) return filterAll();

    // User interfaces and post-processing filter linearly, yet mostly read the centres of texels.
    const WordVariables value(mixer.words());
    const Bool offCentre = ((x.weight | y.weight) & (kFixedOne - 1)) != 0;
    when(
        inNoLane(offCentre | level.straysFromWindow(x.taps, y.taps, slice)),
        [&] { value.set(mixer.alone(mixer.unpack(level.pick(x.taps, y.taps, slice)[0]))); },
        [&] { value.set(filterAll()); });
    return value.get();
}

}  // namespace

unsigned dimensionsOf(TextureKind kind) {
    if (kind == TextureKind::Line || kind == TextureKind::LineArray || kind == TextureKind::Buffer) return 1;
    return kind == TextureKind::Volume ? 3 : 2;
}

bool isArray(TextureKind kind) {
    return kind == TextureKind::LineArray || kind == TextureKind::PlaneArray || kind == TextureKind::MultisampleArray;
}

Int nearestLayer(Float layer, Float count) { return truncToInt(clamp(layer + 0.5f, 0.0f, count - 1.0f)); }

TexelBox readWrapped(const Level& level, const Taps& columns, const Taps& rows, Int slice, Bool wraps) {
    const BoxVariables box(2, rows.count, level.planes());
    box.set(level.read(columns, rows, slice));
    when(!inNoLane(wraps), [&] {
        TexelBox mended = box.get();
        for (unsigned j = 0; j < rows.count; ++j) mended[2 * j + 1] = level.gather(columns.at[1], rows.at[j], slice);
        box.set(mended);
    });
    return box.get();
}

TexelBox gatherAcrossEdges(const Level& level, const Taps& columns, const Taps& rows, const SamplePoint& point) {
    const Int size = level.size(0);
    TexelBox box;
    for (unsigned tap = 0; tap < 4; ++tap) {
        const Int x = columns.at[tap % 2], y = rows.at[tap / 2];
        const CubeTexel texel =
            foldOverEdge({x, select(lessUnsigned(x, size), y, clamp(y, 0, size - 1)), point.face}, size);
        box[tap] = level.gather(texel.x, texel.y, level.slice(point.cubeStart + texel.face));
    }
    return box;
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

Word4 Mixer::mix(const Word4& first, const Word4& second, Weight weight) const {
    const bool mayBeInfinite = mode_.format.encoding == Encoding::Float && !reference_.present();
    Word4 value;
    for (unsigned i = 0; i < words_; ++i) {
        if (fixedPoint_) {
            const Int fraction = pickBytes(weight, {kZeroByte, 0, kZeroByte, 0}) >> 1;
            value[i] = add16(first[i], mulRound16(sub16(second[i], first[i]), fraction));
            continue;
        }
        const Float fraction = fractionOf(weight), start = floatFromBits(first[i]) * (1.0f - fraction);
        const Float mixed = fma(floatFromBits(second[i]), fraction, start);
        value[i] = bitsOf(mayBeInfinite ? select(fraction == 0.0f, start, mixed) : mixed);
    }
    return value;
}

Word4 Mixer::alone(const Word4& value) const {
    return mode_.format.encoding == Encoding::Float ? mix(value, value, 0) : value;  // which flushes denormals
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
    std::array<Axis, 3> axes = {Axis{}, Axis{oneTap(0)}, Axis{{{point.layer()}}}};
    Axis &x = axes[0], &y = axes[1], &z = axes[2];
    const unsigned dimensions = dimensionsOf(mode.kind);
    for (unsigned i = 0; i < dimensions; ++i) axes[i] = filteredAxis(mode, level, point, i);
    if (isArray(mode.kind)) z = {oneTap(nearestLayer(point.coordinates[dimensions], level.sizeAsFloat(2)))};
    if (z.taps.count == 2) z.taps.at[1] = min(z.taps.at[1], level.size(2) - 1);

    const Word4 inside =
        mixAlong(mixer, z, [&](unsigned k) { return filterSlice(mode, mixer, level, point, x, y, z.taps.at[k]); });

    // The filter is separable, so all the taps in the border count as one.
    const Float coverage = x.coverage * y.coverage * z.coverage;
    if (constantBits(coverage)) return inside;
    const Word4 border = mixer.unpack(point.border);
    Word4 value = x.taps.count == 1 ? inside : mixer.mix(inside, border, weightOf(1.0f - coverage));
    for (unsigned i = 0; i < mixer.words(); ++i) value[i] = select(coverage == 0.0f, border[i], value[i]);
    return value;
}

}  // namespace tessera::pipeline::sampling
