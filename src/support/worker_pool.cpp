#include "support/worker_pool.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <vector>

#include "support/float_mode.h"
#include "support/processors.h"
#include "support/settings.h"
#include "support/thread.h"

namespace tessera {
namespace {

// Bridges the gap between two phases of a frame, which is shorter than a sleep and a wake-up.
constexpr std::chrono::microseconds kPatience{60};

template <class Condition>
void waitBriefly(const Condition& done) {
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (!done() && std::chrono::steady_clock::now() < deadline) sched_yield();
}

struct Job {
    size_t count;
    FunctionRef<void(size_t, unsigned)> work;
    std::atomic<size_t> next = 0;
    std::atomic<unsigned> guests = 0;  // workers that are inside
    unsigned seatsTaken = 1;
    std::atomic<bool> failed = false;
    std::exception_ptr failure;

    void takePart(unsigned seat) {
        try {
            for (size_t item = 0; (item = next.fetch_add(1, std::memory_order_relaxed)) < count;) work(item, seat);
        } catch (...) {
            next = count;
            if (!failed.exchange(true)) failure = std::current_exception();
        }
    }
};

class Pool {
public:
    void run(Job& job) {
        offer(job);
        job.takePart(0);
        {
            const std::lock_guard lock(mutex_);
            std::erase(jobs_, &job);
        }
        const auto finished = [&] { return job.guests == 0; };
        waitBriefly(finished);
        if (finished()) return;
        std::unique_lock lock(mutex_);
        guestLeft_.wait(lock, finished);
    }

private:
    void offer(Job& job) {
        const size_t wanted = std::min<size_t>(job.count, threadCount()) - 1;
        std::unique_lock lock(mutex_);
        jobs_.push_back(&job);
        // A thread that cannot start only makes the job slower.
        while (workers_ < wanted && startWorker()) ++workers_;
        const bool wantsAll = wanted >= workers_;
        lock.unlock();
        ++offers_;
        if (wantsAll) return offered_.notify_all();
        for (size_t i = 0; i < wanted; ++i) offered_.notify_one();
    }

    bool startWorker() {
        return startThread([](void* pool) -> void* { static_cast<Pool*>(pool)->serve(); }, this);
    }

    Job* findJob() const {
        const auto found = std::find_if(jobs_.begin(), jobs_.end(), [](Job* job) { return job->next < job->count; });
        return found == jobs_.end() ? nullptr : *found;
    }

    [[noreturn]] void serve() {
        pthread_setname_np(pthread_self(), "tessera");
        const FloatModeScope floatMode;
        std::unique_lock lock(mutex_);
        for (;;) {
            Job* job = nullptr;
            offered_.wait(lock, [&] { return (job = findJob()) != nullptr; });
            const unsigned seat = job->seatsTaken++;
            ++job->guests;
            lock.unlock();
            job->takePart(seat);

            lock.lock();
            const unsigned seen = offers_;
            if (--job->guests == 0) guestLeft_.notify_all();
            if (findJob() != nullptr) continue;
            lock.unlock();
            waitBriefly([&] { return offers_ != seen; });
            lock.lock();
        }
    }

    std::mutex mutex_;
    std::condition_variable offered_, guestLeft_;
    std::vector<Job*> jobs_;
    std::atomic<unsigned> offers_ = 0;
    size_t workers_ = 0;
};

// Never destroyed, so that exit does not wait for a frame. A forked child has none of its threads, and abandons it.
Pool& pool() {
    static Pool* current = [] {
        pthread_atfork(nullptr, nullptr, [] { current = new Pool; });
        return new Pool;
    }();
    return *current;
}

}  // namespace

unsigned threadCount() {
    static const unsigned kCount = settings().threads != 0 ? settings().threads : usableProcessors();
    return kCount;
}

void parallelFor(size_t count, FunctionRef<void(size_t item, unsigned seat)> work) {
    const FloatModeScope floatMode;
    if (count <= 1 || threadCount() == 1) {
        for (size_t item = 0; item < count; ++item) work(item, 0);
        return;
    }
    Job job = {count, work};
    pool().run(job);
    if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace tessera
