// One thread ages every deadline in ticks. So arming one wakes nobody, and the time that a process spends stopped, in a
// debugger or by a scheduler, counts as a single tick.
#include "support/deadline.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

#include "support/settings.h"
#include "support/text.h"
#include "support/thread.h"

namespace tessera {
namespace {

constexpr unsigned kTicksPerTimeout = 8;

class Watchdog {
public:
    void watch(uint32_t& flag) {
        const std::lock_guard lock(mutex_);
        if (!started_) started_ = startThread([](void* self) { static_cast<Watchdog*>(self)->run(); }, this);
        watched_.push_back({&flag, 0});
    }

    void release(const uint32_t& flag) {
        const std::lock_guard lock(mutex_);
        std::erase_if(watched_, [&](const Watched& each) { return each.flag == &flag; });
    }

private:
    struct Watched {
        uint32_t* flag;
        unsigned ticks;
    };

    [[noreturn]] void run() {
        pthread_setname_np(pthread_self(), "tessera-watch");
        const std::chrono::milliseconds timeout = std::chrono::seconds(settings().timeout);
        for (;;) {
            std::this_thread::sleep_for(timeout / kTicksPerTimeout);
            const std::lock_guard lock(mutex_);
            for (Watched& each : watched_) {
                if (++each.ticks > kTicksPerTimeout) std::atomic_ref(*each.flag).store(1, std::memory_order_relaxed);
            }
        }
    }

    std::mutex mutex_;
    std::vector<Watched> watched_;
    bool started_ = false;
};

// Never destroyed, so that exit does not wait for it. A forked child lacks its thread, and abandons it.
Watchdog& watchdog() {
    static Watchdog* current = [] {
        pthread_atfork(nullptr, nullptr, [] { current = new Watchdog; });
        return new Watchdog;
    }();
    return *current;
}

}  // namespace

Deadline::Deadline(uint32_t& flag) : flag_(flag) {
    if (settings().timeout != 0) watchdog().watch(flag_);
}

std::string Deadline::reason() {
    return text(
        "its draws ran for more than {} s; a shader may loop for ever. "
        "TESSERA_TIMEOUT sets the limit in seconds, and 0 removes it",
        settings().timeout);
}

Deadline::~Deadline() {
    if (settings().timeout != 0) watchdog().release(flag_);
}

}  // namespace tessera
