#include "devices/cuda/runtime/engine.h"

#include <sched.h>

#include <cstring>
#include <thread>
#include <utility>

namespace tessera::cuda {

using namespace std::chrono_literals;

Engine::Engine(SharedGpu& gpu, std::shared_ptr<Account> account)
    : gpu_(gpu), account_(std::move(account)), reached_(gpu.allocateOnHost<Ticket>()) {}

Allocation Engine::allocate(size_t bytes, bool zeroed) {
    Allocation memory(gpu_, stream(), bytes, account_);
    if (zeroed) stream_.zero(addressOf(memory.data()), bytes);
    return memory;
}

// ---- Waiting

bool Engine::hasReached(Ticket ticket) const {
    return std::atomic_ref(*reached_).load(std::memory_order_acquire) >= ticket;
}

void Engine::signal() {
    stream_.launch(kernels().signal, {}, 1, reached_.get(), currentTicket());
    ++signalled_;
    hasUnsignalledWork_ = false;
}

void Engine::waitFor(Ticket ticket) {
    if (ticket > signalled_) signal();
    await(stream_, [&] { return hasReached(ticket); });
}

// A sleep is a small part of the time so far, so it makes no wait much longer.
void Engine::await(const Stream& stream, FunctionRef<bool()> isDone) const {
    constexpr std::chrono::nanoseconds kLongestSpin = 2ms, kShortestSleep = 25us, kLongestSleep = 2ms;
    if (isDone()) return;
    const auto start = std::chrono::steady_clock::now();
    for (std::chrono::nanoseconds nextCheck = 10ms; !isDone();) {
        const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start;
        if (elapsed > nextCheck) {
            // Only CUDA knows of a fault, after which the word never comes.
            if (stream.isIdle() && !isDone()) throw Error("the GPU failed: a kernel has not run");
            nextCheck = elapsed + 10ms;
        }
        if (elapsed < kLongestSpin && !gpu_.isCrowded())
            sched_yield();
        else
            std::this_thread::sleep_for(std::clamp(elapsed / 16, kShortestSleep, kLongestSleep));
    }
}

void Engine::finish() {
    waitFor(hasUnsignalledWork_ ? currentTicket() : signalled_);
    staged_ = 0;
    kept_.clear();
}

// ---- The workspace

Workspace& Engine::workspace() {
    if (workspace_ == nullptr) workspace_ = gpu_.lendWorkspace();
    return *workspace_;
}

std::byte* Engine::grow(Workspace::Scratch& scratch, size_t bytes, const Stream& stream) {
    if (bytes > scratch.memory.size()) {
        waitFor(scratch.lastUse);
        scratch.memory = {};
        scratch.memory = Allocation(gpu_, stream, bytes + bytes / 16, nullptr);
        scratch.memory.leaveStream();
    }
    return scratch.memory.data();
}

std::byte* Engine::stage(size_t bytes) {
    if (bytes > Workspace::kStagingBytes) throw std::bad_alloc();
    if (bytes > Workspace::kStagingBytes - staged_) {
        sideStream_.finish();
        waitFor(currentTicket());
        staged_ = 0;
    }
    return workspace().staging.data() + std::exchange(staged_, staged_ + ((bytes + 255) & ~size_t{255}));
}

// CUDA puts a few bytes into the stream itself. For more it would wait until the stream is idle.
void Engine::upload(std::byte* to, const std::byte* from, size_t bytes) {
    constexpr size_t kMostInStream = 32 << 10;
    const void* source = bytes > kMostInStream ? std::memcpy(stage(bytes), from, bytes) : from;
    stream().upload(addressOf(to), source, bytes);
}

void Engine::download(const void* from, size_t bytes, FunctionRef<void(std::span<const std::byte>)> receive) {
    for (size_t done = 0, part = 0; done < bytes; done += part) {
        part = std::min(bytes - done, Workspace::kStagingBytes);
        std::byte* const staged = stage(part);
        stream().download(staged, addressOf(from) + done, part);
        waitFor(currentTicket());
        receive({staged, part});
    }
}

void Engine::pause() {
    constexpr std::chrono::nanoseconds kLongestTurn = 50ms;
    if (workspace_ != nullptr && gpu_.lacksWorkspaces() &&
        std::chrono::steady_clock::now() - workspace_->lent > kLongestTurn)
        finish();
    if (isIdle()) returnWorkspace();
}

void Engine::returnWorkspace() {
    staged_ = 0;
    kept_.clear();
    if (workspace_ != nullptr) gpu_.takeBack(std::move(workspace_));
}

void Engine::drain() const noexcept {
    driver().streamSynchronize(sideStream_.handle());
    driver().streamSynchronize(stream_.handle());
}

void Engine::rest() noexcept {
    try {
        finish();
    } catch (const std::exception&) {
        hasUnsignalledWork_ = false;
    }
    drain();  // CUDA also learns here that what the stream has freed is free
    std::atomic_ref(*reached_).store(signalled_);
    returnWorkspace();
}

}  // namespace tessera::cuda
