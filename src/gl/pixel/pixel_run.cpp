// Decoding and encoding of pixels, one field of a run at a time.
#include "gl/pixel/pixel_run.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "pipeline/formats/field_rules.h"
#include "support/half.h"

namespace tessera::gl {
namespace {

using enum FieldType;
using pipeline::rules::lowBits;
using FieldBits = std::array<uint32_t, PixelRun::kCapacity>;

int32_t signExtend(uint32_t value, unsigned bits) { return static_cast<int32_t>(value << (32 - bits)) >> (32 - bits); }

uint32_t floatBits(double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); }

// The two layouts of small unsigned floats convert as whole texels.
bool hasPackedFloats(const PixelLayout& layout) {
    return layout.fields[0].type == Float && layout.fields[0].bits != 0 && layout.fields[0].bits < 16;
}

pipeline::Format packedFloatFormat(const PixelLayout& layout) {
    using enum pipeline::Packing;
    return {pipeline::Channels::Rgb, layout.fields[0].bits == 9 ? Bits999Exponent5 : Bits111110,
            pipeline::Encoding::Float};
}

template <class Word>
void loadField(Field field, const std::byte* pixels, size_t stride, std::span<uint32_t> bits) {
    constexpr unsigned kWordBits = 8 * sizeof(Word);
    pixels += field.offset / kWordBits * sizeof(Word);
    const uint32_t shift = field.offset % kWordBits, mask = lowBits(field.bits);
    for (size_t i = 0; i < bits.size(); ++i) {
        Word word;
        std::memcpy(&word, pixels + i * stride, sizeof word);
        bits[i] = static_cast<uint32_t>(word) >> shift & mask;
    }
}

template <class Word>
void storeField(Field field, std::span<const uint32_t> bits, std::byte* pixels, size_t stride) {
    constexpr unsigned kWordBits = 8 * sizeof(Word);
    pixels += field.offset / kWordBits * sizeof(Word);
    const uint32_t shift = field.offset % kWordBits, mask = lowBits(field.bits) << shift;
    for (size_t i = 0; i < bits.size(); ++i) {
        Word word;
        std::memcpy(&word, pixels + i * stride, sizeof word);
        word = static_cast<Word>((word & ~mask) | (bits[i] << shift & mask));
        std::memcpy(pixels + i * stride, &word, sizeof word);
    }
}

void load(const PixelLayout& layout, Field field, const std::byte* pixels, std::span<uint32_t> bits) {
    switch (layout.wordBytes) {
    case 1: return loadField<uint8_t>(field, pixels, layout.bytes, bits);
    case 2: return loadField<uint16_t>(field, pixels, layout.bytes, bits);
    default: return loadField<uint32_t>(field, pixels, layout.bytes, bits);
    }
}

void store(const PixelLayout& layout, Field field, std::span<const uint32_t> bits, std::byte* pixels) {
    switch (layout.wordBytes) {
    case 1: return storeField<uint8_t>(field, bits, pixels, layout.bytes);
    case 2: return storeField<uint16_t>(field, bits, pixels, layout.bytes);
    default: return storeField<uint32_t>(field, bits, pixels, layout.bytes);
    }
}

double decodeValue(Field field, uint32_t bits) {
    switch (field.type) {
    case Unorm: return pipeline::rules::fromUnorm<double>(bits, field.bits);
    case Snorm: return pipeline::rules::fromSnorm<double>(signExtend(bits, field.bits), field.bits);
    case Uint: return bits;
    case Sint: return signExtend(bits, field.bits);
    case Float: break;
    }
    return field.bits == 32 ? std::bit_cast<float>(bits) : halfToFloat(bits);
}

// Halves round away from zero.
uint32_t roundInto(double value, double lowest, double highest) {
    if (std::isnan(value)) return 0;
    value = std::clamp(value, lowest, highest);
    return static_cast<uint32_t>(static_cast<int64_t>(value + std::copysign(0.5, value)));
}

uint32_t encodeStencil(Field field, double value) {
    if (field.type == Float) return encodeValue(field, value);
    return indexBits(value) & lowBits(field.bits - (field.type == Sint ? 1 : 0));
}

// Calls `use` with the field, in a copy of it for each type. So a loop in there chooses no type for each value.
template <class Use>
[[gnu::flatten]] void withConstantType(Field field, const Use& use) {
    const auto as = [&](FieldType type) { use(Field{field.offset, field.bits, type}); };
    switch (field.type) {
    case Unorm: return as(Unorm);
    case Snorm: return as(Snorm);
    case Uint: return as(Uint);
    case Sint: return as(Sint);
    case Float: return as(Float);
    }
}

void decodePackedFloats(const PixelLayout& layout, const std::byte* pixels, PixelRun& run) {
    std::array<pipeline::ColorBits, PixelRun::kCapacity> colors;
    pipeline::unpackTexels(packedFloatFormat(layout), pixels, {colors.data(), run.count});
    for (size_t channel = 0; channel < 4; ++channel) {
        for (size_t i = 0; i < run.count; ++i) run.channels[channel][i] = std::bit_cast<float>(colors[i][channel]);
    }
}

void encodePackedFloats(const PixelLayout& layout, const PixelRun& run, std::byte* pixels) {
    std::array<pipeline::ColorBits, PixelRun::kCapacity> colors;
    for (size_t channel = 0; channel < 4; ++channel) {
        for (size_t i = 0; i < run.count; ++i) colors[i][channel] = floatBits(run.channels[channel][i]);
    }
    pipeline::packTexels(packedFloatFormat(layout), {colors.data(), run.count}, pixels);
}

}  // namespace

uint32_t indexBits(double index) {
    constexpr double kLimit = 0x1p62;
    return std::abs(index) < kLimit ? static_cast<uint32_t>(static_cast<int64_t>(std::floor(index))) : 0;
}

uint32_t encodeValue(Field field, double value) {
    const double largest = pipeline::rules::largestUnsigned(field.bits),
                 largestSigned = pipeline::rules::largestSigned(field.bits);
    switch (field.type) {
    case Unorm: return roundInto(value * largest, 0, largest);
    case Snorm: return roundInto(value * largestSigned, -largestSigned, largestSigned);
    case Uint: return roundInto(value, 0, largest);
    case Sint: return roundInto(value, -largestSigned - 1, largestSigned);
    case Float: break;
    }
    return field.bits == 32 ? floatBits(value) : floatToHalf(static_cast<float>(value));
}

void decodeRun(const PixelLayout& layout, const std::byte* pixels, PixelRun& run) {
    if (hasPackedFloats(layout)) return decodePackedFloats(layout, pixels, run);
    FieldBits bits;
    for (size_t channel = 0; channel < 4; ++channel) {
        const Field field = layout.fields[channel];
        const std::span<double> values = run.channel(channel);
        if (field.bits == 0) {
            std::fill(values.begin(), values.end(), channel == kAlphaChannel ? 1 : 0);
            continue;
        }
        load(layout, field, pixels, {bits.data(), run.count});
        withConstantType(field, [&](Field typed) {
            for (size_t i = 0; i < values.size(); ++i) values[i] = decodeValue(typed, bits[i]);
        });
    }
}

void encodeRun(const PixelLayout& layout, const PixelRun& run, std::byte* pixels) {
    if (hasPackedFloats(layout)) return encodePackedFloats(layout, run, pixels);
    FieldBits bits;
    for (size_t channel = 0; channel < 4; ++channel) {
        const Field field = layout.fields[channel];
        if (field.bits == 0 || (channel > 0 && field == layout.fields[0])) continue;
        const auto& values = run.channels[channel];
        if (channel == kStencilChannel && hasStencil(layout.kind)) {
            for (size_t i = 0; i < run.count; ++i) bits[i] = encodeStencil(field, values[i]);
        } else {
            withConstantType(field, [&](Field typed) {
                for (size_t i = 0; i < run.count; ++i) bits[i] = encodeValue(typed, values[i]);
            });
        }
        store(layout, field, {bits.data(), run.count}, pixels);
    }
    if (layout.padding.bits != 0) {
        std::fill_n(bits.begin(), run.count, encodeValue(layout.padding, 1));
        store(layout, layout.padding, {bits.data(), run.count}, pixels);
    }
}

}  // namespace tessera::gl
