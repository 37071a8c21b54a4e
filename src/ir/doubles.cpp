// Doubles as pairs of words. Each operation joins its operands and splits its result, and the builder folds away the
// splits and joins between two operations.
#include "ir/doubles.h"

#include <bit>
#include <initializer_list>

namespace tessera::ir {
namespace {

constexpr uint32_t kSignOfHigh = 0x80000000;
// Between 2^52 and 2^53 the low word of a double counts in ones, which converts integers both ways.
constexpr double kCountsInOnes = 0x1p52;

Value onDoubles(Op op, std::initializer_list<Double> operands, uint32_t immediate = 0) {
    Builder& builder = Builder::current();
    Instruction instruction = {.op = op, .immediate = immediate};
    auto next = instruction.operands.begin();
    for (const Double& operand : operands) *next++ = builder.emit(Op::MakeDouble, operand.low.id, operand.high.id);
    return builder.emit(instruction);
}

Double wordsOf(Value wide) {
    const auto word = [&](uint32_t index) {
        return as<Int>(
            Builder::current().emit({Op::DoubleWord, Type::Word, index, {wide, kNoValue, kNoValue, kNoValue}}));
    };
    return {word(0), word(1)};
}

Double toWhole(Double a, Rounding rounding) {
    return wordsOf(onDoubles(Op::DRound, {a}, static_cast<uint32_t>(rounding)));
}

// The word as an unsigned number, less the bias.
Double fromBiased(Int word, double bias) {
    const Double shifted = {word, doubleConstant(kCountsInOnes).high};
    return shifted - doubleConstant(kCountsInOnes + bias);
}

}  // namespace

Double doubleConstant(double value) {
    const auto wide = std::bit_cast<uint64_t>(value);
    return {static_cast<uint32_t>(wide), static_cast<uint32_t>(wide >> 32)};
}

Double operator+(Double a, Double b) { return wordsOf(onDoubles(Op::DAdd, {a, b})); }
Double operator-(Double a, Double b) { return wordsOf(onDoubles(Op::DSub, {a, b})); }
Double operator*(Double a, Double b) { return wordsOf(onDoubles(Op::DMul, {a, b})); }
Double operator/(Double a, Double b) { return wordsOf(onDoubles(Op::DDiv, {a, b})); }
Double operator-(Double a) { return {a.low, a.high ^ kSignOfHigh}; }
Double fma(Double a, Double b, Double c) { return wordsOf(onDoubles(Op::DFma, {a, b, c})); }
Double min(Double a, Double b) { return select(a < b, a, b); }
Double max(Double a, Double b) { return select(a > b, a, b); }
Double abs(Double a) { return {a.low, a.high & ~kSignOfHigh}; }
Double sqrt(Double a) { return wordsOf(onDoubles(Op::DSqrt, {a})); }
Double floor(Double a) { return toWhole(a, Rounding::Down); }
Double ceil(Double a) { return toWhole(a, Rounding::Up); }
Double trunc(Double a) { return toWhole(a, Rounding::TowardZero); }
Double roundEven(Double a) { return toWhole(a, Rounding::NearestEven); }
Bool operator<(Double a, Double b) { return as<Bool>(onDoubles(Op::DLess, {a, b})); }
Bool operator<=(Double a, Double b) { return as<Bool>(onDoubles(Op::DLessEqual, {a, b})); }
Bool operator>(Double a, Double b) { return b < a; }
Bool operator>=(Double a, Double b) { return b <= a; }
Bool operator==(Double a, Double b) { return as<Bool>(onDoubles(Op::DEqual, {a, b})); }
Bool operator!=(Double a, Double b) { return !(a == b); }

Double select(Bool condition, Double a, Double b) {
    return {select(condition, a.low, b.low), select(condition, a.high, b.high)};
}

Double toDouble(Float a) { return wordsOf(Builder::current().emit(Op::FloatToDouble, a.id)); }
Double toDouble(Int a) { return fromBiased(a ^ kSignOfHigh, 0x1p31); }
Double unsignedToDouble(Int a) { return fromBiased(a, 0); }

Float toFloat(Double a) {
    const Float narrow = as<Float>(onDoubles(Op::DoubleToFloat, {a})), nan = floatFromBits(0x7fc00000);
    return select(narrow == narrow, narrow, nan);  // NOLINT(misc-redundant-expression)
}

Int truncToUnsigned(Double a) {
    const Double whole = trunc(a);
    return (whole + doubleConstant(1.5 * kCountsInOnes)).low;
}

Int truncToInt(Double a) {
    const Int wrapped = truncToUnsigned(a), least = INT32_MIN;
    const Double magnitude = abs(a);
    return select(magnitude < doubleConstant(0x1p31), wrapped, least);
}

}  // namespace tessera::ir
