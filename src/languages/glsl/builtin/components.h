// A GLSL value as IR: its scalar components in order, matrices by columns.
#pragma once

#include <vector>

#include "ir/typed.h"

namespace tessera::glsl {

// The GLSL type says which view is the right one.
struct Component : ir::Handle {
    Component() = default;
    Component(ir::Handle value) : ir::Handle(value) {}
    ir::Float asFloat() const { return ir::as<ir::Float>(id); }
    ir::Int asInt() const { return ir::as<ir::Int>(id); }
    ir::Bool asBool() const { return ir::as<ir::Bool>(id); }
};

using Components = std::vector<Component>;

// A scalar stands for every component of a vector.
inline Component spread(const Components& value, size_t index) { return value[value.size() == 1 ? 0 : index]; }

inline Component choose(ir::Bool condition, Component a, Component b) {
    return ir::Handle{ir::Builder::current().emit(ir::Op::Select, condition.id, a.id, b.id)};
}

inline Components generate(size_t count, FunctionRef<Component(size_t)> component) {
    Components result(count);
    for (size_t i = 0; i < count; ++i) result[i] = component(i);
    return result;
}

}  // namespace tessera::glsl
