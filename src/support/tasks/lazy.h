#pragma once

#include <atomic>
#include <memory>
#include <mutex>

namespace tessera {

// An object that the first thread to need it makes, while the others wait.
template <class T>
class Lazy {
public:
    // `make` returns a std::unique_ptr<T>. If it throws, the next call tries again.
    template <class Make>
    const T& get(const Make& make) {
        const T* made = made_.load(std::memory_order_acquire);
        return made != nullptr ? *made : makeOnce(make);
    }
    bool isMade() const { return made_ != nullptr; }

private:
    template <class Make>
    [[gnu::noinline]] const T& makeOnce(const Make& make) {
        const std::lock_guard lock(mutex_);
        if (owned_ == nullptr) owned_ = make();
        made_.store(owned_.get(), std::memory_order_release);
        return *owned_;
    }

    std::atomic<const T*> made_ = nullptr;
    std::mutex mutex_;
    std::unique_ptr<T> owned_;
};

}  // namespace tessera
