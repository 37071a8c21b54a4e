// One GPU's stream and memory, which all contexts on it share. A launch fills the GPU anyway, and with one stream,
// memory can be freed and reused while earlier work still reads it.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "cuda/driver.h"
#include "support/deadline.h"
#include "support/function_ref.h"

namespace tessera::cuda {

inline Address addressOf(const void* onDevice) { return reinterpret_cast<Address>(onDevice); }

class Engine {
public:
    explicit Engine(unsigned ordinal) : Engine(Gpu(ordinal)) {}

    const Gpu& gpu() const { return gpu_; }

    // Not zeroed, and aligned to 256 bytes. These three are safe from any thread; all others need a Turn.
    std::byte* allocate(size_t bytes, bool zeroed);
    void release(std::byte* memory) noexcept;

    // Unloads it once its launches have run.
    void retire(Module module) noexcept;

private:
    // If a Turn outlasts TESSERA_TIMEOUT, shaders leave their loops, and all unfinished draws count as abandoned.
    class Watch {
    public:
        explicit Watch(Engine& engine);
        ~Watch();

    private:
        Engine& engine_;
        std::optional<Deadline> deadline_;  // the outermost has it
    };

public:
    // The right to add to the stream, after everything that was left to continue. Turns nest.
    class Turn {
    public:
        explicit Turn(Engine& engine) : lock_(engine.mutex_), scope_(engine.gpu_), watch_(engine) { engine.settle(); }

    private:
        std::lock_guard<std::recursive_mutex> lock_;
        Gpu::Scope scope_;
        Watch watch_;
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

    // In host memory, where the watchdog can set it whatever call is blocked.
    uint32_t* cancelFlag() const { return reinterpret_cast<uint32_t*>(cancelFlag_.data()); }
    bool isOverdue() const { return __atomic_load_n(cancelFlag(), __ATOMIC_RELAXED) != 0; }
    // The flag is set if the draws that are now added are abandoned.
    void reportTo(const std::shared_ptr<std::atomic<bool>>& abandoned) { unfinished_.insert(abandoned); }

private:
    explicit Engine(const Gpu& gpu) : Engine(gpu, Gpu::Scope(gpu)) {}
    Engine(Gpu gpu, const Gpu::Scope& scope);

    Gpu gpu_;
    std::recursive_mutex mutex_;
    Stream stream_;
    PoolHandle pool_ = nullptr;
    std::function<void()> continuation_;
    std::vector<Address> released_;  // while the continuation might still need them
    std::vector<Module> retired_;

    PinnedMemory staging_;
    size_t staged_ = 0;

    PinnedMemory cancelFlag_;
    bool watched_ = false;
    std::set<std::shared_ptr<std::atomic<bool>>> unfinished_;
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
