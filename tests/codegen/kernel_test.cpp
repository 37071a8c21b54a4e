// Kernels with known answers, on every target.
#include <gtest/gtest.h>

#include <pthread.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <functional>
#include <numeric>
#include <random>
#include <thread>

#include "codegen/compile.h"
#include "ir/doubles.h"
#include "support/float_mode.h"

namespace tessera::codegen {
namespace {

using namespace ir;

class EveryTarget : public testing::TestWithParam<const Target*> {
protected:
    // Applies the rule to pairs of inputs, whose count is a multiple of the lanes.
    std::vector<uint32_t> apply(const std::vector<uint32_t>& first, const std::vector<uint32_t>& second,
                                FunctionRef<Int(Int, Int)> rule) {
        Builder builder;
        forRange(0, 4 * static_cast<uint32_t>(first.size()), 4 * GetParam()->lanes(), [&](Int bytes) {
            storeLanes(parameter(2) + bytes, rule(loadLanes(parameter(0) + bytes), loadLanes(parameter(1) + bytes)));
        });
        kernel_ = GetParam()->compile(builder.finish());
        std::vector<uint32_t> results(first.size());
        const FloatModeScope mode;
        kernel_->run(first.data(), second.data(), results.data());
        return results;
    }

    const std::vector<uint32_t> counting_ = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    std::unique_ptr<Kernel> kernel_;
};

INSTANTIATE_TEST_SUITE_P(Kernels, EveryTarget, testing::ValuesIn(availableTargets()),
                         [](const auto& each) { return std::string(each.param->name()); });

TEST_P(EveryTarget, LanesLeaveALoopOneByOne) {
    const std::vector<uint32_t> collatzSteps = {0, 1, 7, 2, 5, 8, 16, 3, 19, 6, 14, 9, 9, 17, 17, 4};
    EXPECT_EQ(collatzSteps, apply(counting_, counting_, [](Int start, Int) {
                  const Variable<Int> number(start), steps;
                  loop([&](Region self) {
                      const Int n = number.get();
                      self.exitIf(n == 1);
                      when((n & 1) == 0, [&] { number.set(n >> 1); }, [&] { number.set(n * 3 + 1); });
                      steps.set(steps.get() + 1);
                  });
                  return steps.get();
              }));
}

TEST_P(EveryTarget, ADerivativeInAnArmSeesTheWholeQuad) {
    const std::vector<uint32_t> expected = {8, 0, 0, 0, 24, 0, 0, 0, 40, 0, 0, 0, 56, 0, 0, 0};
    EXPECT_EQ(expected, apply(counting_, std::vector<uint32_t>(16), [](Int number, Int) {
                  const Variable<Int> slope;
                  when((number & 3) == 1, [&] {
                      const Variable<Float> square(toFloat(number * number));
                      store(parameter(1), Int(0));  // keeps the arm from becoming a select
                      slope.set(truncToInt(ddx(square.get())));
                  });
                  return slope.get();
              }));
}

TEST_P(EveryTarget, DivisionIsExact) {
    std::mt19937 random(1);
    std::vector<uint32_t> dividends(1 << 17), divisors(dividends.size()), quotients(dividends.size());
    for (size_t i = 0; i < dividends.size(); ++i) {
        const auto divisor = static_cast<uint32_t>(uint64_t{random()} >> i % 33);
        const auto any = static_cast<uint32_t>(i % 7 == 0 ? ~0u : random() >> (i % 5 == 0 ? i % 31 : 0));
        divisors[i] = divisor;
        dividends[i] = i % 4 == 0 || divisor == 0 ? any : any / divisor * divisor - i % 2;
        quotients[i] = divisor != 0 ? dividends[i] / divisor : ~0u;
    }
    EXPECT_TRUE(apply(dividends, divisors, &divideUnsigned) == quotients);
}

TEST_P(EveryTarget, ALargeArrayStartsAsZerosAndIgnoresWhatIsOutOfRange) {
    constexpr uint32_t kLength = 100000;
    std::vector<uint32_t> indices(16, kLength - 1), expected = counting_;
    indices[3] = kLength;
    indices[5] = ~0u;
    expected[3] = expected[5] = 0;
    EXPECT_EQ(expected, apply(indices, counting_, [&](Int index, Int value) {
                  Builder& builder = Builder::current();
                  const Value array = builder.emit({.op = Op::Array, .immediate = kLength});
                  const Int before = as<Int>(builder.emit(Op::GetElement, array, index.id));
                  builder.emit(Op::SetElement, array, index.id, value.id);
                  return before + as<Int>(builder.emit(Op::GetElement, array, index.id));
              }));
}

TEST_P(EveryTarget, OnlyActiveLanesStore) {
    std::vector<uint32_t> words(2 + kMaxLanes);
    Builder builder;
    const Int lane = laneIndex();
    when((lane == 1) | (lane == 2), [&] {
        store(parameter(0), lane + 10);
        store(parameter(0), lane * 4, lane + 20, {8});
        when(lane == 3, [&] { store(parameter(0), Int(30), {4}); });
    });
    GetParam()->compile(builder.finish())->run(words.data(), nullptr);
    std::vector<uint32_t> expected = {12, 0, 0, 21, 22};
    expected.resize(words.size());
    EXPECT_EQ(words, expected);
}

TEST_P(EveryTarget, ThreadsThatShareACounterEachTakeOtherNumbers) {
    constexpr uint32_t kThreads = 3, kEach = 1 << 14;
    Builder builder;
    forRange(0, 4 * kEach, 4 * GetParam()->lanes(), [&](Int bytes) {
        const Int number = atomic(AtomicOp::Add, parameter(0), 0, 1);
        atomic(AtomicOp::UMax, parameter(0), 4, number);
        atomic(AtomicOp::Xor, parameter(0), 8, number + 1);
        storeLanes(parameter(1) + bytes, number);
    });
    const auto kernel = GetParam()->compile(builder.finish());
    std::array<uint32_t, 3> shared = {};
    std::vector<uint32_t> taken(size_t{kThreads} * kEach), all(taken.size());
    {
        std::vector<std::jthread> threads;
        for (size_t i = 0; i < kThreads; ++i)
            threads.emplace_back([&, i] { kernel->run(shared.data(), &taken[i * kEach]); });
    }
    std::ranges::sort(taken);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_TRUE(taken == all);
    EXPECT_EQ(shared, (std::array{kThreads * kEach, kThreads * kEach - 1, kThreads * kEach}));
}

TEST_P(EveryTarget, DoublesKeepTheirPrecisionWhetherFoldedOrComputed) {
    const auto rule = [](Int number) {
        const Double third = toDouble(-number) / doubleConstant(3), root = sqrt(unsignedToDouble(number));
        const Double sum = fma(third, root, toDouble(toFloat(number)));
        return sum.low ^ sum.high ^ truncToInt(third);
    };
    std::vector<uint32_t> expected;
    for (const uint32_t number : counting_) {
        const double real = number;
        const auto sum = std::bit_cast<uint64_t>(std::fma(-real / 3, std::sqrt(real), real));
        expected.push_back(static_cast<uint32_t>(sum ^ sum >> 32) ^ -(number / 3));
        const Builder builder;
        EXPECT_EQ(constantBits(rule(number)), expected.back());
    }
    EXPECT_EQ(expected, apply(counting_, counting_, [&](Int number, Int) { return rule(number); }));
}

TEST_P(EveryTarget, PointersPassThroughVariablesAndMemory) {
    const uint32_t words[] = {10, 20, 30, 40};
    const uint32_t* cells[] = {words, nullptr};
    const uint32_t count = 3;
    Builder builder;
    const Variable<Pointer> cursor(loadPointer(parameter(0)));
    forRange(0, load(parameter(1)), 1, [&](Int) { cursor.set(cursor.get() + 4); });
    store(parameter(0), cursor.get(), {sizeof(void*)});
    GetParam()->compile(builder.finish())->run(static_cast<void*>(cells), &count);
    EXPECT_EQ(cells[1], words + 3);
}

TEST_P(EveryTarget, CompilesALongAndDeepFunctionOnASmallStack) {
    constexpr uint32_t kDepth = 200, kLength = 20000;
    std::function<void()> check = [&] {
        std::vector<uint32_t> expected = counting_;
        for (uint32_t& number : expected)
            number = std::min(number * 20, kDepth) + (number + 1) * (kLength * (kLength - 1) / 2);
        EXPECT_EQ(expected, apply(counting_, counting_, [&](Int number, Int) {
                      Builder& builder = Builder::current();
                      std::vector<Int> terms;
                      for (uint32_t i = 0; i < kLength; ++i) terms.push_back((number + 1) * i);
                      const Variable<Int> depth;
                      for (uint32_t i = 0; i < kDepth; ++i) {
                          builder.emit(Op::If, (Int(i) < number * 20).id);
                          depth.set(depth.get() + 1);
                      }
                      for (uint32_t i = 0; i < kDepth; ++i) builder.emit(Op::End);
                      return std::accumulate(terms.begin(), terms.end(), depth.get());
                  }));
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    const auto start = [](void* work) -> void* {
        (*static_cast<std::function<void()>*>(work))();
        return nullptr;
    };
    pthread_t thread;
    ASSERT_EQ(pthread_create(&thread, &attributes, start, &check), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

TEST_P(EveryTarget, NoMemoryIsWritableAndExecutable) {
    EXPECT_EQ(apply(counting_, counting_, [](Int a, Int) { return a; }), counting_);
    std::ifstream maps("/proc/self/maps");
    ASSERT_TRUE(maps);
    for (std::string line; std::getline(maps, line);) EXPECT_EQ(line.find(" rwx"), line.npos) << line;
}

TEST(Targets, AreFoundByName) {
    EXPECT_EQ(findTarget("interp"), availableTargets().back());
    EXPECT_EQ(findTarget("vax"), nullptr);
}

}  // namespace
}  // namespace tessera::codegen
