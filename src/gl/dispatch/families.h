// What the generated members of typed families convert their arguments with.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "gl/hooks.h"
#include "gl/program/plain_uniform.h"
#include "gl/query/results.h"
#include "gl/vertex/arrays.h"
#include "support/float_mode.h"

namespace tessera::gl {

template <class T>
const T* notNull(const T* pointer) {
    require(pointer != nullptr, GL_INVALID_VALUE, "the pointer is null");
    return pointer;
}

// Evaluates arithmetic that rounds in our own floating-point mode. The volatile accesses keep it inside the scope.
template <class T, class Convert>
float convertInOurMode(T value, Convert convert) {
    const StandardFloatModeScope scope;
    const volatile T input = value;
    const volatile float output = convert(input);
    return output;
}

template <class T>
float toFloat(T value) {
    if constexpr (sizeof(T) < sizeof(float) || std::is_same_v<T, float>) return value;
    return convertInOurMode(value, [](T input) { return static_cast<float>(input); });
}

template <class T>
constexpr float normalizeInteger(T value, bool exactZero = true) {
    constexpr double kLargest = std::numeric_limits<T>::max();
    if (std::is_signed_v<T> && !exactZero) return static_cast<float>((2.0 * value + 1) / (2 * kLargest + 1));
    return static_cast<float>(std::max(value / kLargest, -1.0));
}

template <class T>
float normalize(const Context& context, T value) {
    return convertInOurMode(value, [&](T input) { return normalizeInteger(input, context.normalizesZeroExactly()); });
}

inline float normalize(const Context&, GLubyte value) {
    static constexpr auto kTable = [] {
        std::array<float, 256> table = {};
        for (size_t i = 0; i < table.size(); ++i) table[i] = normalizeInteger(static_cast<GLubyte>(i));
        return table;
    }();
    return kTable[value];
}

inline void requireCount(GLsizei count) { require(count >= 0, GL_INVALID_VALUE, "the count {} is negative", count); }

inline unsigned textureSlot(GLenum texture) {
    requireEnum(texture - GL_TEXTURE0 < kMaxFixedTextureUnits, texture, "texture coordinate set");
    return pipeline::attribute::kTextureCoordinate + (texture - GL_TEXTURE0);
}

inline void submitAttribute(Context& context, unsigned slot, const Bits4& value, AttributeKind kind) {
    if (context.isCompatibility()) return setAttribute(context, slot, value, kind);
    setCurrentValue(context, slot, value, kind);
}

inline void setFloats(Context& context, unsigned slot, float x, float y = 0, float z = 0, float w = 1) {
    const auto bits = [](float value) { return std::bit_cast<uint32_t>(value); };
    submitAttribute(context, slot, makeBits4(bits(x), bits(y), bits(z), bits(w)), AttributeKind::Float);
}

inline void setIntegers(Context& context, unsigned slot, AttributeKind kind, uint32_t x, uint32_t y = 0, uint32_t z = 0,
                        uint32_t w = 1) {
    submitAttribute(context, slot, {x, y, z, w}, kind);
}

// The upper half comes first, since the lower half of attribute 0 completes a vertex.
inline void setDoubles(Context& context, unsigned index, double x, double y = 0, double z = 0, double w = 1) {
    submitAttribute(context, kUpperHalfValue + index, std::bit_cast<Bits4>(std::array{z, w}), AttributeKind::Double);
    submitAttribute(context, index, std::bit_cast<Bits4>(std::array{x, y}), AttributeKind::Double);
}

// The first `size` fields of a packed word. Only the commands for generic attributes take one of floats.
void setPacked(Context& context, unsigned slot, unsigned size, GLenum type, bool normalized, GLuint word,
               bool isGeneric);

}  // namespace tessera::gl
