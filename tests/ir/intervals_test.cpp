// An interval holds every value that the function computes from inputs within their own.
#include "ir/intervals.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "ir/interpreter.h"
#include "ir/math.h"
#include "ir/shader_ops.h"
#include "support/float_mode.h"

namespace tessera::ir {
namespace {

using Expression = Float (*)(Float, Float);

struct Outcome {
    float value, low, high;
    int32_t holds;
};

// For each input: its value, and then its limits.
using Operands = std::array<std::array<float, 3>, 2>;

class Bounded {
public:
    explicit Bounded(Expression expression) {
        Builder inner;
        output(0, expression(floatFromBits(input({0})), floatFromBits(input({1}))));
        const Function function = inner.finish();

        Builder outer;
        const auto given = [](size_t operand, size_t i) { return loadFloat(parameter(0), {12 * operand + 4 * i}); };
        const auto limits = [&](InputSlot slot) {
            return Interval::between(given(slot.component, 1), given(slot.component, 2));
        };
        const auto results = inlineOverIntervals(function, limits);
        if (results.empty() || !results[0]) return;
        store(parameter(1), expression(given(0, 0), given(1, 0)), {offsetof(Outcome, value)});
        store(parameter(1), results[0]->low, {offsetof(Outcome, low)});
        store(parameter(1), results[0]->high, {offsetof(Outcome, high)});
        store(parameter(1), select(results[0]->holds, Int(1), Int(0)), {offsetof(Outcome, holds)});
        interpreter_.emplace(outer.finish(), 4);
    }

    bool exists() const { return interpreter_.has_value(); }

    Outcome at(Operands operands) const {
        Outcome outcome = {};
        const FloatModeScope mode;
        interpreter_->run({&operands, &outcome});
        return outcome;
    }

private:
    std::optional<Interpreter> interpreter_;
};

TEST(Intervals, HoldWhatIsComputedWithinThem) {
    constexpr Expression kExpressions[] = {
        [](Float a, Float b) { return a + b; },
        [](Float a, Float b) { return a - b * 3.0f; },
        [](Float a, Float b) { return a * b * -0.7f; },
        [](Float a, Float b) { return a / b; },
        [](Float a, Float b) { return fma(a, b, -a); },
        [](Float a, Float b) { return min(abs(a), b) - max(a, -b); },
        [](Float a, Float b) { return sqrt(a) * floor(b) + ceil(a) * trunc(b) - roundEven(b); },
        [](Float a, Float b) { return select(a < b, a * a, b + 1.0f); },
    };
    std::mt19937 random(7);
    const auto number = [&] {
        const int exponent =
            random() % 8 == 0 ? static_cast<int>(random() % 260) - 132 : static_cast<int>(random() % 5);
        return random() % 16 == 0 ? 0 : std::ldexp(std::uniform_real_distribution<float>(-1, 1)(random), exponent);
    };
    for (const Expression expression : kExpressions) {
        const Bounded bounded(expression);
        ASSERT_TRUE(bounded.exists());
        int held = 0;
        for (int trial = 0; trial < 2000; ++trial) {
            Operands operands;
            for (auto& operand : operands) {
                std::array<float, 3> sorted = {number(), number(), number()};
                std::ranges::sort(sorted);
                operand = {sorted[random() % 3], sorted[0], sorted[2]};
            }
            const Outcome outcome = bounded.at(operands);
            held += outcome.holds;
            if (outcome.holds == 0) continue;
            const FloatModeScope mode;
            ASSERT_TRUE(outcome.low <= outcome.value && outcome.value <= outcome.high) << "trial " << trial;
        }
        EXPECT_GT(held, 100);
    }
}

TEST(Intervals, AreTightForALinearFunction) {
    const Outcome outcome = Bounded([](Float a, Float b) { return fma(a, -2.0f, b); }).at({{{1, 1, 3}, {5, 5, 6}}});
    EXPECT_EQ(outcome.holds, 1);
    EXPECT_EQ(outcome.low, -1);
    EXPECT_EQ(outcome.high, 4);
}

TEST(Intervals, DoNotHoldWhereAValueMayNotBeFinite) {
    constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
    EXPECT_EQ(Bounded([](Float a, Float b) { return a / b; }).at({{{1, 1, 2}, {1, -1, 1}}}).holds, 0);
    EXPECT_EQ(Bounded([](Float a, Float b) { return min(sqrt(a), b); }).at({{{1, -1, 2}, {1, 1, 1}}}).holds, 0);
    EXPECT_EQ(Bounded([](Float a, Float b) { return min(a * a, b); }).at({{{1, 1, 1e30f}, {1, 1, 1}}}).holds, 0);
    EXPECT_EQ(Bounded([](Float a, Float b) { return max(a, b); }).at({{{1, 1, kNan}, {1, 1, 1}}}).holds, 0);
}

TEST(Intervals, AreAbsentWhereNoRuleApplies) {
    EXPECT_FALSE(Bounded([](Float a, Float b) { return floatFromBits(bitsOf(a) ^ bitsOf(b)) + 1.0f; }).exists());
    EXPECT_FALSE(Bounded([](Float a, Float b) {
                     const Variable<Float> result(a);
                     when(a < b, [&] { result.set(b); });
                     return result.get();
                 }).exists());
}

}  // namespace
}  // namespace tessera::ir
