// How many threads are worth using while others want the same processors.
//
// Sharing out work makes one picture arrive sooner, but costs processor time. So where no processor is idle, as in a
// farm with a process to each core, it only slows everybody. The measure is the time that the process got, plus the
// time for which its processors stood idle. A lone process has it all, whether or not its workers are busy.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <optional>
#include <vector>

#include "support/function_ref.h"
#include "support/tasks/processors.h"

namespace tessera {

// Averages over an interval, in processors.
struct Load {
    double idle = 0;       // of those that the process may use
    double workers = 0;    // taken by the driver's threads
    double program = 0;    // taken by the process's other threads
    unsigned callers = 1;  // how many of those gave the driver work
};

// It rises at once, and falls only after two crowded intervals in a row.
class ThreadBudget {
public:
    explicit ThreadBudget(unsigned most) : most_(most), threads_(most) {}

    // Returns the threads for one loop, the caller among them.
    unsigned update(const Load& load);

private:
    unsigned deserved(const Load& load) const;

    unsigned most_, threads_;
    bool wasCrowded_ = false;
};

// Sums over some processors, in the kernel's ticks.
struct ProcessorTicks {
    unsigned processors = 0;
    uint64_t total = 0, idle = 0;
    uint64_t nice = 0;    // for processes of low priority
    uint64_t stolen = 0;  // by a hypervisor
};

// `file` is in the format of /proc/stat.
ProcessorTicks readProcessorTicks(std::FILE* file, const Affinity& affinity);

// Measures the load now and then, on whichever thread comes by. Where /proc tells nothing, it never has a result.
class LoadMeter {
public:
    explicit LoadMeter(unsigned workers) : workerClocks_(workers) {}

    // On the worker's own thread. They are numbered from 1.
    void addWorker(unsigned number);
    // On a thread of the program that has work for the driver.
    void noteCaller();
    // If an interval has ended, calls `report` with its load. Only one thread at a time does.
    void poll(FunctionRef<Affinity()> affinity, FunctionRef<void(const Load&)> report);
    // In the child of a fork, which has none of the threads.
    void restart();

private:
    using Clock = std::chrono::steady_clock;

    // Two of the ticks that idle time is counted in.
    static constexpr std::chrono::milliseconds kShortestInterval{20};

    struct Reading {
        Clock::time_point time;
        ProcessorTicks ticks;
        std::chrono::nanoseconds process{}, workers{};
    };

    std::optional<Reading> read(const Affinity& affinity) const;
    static std::optional<Load> loadBetween(const Reading& earlier, const Reading& later, unsigned callers);

    std::vector<std::atomic<clockid_t>> workerClocks_;                       // 0 until the worker starts
    std::atomic<Clock::time_point> due_ = Clock::now() + kShortestInterval;  // never, while a thread measures
    std::atomic<unsigned> interval_ = 1, callers_ = 0;
    std::optional<Reading> last_;
};

}  // namespace tessera
