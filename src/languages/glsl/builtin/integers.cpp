// The built-in functions of integers and their bits.
#include "ir/math.h"
#include "languages/glsl/builtin/evaluators.h"

namespace tessera::glsl::evaluators {
namespace {

using ir::Int;

bool isSigned(Arguments in) { return in[0].type->isOf(Scalar::Int); }
Int smaller(Arguments in, Int a, Int b) { return isSigned(in) ? ir::min(a, b) : minUnsigned(a, b); }
Int larger(Arguments in, Int a, Int b) { return isSigned(in) ? ir::max(a, b) : maxUnsigned(a, b); }

// All the values of one function, and then those of the other.
Components twoResults(Arguments in, FunctionRef<Int(Int, Int)> first, FunctionRef<Int(Int, Int)> second) {
    Components result;
    for (const auto& function : {first, second}) {
        for (size_t i = 0; i < in[0].value.size(); ++i)
            result.emplace_back(function(in[0].value[i].asInt(), in[1].value[i].asInt()));
    }
    return result;
}

// By halves, whose products fit a word.
Int highProduct(Int a, Int b) {
    const Int aLow = a & 0xffff, aHigh = a >> 16, bLow = b & 0xffff, bHigh = b >> 16;
    const Int carried = aLow * bLow >> 16;
    const Int first = aHigh * bLow + carried, firstLow = first & 0xffff, firstHigh = first >> 16;
    const Int second = (aLow * bHigh + firstLow) >> 16;
    return aHigh * bHigh + firstHigh + second;
}

// Read from a float's exponent. Clearing each bit below a set one keeps the conversion from rounding up.
Int highestSetBit(Int x) {
    const Int exponent = (bitsOf(toFloat(x & ~(x >> 1))) >> 23) - 127;
    return select(x < 0, Int(31), ir::max(exponent, Int(-1)));
}

}  // namespace

Components integerAbs(Arguments in) {
    return combine(in, [](const auto& x) { return ir::abs(x[0].asInt()); });
}

Components integerSign(Arguments in) {
    return combine(in, [](const auto& x) { return clamp(x[0].asInt(), Int(-1), Int(1)); });
}

Components integerMin(Arguments in) {
    return combine(in, [&](const auto& x) { return smaller(in, x[0].asInt(), x[1].asInt()); });
}

Components integerMax(Arguments in) {
    return combine(in, [&](const auto& x) { return larger(in, x[0].asInt(), x[1].asInt()); });
}

Components integerClamp(Arguments in) {
    return combine(in,
                   [&](const auto& x) { return smaller(in, larger(in, x[0].asInt(), x[1].asInt()), x[2].asInt()); });
}

Components addWithCarry(Arguments in) {
    return twoResults(
        in, [](Int a, Int b) { return a + b; },
        [](Int a, Int b) { return select(lessUnsigned(a + b, a), Int(1), Int(0)); });
}

Components subtractWithBorrow(Arguments in) {
    return twoResults(
        in, [](Int a, Int b) { return a - b; },
        [](Int a, Int b) { return select(lessUnsigned(a, b), Int(1), Int(0)); });
}

Components multiplyExtended(Arguments in) {
    const auto high = [&](Int a, Int b) {
        const Int product = highProduct(a, b);
        if (!isSigned(in)) return product;
        const Int corrected = product - (shiftRightSigned(a, 31) & b);
        return corrected - (shiftRightSigned(b, 31) & a);
    };
    return twoResults(in, high, [](Int a, Int b) { return a * b; });
}

Components extractBits(Arguments in) {
    return combine(in, [&](const auto& x) {
        const Int count = x[2].asInt(), others = Int(32) - count, top = x[0].asInt() << (others - x[1].asInt());
        const Int field = isSigned(in) ? shiftRightSigned(top, others) : top >> others;
        return select(count == 0, Int(0), field);
    });
}

Components insertBits(Arguments in) {
    return combine(in, [](const auto& x) {
        const Int base = x[0].asInt(), offset = x[2].asInt(), count = x[3].asInt();
        const Int ones = Int(-1) >> (Int(32) - count), mask = select(count == 0, Int(0), ones) << offset;
        return base ^ ((base ^ x[1].asInt() << offset) & mask);
    });
}

Components reverseBits(Arguments in) {
    return combine(in, [](const auto& x) {
        Int bits = pickBytes(x[0].asInt(), {3, 2, 1, 0});
        for (const auto& [width, mask] : {std::pair{4, 0x0f0f0f0f}, {2, 0x33333333}, {1, 0x55555555}}) {
            const Int raised = (bits & mask) << width;
            bits = (bits >> width & mask) | raised;
        }
        return bits;
    });
}

Components countBits(Arguments in) {
    return combine(in, [](const auto& x) {
        const Int pairs = x[0].asInt() - (x[0].asInt() >> 1 & 0x55555555), lower = pairs & 0x33333333;
        const Int fours = lower + (pairs >> 2 & 0x33333333);
        return ((fours + (fours >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
    });
}

Components lowestBit(Arguments in) {
    return combine(in, [](const auto& x) { return highestSetBit(x[0].asInt() & -x[0].asInt()); });
}

Components highestBit(Arguments in) {
    return combine(in, [&](const auto& x) {
        const Int bits = x[0].asInt();
        return highestSetBit(isSigned(in) ? bits ^ shiftRightSigned(bits, 31) : bits);
    });
}

}  // namespace tessera::glsl::evaluators
