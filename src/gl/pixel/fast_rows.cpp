// Row loops for layouts that differ in simple ways, and the choice between them.
#include "gl/pixel/fast_rows.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <tuple>

#include "gl/pixel/convert.h"
#include "gl/pixel/pixel_run.h"
#include "pipeline/formats/field_rules.h"
#include "support/half.h"
#include "support/settings.h"
#include "support/wide_vectors.h"

namespace tessera::gl {
namespace {

using pipeline::rules::lowBits;

// Compilers vectorise a loop of a fixed length whose arrays cannot overlap.
template <size_t kLength, class From, class Convert>
void convertGroup(const std::byte* __restrict from, std::byte* __restrict to, const Convert& convert) {
    for (size_t i = 0; i < kLength; ++i) {
        From element;
        std::memcpy(&element, from + i * sizeof element, sizeof element);
        const auto result = convert(element);
        std::memcpy(to + i * sizeof result, &result, sizeof result);
    }
}

template <class From, class Convert>
void convertInGroups(const std::byte* from, std::byte* to, size_t count, Convert convert) {
    withWideVectors([=] {
        constexpr size_t kGroup = 32, kToBytes = sizeof(convert(From()));
        const auto [source, target, end, local] = std::tuple(from, to, count, convert);  // which no store can change
        size_t i = 0;
        for (; i + kGroup <= end; i += kGroup)
            convertGroup<kGroup, From>(source + i * sizeof(From), target + i * kToBytes, local);
        for (; i < end; ++i) convertGroup<1, From>(source + i * sizeof(From), target + i * kToBytes, local);
    });
}

template <class From, auto kConvert>
void convertElements(const std::byte* from, std::byte* to, size_t count) {
    convertInGroups<From>(from, to, count, [](From element) { return kConvert(element); });
}

template <class Word, unsigned kBits>
float unormToFloat(Word word) {
    return pipeline::rules::fromUnorm(static_cast<float>(static_cast<int32_t>(word & lowBits(kBits))), kBits);
}

// Clamps to [0, 1]. Floats that are not negative are in the order of their bits, and comparing those needs no branch.
float unitOf(int32_t bits) {
    constexpr int32_t kOne = 0x3f800000, kInfinity = 0x7f800000;
    return std::bit_cast<float>(std::min(std::max(bits, 0), kOne) & -int32_t{bits <= kInfinity});
}

template <class Real>
uint32_t roundNonNegative(Real value) {
    return static_cast<int32_t>(value + Real{0.5});  // NOLINT(bugprone-incorrect-roundings)
}

// The sum's low bits are the rounded product. The only tie is at one half, and its even neighbour is the upper.
template <class Unorm>
Unorm floatToUnorm(int32_t bits) {
    return static_cast<Unorm>(
        std::bit_cast<uint32_t>(std::fma(unitOf(bits), float{lowBits(8 * sizeof(Unorm))}, 0x1p23f)));
}

// In the arithmetic of the general route.
template <class From, unsigned kFromBits, class To, unsigned kToBits>
To rescaleUnorm(From word) {
    const double unit = pipeline::rules::fromUnorm<double>(static_cast<int32_t>(word & lowBits(kFromBits)), kFromBits);
    return static_cast<To>(roundNonNegative(unit * lowBits(kToBits)));
}

uint32_t floatToDepth24(int32_t bits) { return roundNonNegative(double{unitOf(bits)} * lowBits(24)); }

// Halves reach other types through floats, as they do on the general route.
template <auto kToFloats, size_t kFromBytes, auto kFromFloats, size_t kToBytes>
void throughFloats(const std::byte* from, std::byte* to, size_t count) {
    constexpr size_t kRun = 1024;
    std::array<std::byte, kRun * sizeof(float)> floats;
    for (size_t first = 0; first < count; first += kRun) {
        kToFloats(from + first * kFromBytes, floats.data(), std::min(count - first, kRun));
        kFromFloats(floats.data(), to + first * kToBytes, std::min(count - first, kRun));
    }
}

// 24 bits to 32 multiplies by 256 + 255 / (2^24 - 1). Dividing by that is a shift and a small correction.
template <class Texel>
uint32_t widenDepth(Texel texel) {
    const uint32_t depth = texel & 0xffffff, rest = depth * 255;
    return (depth << 8) + ((rest + (rest >> 24) + (1 << 23)) >> 24);
}

constexpr Field kByte = {0, 8}, kShort = {0, 16}, kDepth24 = {0, 24}, kWord = {0, 32};
constexpr Field kHalf = {0, 16, FieldType::Float}, kFloat = {0, 32, FieldType::Float};

constexpr auto kBytesToFloats = convertElements<uint8_t, unormToFloat<uint8_t, 8>>;
constexpr auto kFloatsToBytes = convertElements<int32_t, floatToUnorm<uint8_t>>;

// A field, and the bytes that it takes in an array.
struct Element {
    Field field;
    size_t bytes;
    bool operator==(const Element&) const = default;
};

struct ElementConversion {
    Element from, to;
    void (*loop)(const std::byte*, std::byte*, size_t);
};

constexpr ElementConversion kElementConversions[] = {
    {{kByte, 1}, {kHalf, 2}, throughFloats<kBytesToFloats, 1, floatsToHalves, 2>},
    {{kByte, 1}, {kFloat, 4}, kBytesToFloats},
    {{kByte, 1}, {kShort, 2}, convertElements<uint8_t, rescaleUnorm<uint8_t, 8, uint16_t, 16>>},
    {{kShort, 2}, {kByte, 1}, convertElements<uint16_t, rescaleUnorm<uint16_t, 16, uint8_t, 8>>},
    {{kShort, 2}, {kFloat, 4}, convertElements<uint16_t, unormToFloat<uint16_t, 16>>},
    {{kHalf, 2}, {kByte, 1}, throughFloats<halvesToFloats, 2, kFloatsToBytes, 1>},
    {{kHalf, 2}, {kFloat, 4}, halvesToFloats},
    {{kFloat, 4}, {kByte, 1}, kFloatsToBytes},
    {{kFloat, 4}, {kShort, 2}, convertElements<int32_t, floatToUnorm<uint16_t>>},
    {{kFloat, 4}, {kHalf, 2}, floatsToHalves},
    // Depth, alone in its word or with stencil in the next.
    {{kFloat, 4}, {kDepth24, 4}, convertElements<int32_t, floatToDepth24>},
    {{kShort, 4}, {kFloat, 4}, convertElements<uint32_t, unormToFloat<uint32_t, 16>>},
    {{kDepth24, 4}, {kShort, 2}, convertElements<uint32_t, rescaleUnorm<uint32_t, 24, uint16_t, 16>>},
    {{kDepth24, 8}, {kShort, 2}, convertElements<uint64_t, rescaleUnorm<uint64_t, 24, uint16_t, 16>>},
    {{kDepth24, 4}, {kFloat, 4}, convertElements<uint32_t, unormToFloat<uint32_t, 24>>},
    {{kDepth24, 8}, {kFloat, 4}, convertElements<uint64_t, unormToFloat<uint64_t, 24>>},
    {{kDepth24, 4}, {kWord, 4}, convertElements<uint32_t, widenDepth<uint32_t>>},
    {{kDepth24, 8}, {kWord, 4}, convertElements<uint64_t, widenDepth<uint64_t>>},
};

auto findElementLoop(Element from, Element to) {
    const auto* found = std::ranges::find_if(
        kElementConversions, [&](const ElementConversion& each) { return each.from == from && each.to == to; });
    return found != std::end(kElementConversions) ? found->loop : nullptr;
}

// A field that is written: from the source's, or with a constant if that has no bits.
struct FieldMove {
    Field from, to;
    uint32_t constant = 0;
};

// Whether `accept` takes every move, and they leave no bit of the destination as it was.
template <class Accept>
bool acceptsMoves(const PixelLayout& from, const PixelLayout& to, Accept accept) {
    unsigned bits = 0;
    for (size_t channel = 0; channel < 4; ++channel) {
        const bool pads = channel == kAlphaChannel && to.padding.bits != 0;
        const Field target = pads ? to.padding : to.fields[channel], source = pads ? Field{} : from.fields[channel];
        if (target.bits == 0 || (channel > 0 && target == to.fields[0])) continue;
        if (!accept(FieldMove{source, target, encodeValue(target, channel == kAlphaChannel ? 1 : 0)})) return false;
        bits += target.bits;
    }
    return bits == 8u * to.bytes;
}

// The width and type that all fields have, at offset zero.
std::optional<Field> elementOf(const PixelLayout& layout) {
    std::optional<Field> element;
    for (const Field& field : layout.fields) {
        if (field.bits == 0) continue;
        const Field alike = {0, field.bits, field.type};
        if (element.value_or(alike) != alike || field.offset % field.bits != 0) return std::nullopt;
        element = alike;
    }
    return element;
}

// The same channels in the same order, made of other elements.
PixelLayout withElements(PixelLayout layout, unsigned oldBits, Field element) {
    const auto change = [&](Field& field) {
        if (field.bits != 0)
            field = {static_cast<uint8_t>(field.offset / oldBits * element.bits), element.bits, element.type};
    };
    std::ranges::for_each(layout.fields, change);
    change(layout.padding);
    layout.bytes = static_cast<uint8_t>(layout.bytes * element.bits / oldBits);
    return layout;
}

}  // namespace

std::optional<FastRows> FastRows::find(const PixelLayout& from, const PixelLayout& to) {
    if (from.isBitmap() || to.isBitmap()) return std::nullopt;
    FastRows plan;
    plan.fromBytes_ = from.bytes;
    plan.toBytes_ = to.bytes;
    plan.loop_ = copy;
    if (sameBits(from, to) || plan.planShuffle(from, to)) return plan;
    if (debugging(DebugFlag::NoFastPaths)) return std::nullopt;
    if (plan.planDepth(from, to) || plan.planElements(from, to) || plan.planRescaling(from, to)) return plan;
    return std::nullopt;
}

bool FastRows::planDepth(const PixelLayout& from, const PixelLayout& to) {
    if (to.kind != PixelKind::Depth || to.isPart) return false;
    elementLoop_ = findElementLoop({from.fields[kDepthChannel], from.bytes}, {to.fields[kDepthChannel], to.bytes});
    loop_ = eachElement;
    return elementLoop_ != nullptr;
}

// For fields of whole bytes that keep their bits.
bool FastRows::planShuffle(const PixelLayout& from, const PixelLayout& to) {
    shuffle_ = ByteShuffle(from.bytes, to.bytes);
    loop_ = shuffle;
    return acceptsMoves(from, to, [&](const FieldMove& move) {
        if (move.to.bits % 8 != 0 || move.to.offset % 8 != 0 || move.from.offset % 8 != 0) return false;
        if (move.from.bits != 0 && (move.from.bits != move.to.bits || move.from.type != move.to.type)) return false;
        for (unsigned i = 0; i < move.to.bits / 8u; ++i) {
            if (move.from.bits != 0)
                shuffle_.move(move.from.offset / 8 + i, move.to.offset / 8 + i);
            else
                shuffle_.fill(static_cast<uint8_t>(move.constant >> 8 * i), move.to.offset / 8 + i);
        }
        return true;
    });
}

// For colours whose channels are alike. Once they are in the destination's order, a row is just an array of elements.
bool FastRows::planElements(const PixelLayout& from, const PixelLayout& to) {
    const std::optional<Field> source = elementOf(from), target = elementOf(to);
    if (from.kind != PixelKind::Color || to.kind != PixelKind::Color || !source || !target) return false;
    elementLoop_ = findElementLoop({*source, source->bits / 8u}, {*target, target->bits / 8u});
    if (elementLoop_ == nullptr) return false;
    const PixelLayout ordered = withElements(to, target->bits, *source);
    if (!planShuffle(from, ordered)) return false;
    elements_ = 8 * toBytes_ / target->bits;
    loop_ = sameBits(from, ordered) ? eachElement : shuffleThenEachElement;
    return true;
}

// For colours that are packed into one word. With so few bits, no product is near enough to a half for a float to err.
bool FastRows::planRescaling(const PixelLayout& from, const PixelLayout& to) {
    const auto isWord = [](const PixelLayout& layout) {
        return layout.kind == PixelKind::Color && (layout.bytes == 2 || layout.bytes == 4);
    };
    const auto isNarrow = [](Field field) { return field.type == FieldType::Unorm && field.bits <= 10; };
    if (!isWord(from) || !isWord(to)) return false;
    loop_ = from.bytes == 2 ? (to.bytes == 2 ? rescale<uint16_t, uint16_t> : rescale<uint16_t, uint32_t>)
                            : (to.bytes == 2 ? rescale<uint32_t, uint16_t> : rescale<uint32_t, uint32_t>);
    return acceptsMoves(from, to, [&, next = rescalings_.data()](const FieldMove& move) mutable {
        if (!isNarrow(move.from) || !isNarrow(move.to)) return false;
        const uint32_t mask = lowBits(move.from.bits);
        if (mask == 0)
            constantBits_ |= move.constant << move.to.offset;
        else
            *next++ = {move.from.offset, mask, move.to.offset,
                       static_cast<float>(lowBits(move.to.bits)) / static_cast<float>(mask)};
        return true;
    });
}

void FastRows::copy(const FastRows& plan, const std::byte* from, std::byte* to, size_t count) {
    std::memcpy(to, from, count * plan.toBytes_);
}

void FastRows::shuffle(const FastRows& plan, const std::byte* from, std::byte* to, size_t count) {
    plan.shuffle_.apply(from, to, count);
}

void FastRows::eachElement(const FastRows& plan, const std::byte* from, std::byte* to, size_t count) {
    plan.elementLoop_(from, to, count * plan.elements_);
}

void FastRows::shuffleThenEachElement(const FastRows& plan, const std::byte* from, std::byte* to, size_t count) {
    constexpr size_t kRun = 512;
    std::array<std::byte, kRun * ByteShuffle::kVectorBytes> ordered;
    for (size_t first = 0; first < count; first += kRun) {
        const size_t length = std::min(count - first, kRun);
        plan.shuffle_.apply(from + first * plan.fromBytes_, ordered.data(), length);
        eachElement(plan, ordered.data(), to + first * plan.toBytes_, length);
    }
}

template <class From, class To>
void FastRows::rescale(const FastRows& plan, const std::byte* from, std::byte* to, size_t count) {
    convertInGroups<From>(from, to, count, [fields = plan.rescalings_, constant = plan.constantBits_](uint32_t word) {
        const auto moved = [&](const Rescaling& field) {
            const auto value = static_cast<float>(static_cast<int32_t>(word >> field.fromShift & field.fromMask));
            return roundNonNegative(value * field.scale) << field.toShift;
        };
        return static_cast<To>(constant | moved(fields[0]) | moved(fields[1]) | moved(fields[2]) | moved(fields[3]));
    });
}

}  // namespace tessera::gl
