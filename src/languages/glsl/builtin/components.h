// A GLSL value as IR: its scalar components in order, matrices by columns.
#pragma once

#include <span>
#include <vector>

#include "ir/doubles.h"
#include "ir/typed.h"
#include "languages/glsl/types.h"

namespace tessera::glsl {

// The GLSL type says which view is the right one.
struct Component : ir::Handle {
    ir::Value high = ir::kNoValue;  // the second word of a double

    Component() = default;
    Component(const ir::Handle& value) : ir::Handle(value) {}
    Component(ir::Double value) : ir::Handle(value.low), high(value.high.id) {}
    bool isDouble() const { return high != ir::kNoValue; }
    ir::Float asFloat() const { return ir::as<ir::Float>(id); }
    ir::Int asInt() const { return ir::as<ir::Int>(id); }
    ir::Bool asBool() const { return ir::as<ir::Bool>(id); }
    ir::Double asDouble() const { return {asInt(), ir::as<ir::Int>(high)}; }
};

using Components = std::vector<Component>;

// A scalar stands for every component of a vector.
inline Component spread(const Components& value, size_t index) { return value[value.size() == 1 ? 0 : index]; }

inline Component choose(ir::Bool condition, Component a, Component b) {
    if (a.isDouble()) return select(condition, a.asDouble(), b.asDouble());
    return ir::Handle{ir::Builder::current().emit(ir::Op::Select, condition.id, a.id, b.id)};
}

inline Components generate(size_t count, FunctionRef<Component(size_t)> component) {
    Components result(count);
    for (size_t i = 0; i < count; ++i) result[i] = component(i);
    return result;
}

// Storage and constants hold words, of which a double has two.
Components splitDoubles(const Components& value);
Components joinDoubles(const Type& type, Components words);

Components constantComponents(const Type& type, std::span<const uint32_t> words);
Component constantWord(Scalar scalar, uint32_t bits);
Component convert(Component value, Scalar from, Scalar to);

}  // namespace tessera::glsl
