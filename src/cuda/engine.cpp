#include "cuda/engine.h"

#include <utility>

namespace tessera::cuda {

Engine::Engine(Gpu gpu, const Gpu::Scope& /*scope*/)
    : gpu_(std::move(gpu)), staging_(kStagingBytes), cancelFlag_(sizeof(uint32_t)) {
    const PoolProperties properties = {.device = gpu_.device()};
    check(driver().poolCreate(&pool_, &properties));
    // Programs replace buffers in every frame, and memory that went back to the driver is slow to get again.
    uint64_t kept = uint64_t{1} << 30;
    check(driver().poolSetAttribute(pool_, PoolAttribute::ReleaseThreshold, &kept));
    *cancelFlag() = 0;
}

std::byte* Engine::allocate(size_t bytes, bool zeroed) {
    const std::lock_guard lock(mutex_);
    const Gpu::Scope scope(gpu_);
    Address address = 0;
    try {
        if (driver().poolAlloc(&address, bytes, pool_, stream_.handle()) != Result::Success) {
            const Turn turn(*this);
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

void Engine::retire(Module module) noexcept {
    const std::lock_guard lock(mutex_);
    retired_.push_back(std::move(module));
}

Engine::Watch::Watch(Engine& engine) : engine_(engine) {
    if (!std::exchange(engine.watched_, true)) deadline_.emplace(*engine.cancelFlag());
}

Engine::Watch::~Watch() {
    if (!deadline_) return;
    deadline_.reset();
    engine_.watched_ = false;
    if (!engine_.isOverdue()) return;
    driver().streamSynchronize(engine_.stream_.handle());
    for (const auto& abandoned : std::exchange(engine_.unfinished_, {})) *abandoned = true;
    *engine_.cancelFlag() = 0;
}

void Engine::settle() {
    if (!continuation_) return;
    std::exchange(continuation_, nullptr)();
    for (const Address address : released_) driver().poolFree(address, stream_.handle());
    released_.clear();
}

void Engine::finish() {
    settle();
    stream_.finish();
    staged_ = 0;
    retired_.clear();
    if (!isOverdue()) unfinished_.clear();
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
