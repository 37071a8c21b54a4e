// Working memory that outlives the work, so that the next need not allocate and fault it in again.
#pragma once

#include <pthread.h>

#include <array>
#include <memory>
#include <mutex>
#include <utility>

namespace tessera {

// The calling thread's own T. A thread_local would be destroyed before the exit handlers, which may still draw.
template <class T>
T& threadScratch() {
    static constinit thread_local T* own = nullptr;
    if (own != nullptr) [[likely]]
        return *own;
    static const pthread_key_t kKey = [] {
        pthread_key_t key = {};
        pthread_key_create(&key, [](void*) { delete std::exchange(own, nullptr); });
        return key;
    }();
    own = new T;
    pthread_setspecific(kKey, own);
    return *own;
}

// Lends objects of one type to any thread, and keeps a few that come back. The latest goes out first, being warmest.
template <class T, size_t kMostKept>
class Recycler {
    struct GiveBack {
        void operator()(T* object) const {
            std::unique_ptr<T> owned(object);
            const std::lock_guard lock(mutex_);
            if (count_ < kMostKept) kept_[count_++] = owned.release();
        }
    };

public:
    using Loan = std::unique_ptr<T, GiveBack>;

    static Loan borrow() {
        if (const std::lock_guard lock(mutex_); count_ != 0) return Loan(kept_[--count_]);
        return Loan(new T);
    }

private:
    static inline constinit std::mutex mutex_;
    static inline constinit std::array<T*, kMostKept> kept_ = {};
    static inline constinit size_t count_ = 0;
};

}  // namespace tessera
