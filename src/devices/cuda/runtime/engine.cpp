#include "devices/cuda/runtime/engine.h"

#include <utility>

namespace tessera::cuda {

Engine::Engine(Gpu gpu, const Gpu::Scope& /*scope*/) : gpu_(std::move(gpu)), staging_(kStagingBytes) {
    const PoolProperties properties = {.device = gpu_.device()};
    check(driver().poolCreate(&pool_, &properties));
    // Programs replace buffers in every frame, and memory that went back to the driver is slow to get again.
    uint64_t kept = uint64_t{1} << 30;
    check(driver().poolSetAttribute(pool_, PoolAttribute::ReleaseThreshold, &kept));
}

Engine::Lock::Lock(Engine& engine) : engine_(engine), lock_(engine.mutex_), scope_(engine.gpu_) {
    // A failure leaves the count up, and then only makes a broken GPU look busy.
    ++engine.lockDepth_;
    engine.settle();
}

std::byte* Engine::allocate(size_t bytes, bool zeroed) {
    const Gpu::Scope scope(gpu_);
    Address address = 0;
    try {
        if (driver().poolAlloc(&address, bytes, pool_, stream_.handle()) != Result::Success) {
            const Lock lock(*this);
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
    {
        const std::lock_guard lock(listsMutex_);
        released_.push_back(addressOf(memory));
    }
    // Otherwise the next settle() frees it.
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock && lockDepth_ == 0 && !continuation_) {
        const Gpu::Scope scope(gpu_);
        freeReleased();
    }
}

void Engine::freeReleased() {
    const std::lock_guard lock(listsMutex_);
    for (const Address address : released_) driver().poolFree(address, stream_.handle());
    released_.clear();
}

void Engine::retire(Module module) noexcept {
    const std::lock_guard lock(listsMutex_);
    retired_.push_back(std::move(module));
}

std::vector<Module> Engine::takeRetired() {
    const std::lock_guard lock(listsMutex_);
    return std::exchange(retired_, {});
}

// Pinned memory is slow to get, and freeing it waits for the whole GPU, so pages are shared and kept.
std::shared_ptr<uint32_t> Engine::allocateHostWord() {
    constexpr size_t kWordsInPage = 1024;
    std::unique_lock lock(listsMutex_);
    if (freeHostWords_.empty()) {
        const Gpu::Scope scope(gpu_);
        freeHostWords_.reserve((hostPages_.size() + 1) * kWordsInPage);
        auto* words = reinterpret_cast<uint32_t*>(hostPages_.emplace_back(kWordsInPage * sizeof(uint32_t)).data());
        for (size_t i = 0; i < kWordsInPage; ++i) freeHostWords_.push_back(words + i);
    }
    uint32_t* const word = freeHostWords_.back();
    freeHostWords_.pop_back();
    lock.unlock();
    return {word, [this](uint32_t* freed) {
                const std::lock_guard again(listsMutex_);
                freeHostWords_.push_back(freed);
            }};
}

void Engine::settle() {
    if (continuation_) std::exchange(continuation_, nullptr)();
    freeReleased();
}

void Engine::finish() {
    settle();
    const std::vector<Module> unloaded = takeRetired();
    stream_.finish();
    staged_ = 0;
}

void Engine::finishWithoutLock() {
    const Gpu::Scope scope(gpu_);
    const ShaderClock::Running clocks;
    const Event reached;
    std::vector<Module> unloaded;
    {
        const Lock lock(*this);
        unloaded = takeRetired();
        reached.record(stream_);
    }
    reached.wait();
}

void Engine::download(void* to, const void* from, size_t bytes) {
    stream_.download(to, addressOf(from), bytes);
    finish();
}

std::byte* Engine::stage(size_t bytes) {
    if (bytes > kStagingBytes - staged_) finish();
    return staging_.data() + std::exchange(staged_, staged_ + ((bytes + 255) & ~size_t{255}));
}

}  // namespace tessera::cuda
