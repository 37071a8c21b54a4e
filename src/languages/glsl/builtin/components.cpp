// Components as words, as constants, and in other types.
#include "languages/glsl/builtin/components.h"

#include "ir/math.h"

namespace tessera::glsl {
namespace {

// Some targets flush a double just below the least normal float, although that is the nearest one.
ir::Float narrow(ir::Double value) {
    const ir::Bool isJustBelow = (value.high & 0x7fffffff) == 0x380fffff;
    const ir::Bool roundsUp = isJustBelow & lessUnsigned(0xdfffffffu, value.low);
    const ir::Float leastNormal = floatFromBits((value.high & 0x80000000u) | 0x00800000);
    return select(roundsUp, leastNormal, toFloat(value));
}

Component fromDouble(ir::Double value, Scalar to) {
    switch (to) {
    case Scalar::Float: return narrow(value);
    case Scalar::Int: return truncToInt(value);
    case Scalar::Uint: return truncToUnsigned(value);
    default: return value != ir::doubleConstant(0);
    }
}

ir::Double widen(Component value, Scalar from) {
    switch (from) {
    case Scalar::Float: return toDouble(value.asFloat());
    case Scalar::Int: return toDouble(value.asInt());
    case Scalar::Uint: return unsignedToDouble(value.asInt());
    default: return choose(value.asBool(), ir::doubleConstant(1), ir::doubleConstant(0)).asDouble();
    }
}

}  // namespace

Components splitDoubles(const Components& value) {
    Components words;
    words.reserve(value.size());
    for (const Component component : value) {
        words.emplace_back(ir::Handle{component.id});
        if (component.isDouble()) words.emplace_back(ir::Handle{component.high});
    }
    return words;
}

Components joinDoubles(const Type& type, Components words) {
    if (!type.contains(Type::kDoubles)) return words;
    Components value;
    bool isHigh = false;
    forEachComponent(type, Layout::Tight, 0, [&](uint32_t word, const Type& leaf) {
        if (isHigh) {
            value.back().high = words[word].id;
        } else {
            value.push_back(words[word]);
        }
        isHigh = !isHigh && leaf.isOf(Scalar::Double);
    });
    return value;
}

Component constantWord(Scalar scalar, uint32_t bits) {
    return scalar == Scalar::Bool ? Component(ir::Bool(bits != 0)) : Component(ir::Int(bits));
}

Components constantComponents(const Type& type, std::span<const uint32_t> words) {
    Components result(words.size());
    forEachComponent(type, Layout::Tight, 0,
                     [&](uint32_t i, const Type& leaf) { result[i] = constantWord(leaf.basic.scalar, words[i]); });
    return joinDoubles(type, std::move(result));
}

Component convert(Component value, Scalar from, Scalar to) {
    using ir::Float;
    using ir::Int;
    if (from == to) return value;
    if (from == Scalar::Double) return fromDouble(value.asDouble(), to);
    if (to == Scalar::Double) return widen(value, from);
    if (from == Scalar::Bool) return select(value.asBool(), to == Scalar::Float ? bitsOf(Float(1.f)) : Int(1), Int(0));
    if (to == Scalar::Bool) return from == Scalar::Float ? value.asFloat() != Float(0.f) : value.asInt() != Int(0);
    if (from == Scalar::Float)
        return to == Scalar::Int ? truncToInt(value.asFloat()) : truncToUnsigned(value.asFloat());
    if (to == Scalar::Float) return from == Scalar::Int ? toFloat(value.asInt()) : unsignedToFloat(value.asInt());
    return value;
}

}  // namespace tessera::glsl
