#pragma once

#include <atomic>
#include <cstdint>

namespace tessera {

// A recursive mutex for what is locked in every GL command and hardly ever contended. Locking takes one atomic
// instruction and unlocking none. In return an unlock may miss a thread that is just falling asleep, so sleep is short.
class LightMutex {
public:
    void lock() {
        const void* self = __builtin_thread_pointer();
        if (owner_.load(std::memory_order_relaxed) != self) [[likely]] {
            if (held_.exchange(1, std::memory_order_acquire) != 0) [[unlikely]]
                waitAndTake();
            owner_.store(self, std::memory_order_relaxed);
        }
        ++depth_;
    }

    void unlock() {
        if (--depth_ != 0) return;
        owner_.store(nullptr, std::memory_order_relaxed);
        held_.store(0, std::memory_order_release);
        if (wanted_.load(std::memory_order_relaxed)) [[unlikely]]
            wakeOne();
    }

    // For the thread that holds it.
    bool isNested() const { return depth_ > 1; }

private:
    void waitAndTake();
    void wakeOne();

    std::atomic<uint32_t> held_ = 0;
    std::atomic<bool> wanted_ = false;
    std::atomic<const void*> owner_ = nullptr;
    uint32_t depth_ = 0;
};

}  // namespace tessera
