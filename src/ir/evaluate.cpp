// The meaning of the lane-wise operations.
#include "ir/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/float_mode.h"
#include "support/half.h"

namespace tessera::ir {
namespace {

constexpr uint32_t kSign = 0x80000000, kExponent = 0x7f800000;

// Flushes by hand, since selections and library roundings do not obey the processor's mode.
[[gnu::always_inline]] inline float real(uint32_t word) {
    const uint32_t flushed = (word & kExponent) != 0 ? word : word & kSign;
    return __builtin_bit_cast(float, flushed);
}
[[gnu::always_inline]] inline uint32_t bits(float value) { return __builtin_bit_cast(uint32_t, value); }
[[gnu::always_inline]] inline int32_t integer(uint32_t word) { return static_cast<int32_t>(word); }

uint32_t toInteger(float value) {
    return value >= -0x1p31f && value < 0x1p31f ? static_cast<uint32_t>(static_cast<int32_t>(value)) : kSign;
}

uint32_t pickBytes(uint32_t word, uint32_t sources) {
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        const uint32_t source = sources >> shift & 0xff;
        if (source < 4) result |= (word >> 8 * source & 0xff) << shift;
    }
    return result;
}

// Applies `rule` to each pair of unsigned fields.
template <unsigned kWidth, class Rule>
uint32_t fields(uint32_t a, uint32_t b, Rule rule) {
    constexpr uint32_t kMask = (1u << kWidth) - 1;
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += kWidth) {
        result |= (static_cast<uint32_t>(rule(a >> shift & kMask, b >> shift & kMask)) & kMask) << shift;
    }
    return result;
}

int32_t product16(uint32_t a, uint32_t b) { return static_cast<int16_t>(a) * static_cast<int16_t>(b); }
uint32_t sumOfProducts(uint32_t a, uint32_t b) {
    return static_cast<uint32_t>(product16(a, b)) + static_cast<uint32_t>(product16(a >> 16, b >> 16));
}

uint64_t flushedDouble(uint64_t wide) { return wide << 1 >> 53 != 0 ? wide : wide >> 63 << 63; }
uint64_t doubleBits(double value) {
    return std::isnan(value) ? kDoubleNan : flushedDouble(std::bit_cast<uint64_t>(value));
}

double rounded(double value, Rounding rounding) {
    switch (rounding) {
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    case Rounding::TowardZero: return std::trunc(value);
    default: return std::rint(value);
    }
}

}  // namespace

void evaluate(const Instruction& instruction, unsigned lanes, uint32_t* result, const uint32_t* first,
              const uint32_t* second, const uint32_t* third) {
    using W = uint32_t;
    const auto unary = [&](auto rule) {
        for (unsigned i = 0; i < lanes; ++i) result[i] = rule(first[i]);
    };
    const auto binary = [&](auto rule) {
        for (unsigned i = 0; i < lanes; ++i) result[i] = rule(first[i], second[i]);
    };
    const auto ternary = [&](auto rule) {
        for (unsigned i = 0; i < lanes; ++i) result[i] = rule(first[i], second[i], third[i]);
    };
    const auto halves = [&](auto rule) { binary([=](W a, W b) { return fields<16>(a, b, rule); }); };
    const auto bytes = [&](auto rule) { binary([=](W a, W b) { return fields<8>(a, b, rule); }); };

    switch (instruction.op) {
    case Op::FAdd: return binary([](W a, W b) { return bits(real(a) + real(b)); });
    case Op::FSub: return binary([](W a, W b) { return bits(real(a) - real(b)); });
    case Op::FMul: return binary([](W a, W b) { return bits(real(a) * real(b)); });
    case Op::FDiv: return binary([](W a, W b) { return bits(real(a) / real(b)); });
    case Op::Fma: return ternary([](W a, W b, W c) { return bits(real(bits(std::fma(real(a), real(b), real(c))))); });
    case Op::FMin: return binary([](W a, W b) { return bits(real(a) < real(b) ? real(a) : real(b)); });
    case Op::FMax: return binary([](W a, W b) { return bits(real(a) > real(b) ? real(a) : real(b)); });
    case Op::FNeg: return unary([](W a) { return a ^ kSign; });
    case Op::FAbs: return unary([](W a) { return a & ~kSign; });
    case Op::Sqrt: return unary([](W a) { return bits(std::sqrt(real(a))); });
    case Op::Floor: return unary([](W a) { return bits(std::floor(real(a))); });
    case Op::Ceil: return unary([](W a) { return bits(std::ceil(real(a))); });
    case Op::Trunc: return unary([](W a) { return bits(std::trunc(real(a))); });
    case Op::RoundEven: return unary([](W a) { return bits(std::rint(real(a))); });
    case Op::FLess: return binary([](W a, W b) { return real(a) < real(b); });
    case Op::FLessEqual: return binary([](W a, W b) { return real(a) <= real(b); });
    case Op::FEqual: return binary([](W a, W b) { return real(a) == real(b); });
    case Op::FNotEqual: return binary([](W a, W b) { return real(a) != real(b); });

    case Op::TruncToInt: return unary([](W a) { return toInteger(real(a)); });
    case Op::RoundToInt: return unary([](W a) { return toInteger(std::rint(real(a))); });
    case Op::IntToFloat: return unary([](W a) { return bits(static_cast<float>(integer(a))); });
    case Op::HalfToFloat: return unary([](W a) { return bits(tessera::halfToFloat(a)); });
    case Op::FloatToHalf: return unary([](W a) { return tessera::floatToHalf(real(a)); });

    case Op::IAdd: return binary([](W a, W b) { return a + b; });
    case Op::ISub: return binary([](W a, W b) { return a - b; });
    case Op::IMul: return binary([](W a, W b) { return a * b; });
    case Op::UDiv: return binary([](W a, W b) { return b != 0 ? a / b : ~0u; });
    case Op::IMin: return binary([](W a, W b) { return integer(a) < integer(b) ? a : b; });
    case Op::IMax: return binary([](W a, W b) { return integer(a) > integer(b) ? a : b; });
    case Op::UMin: return binary([](W a, W b) { return a < b ? a : b; });
    case Op::UMax: return binary([](W a, W b) { return a > b ? a : b; });
    case Op::ShiftLeft: return binary([](W a, W b) { return a << (b & 31); });
    case Op::ShiftRight: return binary([](W a, W b) { return a >> (b & 31); });
    case Op::ShiftRightSigned: return binary([](W a, W b) { return static_cast<W>(integer(a) >> (b & 31)); });
    case Op::IEqual: return binary([](W a, W b) { return a == b; });
    case Op::ILess: return binary([](W a, W b) { return integer(a) < integer(b); });
    case Op::ULess: return binary([](W a, W b) { return a < b; });
    case Op::And: return binary([](W a, W b) { return a & b; });
    case Op::Or: return binary([](W a, W b) { return a | b; });
    case Op::Xor: return binary([](W a, W b) { return a ^ b; });
    case Op::Not: return unary([ones = instruction.type == Type::Bool ? 1u : ~0u](W a) { return a ^ ones; });
    case Op::Select: return ternary([](W a, W b, W c) { return a != 0 ? b : c; });

    case Op::Add16: return halves([](W a, W b) { return a + b; });
    case Op::Sub16: return halves([](W a, W b) { return a - b; });
    case Op::Mul16: return halves([](W a, W b) { return a * b; });
    case Op::MulHigh16: return halves([](W a, W b) { return a * b >> 16; });
    case Op::MulRound16: return halves([](W a, W b) { return (product16(a, b) + 0x4000) >> 15; });
    case Op::Dot16: return binary(sumOfProducts);
    case Op::AddSaturate8: return bytes([](W a, W b) { return std::min(a + b, 255u); });
    case Op::SubSaturate8: return bytes([](W a, W b) { return a > b ? a - b : 0; });
    case Op::PickBytes: return unary([&](W a) { return pickBytes(a, instruction.immediate); });
    default: return;
    }
}

uint32_t evaluateConstant(const Instruction& instruction, std::array<uint32_t, 3> operands) {
    // Through a volatile pointer, so that the compiler cannot move the arithmetic out of the scope.
    static auto* volatile const opaque = &evaluate;
    const FloatModeScope mode;
    uint32_t result = 0;
    opaque(instruction, 1, &result, &operands[0], &operands[1], &operands[2]);
    return result;
}

uint64_t evaluateDouble(const Instruction& instruction, std::array<uint64_t, 3> operands) {
    const auto operand = [&](size_t i) { return std::bit_cast<double>(flushedDouble(operands[i])); };
    const double a = operand(0), b = operand(1), c = operand(2);
    switch (instruction.op) {
    case Op::MakeDouble: return operands[1] << 32 | operands[0];
    case Op::DoubleWord: return static_cast<uint32_t>(operands[0] >> 32 * instruction.immediate);
    case Op::DAdd: return doubleBits(a + b);
    case Op::DSub: return doubleBits(a - b);
    case Op::DMul: return doubleBits(a * b);
    case Op::DDiv: return doubleBits(a / b);
    case Op::DFma: return doubleBits(std::fma(a, b, c));
    case Op::DSqrt: return doubleBits(std::sqrt(a));
    case Op::DRound: return doubleBits(rounded(a, static_cast<Rounding>(instruction.immediate)));
    case Op::DLess: return a < b;
    case Op::DLessEqual: return a <= b;
    case Op::DEqual: return a == b;
    case Op::FloatToDouble: return doubleBits(real(static_cast<uint32_t>(operands[0])));
    default: return bits(real(bits(static_cast<float>(a))));
    }
}

uint64_t evaluateConstantDouble(const Instruction& instruction, std::array<uint64_t, 3> operands) {
    static auto* volatile const opaque = &evaluateDouble;
    const FloatModeScope mode;
    return opaque(instruction, operands);
}

uint32_t evaluateAtomic(AtomicOp op, uint32_t old, uint32_t operand, uint32_t expected) {
    switch (op) {
    case AtomicOp::Add: return old + operand;
    case AtomicOp::IMin: return integer(old) < integer(operand) ? old : operand;
    case AtomicOp::IMax: return integer(old) > integer(operand) ? old : operand;
    case AtomicOp::UMin: return std::min(old, operand);
    case AtomicOp::UMax: return std::max(old, operand);
    case AtomicOp::And: return old & operand;
    case AtomicOp::Or: return old | operand;
    case AtomicOp::Xor: return old ^ operand;
    case AtomicOp::Exchange: return operand;
    default: return old == expected ? operand : old;
    }
}

}  // namespace tessera::ir
