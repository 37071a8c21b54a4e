#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <functional>
#include <mutex>
#include <random>
#include <thread>

#include "support/tasks/light_mutex.h"
#include "support/tasks/processors.h"
#include "support/tasks/scheduler.h"

namespace tessera {
namespace {

bool runsEveryItemOnce() {
    std::vector<std::atomic<int>> calls(5000);
    parallelFor({3000, [&](size_t item) { ++calls[item]; }}, {2000, [&](size_t item) { ++calls[3000 + item]; }});
    return std::all_of(calls.begin(), calls.end(), [](const auto& count) { return count == 1; });
}

TEST(WorkerPool, ServesSeveralCallersAtOnce) {
    std::vector<std::jthread> callers;
    callers.reserve(4);
    for (int i = 0; i < 4; ++i)
        callers.emplace_back([] {
            for (int round = 0; round < 20; ++round) EXPECT_TRUE(runsEveryItemOnce());
        });
}

TEST(WorkerPool, HandsAnExceptionToTheCaller) {
    const auto failing = [](size_t item) {
        if (item == 700) throw std::bad_alloc();
    };
    EXPECT_THROW(parallelFor(1000, failing), std::bad_alloc);
    EXPECT_TRUE(runsEveryItemOnce());
}

TEST(WorkerPool, WorksInAForkedChild) {
    ASSERT_TRUE(runsEveryItemOnce());
    const pid_t child = fork();
    if (child == 0) _exit(runsEveryItemOnce() ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

class Job final : public Task {
public:
    explicit Job(std::function<void()> work) : work_(std::move(work)) {}

private:
    void run() noexcept override { work_(); }
    std::function<void()> work_;
};

std::shared_ptr<Task> scheduled(std::function<void()> work, const TaskList& prerequisites = {}) {
    const auto task = std::make_shared<Job>(std::move(work));
    schedule(task, prerequisites);
    return task;
}

TEST(WorkerPool, RunsTasksAfterTheirPrerequisites) {
    std::mt19937 random(1);
    TaskList tasks;
    std::vector<int> depths(500), expected(500);
    for (size_t i = 0; i < depths.size(); ++i) {
        const size_t first = i == 0 ? 0 : random() % i, second = i == 0 ? 0 : random() % i;
        expected[i] = std::max(expected[first], expected[second]) + 1;
        tasks.push_back(scheduled([&, i, first, second] { depths[i] = std::max(depths[first], depths[second]) + 1; },
                                  i == 0 ? TaskList{} : TaskList{tasks[first], tasks[second]}));
        if (i % 7 == 0) wakeWorkers();
    }
    waitFor(*scheduled([] {}, tasks));
    EXPECT_EQ(depths, expected);
}

TEST(WorkerPool, AWaiterRunsNothingButWhatItWaitsFor) {
    const std::thread::id self = std::this_thread::get_id();
    std::atomic<bool> ranHere = false;
    const std::shared_ptr<Task> other = scheduled([&] { ranHere = std::this_thread::get_id() == self; });
    waitFor(*scheduled([] {}));
    EXPECT_FALSE(ranHere);
    waitFor(*other);
}

TEST(LightMutex, LetsInOneThreadAtATimeAndNests) {
    constexpr int kThreads = 4, kRounds = 20'000;
    LightMutex mutex;
    int count = 0;
    std::vector<std::jthread> threads(kThreads);
    for (std::jthread& thread : threads)
        thread = std::jthread([&] {
            for (int round = 0; round < kRounds; ++round) {
                const std::lock_guard outer(mutex);
                const int before = count;
                mutex.lock();
                mutex.unlock();
                if (round % 100 == 0) std::this_thread::yield();
                count = before + 1;
            }
        });
    threads.clear();
    EXPECT_EQ(count, kThreads * kRounds);
}

TEST(Processors, TheTightestQuotaOnThePathCounts) {
    const std::filesystem::path root = testing::TempDir() + "cgroup" + std::to_string(getpid());
    const auto write = [&](const std::string& file, const char* contents) {
        std::filesystem::create_directories((root / file).parent_path());
        std::ofstream(root / file) << contents;
    };
    write("jobs/cpu.max", "250000 100000\n");
    write("jobs/one/cpu.max", "max 100000\n");
    write("jobs/two/cpu.max", "50000 100000\n");
    EXPECT_EQ(cgroupQuota(root, "0::/\n"), 0u);
    EXPECT_EQ(cgroupQuota(root, "0::/jobs/one\n"), 3u);
    EXPECT_EQ(cgroupQuota(root, "0::/jobs/two\n"), 1u);
    for (const std::string controllers : {"cpuacct,cpu", "cpu,cpuacct", "cpuset,cpu,cpuacct", "cpu"}) {
        write(controllers + "/old/cpu.cfs_quota_us", "400000\n");
        write(controllers + "/old/cpu.cfs_period_us", "100000\n");
        EXPECT_EQ(cgroupQuota(root, "10:memory:/jobs/two\n4:" + controllers + ":/old\n0::/\n"), 4u);
    }
    EXPECT_EQ(cgroupQuota(root, "3:cpuset:/old\n"), 0u);
    std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace tessera
