// One thread advances every clock. It goes on for a moment after the last work has ended, so that the passes of a busy
// program wake nobody, and then sleeps.
#include "support/tasks/shader_clock.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <ctime>
#include <mutex>
#include <thread>
#include <unordered_set>
#include <utility>

#include "support/settings.h"
#include "support/tasks/fork.h"
#include "support/tasks/thread.h"
#include "support/text.h"

namespace tessera {
namespace {

constexpr std::chrono::nanoseconds kSleep = std::chrono::milliseconds(50);

std::chrono::nanoseconds processorTime() {
    timespec time = {};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Returns how much of the sleep counts. A sleep that ends late means that the process was stopped, by
// a debugger or a job scheduler, and then only the time that it ran does.
std::chrono::nanoseconds sleepBriefly() {
    const auto start = std::chrono::steady_clock::now();
    const std::chrono::nanoseconds usedBefore = processorTime();
    std::this_thread::sleep_for(kSleep);
    const bool wasStopped = std::chrono::steady_clock::now() - start > 2 * kSleep;
    return wasStopped ? std::min(processorTime() - usedBefore, kSleep) : kSleep;
}

}  // namespace

class Watchdog {
public:
    // Never destroyed, so that exit does not wait for it.
    static Watchdog& get() {
        static Watchdog* const kWatchdog = [] {
            onFork(ForkStage::Watchdog,
                   {[] { get().mutex_.lock(); }, [] { get().mutex_.unlock(); }, [] { get().resumeInChild(); }});
            return new Watchdog;
        }();
        return *kWatchdog;
    }

    void add(ShaderClock* clock) {
        const std::lock_guard lock(mutex_);
        clocks_.insert(clock);
    }

    void remove(ShaderClock* clock) {
        const std::lock_guard lock(mutex_);
        clocks_.erase(clock);
    }

    void beginWork() {
        const std::lock_guard lock(mutex_);
        ++running_;
        if (!started_) started_ = startThread([](void*) { get().run(); }, nullptr);
        if (!std::exchange(wanted_, true)) workBegan_.notify_one();
    }

    void endWork() { --running_; }

private:
    [[noreturn]] void run() {
        pthread_setname_np(pthread_self(), "tessera-watch");
        std::unique_lock lock(mutex_);
        for (;;) {
            workBegan_.wait(lock, [&] { return wanted_; });
            wanted_ = running_ != 0;
            lock.unlock();
            const std::chrono::nanoseconds time = sleepBriefly();
            lock.lock();
            for (ShaderClock* clock : clocks_) clock->advance(time);
        }
    }

    void resumeInChild() {
        started_ = wanted_ = false;
        new (&workBegan_) std::condition_variable;
        mutex_.unlock();
    }

    std::mutex mutex_;
    std::condition_variable workBegan_;
    std::unordered_set<ShaderClock*> clocks_;
    std::atomic<unsigned> running_ = 0;
    bool started_ = false, wanted_ = false;
};

// Every loop of every thread reads it, so nothing that changes may share its cache line.
std::shared_ptr<uint32_t> ShaderClock::hostWord() {
    struct alignas(64) Line {
        uint32_t word;
    };
    const auto line = std::make_shared<Line>();
    return {line, &line->word};
}

ShaderClock::ShaderClock(std::shared_ptr<uint32_t> word) : word_(std::move(word)), timeout_(settings().timeout) {
    *word_ = 1;  // a GPU takes zero for "not read yet"
    Watchdog::get().add(this);
}

ShaderClock::~ShaderClock() { Watchdog::get().remove(this); }

// An invocation may begin just before a sleep ends, and must still get all its time.
void ShaderClock::advance(std::chrono::nanoseconds time) {
    const std::chrono::seconds allowed(timeout());
    if (allowed.count() == 0) return;
    const std::chrono::nanoseconds tick = (allowed + kSleep) / kLimit;
    uncounted_ = std::min(uncounted_, tick) + time;  // the pace may have changed
    std::atomic_ref(*word_).fetch_add(static_cast<uint32_t>(uncounted_ / tick), std::memory_order_relaxed);
    uncounted_ %= tick;
}

std::string ShaderClock::reason() const {
    return text(
        "one invocation of a shader ran for more than {} s, and may loop for ever. "
        "TESSERA_TIMEOUT sets the limit in seconds, and 0 removes it",
        timeout());
}

ShaderClock::Running::Running() {
    if (settings().timeout != 0) Watchdog::get().beginWork();
}

ShaderClock::Running::~Running() {
    if (settings().timeout != 0) Watchdog::get().endWork();
}

}  // namespace tessera
