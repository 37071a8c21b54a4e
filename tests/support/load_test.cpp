#include "support/tasks/load.h"

#include <gtest/gtest.h>

#include <string>

namespace tessera {
namespace {

constexpr Load kFullFarm = {.idle = 0, .workers = 0.8, .program = 0.2};

unsigned settled(ThreadBudget& budget, const Load& load) {
    budget.update(load);
    return budget.update(load);
}

TEST(ThreadBudget, ALoneProcessKeepsEveryThread) {
    for (const unsigned most : {2u, 3u, 16u, 128u}) {
        ThreadBudget budget(most);
        const double others = most - 1;
        EXPECT_EQ(settled(budget, {.idle = 0, .workers = others, .program = 1}), most);
        EXPECT_EQ(settled(budget, {.idle = others, .workers = 0, .program = 1}), most);
        EXPECT_EQ(settled(budget, {.idle = 1, .workers = others, .program = 0, .callers = 0}), most);
        EXPECT_EQ(settled(budget, {.idle = 0, .workers = 0.8 * others, .program = 0.8}), most);
    }
}

TEST(ThreadBudget, FallsAfterTwoCrowdedIntervalsAndRisesAfterOneIdle) {
    for (const unsigned most : {2u, 16u}) {
        ThreadBudget budget(most);
        const Load free = {.idle = most - 1.0, .program = 1};
        EXPECT_EQ(budget.update(kFullFarm), most);
        EXPECT_EQ(budget.update(free), most);
        EXPECT_EQ(budget.update(kFullFarm), most);
        EXPECT_EQ(budget.update(kFullFarm), 1u);
        EXPECT_EQ(settled(budget, {.idle = 0.2, .program = 1}), 1u);
        EXPECT_EQ(budget.update(free), most);
    }
}

TEST(ThreadBudget, AFewProcessesShareTheProcessors) {
    ThreadBudget budget(16);
    EXPECT_EQ(settled(budget, {.idle = 0, .workers = 3.5, .program = 0.5}), 4u);
    EXPECT_EQ(settled(budget, {.idle = 1, .workers = 2, .program = 1}), 4u);
}

TEST(ThreadBudget, GivesUpWhatItTookFromOthers) {
    ThreadBudget budget(16);
    unsigned threads = settled(budget, {.idle = 0, .workers = 3, .program = 1});
    for (int i = 0; i < 3; ++i) threads = budget.update({.idle = 0, .workers = threads - 1.0, .program = 1});
    EXPECT_EQ(threads, 1u);
}

TEST(ThreadBudget, TheProgramsOwnThreadsCount) {
    ThreadBudget drawing(16), computing(16), takingTurns(16);
    EXPECT_EQ(settled(drawing, {.idle = 0, .workers = 8, .program = 8, .callers = 16}), 1u);
    EXPECT_EQ(settled(computing, {.idle = 0, .workers = 0.3, .program = 15.7, .callers = 1}), 1u);
    EXPECT_EQ(settled(takingTurns, {.idle = 6, .workers = 9, .program = 1, .callers = 16}), 16u);
}

TEST(ProcessorTicks, AreSummedOverTheProcessorsInUse) {
    const Affinity affinity = Affinity::ofProcess();
    std::string text = "cpu  9 9 9 9 9 9 9 9 0 0\n";
    for (int processor = 0; processor < 9000; ++processor)
        text += "cpu" + std::to_string(processor) + " 1 2 4 8 16 32 64 128 256 512\n";
    text += "intr 5 5 5\n";
    std::FILE* file = fmemopen(text.data(), text.size(), "r");
    const ProcessorTicks ticks = readProcessorTicks(file, affinity);
    std::fclose(file);
    const unsigned count = affinity.count();
    EXPECT_EQ(ticks.processors, count);
    EXPECT_EQ(ticks.total, 255 * count);
    EXPECT_EQ(ticks.idle, 24 * count);
    EXPECT_EQ(ticks.nice, 2 * count);
    EXPECT_EQ(ticks.stolen, 128 * count);
}

}  // namespace
}  // namespace tessera
