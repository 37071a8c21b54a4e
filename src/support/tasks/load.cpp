#include "support/tasks/load.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace tessera {
namespace {

std::chrono::nanoseconds timeOn(clockid_t clock) {
    timespec time = {};
    clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

unsigned ThreadBudget::deserved(const Load& load) const {
    // Each caller needs a processor. Those that the program's other threads take are lost, as to another process.
    const double callers = std::max(load.callers, 1u);
    double threads = load.idle + load.workers + std::min(load.program, callers) - (callers - 1);
    // Callers that take turns leave processors idle, however many they are.
    if (load.idle >= std::max(0.5, most_ / 4.0)) threads = std::max(threads, threads_ + load.idle);
    if (threads >= 0.75 * most_) return most_;
    // The kernel is fair to threads, so a process with more of them gets more than its share. It gives way step by
    // step, until time is left idle.
    if (load.idle < 0.5) threads = std::min(threads, threads_ - 1.0);
    return static_cast<unsigned>(std::max(threads + 0.5, 1.0));
}

unsigned ThreadBudget::update(const Load& load) {
    const unsigned threads = deserved(load);
    const bool isCrowded = threads < threads_;
    if (std::exchange(wasCrowded_, isCrowded) || !isCrowded) threads_ = threads;
    return threads_;
}

// The file begins with the sums, and then has "cpuN USER NICE SYSTEM IDLE IOWAIT IRQ SOFTIRQ STEAL ..." for each.
ProcessorTicks readProcessorTicks(std::FILE* file, const Affinity& affinity) {
    ProcessorTicks sums;
    for (char line[256]; std::fgets(line, sizeof line, file) != nullptr && std::strncmp(line, "cpu", 3) == 0;) {
        char* rest = line + 3;
        if (*rest == ' ' || !affinity.contains(std::strtoul(rest, &rest, 10))) continue;
        std::array<uint64_t, 8> ticks = {};
        for (uint64_t& each : ticks) sums.total += each = std::strtoull(rest, &rest, 10);
        ++sums.processors;
        sums.nice += ticks[1];
        sums.idle += ticks[3] + ticks[4];
        sums.stolen += ticks[7];
    }
    return sums;
}

void LoadMeter::addWorker(unsigned number) {
    if (clockid_t clock = 0; pthread_getcpuclockid(pthread_self(), &clock) == 0) workerClocks_[number - 1] = clock;
}

void LoadMeter::noteCaller() {
    constinit thread_local unsigned countedIn = 0;
    const unsigned interval = interval_.load(std::memory_order_relaxed);
    if (std::exchange(countedIn, interval) != interval) ++callers_;
}

void LoadMeter::poll(FunctionRef<Affinity()> affinity, FunctionRef<void(const Load&)> report) {
    Clock::time_point due = due_.load(std::memory_order_relaxed);
    if (Clock::now() < due || !due_.compare_exchange_strong(due, Clock::time_point::max())) return;
    const std::chrono::nanoseconds before = timeOn(CLOCK_THREAD_CPUTIME_ID);
    const std::optional<Reading> reading = read(affinity());
    // The file is slow to make on a large machine. This bounds its cost to half a percent of one thread.
    const std::chrono::nanoseconds pause = 200 * (timeOn(CLOCK_THREAD_CPUTIME_ID) - before);
    const unsigned callers = callers_.exchange(0);
    ++interval_;
    if (const std::optional<Load> load = last_ && reading ? loadBetween(*last_, *reading, callers) : std::nullopt)
        report(*load);
    last_ = reading;
    due_ = Clock::now() + std::clamp<std::chrono::nanoseconds>(pause, kShortestInterval, std::chrono::seconds(1));
}

void LoadMeter::restart() {
    for (std::atomic<clockid_t>& clock : workerClocks_) clock = 0;
    last_.reset();
    due_ = Clock::now() + kShortestInterval;
}

std::optional<LoadMeter::Reading> LoadMeter::read(const Affinity& affinity) const {
    std::FILE* file = std::fopen("/proc/stat", "rce");
    if (file == nullptr) return std::nullopt;
    Reading reading = {Clock::now(), readProcessorTicks(file, affinity)};
    std::fclose(file);
    // Some containers number the file's processors anew.
    if (reading.ticks.processors != affinity.count()) return std::nullopt;
    // Workers first: reading a running thread's clock brings its part of the process's time up to date.
    for (const clockid_t clock : workerClocks_)
        if (clock != 0) reading.workers += timeOn(clock);
    reading.process = timeOn(CLOCK_PROCESS_CPUTIME_ID);
    return reading;
}

std::optional<Load> LoadMeter::loadBetween(const Reading& earlier, const Reading& later, unsigned callers) {
    // Some sandboxes make up a file in which no time passes.
    if (later.ticks.processors != earlier.ticks.processors || later.ticks.total <= earlier.ticks.total)
        return std::nullopt;
    const std::chrono::duration<double> elapsed = later.time - earlier.time;
    const auto processorsOf = [&](uint64_t ProcessorTicks::*kind) {
        const auto ticks = static_cast<int64_t>(later.ticks.*kind - earlier.ticks.*kind);
        return std::max(static_cast<double>(ticks), 0.0) / static_cast<double>(sysconf(_SC_CLK_TCK)) / elapsed.count();
    };
    // Processes of a lower priority would give way.
    const double yielding = getpriority(PRIO_PROCESS, 0) <= 0 ? processorsOf(&ProcessorTicks::nice) : 0;
    // A hypervisor slows all threads alike, which is no reason to use fewer.
    const double scale = 1 / std::max(1 - processorsOf(&ProcessorTicks::stolen) / later.ticks.processors, 0.25);
    const double workers = (later.workers - earlier.workers) / elapsed;
    const double program = std::max((later.process - earlier.process) / elapsed - workers, 0.0);
    return Load{scale * (processorsOf(&ProcessorTicks::idle) + yielding), scale * workers, scale * program, callers};
}

}  // namespace tessera
