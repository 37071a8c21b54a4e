// The PTX target against the interpreter, bit for bit, on whatever libcuda.so.1 is found: a GPU's or the emulator.
// --gtest_repeat=N goes on to further seeds, and --gtest_random_seed=N starts at later ones.
#include "codegen/ptx/ptx.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>
#include <random>

#include "codegen/interpreter_target.h"
#include "codegen/random_program.h"
#include "devices/cuda/runtime/driver.h"
#include "ir/evaluate.h"
#include "ir/op_info.h"
#include "ir/optimize.h"
#include "ir/text.h"
#include "support/float_mode.h"
#include "support/text.h"

namespace tessera::codegen::ptx {
namespace {

using namespace ir;
using Words = std::vector<uint32_t>;

constexpr uint32_t kSeedsPerRun = 200;

std::string kernelText(const Function& function, unsigned pointers) {
    return emit(function, {.pointers = std::vector<PointerParameter>(pointers), .kernelThreads = kLanes});
}

std::string differences(const RandomProgramMemory& actual, const RandomProgramMemory& expected) {
    std::string list;
    const auto compare = [&](const char* name, std::span<const uint32_t> got, std::span<const uint32_t> wanted) {
        for (size_t i = 0; i < got.size() && list.size() < 500; ++i)
            if (got[i] != wanted[i])
                list += text(", {} offset {} is {:#x} and not {:#x}", name, 4 * i, got[i], wanted[i]);
    };
    compare("scratch", actual.scratch, expected.scratch);
    compare("output", actual.output, expected.output);
    return list;
}

class Ptx : public testing::Test {
protected:
    void SetUp() override {
        if (cuda::gpuCount() == 0) GTEST_SKIP() << "no GPU";
        static const cuda::Gpu kGpu(0);
        scope_.emplace(kGpu);
    }

    // Runs a warp in each block. The kernel's parameters point to these offsets of the memory.
    static void run(const std::string& ptx, const char* name, void* memory, size_t bytes,
                    std::array<size_t, 3> offsets = {}, unsigned blocks = 1) {
        const cuda::Module module(std::string(kModuleHeader) + ptx);
        const cuda::DeviceMemory copy(bytes);
        const cuda::Stream stream;
        const cuda::Address base = copy.address();
        stream.upload(base, memory, bytes);
        stream.launch(module.kernel(name), {blocks}, kLanes, base + offsets[0], base + offsets[1], base + offsets[2]);
        stream.download(memory, base, bytes);
        stream.finish();
    }

    static void run(Builder& builder, Words& words, unsigned blocks = 1) {
        const Function function = builder.finish();
        run(kernelText(function, 1), function.name.c_str(), words.data(), 4 * words.size(), {}, blocks);
    }

private:
    std::optional<cuda::Gpu::Scope> scope_;
};

TEST_F(Ptx, RandomProgramsGiveTheInterpretersBits) {
    static uint32_t seed = GTEST_FLAG_GET(random_seed) * kSeedsPerRun;
    for (const uint32_t end = seed + kSeedsPerRun; seed < end; ++seed) {
        const Function program = randomProgram(seed, kLanes, Lanes::Interacting);
        RandomProgramMemory expected(seed), actual(seed);
        {
            const FloatModeScope mode;
            InterpreterTarget(kLanes).compile(program)->run(expected.input.data(), expected.scratch.data(),
                                                            expected.output.data());
        }
        run(kernelText(program, 3), "random", &actual, sizeof(actual),
            {0, offsetof(RandomProgramMemory, scratch), offsetof(RandomProgramMemory, output)});
        EXPECT_TRUE(actual == expected) << "seed " << seed << differences(actual, expected) << "\n"
                                        << print(optimize(program));
    }
}

// Random programs hide the signs of zeros and what becomes of denormals.
TEST_F(Ptx, FloatOperationsAreExactAtTheEdges) {
    Words values = {0,          1,          0x007fffff, 0x01000000, 0x33000000, 0x387fe000,
                    0x3f000000, 0x3f800000, 0x3fc00000, 0x40200000, 0x477ff000, 0x4effffff,
                    0x4f000000, 0x7e7fffff, 0x7f7fffff, 0x7f800000, 0x7fc00000};
    for (size_t i = 0, count = values.size(); i < count; ++i) values.push_back(values[i] | 0x80000000);
    for (std::mt19937 random; values.size() < 64;) values.push_back(static_cast<uint32_t>(random()));
    const auto count = static_cast<uint32_t>(values.size());
    const auto isNan = [](uint32_t word) { return word << 1 > 0xff000000; };
    // The second operand comes from memory, and then is each of these constants.
    const std::optional<uint32_t> seconds[] = {std::nullopt, 0, 0x80000000, 0x3f800000, 0x7fc00000};

    for (auto op = Op::FAdd; op <= Op::FloatToHalf; op = static_cast<Op>(static_cast<int>(op) + 1)) {
        const size_t arity = info(op).operands.size();
        for (const auto second : std::span(seconds).first(op >= Op::FMin && arity == 2 ? std::size(seconds) : 1)) {
            Builder builder("edges");
            const Int index = special(Special::BlockX) * kLanes + laneIndex();
            const Int a = load(parameter(0), (index & (count - 1)) * 4),
                      b = second ? *second : load(parameter(0), (index >> 6) * 4);
            const Value result = builder.emit(op, a.id, arity > 1 ? b.id : kNoValue, arity > 2 ? a.id : kNoValue);
            store(parameter(0), index * 4,
                  info(op).result == 'b' ? select(as<Bool>(result), Int(1), Int(0)) : as<Int>(result),
                  {4 * size_t{count}});
            Words words = values;
            words.resize(count + count * count);
            run(builder, words, count * count / kLanes);

            for (uint32_t i = 0; i < count * count; ++i) {
                const uint32_t x = values[i % count], y = second.value_or(values[i / count]), actual = words[count + i];
                const uint32_t expected = evaluateConstant({.op = op}, {x, y, x});
                const bool givesFloat = hasTrait(op, trait::kReal) || op == Op::HalfToFloat;
                if (givesFloat && isNan(expected) && isNan(actual)) continue;
                if (op == Op::FloatToHalf && isNan(x) && (actual & 0x7fff) > 0x7c00) continue;
                if (givesFloat && ((expected | actual) & 0x7fffffff) == 0x00800000) continue;  // outside the promise
                ASSERT_EQ(actual, expected) << text("{} {:#x} {:#x}", info(op).name, x, y);
            }
        }
    }
}

// It has a way of its own.
TEST_F(Ptx, DividesWhatIsOftenZero) {
    const Words values = {0,          0x80000000, 1,          0x00800001, 0x3fc00000, 0xc0400000,
                          0x7f7fffff, 0xff7fffff, 0x7f800000, 0xff800000, 0x7fc00000};
    Words words;
    for (const uint32_t a : values)
        for (const uint32_t b : values) words.insert(words.end(), {a, b});
    const auto blocks = static_cast<uint32_t>(words.size() / 2 / kLanes + 1);
    words.resize(size_t{2} * blocks * kLanes);
    const Words operands = words;

    Builder builder("division");
    const Int offset = (special(Special::BlockX) * kLanes + laneIndex()) * 8;
    const Int a = load(parameter(0), offset), b = load(parameter(0), offset, {4});
    store(parameter(0), offset, bitsOf(select(a == 7, Float(0.0f), floatFromBits(a)) / floatFromBits(b)), {});
    run(builder, words, blocks);
    const auto withOneNan = [](uint32_t word) { return word << 1 > 0xff000000 ? ~0u : word; };
    for (size_t i = 0; i < words.size(); i += 2)
        EXPECT_EQ(withOneNan(words[i]), withOneNan(evaluateConstant({.op = Op::FDiv}, {operands[i], operands[i + 1]})))
            << text("{:#x} / {:#x}", operands[i], operands[i + 1]);
}

TEST_F(Ptx, LanesFollowPointersOfTheirOwn) {
    Builder builder("own");
    const Pointer own = parameter(0) + laneIndex() * 4;
    const Variable<Int> sum;
    forRange(0, load(own), 1, [&](Int i) { sum.set(sum.get() + i); });
    store(own, sum.get());
    Words words(kLanes);
    for (uint32_t lane = 0; lane < kLanes; ++lane) words[lane] = lane;
    run(builder, words);
    for (uint32_t lane = 0; lane < kLanes; ++lane) EXPECT_EQ(words[lane], lane * (lane - 1) / 2);
}

TEST_F(Ptx, ALoopSeesAPolledFlag) {
    Builder builder("polls");
    const Variable<Int> iterations;
    loop([&](Region self) {
        self.exitIf(load(parameter(0), {.memory = ir::Memory::Polled}) < 0);
        iterations.set(iterations.get() + 1);
    });
    store(parameter(0), select(iterations.get() < 2000, Int(7), Int(8)), {4});
    Words words = {0x80000005, 0};
    run(builder, words);
    EXPECT_EQ(words[1], 7u);
}

TEST_F(Ptx, AFunctionTakesAndGivesWordsInRegisters) {
    Builder builder("callee");
    output(0, input(0) * input(1));
    when((input(0) & 1) != 0, [] { output(1, load(parameter(0), {.offset = 8 * kLanes})); });
    const std::string caller = R"(
        .visible .entry caller(.param .b64 memory) {
            .reg .b32 %r<3>;
            .reg .b64 %d<2>;
            .param .b64 pointer;
            .param .align 4 .b8 inputs[8];
            .param .align 4 .b8 outputs[8];
            ld.param.b64 %d0, [memory];
            mov.u32 %r0, %laneid;
            st.param.b64 [pointer], %d0;
            st.param.b32 [inputs], %r0;
            st.param.b32 [inputs+4], 3;
            call.uni (outputs), callee, (pointer, inputs);
            ld.param.b32 %r1, [outputs];
            ld.param.b32 %r2, [outputs+4];
            mad.wide.u32 %d1, %r0, 8, %d0;
            st.global.v2.b32 [%d1], {%r1, %r2};
            ret;
        })";
    Words words(2 * kLanes + 1, 99);
    run(emit(builder.finish(), {.pointers = {{}}, .inputs = 2, .outputs = 2, .uniformInputs = 2}) + caller, "caller",
        words.data(), 4 * words.size());
    for (size_t lane = 0; lane < kLanes; ++lane) {
        EXPECT_EQ(words[2 * lane], 3 * lane);
        EXPECT_EQ(words[2 * lane + 1], lane % 2 * 99);
    }
}

TEST(Ptxas, AssemblesRandomPrograms) {
    if (std::string_view(TESSERA_PTXAS).ends_with("NOTFOUND")) GTEST_SKIP() << "no ptxas";
    std::string ptx(kModuleHeader);
    for (uint32_t seed = 0; seed < 20; ++seed) {
        Function program = randomProgram(seed, kLanes, Lanes::Interacting);
        program.name = text("random{}", seed);
        ptx += kernelText(program, 3);
    }
    const std::string path = testing::TempDir() + text("tessera-{}.ptx", getpid());
    FILE* const file = std::fopen(path.c_str(), "w");
    ASSERT_NE(file, nullptr);
    std::fputs(ptx.c_str(), file);
    std::fclose(file);
    EXPECT_EQ(std::system(
                  text("'{0}' -arch=sm_90 -O1 '{1}' -o '{1}.out' && rm '{1}' '{1}.out'", TESSERA_PTXAS, path).c_str()),
              0);
}

}  // namespace
}  // namespace tessera::codegen::ptx
