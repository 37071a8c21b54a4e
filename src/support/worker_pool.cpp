#include "support/worker_pool.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "support/float_mode.h"
#include "support/processors.h"
#include "support/settings.h"
#include "support/text.h"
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

// As they were when the threads were counted.
struct Processors {
    Affinity affinity = Affinity::ofProcess();
    unsigned threads = settings().threads != 0 ? settings().threads : usableProcessors(affinity);
    pid_t process = getpid();
};

const Processors& processors() {
    static const Processors kProcessors;
    return kProcessors;
}

// The items of one seat. Its owner takes them from the front, and those who have run out from the back.
class alignas(64) Share {
public:
    void assign(size_t begin, size_t end) { range_.store({narrow(begin), narrow(end)}, std::memory_order_relaxed); }

    std::optional<size_t> take(bool fromFront) {
        Range range = range_.load(std::memory_order_relaxed);
        while (range.begin != range.end) {
            const Range rest = fromFront ? Range{range.begin + 1, range.end} : Range{range.begin, range.end - 1};
            if (range_.compare_exchange_weak(range, rest, std::memory_order_relaxed))
                return fromFront ? range.begin : rest.end;
        }
        return std::nullopt;
    }

private:
    struct alignas(8) Range {
        uint32_t begin, end;
    };

    static uint32_t narrow(size_t item) { return static_cast<uint32_t>(item); }

    std::atomic<Range> range_;
};

// A seat gets the same items of equal jobs, so a tile is still in the cache of the core that last drew it.
struct Job {
    Job(size_t count, FunctionRef<void(size_t, unsigned)> work) : count(count), work(work), shares(threadCount()) {
        const auto firstOf = [&](size_t seat) { return (count * seat + shares.size() - 1) / shares.size(); };
        for (size_t seat = 0; seat < shares.size(); ++seat) shares[seat].assign(firstOf(seat), firstOf(seat + 1));
    }

    void takePart(unsigned seat) {
        try {
            for (size_t i = 0; i < shares.size() && !drained; ++i)
                while (const auto item = shares[(seat + i) % shares.size()].take(i == 0)) work(*item, seat);
        } catch (...) {
            for (Share& share : shares) share.assign(0, 0);
            if (!failed.exchange(true)) failure = std::current_exception();
        }
        drained = true;
    }

    size_t count;
    FunctionRef<void(size_t, unsigned)> work;
    std::vector<Share> shares;
    std::atomic<bool> drained = false, failed = false;
    std::atomic<unsigned> guests = 0;  // workers that are inside
    std::exception_ptr failure;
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
        return startThread([](void* pool) { static_cast<Pool*>(pool)->serve(); }, this);
    }

    Job* findJob() const {
        const auto found = std::find_if(jobs_.begin(), jobs_.end(), [](Job* job) { return !job->drained; });
        return found == jobs_.end() ? nullptr : *found;
    }

    [[noreturn]] void serve() {
        pthread_setname_np(pthread_self(), "tessera");
        // It has inherited the affinity of a thread that may be pinned. A forked child may have chosen its own.
        (processors().process == getpid() ? processors().affinity : Affinity::ofProcess()).applyToThisThread();
        const FloatModeScope floatMode;
        std::unique_lock lock(mutex_);
        const unsigned seat = ++seatsTaken_;
        for (;;) {
            Job* job = nullptr;
            offered_.wait(lock, [&] { return (job = findJob()) != nullptr; });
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
    unsigned workers_ = 0, seatsTaken_ = 0;
};

// Never destroyed, so that exit does not wait for a frame. A forked child has none of its threads, and abandons it.
Pool& pool() {
    static Pool* current = [] {
        pthread_atfork(nullptr, nullptr, [] { current = new Pool; });
        return new Pool;
    }();
    return *current;
}

void runJob(size_t count, FunctionRef<void(size_t item, unsigned seat)> work) {
    const FloatModeScope floatMode;
    if (count <= 1 || threadCount() == 1) {
        for (size_t item = 0; item < count; ++item) work(item, 0);
        return;
    }
    Job job(count, work);
    pool().run(job);
    if (job.failure) std::rethrow_exception(job.failure);
}

// Counts as serial all of the calling thread's time outside jobs of several items, the client's own included.
void runAndReport(size_t count, FunctionRef<void(size_t item, unsigned seat)> work) {
    using Clock = std::chrono::steady_clock;
    thread_local Clock::time_point since = Clock::now();
    thread_local std::chrono::duration<double> parallel;
    const Clock::time_point start = Clock::now();
    runJob(count, work);
    const Clock::time_point end = Clock::now();
    parallel += end - start;
    if (end - since < std::chrono::milliseconds(500)) return;
    const std::chrono::duration<double> elapsed = end - std::exchange(since, end);
    logLine(text("{:.1f}% of the last {:.1f} s was serial", 100 * (1 - std::exchange(parallel, {}) / elapsed),
                 elapsed.count()));
}

}  // namespace

unsigned threadCount() { return processors().threads; }

void parallelFor(size_t count, FunctionRef<void(size_t item, unsigned seat)> work) {
    count > 1 && debugging(DebugFlag::Serial) ? runAndReport(count, work) : runJob(count, work);
}

}  // namespace tessera
