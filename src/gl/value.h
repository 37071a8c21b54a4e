// Numbers on their way in and out of the API, with the specification's conversions between their types.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "gl/enums.h"

namespace tessera::gl {

using Vector4 = std::array<float, 4>;
using Bits4 = std::array<uint32_t, 4>;

// Made in a register, since a load of the whole would wait for four separate stores to finish.
inline Bits4 makeBits4(uint32_t x, uint32_t y, uint32_t z, uint32_t w) {
    using Words = uint32_t __attribute__((vector_size(16)));
    return std::bit_cast<Bits4>(Words{x, y, z, w});
}

// Nearest integer, saturated; NaN gives zero.
GLint roundToInt(double value);
inline GLfloat fromFixed(GLfixed value) { return static_cast<GLfloat>(value) / 65536; }
GLfixed toFixed(double value);
// To [0, 1]; NaN gives zero.
template <std::floating_point T>
T saturate(T value) {
    return value > 0 ? (value < 1 ? value : 1) : 0;
}

// The answer to a query, in the type in which the state is kept. An empty one means "not my parameter".
class Value {
public:
    static constexpr size_t kCapacity = 64;

    Value() {}
    template <std::integral T>
    Value(T value) : Value(std::span<const T>(&value, 1)) {}
    template <std::floating_point T>
    Value(T value) : Value(std::span<const T>(&value, 1)) {}
    template <class T, size_t kCount>
    Value(const std::array<T, kCount>& values) : Value(std::span<const T>(values)) {}
    template <class T>
    Value(std::span<const T> values) : kind_(std::integral<T> ? Kind::Integer : Kind::Real) {
        for (T value : values.first(values.size() < kCapacity ? values.size() : kCapacity)) {
            if constexpr (std::integral<T>) {
                numbers_[count_++].integer = static_cast<int64_t>(value);
            } else {
                numbers_[count_++].real = value;
            }
        }
    }

    // Colours, normals and depths: integer queries map [-1, 1] onto their whole range.
    static Value normalized(Value reals);
    // A mask: a 32-bit query gets its low bits, where other integers saturate.
    static Value mask(uint32_t bits);
    // Four floats or integers, kept as the client gave them: storeBits() copies, and store() reads them as a colour.
    static Value bits(const Bits4& words);

    explicit operator bool() const { return kind_ != Kind::Empty; }
    size_t size() const { return count_; }

    // A null destination is ignored.
    void store(GLboolean* destination) const;
    void store(GLint* destination) const;
    void store(GLuint* destination) const;
    void store(GLint64* destination) const;
    void store(GLuint64* destination) const;
    void store(GLfloat* destination) const;
    void store(GLdouble* destination) const;
    // In 16.16 bits. Integers are taken for enumerants, and stay as they are.
    void storeFixed(GLfixed* destination) const;
    // For the glGet*Iiv and glGet*Iuiv forms.
    void storeBits(GLint* destination) const;
    void storeBits(GLuint* destination) const;

private:
    enum class Kind : uint8_t { Empty, Integer, Mask, Real, Normalized, Bits };
    union Number {
        int64_t integer;
        double real;
    };
    double real(size_t index) const;
    template <class Integer>
    void storeIntegers(Integer* destination) const;

    Kind kind_ = Kind::Empty;
    uint8_t count_ = 0;
    std::array<Number, kCapacity> numbers_;
};

// The last argument of a family such as glTexParameter{f,i,fv,iv,Iiv,Iuiv}.
class Parameter {
public:
    enum class Type : uint8_t { Float, Double, Int, PureInt, PureUint, Fixed };

    Parameter(const void* values, Type type, bool isVector) : values_(values), type_(type), isVector_(isVector) {}
    Parameter(const GLfloat* values) : Parameter(values, Type::Float, true) {}
    Parameter(const GLint* values) : Parameter(values, Type::Int, true) {}

    Type type() const { return type_; }
    bool isVector() const { return isVector_; }

    GLfloat asFloat(size_t index = 0) const;
    GLint asInt(size_t index = 0) const;  // floats round to nearest. Enumerants in fixed point are not scaled
    GLenum asEnum() const { return static_cast<GLenum>(asInt()); }
    bool asBool() const { return asFloat() != 0; }

    // These fail with GL_INVALID_ENUM for the scalar forms.
    Vector4 asVector(size_t count = 4) const;  // the rest is zero
    Vector4 asColor() const;                   // integers map their whole range onto [-1, 1]
    Bits4 asBits() const;                      // the bits of asColor(), or pure integers as they are

private:
    const void* values_;
    Type type_;
    bool isVector_;
};

// What glUniform* and glUniformMatrix* pass: `count` elements of `columns` vectors with `rows` components.
struct UniformData {
    enum class Type : uint8_t { Float, Int, Uint, Double = 4 };  // as in glsl::Scalar
    const void* values = nullptr;
    GLsizei count = 1;
    Type type = Type::Float;
    uint8_t columns = 1, rows = 1;
    bool transpose = false;
};

enum class AttributeKind : uint8_t { Float, Int, Uint, Double };

}  // namespace tessera::gl
