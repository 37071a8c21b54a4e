// The formats of vertex arrays, and reading one element of them on the host.
#include <algorithm>
#include <bit>
#include <cstring>

#include "gl/dispatch/families.h"
#include "gl/vertex/array_reader.h"
#include "gl/vertex/arrays.h"

namespace tessera::gl {
namespace {

using pipeline::AttributeConversion;
using pipeline::AttributeMode;
using pipeline::AttributeType;

struct TypeInfo {
    GLenum type;
    uint8_t bytes;  // of a component, or of a whole packed element
    bool isSigned;
};

// By AttributeType.
constexpr std::array<TypeInfo, 14> kTypes = {{
    {GL_NONE, 0, false},
    {GL_BYTE, 1, true},
    {GL_UNSIGNED_BYTE, 1, false},
    {GL_SHORT, 2, true},
    {GL_UNSIGNED_SHORT, 2, false},
    {GL_INT, 4, true},
    {GL_UNSIGNED_INT, 4, false},
    {GL_HALF_FLOAT, 2, true},
    {GL_FLOAT, 4, true},
    {GL_DOUBLE, 8, true},
    {GL_FIXED, 4, true},
    {GL_INT_2_10_10_10_REV, 4, true},
    {GL_UNSIGNED_INT_2_10_10_10_REV, 4, false},
    {GL_UNSIGNED_INT_10F_11F_11F_REV, 4, false},
}};

const TypeInfo& infoOf(AttributeType type) { return kTypes[static_cast<size_t>(type)]; }
bool isPacked(AttributeType type) { return (typeBits(type) & types::kPacked) != 0; }

AttributeType typeOf(const Context& context, GLenum type, uint32_t allowed) {
    if (type == GL_HALF_FLOAT_OES && context.isEs()) type = GL_HALF_FLOAT;
    const auto row = std::find_if(kTypes.begin(), kTypes.end(), [&](auto& each) { return each.type == type; });
    const auto found = static_cast<AttributeType>(row - kTypes.begin());
    if (context.isEs()) allowed &= ~typeBits(types::Double, types::Float111110);
    requireEnum((typeBits(found) & allowed) != 0, type, "type for this array");
    return found;
}

AttributeConversion normalization(const Context& context) {
    return context.normalizesZeroExactly() ? AttributeConversion::Normalize : AttributeConversion::NormalizeLegacy;
}

template <class T>
T load(const std::byte* bytes, size_t count = sizeof(T)) {
    T value = 0;
    std::memcpy(&value, bytes, count);
    return value;
}

// `field` holds the integer in its low `bits` bits.
uint32_t convertInteger(AttributeMode mode, uint32_t field, unsigned bits) {
    const bool isSigned = infoOf(mode.type).isSigned;
    const uint32_t top = field << (32 - bits);
    const int64_t value = isSigned ? int64_t{static_cast<int32_t>(top) >> (32 - bits)} : int64_t{top >> (32 - bits)};
    if (mode.conversion == AttributeConversion::KeepInteger) return static_cast<uint32_t>(value);

    const auto range = static_cast<double>((uint64_t{1} << bits) - 1);
    auto real = static_cast<double>(value);
    if (mode.conversion != AttributeConversion::Cast && !isSigned) {
        real /= range;
    } else if (mode.conversion == AttributeConversion::NormalizeLegacy) {
        real = (2 * real + 1) / range;
    } else if (mode.conversion == AttributeConversion::Normalize) {
        real = std::max(2 * real / (range - 1), -1.0);
    }
    return std::bit_cast<uint32_t>(static_cast<float>(real));
}

uint32_t decodeComponent(AttributeMode mode, const std::byte* element, unsigned index) {
    if (isPacked(mode.type)) return convertInteger(mode, load<uint32_t>(element) >> (10 * index), index < 3 ? 10 : 2);
    if (mode.type == AttributeType::Float111110)
        return pipeline::unpackTexel(pipeline::kPackedFloats, {load<uint32_t>(element)})[index];
    const size_t size = infoOf(mode.type).bytes;
    const std::byte* bytes = element + index * size;
    constexpr pipeline::Format kHalf = {pipeline::Channels::R, pipeline::Packing::Bits16, pipeline::Encoding::Float};
    switch (mode.type) {
    case AttributeType::Float: return load<uint32_t>(bytes);
    case AttributeType::Double: return std::bit_cast<uint32_t>(static_cast<float>(load<double>(bytes)));
    case AttributeType::Fixed: return std::bit_cast<uint32_t>(static_cast<float>(load<int32_t>(bytes)) / 0x10000);
    case AttributeType::Half: return pipeline::unpackTexel(kHalf, {load<uint16_t>(bytes)})[0];
    default: return convertInteger(mode, load<uint32_t>(bytes, size), static_cast<unsigned>(8 * size));
    }
}

}  // namespace

CurrentValue decodeElement(AttributeMode mode, const std::byte* element) {
    CurrentValue value;
    if (mode.conversion == AttributeConversion::KeepInteger)
        value = {{0, 0, 0, 1}, infoOf(mode.type).isSigned ? AttributeKind::Int : AttributeKind::Uint};
    for (unsigned i = 0; i < mode.components; ++i) value.bits[i] = decodeComponent(mode, element, i);
    if (mode.bgra) std::swap(value.bits[0], value.bits[2]);
    return value;
}

ArrayFormat makeFormat(const Context& context, const FormatRules& rules, GLint size, GLenum type, bool normalized) {
    AttributeMode mode = {.type = typeOf(context, type, rules.types)};
    mode.bgra = size == GL_BGRA && rules.allowsBgra && !context.isEs();
    const bool packed = isPacked(mode.type), packsFloats = mode.type == AttributeType::Float111110;
    if (mode.bgra) {
        require(packed || type == GL_UNSIGNED_BYTE, GL_INVALID_OPERATION, "GL_BGRA does not go with {}", Enum{type});
        require(normalized, GL_INVALID_OPERATION, "GL_BGRA must be normalized");
    } else {
        require(size >= rules.minSize && size <= rules.maxSize, GL_INVALID_VALUE, "the size {} is not from {} to {}",
                size, rules.minSize, rules.maxSize);
        require(packsFloats ? size == 3 : !packed || size == rules.maxSize, GL_INVALID_OPERATION,
                "{} does not go with size {}", Enum{type}, size);
        mode.components = static_cast<uint8_t>(size);
    }
    if (rules.keepsIntegers) {
        mode.conversion = AttributeConversion::KeepInteger;
    } else if (normalized && (typeBits(mode.type) & (types::kIntegers | types::kPacked))) {
        mode.conversion = normalization(context);
    }
    const auto elementBytes =
        static_cast<uint8_t>(infoOf(mode.type).bytes * (packed || packsFloats ? 1 : mode.components));
    if (rules.keepsDoubles)
        mode = {AttributeType::Uint32, static_cast<uint8_t>(std::min(2 * size, 4)), AttributeConversion::KeepInteger};
    return {mode, size, type, normalized, elementBytes};
}

void setPacked(Context& context, unsigned slot, unsigned size, GLenum type, bool normalized, GLuint word,
               bool isGeneric) {
    const StandardFloatModeScope floatMode;
    const uint32_t allowed = types::kPacked | (isGeneric && size < 4 ? types::kPackedFloats : 0);
    const AttributeMode mode = {typeOf(context, type, allowed), static_cast<uint8_t>(size),
                                normalized ? normalization(context) : AttributeConversion::Cast};
    const CurrentValue value = decodeElement(mode, reinterpret_cast<const std::byte*>(&word));
    submitAttribute(context, slot, value.bits, value.kind);
}

}  // namespace tessera::gl
