// A loop whose items several threads take without a lock.
//
// The items are dealt into one contiguous queue for each thread. A thread empties its own from the front, and then
// steals from the backs of the others. So equal loops give a thread the same items, and a tile is still in the cache of
// the core that last drew it.
#pragma once

#include <exception>
#include <optional>

#include "support/tasks/scheduler.h"

namespace tessera {

class SharedLoop {
public:
    using Deadline = std::optional<std::chrono::steady_clock::time_point>;

    explicit SharedLoop(const Loop& loop) : body_(loop.body), queues_(threadCount()), drained_(loop.count == 0) {
        const auto firstOf = [&](size_t thread) { return (loop.count * thread + queues_.size() - 1) / queues_.size(); };
        for (size_t thread = 0; thread < queues_.size(); ++thread)
            queues_[thread].assign(firstOf(thread), firstOf(thread + 1));
    }

    // Runs items until none is left to take, or the deadline has passed. Threads may share a number.
    void takePart(unsigned thread, const Deadline& deadline = {}) noexcept {
        try {
            for (size_t i = 0; i < queues_.size() && !drained_; ++i) {
                while (const auto item = queues_[(thread + i) % queues_.size()].take(i == 0)) {
                    body_(*item);
                    if (deadline && std::chrono::steady_clock::now() >= *deadline) return;
                }
            }
        } catch (...) {
            for (Queue& queue : queues_) queue.assign(0, 0);
            if (!failed_.exchange(true)) failure_ = std::current_exception();
        }
        drained_ = true;
    }

    // Every item has been taken, though some may still be running.
    bool isDrained() const { return drained_; }
    // Once all threads have left.
    void rethrowFailure() const {
        if (failure_) std::rethrow_exception(failure_);
    }

    const Task* task = nullptr;         // that it is a part of, if any
    std::atomic<unsigned> helpers = 0;  // the threads that are inside, but for the one that began it

private:
    class alignas(64) Queue {
    public:
        void assign(size_t begin, size_t end) {
            range_.store({static_cast<uint32_t>(begin), static_cast<uint32_t>(end)}, std::memory_order_relaxed);
        }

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
        std::atomic<Range> range_;
    };

    FunctionRef<void(size_t)> body_;
    std::vector<Queue> queues_;
    std::atomic<bool> drained_, failed_ = false;
    std::exception_ptr failure_;
};

}  // namespace tessera
