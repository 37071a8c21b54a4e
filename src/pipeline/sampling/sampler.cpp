// Answers a shader's texture request: finds the level of detail, visits the levels that it calls for, and swizzles.
#include "pipeline/sampling/sampler.h"

#include "ir/math.h"
#include "pipeline/sampling/gather.h"
#include "support/settings.h"

namespace tessera::pipeline {
namespace {

using namespace ir;
using namespace sampling;

// Within 0.008, and exact for powers of two. A float's bits are its logarithm, apart from a bulge in each octave.
// A NaN counts as zero, since its sign depends on the processor.
Float roughLog2(Float x) {
    const Float straight = fma(toFloat(bitsOf(max(x, 0.0f))), 0x1p-23f, -127.0f), part = fract(straight);
    return fma(fma(-part, part, part), 0.3466f, straight);
}

// Calls `visit` for each level that lies between `lower` and `upper` in some lane, in ascending order. One copy of the
// filter's code thus serves both levels of a trilinear sample, and lanes that disagree. Counting up from zero lets a
// processor predict the level, and so fetch texels while it still computes the level of detail.
void forEachLevel(Int lower, Int upper, FunctionRef<void(Int)> visit) {
    if (constantBits(upper) == 0u) return visit(0);
    const Variable<Int> next;
    loop([&](Region levels) {
        const Int level = next.get();
        when(!inNoLane((lower <= level) & (level <= upper)), [&] { visit(level); });
        levels.exitIf(inNoLane(upper > level));
        next.set(level + 1);
    });
}

SamplerMode modeFor(TextureOp op, SamplerMode mode) {
    if (op == TextureOp::Fetch && mode.fetchesSrgb) mode.format.encoding = Encoding::Srgb;
    // Only linear filters and gathers reach over a cube's edge.
    mode.seamless &= op == TextureOp::Gather || mode.minify == Filter::Linear || mode.magnify == Filter::Linear;
    return mode;
}

// What a pixel covers in the texture.
struct Footprint {
    Float lod;  // before bias and limits
    // With anisotropy, this many samples are averaged, each a step from the last.
    Float samples;
    std::array<Float, 2> step;
};

class Lookup {
public:
    Lookup(const SamplerKey& key, Pointer descriptor, const TextureRequest& request, Stage stage, Addressing addressing,
           const TexelVisitor* visitor = nullptr)
        : mode_(modeFor(request.op, key.mode)),
          readsStencil_(key.readsStencil),
          descriptor_(descriptor),
          request_(request),
          inFragment_(stage == Stage::Fragment),
          addressing_(addressing),
          visitor_(visitor),
          dimensions_(dimensionsOf(mode_.kind)),
          mixer_(mode_, request.reference) {}

    Word4 answer() const {
        switch (request_.op) {
        case TextureOp::Size: return size();
        case TextureOp::Levels: return {lastLevel() + 1, 0, 0, 0};
        case TextureOp::Samples: return {sampleCount(), 0, 0, 0};
        default: break;
        }
        if (request_.op == TextureOp::Fetch || mode_.kind == TextureKind::Buffer) return swizzled(fetch());
        if (request_.op == TextureOp::QueryLod) return levelOfDetail();
        return request_.op == TextureOp::Gather ? gather() : swizzled(sample());
    }

private:
    Word4 size() const {
        Word4 size = {0, 0, 0, 0};
        if (mode_.kind == TextureKind::Buffer) return {field(offsetof(TextureDescriptor, texelCount)), 0, 0, 0};
        const Level base = level(0);
        for (unsigned i = 0; i < dimensions_; ++i)
            size[i] = request_.lod.present() ? max(innerSize(base, i) >> bitsOf(request_.lod), 1) : innerSize(base, i);
        if (isArray(mode_.kind)) size[dimensions_] = base.size(2);
        if (mode_.kind == TextureKind::CubeArray) size[2] = divideUnsigned(base.size(2), 6);
        return size;
    }

    // What lies outside the texture is a texel of zeros.
    Word4 fetch() const {
        if (mode_.kind == TextureKind::Buffer) return decodeTexel(mode_.format, fetchFromBuffer());
        const Int index = request_.lod.present() ? bitsOf(request_.lod) : 0;
        if (isMultisample(mode_.kind)) return decodeTexel(mode_.format, fetchFrom(level(0), index));

        const WordVariables texel(layoutOf(mode_.format).planes());
        const Int bounded = constantBits(index) == 0u ? index : minUnsigned(index, lastLevel());
        forEachLevel(bounded, bounded, [&](Int i) { texel.setWhere(i == index, fetchFrom(level(i), {})); });
        return decodeTexel(mode_.format, texel.get());
    }

    Float3 position() const { return {request_.coordinates[0], request_.coordinates[1], request_.coordinates[2]}; }

    SamplePoint samplePoint() const {
        SamplePoint point = {.coordinates = position(), .offset = request_.offset};
        for (size_t i = 0; i < 4; ++i) point.border[i] = field(offsetof(TextureDescriptor, border) + 4 * i);
        if (isCube(mode_.kind)) {
            const CubeFace face(position());
            const auto [s, t, outwards] = face.project(position());
            point.coordinates = {fma(s, 0.5f / outwards, 0.5f), fma(t, 0.5f / outwards, 0.5f)};
            point.face = face.index();
            point.cubeStart = 0;
        }
        if (mode_.kind == TextureKind::CubeArray) {
            const Int cube = nearestLayer(request_.coordinates[3], level(0).sizeAsFloat(2) / 6.0f);
            point.cubeStart = cube * 6;
        }
        return point;
    }

    Word4 sample() const {
        SamplePoint point = samplePoint();
        if (mode_.mip == MipFilter::None && mode_.minify == mode_.magnify && mode_.maxAnisotropy == 1)
            return sampleAt(point, {});

        const Footprint covered = footprint();
        const Int lod = roundToInt(withinLimits(biased(covered.lod)) * float{kFixedOne});
        point.minified = lod > 0;
        return covered.samples.present() ? sampleAlong(covered, point, lod) : sampleAt(point, lod);
    }

    Word4 gather() const {
        SamplerMode unfiltered = mode_;
        unfiltered.minify = unfiltered.magnify = Filter::Nearest;
        unfiltered.mip = MipFilter::None;
        const Mixer mixer(unfiltered, request_.reference);
        const SamplePoint point = samplePoint();
        return gatherLevel(mode_, level(0), point, [&](const TexelWords& texel) {
            return swizzled(mixer.color(mixer.unpack(texel)))[request_.channel % 4];
        });
    }

    Word4 levelOfDetail() const {
        const Float computed = biased(footprint().lod), limited = withinLimits(computed);
        Float accessed = 0.0f;
        if (mode_.mip != MipFilter::None) accessed = min(limited, toFloat(lastLevel()));
        if (mode_.mip == MipFilter::Nearest) accessed = ceil(accessed + 0.5f) - 1.0f;
        return {bitsOf(accessed), bitsOf(computed), 0, 0};
    }

    Word4 swizzled(Word4 color) const {
        if (readsStencil_) color = {color[layoutOf(mode_.format).planes() - 1] & 0xff, 0, 0, 1};
        const std::array<Int, 6> sources = {color[0], color[1], color[2], color[3], 0, oneBits(mode_.format)};
        for (unsigned i = 0; i < 4; ++i) color[i] = sources[static_cast<size_t>(mode_.swizzle[i])];
        return color;
    }

    Int field(size_t offset) const { return load(descriptor_, {offset, Memory::Anytime}); }
    Float floatField(size_t offset) const { return floatFromBits(field(offset)); }
    Int lastLevel() const { return field(offsetof(TextureDescriptor, lastLevel)); }
    Int sampleCount() const { return field(offsetof(TextureDescriptor, samples)); }

    Int innerSize(const Level& image, unsigned axis) const {
        return mode_.hasBorder(axis) ? image.size(axis) - 2 : image.size(axis);
    }

    Level level(Int index) const {
        const Pointer levels = loadPointer(descriptor_, {offsetof(TextureDescriptor, levels), Memory::Anytime});
        return {levels, index, mode_.format, addressing_, mode_.compression, visitor_};
    }

    TexelWords fetchFromBuffer() const {
        const TexelLayout layout = layoutOf(mode_.format);
        const Pointer texels = loadPointer(descriptor_, {offsetof(TextureDescriptor, texels), Memory::Anytime});
        const Int index = bitsOf(request_.coordinates[0]);
        const Bool inside = lessUnsigned(index, field(offsetof(TextureDescriptor, texelCount)));
        const Int offset = select(inside, index, Int(0)) * uint32_t{layout.bytes};
        TexelWords texel;
        for (size_t i = 0; i < layout.planes(); ++i)
            texel[i] = select(inside, load(texels, offset, {4 * i, Memory::Stable, 4, layout.bytes % 4 == 0 ? 4u : 1u}),
                              Int(0));
        return texel;
    }

    TexelWords fetchFrom(const Level& source, Int sample) const {
        Bool inside(true);
        const auto bound = [&](Int index, Int count) {
            inside = inside & lessUnsigned(index, count);
            return clamp(index, 0, count - 1);
        };
        std::array<Int, 3> at = {0, 0};
        for (unsigned i = 0; i < dimensions_; ++i) {
            const Int index = bitsOf(request_.coordinates[i]);
            at[i] = bound(request_.offset[i].present() ? index + request_.offset[i] : index, innerSize(source, i));
            if (mode_.hasBorder(i)) at[i] = at[i] + 1;
        }
        if (isArray(mode_.kind)) at[2] = bound(bitsOf(request_.coordinates[dimensions_]), source.size(2));
        if (sample.present()) sample = bound(sample, sampleCount());
        TexelWords texel = source.read(oneTap(at[0]), oneTap(at[1]), source.slice(at[2], sample))[0];
        for (unsigned i = 0; i < source.planes(); ++i) texel[i] = select(inside, texel[i], Int(0));
        return texel;
    }

    // A change of the request's coordinates, as one of those that are filtered.
    Float3 withinImage(const Float3& change) const {
        if (!isCube(mode_.kind)) return change;
        const CubeFace face(this->position());
        const Float3 position = face.project(this->position()), moved = face.project(change);
        const Float half = 0.5f / position[2], shrink = moved[2] * half * -2.0f;
        return {fma(position[0], shrink, moved[0]) * half, fma(position[1], shrink, moved[1]) * half};
    }

    // In texels of the base level.
    Float squaredLength(const Float3& change) const {
        Float3 texels;
        for (unsigned i = 0; i < dimensions_; ++i) {
            const Float size = mode_.hasBorder(i) ? level(0).sizeAsFloat(i) - 2.0f : level(0).sizeAsFloat(i);
            texels[i] = mode_.kind == TextureKind::Rectangle ? change[i] : change[i] * size;
        }
        const std::span<const Float> vector(texels.data(), dimensions_);
        return dot(vector, vector);
    }

    Footprint footprint() const {
        if (request_.op == TextureOp::SampleLod) return {request_.lod};
        const bool implicit = request_.op != TextureOp::SampleGrad;
        if (implicit && !inFragment_) return {0.0f};
        const auto [s, t, r] = position();
        const Float3 dx = withinImage(implicit ? Float3{ddx(s), ddx(t), ddx(r)} : request_.dx);
        const Float3 dy = withinImage(implicit ? Float3{ddy(s), ddy(t), ddy(r)} : request_.dy);
        const Float alongX = squaredLength(dx), alongY = squaredLength(dy), longer = max(alongX, alongY);
        if (mode_.maxAnisotropy == 1) return {roughLog2(longer) * 0.5f};

        // The samples move apart smoothly as the ratio grows, and a pixel that is nearly round takes only one.
        const Float limit = mode_.maxAnisotropy * 1.0f;
        const Float ratio = clamp(sqrt(longer / max(min(alongX, alongY), 1.0f)), 1.0f, limit);
        const Float samples = ceil(ratio - 0.125f), spacing = (1.0f - 1.0f / ratio) / max(samples - 1.0f, 1.0f);
        const auto step = [&](unsigned i) { return select(alongX > alongY, dx[i], dy[i]) * spacing; };
        return {roughLog2(longer / (ratio * ratio)) * 0.5f, samples, {step(0), step(1)}};
    }

    Float biased(Float lod) const {
        Float bias = floatField(offsetof(TextureDescriptor, lodBias));
        if (request_.op == TextureOp::Sample && request_.lod.present()) bias = bias + request_.lod;
        return lod + clamp(bias, -kMaxLodBias, kMaxLodBias);
    }

    Float withinLimits(Float lod) const {
        const Float lowest = floatField(offsetof(TextureDescriptor, minLod));
        return clamp(lod, lowest, floatField(offsetof(TextureDescriptor, maxLod)));
    }

    Word4 sampleAt(const SamplePoint& point, Int lod) const {
        if (mode_.mip == MipFilter::None) return mixer_.color(filterLevel(mode_, mixer_, level(0), point));
        const bool mixes = mode_.mip == MipFilter::Linear;
        lod = min(lod, lastLevel() << kFractionBits);
        const Int lower = (mixes ? lod : lod + (kFixedOne / 2 - 1)) >> kFractionBits;
        const Int upper = mixes ? (lod + (kFixedOne - 1)) >> kFractionBits : lower;

        const WordVariables first(mixer_.words()), second(mixes ? mixer_.words() : 0);
        forEachLevel(lower, upper, [&](Int index) {
            const Word4 value = filterLevel(mode_, mixer_, level(index), point);
            first.setWhere(index == lower, value);
            second.setWhere(index == upper, value);
        });
        if (!mixes) return mixer_.color(first.get());
        return mixer_.color(mixer_.mix(first.get(), second.get(), lod));
    }

    Word4 sampleAlong(const Footprint& covered, const SamplePoint& centre, Int lod) const {
        const WordVariables sum(4);
        const Variable<Float> taken;
        loop([&](Region samples) {
            const Float index = taken.get(), distance = fma(covered.samples, -0.5f, index + 0.5f);
            SamplePoint point = centre;
            for (unsigned i = 0; i < 2; ++i)
                point.coordinates[i] = fma(covered.step[i], distance, centre.coordinates[i]);
            Word4 total = sampleAt(point, lod);
            for (unsigned i = 0; i < 4; ++i) total[i] = bitsOf(floatFromBits(total[i]) + floatFromBits(sum.get()[i]));
            sum.setWhere(index < covered.samples, total);
            taken.set(index + 1.0f);
            samples.exitIf(inNoLane(index + 1.0f < covered.samples));
        });
        Word4 mean = sum.get();
        for (Int& channel : mean) channel = bitsOf(floatFromBits(channel) / covered.samples);
        return mean;
    }

    SamplerMode mode_;
    bool readsStencil_;
    Pointer descriptor_;
    const TextureRequest& request_;
    bool inFragment_;
    Addressing addressing_;
    const TexelVisitor* visitor_;
    unsigned dimensions_;
    Mixer mixer_;
};

// Missing coordinates are zero, and an offset of zero is none.
TextureRequest completed(TextureRequest request) {
    using Components = std::span<Float>;
    for (const Components vector : {Components(request.coordinates), Components(request.dx), Components(request.dy)})
        for (Float& component : vector)
            if (!component.present()) component = 0.0f;
    for (Int& offset : request.offset)
        if (offset.present() && constantBits(offset) == 0u) offset = {};
    return request;
}

}  // namespace

Word4 accessTexture(const SamplerKey& key, Pointer descriptor, const TextureRequest& request, Stage stage,
                    Locality locality) {
    const SamplerMode& mode = key.mode;
    if (mode.kind == TextureKind::None) {
        const Int zero = 0, alpha = readsTexels(request.op) ? oneBits(mode.format) : 0;
        if (request.op != TextureOp::Gather) return {zero, zero, zero, alpha};
        const Int each = request.channel == 3 ? alpha : zero;
        return {each, each, each, each};
    }

    const TextureRequest whole = completed(request);
    const Addressing near = locality == Locality::Unknown || debugging(DebugFlag::NoFastPaths) ? Addressing::Gathers
                            : locality == Locality::FirstOfBlock && mode.kind != TextureKind::Volume
                                ? Addressing::WindowsAhead
                                : Addressing::Windows;
    return Lookup(key, descriptor, whole, stage, key.isHuge ? Addressing::Far : near).answer();
}

void visitTexels(const SamplerKey& key, Pointer descriptor, const TextureRequest& request,
                 FunctionRef<void(Int x, Int y)> visit) {
    const TextureRequest whole = completed(request);
    Lookup(key, descriptor, whole, Stage::Fragment, Addressing::Gathers, &visit).answer();
}

}  // namespace tessera::pipeline
