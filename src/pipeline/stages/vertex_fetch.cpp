// Gathers the words of each lane's element, then takes the components out of them.
#include "pipeline/stages/vertex_fetch.h"

#include <algorithm>
#include <limits>

#include "ir/math.h"
#include "pipeline/formats/field_rules.h"
#include "pipeline/formats/texel.h"

namespace tessera::pipeline {
namespace {

using namespace ir;

constexpr unsigned kMaxElementWords = 8;
constexpr std::byte kNoElements[4 * kMaxElementWords] = {};

struct TypeTraits {
    uint8_t bits;
    bool isSigned;
};

// By AttributeType.
constexpr TypeTraits kTraits[] = {
    {32, false}, {8, true},   {8, false},  {16, true}, {16, false}, {32, true},  {32, false},
    {16, false}, {32, false}, {64, false}, {32, true}, {10, true},  {10, false}, {11, false},
};

TypeTraits traitsOf(AttributeType type) { return kTraits[static_cast<size_t>(type)]; }
bool isPacked(AttributeType type) { return type >= AttributeType::Int1010102; }

// Rounds to nearest. What a float cannot hold becomes zero or infinite.
Int doubleToFloat(Int low, Int high) {
    constexpr uint32_t kRebias = (1023 - 127) << 20, kOverflow = 255 << 20;
    const Int magnitude = (high & 0x7fffffff) - kRebias;
    const Int finite = ((magnitude << 3) | (low >> 29)) + ((low >> 28) & 1);
    const Int special = select((high & 0x7fffffff) > 0x7ff00000, Int(0x7fc00000), Int(0x7f800000));
    return (high & 0x80000000) | select(magnitude < (1 << 20), Int(0), select(magnitude < kOverflow, finite, special));
}

Int extractBits(Int word, unsigned shift, unsigned bits, bool isSigned) {
    const Int top = word << (32 - shift - bits);
    return isSigned ? shiftRightSigned(top, 32 - bits) : top >> (32 - bits);
}

Float convertInteger(Int value, unsigned bits, bool isSigned, AttributeConversion conversion) {
    const Float number = bits == 32 && !isSigned ? unsignedToFloat(value) : toFloat(value);
    if (conversion == AttributeConversion::Cast) return number;
    if (!isSigned) return rules::fromUnorm(number, bits);
    if (conversion == AttributeConversion::NormalizeLegacy) return rules::fromUnorm(fma(number, 2.0f, 1.0f), bits);
    return rules::fromSnorm(number, bits);
}

Int readComponent(AttributeMode mode, std::span<const Int> words, unsigned component) {
    if (mode.type == AttributeType::Double) return doubleToFloat(words[2 * component], words[2 * component + 1]);
    if (mode.type == AttributeType::Float111110) return decodeTexel(kPackedFloats, {words[0]})[component];
    const auto [stride, isSigned] = traitsOf(mode.type);
    const unsigned offset = component * stride, bits = isPacked(mode.type) && component == 3 ? 2 : stride;
    const Int value = extractBits(words[offset / 32], offset % 32, bits, isSigned);
    if (mode.type == AttributeType::Half) return bitsOf(halfToFloat(value));
    if (mode.type == AttributeType::Fixed) return bitsOf(toFloat(value) * 0x1p-16f);
    if (mode.type == AttributeType::Float || mode.conversion == AttributeConversion::KeepInteger) return value;
    return bitsOf(convertInteger(value, bits, isSigned, mode.conversion));
}

}  // namespace

unsigned elementBytes(AttributeMode mode) {
    return isPacked(mode.type) ? 4 : traitsOf(mode.type).bits / 8u * mode.components;
}

AttributeStream describeAttribute(const VertexAttribute& attribute, std::span<const std::byte> storage) {
    const AttributeStream empty = {kNoElements, 0, 0, 0, attribute.constant};
    if (attribute.mode.type == AttributeType::Constant || storage.empty()) return empty;

    constexpr int64_t kAllElements = std::numeric_limits<uint32_t>::max();
    const int64_t stride = attribute.stride;
    if (attribute.offset < -kAllElements * std::min<int64_t>(stride, 1 << 30)) return empty;
    const int64_t first = attribute.offset < 0 ? (stride - 1 - attribute.offset) / stride : 0;
    const int64_t start = attribute.offset + first * stride;
    const int64_t lastStart = static_cast<int64_t>(storage.size()) - elementBytes(attribute.mode);
    if (start > lastStart) return empty;

    const int64_t count = std::min(stride == 0 ? kAllElements : (lastStart - start) / stride + 1, kAllElements - first);
    return {storage.data() + start, attribute.stride, static_cast<uint32_t>(first), static_cast<uint32_t>(count)};
}

Word4 fetchAttribute(AttributeMode mode, Pointer stream, Int element, bool isHuge) {
    const auto field = [&](size_t offset) { return load(stream, {offset, Memory::Anytime}); };
    Word4 result = {0, 0, 0, mode.conversion == AttributeConversion::KeepInteger ? Int(1) : bitsOf(1.0f)};
    if (mode.type == AttributeType::Constant) {
        for (size_t i = 0; i < 4; ++i) result[i] = field(offsetof(AttributeStream, constant) + 4 * i);
        return result;
    }

    const Pointer data = loadPointer(stream, {offsetof(AttributeStream, data), Memory::Anytime});
    const Int index = element - field(offsetof(AttributeStream, first));
    const Bool exists = lessUnsigned(index, field(offsetof(AttributeStream, count)));
    const Int bounded = select(exists, index, Int(0)), stride = field(offsetof(AttributeStream, stride));
    const auto loadWord = [&](At at) {
        if (!isHuge) return load(data, bounded * stride, at);
        // The product, as whole quadwords and what is left over.
        const Int rest = bounded & 15;
        return loadFar(data, (bounded >> 4) * stride + rest * (stride >> 4), rest * (stride & 15), at);
    };
    std::array<Int, kMaxElementWords> words;
    for (size_t i = 0; 4 * i < elementBytes(mode); ++i)
        words[i] = select(exists, loadWord({.offset = 4 * i, .memory = Memory::Stable, .alignment = 1}), Int(0));

    for (unsigned i = 0; i < mode.components; ++i) result[i] = readComponent(mode, words, i);
    if (mode.bgra) std::swap(result[0], result[2]);
    return result;
}

}  // namespace tessera::pipeline
