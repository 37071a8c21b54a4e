// Row loops that move whole fields, and the choice between them.
#include "gl/pixel/fast_rows.h"

#include <algorithm>
#include <cstring>

#include "gl/pixel/convert.h"
#include "gl/pixel/pixel_run.h"
#include "pipeline/formats/field_rules.h"
#include "support/half.h"

namespace tessera::gl {
namespace {

unsigned widestField(const PixelLayout& layout) {
    unsigned bits = 0;
    for (const Field& field : layout.fields) bits = std::max<unsigned>(bits, field.bits);
    return bits;
}

bool isDepthToFloat(const PixelLayout& from, const PixelLayout& to) {
    const Field depth = from.fields[kDepthChannel];
    return to.kind == PixelKind::Depth && to.bytes == 4 && to.fields[kDepthChannel].type == FieldType::Float &&
           from.wordBytes == 4 && depth.type == FieldType::Unorm && depth.offset == 0 && depth.bits <= 24;
}

bool isDepth24To32(const PixelLayout& from, const PixelLayout& to) {
    return to.kind == PixelKind::Depth && to.fields[kDepthChannel] == Field{0, 32} && to.bytes == 4 &&
           from.wordBytes == 4 && from.fields[kDepthChannel] == Field{0, 24};
}

// In groups of a fixed size, which the compiler vectorises.
template <class Element, auto kConvert>
void inGroups(const std::byte* from, std::byte* to, size_t count) {
    using Result = decltype(kConvert(Element()));
    std::array<Element, 16> elements = {};
    std::array<Result, 16> results;
    const auto convert = [&](size_t first, size_t length) {
        std::memcpy(elements.data(), from + first * sizeof(Element), length * sizeof(Element));
        for (size_t i = 0; i < results.size(); ++i) results[i] = kConvert(elements[i]);
        std::memcpy(to + first * sizeof(Result), results.data(), length * sizeof(Result));
    };
    size_t first = 0;
    for (; first + results.size() <= count; first += results.size()) convert(first, results.size());
    convert(first, count - first);
}

template <class Element>
float unormToFloat(Element element) {
    return pipeline::rules::fromUnorm<float>(element, 8 * sizeof element);
}

// 24 bits to 32 multiplies by 256 + 255 / (2^24 - 1). Dividing by that is a shift and a small correction.
template <class Texel>
uint32_t widenDepth(Texel texel) {
    const uint32_t depth = texel & 0xffffff, rest = depth * 255;
    return (depth << 8) + ((rest + (rest >> 24) + (1 << 23)) >> 24);
}

}  // namespace

std::optional<FastRows> FastRows::find(const PixelLayout& from, const PixelLayout& to) {
    if (from.isBitmap() || to.isBitmap()) return std::nullopt;
    FastRows plan;
    plan.fromBytes_ = from.bytes;
    plan.toBytes_ = to.bytes;
    const unsigned bits = widestField(to);
    if (sameBits(from, to)) {
        plan.loop_ = copy;
    } else if (isDepthToFloat(from, to)) {
        plan.depthBits_ = from.fields[kDepthChannel].bits;
        plan.loop_ = depthToFloat;
    } else if (isDepth24To32(from, to)) {
        plan.elements_ = 1;
        plan.loop_ = from.bytes == 4 ? eachElement<inGroups<uint32_t, widenDepth<uint32_t>>>
                                     : eachElement<inGroups<uint64_t, widenDepth<uint64_t>>>;
    } else if (plan.planElements(from, to)) {
        return plan;
    } else if ((bits != 8 && bits != 16 && bits != 32) || !plan.planMoves(from, to, bits)) {
        return std::nullopt;
    } else if (bits == 8 && plan.keepsPositions()) {
        plan.loop_ = to.bytes == 3 ? resizeRgb<4, 3> : from.bytes == 3 ? resizeRgb<3, 4> : resizeRgb<4, 4>;
    } else {
        plan.loop_ = bits == 8 ? shuffle<uint8_t> : bits == 16 ? shuffle<uint16_t> : shuffle<uint32_t>;
    }
    return plan;
}

// For colours with the same channels in the same order, which are then just arrays of elements.
bool FastRows::planElements(const PixelLayout& from, const PixelLayout& to) {
    const Field source = from.fields[0], target = to.fields[0];
    if (from.kind != PixelKind::Color || to.kind != PixelKind::Color || source.bits == 0 || target.bits == 0)
        return false;
    size_t elements = 0;
    for (size_t channel = 0; channel < 4; ++channel) {
        if (from.fields[channel].bits == 0 && to.fields[channel].bits == 0) continue;
        const auto at = [&](Field first) {
            return Field{static_cast<uint8_t>(elements * first.bits), first.bits, first.type};
        };
        if (from.fields[channel] != at(source) || to.fields[channel] != at(target)) return false;
        ++elements;
    }
    if (elements * source.bits != 8 * fromBytes_ || elements * target.bits != 8 * toBytes_) return false;
    elements_ = elements;

    constexpr Field kByte = {0, 8}, kShort = {0, 16}, kHalf = {0, 16, FieldType::Float},
                    kFloat = {0, 32, FieldType::Float};
    if (target == kFloat && source == kByte) loop_ = eachElement<inGroups<uint8_t, unormToFloat<uint8_t>>>;
    if (target == kFloat && source == kShort) loop_ = eachElement<inGroups<uint16_t, unormToFloat<uint16_t>>>;
    if (target == kFloat && source == kHalf) loop_ = eachElement<halvesToFloats>;
    if (target == kHalf && source == kFloat) loop_ = eachElement<floatsToHalves>;
    return loop_ != nullptr;
}

// False unless every field of the destination is `bits` wide, and the same in the source or absent from it.
bool FastRows::planMoves(const PixelLayout& from, const PixelLayout& to, unsigned bits) {
    for (size_t channel = 0; channel < 4; ++channel) {
        const bool pads = channel == kAlphaChannel && to.padding.bits != 0;
        const Field target = pads ? to.padding : to.fields[channel], source = pads ? Field{} : from.fields[channel];
        if (target.bits == 0 || (channel > 0 && target == to.fields[0])) continue;
        if (target.bits != bits || target.offset % 8 != 0) return false;
        Move& move = moves_[moveCount_++];
        move.to = static_cast<uint8_t>(target.offset / 8);
        if (source.bits == 0) {
            move.constant = encodeValue(target, channel == kAlphaChannel ? 1 : 0);
        } else if (source.bits == bits && source.type == target.type && source.offset % 8 == 0) {
            move.from = static_cast<uint8_t>(source.offset / 8);
        } else {
            return false;
        }
    }
    return true;
}

// Whether the first three bytes stay where they are, and a fourth is a constant.
bool FastRows::keepsPositions() const {
    if (moveCount_ < 3 || moveCount_ != toBytes_ || fromBytes_ > 4 || fromBytes_ + toBytes_ < 7) return false;
    return std::all_of(moves_.begin(), moves_.begin() + 3,
                       [](const Move& move) { return move.from == move.to && move.to < 3; }) &&
           !moves_[3].from;
}

void FastRows::copy(const FastRows& plan, const std::byte* from, std::byte* to, size_t count) {
    std::memcpy(to, from, count * plan.toBytes_);
}

void FastRows::depthToFloat(const FastRows& plan, const std::byte* from, std::byte* to, size_t count) {
    const size_t stride = plan.fromBytes_;
    const uint32_t bits = plan.depthBits_, mask = pipeline::rules::lowBits(bits);
    for (size_t i = 0; i < count; ++i) {
        uint32_t word;
        std::memcpy(&word, from + i * stride, sizeof word);
        const float depth = pipeline::rules::fromUnorm(static_cast<float>(static_cast<int32_t>(word & mask)), bits);
        std::memcpy(to + i * sizeof depth, &depth, sizeof depth);
    }
}

// Moves whole words: the byte too many is the next pixel's, so only the last pixel takes care.
template <size_t kFromBytes, size_t kToBytes>
void FastRows::resizeRgb(const FastRows& plan, const std::byte* from, std::byte* to, size_t count) {
    const uint32_t fourth = plan.moves_[3].constant << 24;
    const auto move = [&](size_t i, size_t loaded, size_t stored) {
        uint32_t word = 0;
        std::memcpy(&word, from + i * kFromBytes, loaded);
        if constexpr (kToBytes == 4) word = (word & 0xffffff) | fourth;
        std::memcpy(to + i * kToBytes, &word, stored);
    };
    for (size_t i = 0; i + 1 < count; ++i) move(i, 4, 4);
    move(count - 1, kFromBytes, kToBytes);
}

template <class Element>
void FastRows::shuffle(const FastRows& plan, const std::byte* from, std::byte* to, size_t count) {
    const size_t toStride = plan.toBytes_;
    for (const Move& move : std::span(plan.moves_).first(plan.moveCount_)) {
        const auto* source = move.from ? from + *move.from : reinterpret_cast<const std::byte*>(&move.constant);
        const size_t fromStride = move.from ? plan.fromBytes_ : 0;
        std::byte* target = to + move.to;
        for (size_t i = 0; i < count; ++i) std::memcpy(target + i * toStride, source + i * fromStride, sizeof(Element));
    }
}

}  // namespace tessera::gl
