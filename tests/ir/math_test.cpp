// The error of each function against libm's doubles, and its special values.
#include "ir/math.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstdio>
#include <limits>

#include "ir/interpreter.h"
#include "support/float_mode.h"

namespace tessera::ir {
namespace {

constexpr unsigned kLanes = 16;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

using Generator = Float (*)(Float);

std::vector<float> applyTo(FunctionRef<Float(Float)> generate, std::vector<float> values) {
    Builder builder;
    storeLanes(parameter(0), generate(floatFromBits(loadLanes(parameter(0)))));
    const Interpreter interpreter(builder.finish(), kLanes);
    const size_t count = values.size();
    values.resize(count + kLanes);
    const FloatModeScope mode;
    for (size_t i = 0; i < count; i += kLanes) interpreter.run({&values[i]});
    values.resize(count);
    return values;
}

float at(Generator generate, float x) { return applyTo(generate, {x})[0]; }

float at(Float (*generate)(Float, Float), float x, float y) {
    return applyTo([&](Float value) { return generate(floatFromBits(load(parameter(0), At{4})), value); }, {y, x})[0];
}

struct Accuracy {
    const char* name;
    Generator generate;
    double (*exact)(double);
    double low, high;
    double error;  // relative to the result, or to `floor` if that is larger
    double floor = 1e-30;
};

const Accuracy kAccuracies[] = {
    {"sin", sin, std::sin, -100, 100, 1.5e-7, 1},
    {"sin near zero", sin, std::sin, -0.01, 0.01, 1e-7},
    {"sin far out", sin, std::sin, 1e4, 1e5, 2e-7, 1},
    {"cos", cos, std::cos, -100, 100, 2e-7, 1},
    {"tan", tan, std::tan, -1.57, 1.57, 4e-7},
    {"asin", asin, std::asin, -1, 1, 4e-7},
    {"acos", acos, std::acos, -1, 1, 3e-7},
    {"atan", atan, std::atan, -20, 20, 9e-7},
    {"sinh", sinh, std::sinh, -5, 5, 5e-7},
    {"cosh", cosh, std::cosh, -5, 5, 5e-7},
    {"tanh", tanh, std::tanh, -12, 12, 5e-7},
    {"asinh", asinh, std::asinh, -10, 10, 1e-6},
    {"acosh", acosh, std::acosh, 1.01, 1e4, 5e-7},
    {"atanh", atanh, std::atanh, -0.99, 0.99, 7e-7},
    {"exp2", exp2, std::exp2, -90, 127.9, 1.8e-7},
    {"exp", exp, std::exp, -10, 10, 7e-7},
    {"log2", log2, std::log2, 0.5, 2, 3e-7},
    {"log2 of large numbers", log2, std::log2, 2, 1e4, 1.5e-7},
    {"log", log, std::log, 1e-3, 100, 3e-7},
    {"inverseSqrt", inverseSqrt, [](double x) { return 1 / std::sqrt(x); }, 1e-3, 100, 1.2e-7},
    {"pow", [](Float x) { return pow(x, 2.2f); }, [](double x) { return std::pow(x, 2.2f); }, 0.01, 4, 1e-6},
    {"whole power", [](Float x) { return pow(x, 13.0f); }, [](double x) { return std::pow(x, 13); }, -2, 2, 7e-7},
    {"atan2", [](Float y) { return atan2(y, -1.5f); }, [](double y) { return std::atan2(y, -1.5); }, -9, 9, 5e-7},
};

TEST(Math, StaysWithinItsErrorBounds) {
    constexpr int kSteps = 20000;
    for (const Accuracy& row : kAccuracies) {
        std::vector<float> inputs;
        for (int i = 0; i <= kSteps; ++i)
            inputs.push_back(static_cast<float>(row.low + (row.high - row.low) * i / kSteps));
        const std::vector<float> results = applyTo(row.generate, inputs);
        double worst = 0;
        for (size_t i = 0; i < inputs.size(); ++i) {
            const double exact = row.exact(inputs[i]);
            ASSERT_FALSE(std::isnan(results[i])) << row.name << " of " << inputs[i];
            worst = std::max(worst, std::abs(results[i] - exact) / std::max(std::abs(exact), row.floor));
        }
        EXPECT_LE(worst, row.error) << row.name;
        std::printf("%-22s %g to %g: %.1e\n", row.name, row.low, row.high, worst);
    }
}

TEST(Math, IsExactAtSpecialValues) {
    const struct {
        Generator generate;
        float argument, result;
    } rows[] = {
        {sin, 0, 0},
        {sin, 1.57079637f, 1},
        {cos, 0, 1},
        {cos, 3.14159274f, -1},
        {acos, 1, 0},
        {acos, 1.0000001f, 0},
        {atan, 0, 0},
        {atan, kInfinity, 1.57079637f},
        {cosh, 0, 1},
        {tanh, 1e30f, 1},
        {tanh, -50, -1},
        {acosh, 1, 0},
        {exp2, 10, 1024},
        {exp2, 128, kInfinity},
        {exp2, -200, 0},
        {exp2, -kInfinity, 0},
        {exp, 0, 1},
        {log2, 1, 0},
        {log2, 0.125f, -3},
        {log2, 0, -kInfinity},
        {log2, kInfinity, kInfinity},
    };
    for (const auto& row : rows) EXPECT_EQ(at(row.generate, row.argument), row.result) << "row " << &row - rows;
    EXPECT_TRUE(std::isnan(at(log2, -1)));
    EXPECT_LE(std::abs(at(sin, 1e30f)), 1);
    EXPECT_EQ(at(pow, 0, 0.01f), 0);
    EXPECT_EQ(at(pow, 0, 0), 1);
    EXPECT_EQ(at(pow, 1, 1000), 1);
    EXPECT_EQ(at(pow, 2, 10), 1024);
    EXPECT_EQ(at(atan2, 0, 0), 0);
    EXPECT_EQ(at(atan2, -1, 0), -1.57079637f);
}

TEST(Math, NormalizesEveryFieldExactlyWithoutDividing) {
    for (uint32_t largest = 3; largest < 1 << 24; largest = 2 * largest + 1) {
        const Builder builder;
        const auto divisor = static_cast<float>(largest);
        const Instruction sum = builder[(toFloat(load(parameter(0), Int(0)) & largest) / divisor).id];
        ASSERT_EQ(sum.op, Op::Fma);
        const auto factorOf = [&](const Instruction& product) {
            return std::bit_cast<float>(builder[product.operands[1]].immediate);
        };
        const float high = factorOf(sum), low = factorOf(builder[sum.operands[2]]);
        size_t wrong = 0;
        for (uint32_t field = 0; field <= largest; ++field) {
            const auto value = static_cast<float>(field);
            wrong += std::fma(value, high, value * low) != value / divisor;
        }
        EXPECT_EQ(wrong, 0u) << largest;
    }
}

TEST(Math, ConvertsAndDividesIntegers) {
    const Builder builder;
    EXPECT_EQ(constantBits(unsignedToFloat(0xffffffffu)), std::bit_cast<uint32_t>(0x1p32f));
    EXPECT_EQ(constantBits(truncToUnsigned(3e9f)), 3000000000u);
    EXPECT_EQ(constantBits(divideSigned(-7, 2)), static_cast<uint32_t>(-3));
    EXPECT_EQ(constantBits(divideSigned(std::numeric_limits<int32_t>::min(), -2)), 1u << 30);
}

}  // namespace
}  // namespace tessera::ir
