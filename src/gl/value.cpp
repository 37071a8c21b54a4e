// The conversions of section 6.1.2, for queries, and of section 2.3.1, for parameters.
#include "gl/value.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "gl/error.h"

namespace tessera::gl {
namespace {

constexpr double kUint32Range = std::numeric_limits<uint32_t>::max();

template <class Integer>
Integer roundTo(double value) {
    using Limits = std::numeric_limits<Integer>;
    if (std::isnan(value)) return 0;
    const double rounded = std::floor(value + 0.5);
    if (rounded >= static_cast<double>(Limits::max())) return Limits::max();
    return rounded <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<Integer>(rounded);
}

template <class Integer>
Integer saturateTo(int64_t value) {
    using Limits = std::numeric_limits<Integer>;
    if (std::in_range<Integer>(value)) return static_cast<Integer>(value);
    return value < 0 ? Limits::min() : Limits::max();
}

}  // namespace

GLint roundToInt(double value) { return roundTo<GLint>(value); }

GLfixed toFixed(double value) { return roundTo<GLfixed>(value * 65536); }

Value Value::normalized(Value reals) {
    reals.kind_ = Kind::Normalized;
    return reals;
}

Value Value::mask(uint32_t bits) {
    Value value = bits;
    value.kind_ = Kind::Mask;
    return value;
}

Value Value::bits(const Bits4& words) {
    Value value = words;
    value.kind_ = Kind::Bits;
    return value;
}

double Value::real(size_t index) const {
    const Number& number = numbers_[index];
    if (kind_ == Kind::Bits) return std::bit_cast<float>(static_cast<uint32_t>(number.integer));
    return kind_ == Kind::Integer || kind_ == Kind::Mask ? static_cast<double>(number.integer) : number.real;
}

template <class Integer>
void Value::storeIntegers(Integer* destination) const {
    for (size_t i = 0; destination && i < count_; ++i) {
        switch (kind_) {
        case Kind::Integer: destination[i] = saturateTo<Integer>(numbers_[i].integer); break;
        case Kind::Mask: destination[i] = static_cast<Integer>(numbers_[i].integer); break;
        case Kind::Real: destination[i] = roundTo<Integer>(real(i)); break;
        default: destination[i] = saturateTo<Integer>(roundToInt((kUint32Range * real(i) - 1) / 2));
        }
    }
}

void Value::store(GLint* destination) const { storeIntegers(destination); }
void Value::store(GLuint* destination) const { storeIntegers(destination); }
void Value::store(GLint64* destination) const { storeIntegers(destination); }
void Value::store(GLuint64* destination) const { storeIntegers(destination); }

void Value::store(GLboolean* destination) const {
    for (size_t i = 0; destination && i < count_; ++i) destination[i] = real(i) != 0;
}

void Value::store(GLfloat* destination) const {
    for (size_t i = 0; destination && i < count_; ++i) destination[i] = static_cast<float>(real(i));
}

void Value::store(GLdouble* destination) const {
    for (size_t i = 0; destination && i < count_; ++i) destination[i] = real(i);
}

void Value::storeFixed(GLfixed* destination) const {
    if (kind_ == Kind::Integer || kind_ == Kind::Mask) return store(destination);
    for (size_t i = 0; destination && i < count_; ++i) destination[i] = toFixed(real(i));
}

void Value::storeBits(GLint* destination) const {
    Value copy = *this;
    if (kind_ == Kind::Bits) copy.kind_ = Kind::Mask;
    copy.store(destination);
}

void Value::storeBits(GLuint* destination) const { storeBits(reinterpret_cast<GLint*>(destination)); }

GLfloat Parameter::asFloat(size_t index) const {
    switch (type_) {
    case Type::Float: return static_cast<const GLfloat*>(values_)[index];
    case Type::Double: return static_cast<float>(static_cast<const GLdouble*>(values_)[index]);
    case Type::Fixed: return fromFixed(asInt(index));
    case Type::PureUint: return static_cast<float>(static_cast<const GLuint*>(values_)[index]);
    default: return static_cast<float>(asInt(index));
    }
}

GLint Parameter::asInt(size_t index) const {
    if (type_ == Type::Float || type_ == Type::Double) return roundToInt(asFloat(index));
    return static_cast<const GLint*>(values_)[index];
}

Vector4 Parameter::asVector(size_t count) const {
    require(isVector_, GL_INVALID_ENUM, "this parameter has {} values, so it needs the vector form", count);
    Vector4 vector = {};
    for (size_t i = 0; i < count; ++i) vector[i] = asFloat(i);
    return vector;
}

Vector4 Parameter::asColor() const {
    Vector4 color = asVector();
    if (type_ != Type::Int) return color;
    for (size_t i = 0; i < color.size(); ++i) color[i] = static_cast<float>((2.0 * asInt(i) + 1) / kUint32Range);
    return color;
}

Bits4 Parameter::asBits() const {
    auto words = std::bit_cast<Bits4>(asColor());
    if (type_ == Type::PureInt || type_ == Type::PureUint) std::memcpy(words.data(), values_, sizeof(words));
    return words;
}

}  // namespace tessera::gl
