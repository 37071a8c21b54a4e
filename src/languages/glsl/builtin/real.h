// A float or a double, so that a function that has both precisions is written once. Operands have one precision.
#pragma once

#include <functional>

#include "languages/glsl/builtin/components.h"

namespace tessera::glsl {

struct Real : Component {
    Real(Component value) : Component(value) {}
    // A constant of the same precision.
    Real like(double value) const {
        return isDouble() ? Component(ir::doubleConstant(value)) : Component(ir::Float(static_cast<float>(value)));
    }
};

template <class Operation, class... Others>
Component inOwnPrecision(Operation operation, Real first, Others... others) {
    if (first.isDouble()) return operation(first.asDouble(), others.asDouble()...);
    return operation(first.asFloat(), others.asFloat()...);
}

inline Real operator+(Real a, Real b) { return inOwnPrecision(std::plus(), a, b); }
inline Real operator-(Real a, Real b) { return inOwnPrecision(std::minus(), a, b); }
inline Real operator*(Real a, Real b) { return inOwnPrecision(std::multiplies(), a, b); }
inline Real operator/(Real a, Real b) { return inOwnPrecision(std::divides(), a, b); }
inline Real operator-(Real a) { return inOwnPrecision(std::negate(), a); }
inline ir::Bool operator<(Real a, Real b) { return inOwnPrecision(std::less(), a, b).asBool(); }
inline ir::Bool operator<=(Real a, Real b) { return inOwnPrecision(std::less_equal(), a, b).asBool(); }
inline ir::Bool operator==(Real a, Real b) { return inOwnPrecision(std::equal_to(), a, b).asBool(); }
inline ir::Bool operator!=(Real a, Real b) { return inOwnPrecision(std::not_equal_to(), a, b).asBool(); }

inline Real fma(Real a, Real b, Real c) {
    return inOwnPrecision([](auto... x) { return ir::fma(x...); }, a, b, c);
}
inline Real min(Real a, Real b) {
    return inOwnPrecision([](auto... x) { return ir::min(x...); }, a, b);
}
inline Real max(Real a, Real b) {
    return inOwnPrecision([](auto... x) { return ir::max(x...); }, a, b);
}
inline Real abs(Real a) {
    return inOwnPrecision([](auto x) { return ir::abs(x); }, a);
}
inline Real sqrt(Real a) {
    return inOwnPrecision([](auto x) { return ir::sqrt(x); }, a);
}
inline Real floor(Real a) {
    return inOwnPrecision([](auto x) { return ir::floor(x); }, a);
}
inline Real ceil(Real a) {
    return inOwnPrecision([](auto x) { return ir::ceil(x); }, a);
}
inline Real trunc(Real a) {
    return inOwnPrecision([](auto x) { return ir::trunc(x); }, a);
}
inline Real roundEven(Real a) {
    return inOwnPrecision([](auto x) { return ir::roundEven(x); }, a);
}

}  // namespace tessera::glsl
