// What all the engines on one GPU have in common: its memory, the fixed kernels, and room to draw in.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

#include "devices/cuda/runtime/driver.h"

namespace tessera::cuda {

class SharedGpu;

// How much of the GPU's memory the objects of one process take.
using Account = std::atomic<size_t>;

// Owns memory of a GPU's pool, which is aligned to 256 bytes.
class Allocation {
public:
    Allocation() = default;
    // Only work that follows on the stream may use it, or that waits for the stream. It is freed in the stream's order
    // too, so earlier work there may still be using it.
    Allocation(SharedGpu& gpu, const Stream& stream, size_t bytes, std::shared_ptr<Account> account);

    template <class T = std::byte>
    T* data() const {
        return reinterpret_cast<T*>(memory_.get());
    }
    size_t size() const { return memory_ ? memory_.get_deleter().size : 0; }
    // From now on it may outlive its stream, and whoever frees it makes sure that no work needs it.
    void leaveStream() { memory_.get_deleter().stream = nullptr; }

private:
    struct Releaser {
        SharedGpu* gpu;
        const Stream* stream;
        std::shared_ptr<Account> account;
        size_t size;

        void operator()(std::byte* memory) const;
    };

    std::unique_ptr<std::byte, Releaser> memory_;
};

// A point in an engine's stream. Later ones are larger, and zero is the start.
using Ticket = uint64_t;

// Far more clients than these can be busy at once, and each needs one only while it has work on the GPU.
struct Workspace {
    static constexpr size_t kStagingBytes = 8 << 20, kScratchCount = 8;
    static constexpr size_t kMostArrayBytes = 256 << 20;  // of a scratch, for the large arrays of shaders

    struct Scratch {
        Allocation memory;
        Ticket lastUse = 0;                                // in this loan
        std::chrono::steady_clock::time_point lastReturn;  // from a loan that used it
    };

    PinnedMemory staging{kStagingBytes};
    std::array<Scratch, kScratchCount> scratches;
    std::chrono::steady_clock::time_point lent;
};

// Safe from any thread, inside a Gpu::Scope.
class SharedGpu {
public:
    // Throws an Error that says why the GPU cannot be used.
    explicit SharedGpu(unsigned ordinal) : SharedGpu(Gpu(ordinal)) {}

    const Gpu& gpu() const { return gpu_; }
    size_t memoryBytes() const { return memoryBytes_; }
    size_t reservedBytes() const { return poolBytes(PoolAttribute::Reserved); }
    // After a fault, which lasts as long as the process.
    bool hasFailed() const;

    struct Kernels {
        Kernel prepare, signal, expand, listTiles;
        Kernel setUpPlain, setUpHard, placeStipple;
        Kernel countPrimitives, placeCaptured, capture;
        Kernel copyTexels, packTexels, resolveTexels, fillTexels;
    };
    const Kernels& kernels() const { return kernels_; }

    // In host memory that kernels can reach, with a cache line to itself. It starts as zeros.
    template <class T>
    std::shared_ptr<T> allocateOnHost() {
        static_assert(sizeof(T) <= kLineBytes);
        const std::shared_ptr<std::byte> line = allocateHostLine();
        return {line, new (line.get()) T{}};
    }

    // It waits while too many are lent. One that comes back has no work that needs it.
    std::unique_ptr<Workspace> lendWorkspace();
    bool lacksWorkspaces() const { return waiters_.load(std::memory_order_relaxed) != 0; }
    void takeBack(std::unique_ptr<Workspace> workspace) noexcept;

    // With many engines at work the GPU is never idle. They then sleep as they wait, and do not run ahead.
    bool isCrowded() const { return isCrowded_.load(std::memory_order_relaxed); }
    void setCrowded(bool isCrowded) { isCrowded_.store(isCrowded, std::memory_order_relaxed); }
    // While several processes share the GPU, none can take the last of its memory for objects.
    void setShared(bool isShared) { isShared_.store(isShared, std::memory_order_relaxed); }

    // Now and then. It gives back to CUDA what has not been needed for a while.
    void tidy();

private:
    friend class Allocation;
    static constexpr size_t kLineBytes = 64;

    explicit SharedGpu(const Gpu& gpu) : SharedGpu(gpu, Gpu::Scope(gpu)) {}
    SharedGpu(Gpu gpu, const Gpu::Scope& scope);

    size_t poolBytes(PoolAttribute which) const;
    bool wouldStarveOthers(size_t held, size_t bytes) const;
    Address allocate(const Stream& stream, size_t bytes);
    void freeIdleScratches(std::chrono::nanoseconds idleFor);
    std::shared_ptr<std::byte> allocateHostLine();

    Gpu gpu_;
    size_t memoryBytes_ = 0;
    PoolHandle pool_ = nullptr;
    Stream housekeeping_;
    Module support_, setup_, capture_, transfer_;
    Kernels kernels_;
    std::atomic<bool> isCrowded_ = false, isShared_ = false, hasAllocated_ = false;

    // Freeing pinned memory waits for the whole GPU, so all of it is kept.
    std::mutex mutex_;
    std::vector<PinnedMemory> hostPages_;
    std::vector<std::byte*> freeHostLines_;
    std::vector<std::unique_ptr<Workspace>> idleWorkspaces_;  // the latest is last
    std::vector<const Workspace*> lentWorkspaces_;            // the oldest is first
    std::atomic<unsigned> waiters_ = 0;
    std::condition_variable workspaceReturned_;
};

}  // namespace tessera::cuda
