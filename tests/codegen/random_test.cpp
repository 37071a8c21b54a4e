// Every target against the interpreter, bit for bit. --gtest_repeat=N goes on to further seeds.
#include <gtest/gtest.h>

#include "codegen/interpreter_target.h"
#include "codegen/jit/jit_target.h"
#include "codegen/random_program.h"
#include "ir/interpreter.h"
#include "ir/optimize.h"
#include "ir/text.h"
#include "support/float_mode.h"

namespace tessera::codegen {
namespace {

constexpr uint32_t kSeedsPerRun = 500;

RandomProgramMemory resultOf(const Kernel& kernel, uint32_t seed) {
    RandomProgramMemory memory(seed);
    const FloatModeScope mode;
    kernel.run(memory.input.data(), memory.scratch.data(), memory.output.data());
    return memory;
}

TEST(RandomPrograms, GiveTheSameBitsOnEveryTarget) {
    static uint32_t seed = 0;
    for (const uint32_t end = seed + kSeedsPerRun; seed < end; ++seed) {
        for (const InstructionSet* set : hostInstructionSets()) {
            const ir::Function program = randomProgram(seed, set->lanes, Lanes::Interacting);
            const RandomProgramMemory expected = resultOf(*InterpreterTarget(set->lanes).compile(program), seed);
            for (const auto registers : {JitTarget::Registers::All, JitTarget::Registers::Few}) {
                ASSERT_TRUE(resultOf(*JitTarget(*set, registers).compile(program), seed) == expected)
                    << "seed " << seed << " on " << set->name
                    << (registers == JitTarget::Registers::Few ? " with few registers\n" : "\n")
                    << ir::print(ir::optimize(program));
            }
        }
    }
}

// Holds the interpreter, and through it every target, to the same bits whatever the processor and the C++ compiler.
TEST(RandomPrograms, GiveTheKnownBits) {
    uint64_t hash = 0;
    for (uint32_t seed = 0; seed < kSeedsPerRun; ++seed) {
        const auto kernel = InterpreterTarget(4).compile(randomProgram(seed, 4, Lanes::Isolated));
        for (const uint32_t word : resultOf(*kernel, seed).output) hash = (hash ^ word) * 0x100000001b3;
    }
    EXPECT_EQ(hash, 415560849919629825u);
}

TEST(RandomPrograms, KeepTheirResultsWhenOptimised) {
    static uint32_t seed = 0;
    for (const uint32_t end = seed + kSeedsPerRun; seed < end; ++seed) {
        const ir::Function program = randomProgram(seed, 8, Lanes::Isolated);
        RandomProgramMemory expected(seed);
        const FloatModeScope mode;
        ir::Interpreter(program, 8).run({expected.input.data(), expected.scratch.data(), expected.output.data()});
        ASSERT_TRUE(resultOf(*InterpreterTarget(8).compile(program), seed) == expected) << "seed " << seed << "\n"
                                                                                        << ir::print(program);
    }
}

}  // namespace
}  // namespace tessera::codegen
