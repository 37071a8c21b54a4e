// What the generated members of typed families convert their arguments with.
#pragma once

#include <array>
#include <bit>
#include <limits>

#include "gl/hooks.h"
#include "gl/program/plain_uniform.h"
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

// Signed integers follow OpenGL 3.3, in which none maps to zero.
template <class T>
constexpr float normalizeInteger(T value) {
    constexpr double kRange = std::numeric_limits<std::make_unsigned_t<T>>::max();
    return static_cast<float>((std::is_signed_v<T> ? 2.0 * value + 1 : value) / kRange);
}

template <class T>
float normalize(T value) {
    return convertInOurMode(value, normalizeInteger<T>);
}

inline float normalize(GLubyte value) {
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

inline void setDoubles(Context& context, unsigned index, double x, double y = 0, double z = 0, double w = 1) {
    submitAttribute(context, index, std::bit_cast<Bits4>(std::array{x, y}), AttributeKind::Uint);
    (void)z, (void)w;
}

// The first `size` fields of a 2_10_10_10_REV word.
void setPacked(Context& context, unsigned slot, unsigned size, GLenum type, bool normalized, GLuint word);

}  // namespace tessera::gl
