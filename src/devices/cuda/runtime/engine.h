// One GPU's stream and memory, which all contexts on it share. A launch fills the GPU anyway, and with one stream,
// memory can be freed and reused while earlier work still reads it.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "devices/cuda/runtime/driver.h"
#include "support/function_ref.h"
#include "support/tasks/shader_clock.h"

namespace tessera::cuda {

inline Address addressOf(const void* onDevice) { return reinterpret_cast<Address>(onDevice); }

class Engine {
public:
    explicit Engine(unsigned ordinal) : Engine(Gpu(ordinal)) {}

    const Gpu& gpu() const { return gpu_; }

    // Aligned to 256 bytes.
    std::byte* allocate(size_t bytes, bool zeroed);
    void release(std::byte* memory) noexcept;
    // Unloads it once its launches have run.
    void retire(Module module) noexcept;
    // In host memory that kernels can reach. Its address stays valid when it is released.
    std::shared_ptr<uint32_t> allocateHostWord();
    // Waits for the stream as it is now, while other threads may add to it.
    void finishWithoutLock();
    bool isLocked() const { return lockDepth_.load(std::memory_order_relaxed) != 0; }

    // The right to add to the stream, after everything that was left to continue. All below needs it. Locks nest.
    class Lock {
    public:
        explicit Lock(Engine& engine);
        ~Lock() { --engine_.lockDepth_; }

    private:
        Engine& engine_;
        std::lock_guard<std::recursive_mutex> lock_;
        Gpu::Scope scope_;
        ShaderClock::Running clocks_;  // any call may block behind a shader that never ends
    };

    const Stream& stream() const { return stream_; }
    // Work that may turn out incomplete leaves a check, which runs before anything else joins the stream.
    void continueWith(std::function<void()> check) { continuation_ = std::move(check); }
    void settle();
    void finish();
    void download(void* to, const void* from, size_t bytes);

    // Host memory that kernels can reach. It is free again once the work that is now added has run.
    static constexpr size_t kStagingBytes = 8 << 20;
    std::byte* stage(size_t bytes);

private:
    explicit Engine(const Gpu& gpu) : Engine(gpu, Gpu::Scope(gpu)) {}
    Engine(Gpu gpu, const Gpu::Scope& scope);

    void freeReleased();
    std::vector<Module> takeRetired();

    Gpu gpu_;
    std::recursive_mutex mutex_;
    Stream stream_;
    PoolHandle pool_ = nullptr;
    std::function<void()> continuation_;
    std::atomic<unsigned> lockDepth_ = 0;

    PinnedMemory staging_;
    size_t staged_ = 0;

    // These have a mutex of their own, so that making and deleting objects never waits for the GPU.
    std::mutex listsMutex_;
    std::vector<Address> released_;  // the continuation may still need them
    std::vector<Module> retired_;
    std::vector<PinnedMemory> hostPages_;
    std::vector<uint32_t*> freeHostWords_;
};

// Owns some of an engine's memory.
class Allocation {
public:
    Allocation() = default;
    Allocation(Engine& engine, size_t bytes, bool zeroed = false)
        : memory_(engine.allocate(bytes, zeroed), {&engine}), size_(bytes) {}

    template <class T = std::byte>
    T* data() const {
        return reinterpret_cast<T*>(memory_.get());
    }
    size_t size() const { return size_; }

private:
    struct Releaser {
        Engine* engine;
        void operator()(std::byte* memory) const { engine->release(memory); }
    };

    std::unique_ptr<std::byte, Releaser> memory_;
    size_t size_ = 0;
};

// Fixed kernels, which the driver compiles when the first is needed.
class LazyModule {
public:
    explicit LazyModule(std::string_view ptx) : ptx_(ptx) {}

    Kernel operator[](const char* name) {
        if (!module_) module_.emplace(std::string(ptx_));
        return module_->kernel(name);
    }

private:
    std::string_view ptx_;
    std::optional<Module> module_;
};

}  // namespace tessera::cuda
