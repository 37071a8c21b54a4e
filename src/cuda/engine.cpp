#include "cuda/engine.h"

#include <chrono>
#include <thread>
#include <utility>

#include "support/deadline.h"
#include "support/scope_exit.h"
#include "support/settings.h"

namespace tessera::cuda {

Engine::Engine(Gpu gpu, const Gpu::Scope& /*scope*/) : gpu_(std::move(gpu)), staging_(kStagingBytes) {
    const PoolProperties properties = {.device = gpu_.device()};
    check(driver().poolCreate(&pool_, &properties));
    // Programs replace buffers in every frame, and memory that went back to the driver is slow to get again.
    uint64_t kept = uint64_t{1} << 30;
    check(driver().poolSetAttribute(pool_, PoolAttribute::ReleaseThreshold, &kept));
    cancelFlag_ = allocate(sizeof overdue_, true);
}

std::byte* Engine::allocate(size_t bytes, bool zeroed) {
    const std::lock_guard lock(mutex_);
    const Gpu::Scope scope(gpu_);
    Address address = 0;
    try {
        if (driver().poolAlloc(&address, bytes, pool_, stream_.handle()) != Result::Success) {
            finish();
            check(driver().poolAlloc(&address, bytes, pool_, stream_.handle()));
        }
        if (zeroed) stream_.zero(address, bytes);
    } catch (const Error&) {
        // A GPU that has failed has no memory to give. A queue says why when it next needs the stream.
        throw std::bad_alloc();
    }
    return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

void Engine::release(std::byte* memory) noexcept {
    const std::lock_guard lock(mutex_);
    const Gpu::Scope scope(gpu_);
    if (continuation_)
        released_.push_back(addressOf(memory));
    else
        driver().poolFree(addressOf(memory), stream_.handle());
}

void Engine::drain() const noexcept {
    const Gpu::Scope scope(gpu_);
    driver().streamSynchronize(stream_.handle());
}

void Engine::settle() {
    if (!continuation_) return;
    std::exchange(continuation_, nullptr)();
    for (const Address address : released_) driver().poolFree(address, stream_.handle());
    released_.clear();
}

void Engine::wait(const Event& event) {
    while (watching_ && !event.isReached()) {
        if (!isOverdue()) {
            std::this_thread::sleep_for(std::chrono::microseconds(20));
            continue;
        }
        // A copy needs no multiprocessor, and all of those may be looping.
        sideStream_.upload(addressOf(cancelFlag_), &overdue_, sizeof overdue_);
        sideStream_.finish();
        break;
    }
    event.wait();
}

void Engine::finish() {
    settle();
    finished_.record(stream_);
    wait(finished_);
    staged_ = 0;
}

void Engine::download(void* to, const void* from, size_t bytes) {
    stream_.download(to, addressOf(from), bytes);
    finish();
}

std::byte* Engine::stage(size_t bytes) {
    if (bytes > kStagingBytes - staged_) finish();
    return staging_.data() + std::exchange(staged_, staged_ + ((bytes + 255) & ~size_t{255}));
}

bool Engine::runWatched(FunctionRef<void()> work) {
    if (settings().timeout == 0) {
        work();
        return true;
    }
    overdue_ = 0;
    {
        watching_ = true;
        const ScopeExit stop([&] {
            watching_ = false;
            if (isOverdue()) driver().fillWords(addressOf(cancelFlag_), 0, 1, stream_.handle());
        });
        const Deadline deadline(overdue_);
        work();
    }
    return std::exchange(overdue_, 0) == 0;
}

}  // namespace tessera::cuda
