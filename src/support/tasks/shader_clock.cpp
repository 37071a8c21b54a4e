// One thread advances every clock. It goes on for a tick after the last work has ended, so that the passes of a busy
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

constexpr std::chrono::nanoseconds kTick = std::chrono::milliseconds(50);

std::chrono::nanoseconds processorTime() {
    timespec time = {};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Sleeps for a tick, and returns how much of it counts. A sleep that ends late means that the process was stopped, by
// a debugger or a job scheduler, and then only the time that it ran does.
std::chrono::nanoseconds sleepOneTick() {
    const auto start = std::chrono::steady_clock::now();
    const std::chrono::nanoseconds usedBefore = processorTime();
    std::this_thread::sleep_for(kTick);
    const bool wasStopped = std::chrono::steady_clock::now() - start > 2 * kTick;
    return wasStopped ? std::min(processorTime() - usedBefore, kTick) : kTick;
}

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

    void add(uint32_t* word) {
        const std::lock_guard lock(mutex_);
        words_.insert(word);
    }

    void remove(uint32_t* word) {
        const std::lock_guard lock(mutex_);
        words_.erase(word);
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
        for (std::chrono::nanoseconds uncounted{};;) {
            workBegan_.wait(lock, [&] { return wanted_; });
            wanted_ = running_ != 0;
            lock.unlock();
            uncounted += sleepOneTick();
            lock.lock();
            if (uncounted < kTick) continue;
            uncounted -= kTick;
            for (uint32_t* word : words_) std::atomic_ref(*word).fetch_add(1, std::memory_order_relaxed);
        }
    }

    void resumeInChild() {
        started_ = wanted_ = false;
        new (&workBegan_) std::condition_variable;
        mutex_.unlock();
    }

    std::mutex mutex_;
    std::condition_variable workBegan_;
    std::unordered_set<uint32_t*> words_;
    std::atomic<unsigned> running_ = 0;
    bool started_ = false, wanted_ = false;
};

}  // namespace

uint32_t ShaderClock::limit() {
    return static_cast<uint32_t>(std::min<int64_t>(std::chrono::seconds(settings().timeout) / kTick, kExpired / 2));
}

std::string ShaderClock::reason() {
    return text(
        "one invocation of a shader ran for more than {} s, and may loop for ever. "
        "TESSERA_TIMEOUT sets the limit in seconds, and 0 removes it",
        settings().timeout);
}

ShaderClock::ShaderClock(std::shared_ptr<uint32_t> word) : word_(std::move(word)) {
    *word_ = 1;  // a GPU takes zero for "not read yet"
    Watchdog::get().add(word_.get());
}

ShaderClock::~ShaderClock() { Watchdog::get().remove(word_.get()); }

ShaderClock::Running::Running() {
    if (settings().timeout != 0) Watchdog::get().beginWork();
}

ShaderClock::Running::~Running() {
    if (settings().timeout != 0) Watchdog::get().endWork();
}

}  // namespace tessera
