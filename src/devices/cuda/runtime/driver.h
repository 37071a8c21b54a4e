// NVIDIA's driver, opened when first needed, and owners for what it hands out. All but a Gpu's construction and the
// destructors need a Gpu::Scope.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "devices/cuda/runtime/api.h"
#include "pipeline/device.h"

namespace tessera::cuda {

using Error = pipeline::DeviceError;

inline Address addressOf(const void* onDevice) { return reinterpret_cast<Address>(onDevice); }
inline std::byte* pointerTo(Address address) {
    return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

struct Driver {
#define TESSERA_MEMBER(member, symbol, parameters) Result(*member) parameters;  // NOLINT(bugprone-macro-parentheses)
    TESSERA_CUDA_FUNCTIONS(TESSERA_MEMBER)
#undef TESSERA_MEMBER
};

// Throws an Error if libcuda.so.1 is missing or does not start.
const Driver& driver();
// Throws std::bad_alloc where memory ran out, and an Error for any other failure.
void check(Result result);

// The file of libcuda.so.1, or nothing. Unlike all else here, this does not start CUDA.
std::string driverPath();
// Zero where there is no driver.
unsigned gpuCount();
std::string gpuName(unsigned ordinal);
// Whether only one process at a time can have a context on it.
bool isExclusive(unsigned ordinal);

// A GPU with its primary context, which other users of CUDA in the process share. It lives as long as the process.
class Gpu {
public:
    // Throws an Error if there is no such GPU, or it is too old.
    explicit Gpu(unsigned ordinal);

    const std::string& name() const { return name_; }
    int device() const { return device_; }
    unsigned multiprocessors() const { return multiprocessors_; }

    // Makes the context current on this thread, and afterwards restores what the program had there. Scopes nest.
    // Inside one, calls neither fail nor spoil a graph that another thread is capturing.
    class Scope {
    public:
        explicit Scope(const Gpu& gpu) : Scope(gpu.context_) {}
        explicit Scope(ContextHandle context);
        ~Scope();
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;

    private:
        ContextHandle outer_;
        CaptureMode outerMode_ = CaptureMode::Relaxed;
    };

private:
    std::string name_;
    int device_ = 0;
    unsigned multiprocessors_;
    ContextHandle context_ = nullptr;
};

// Frees a handle in the context that made it. Failures are dropped: after a fault there is nothing left to free.
struct Release {
    Release();
    void operator()(StreamHandle stream) const;
    void operator()(ModuleHandle module) const;
    void operator()(struct OpaqueMemory* memory) const;
    void operator()(std::byte* pinned) const;

    ContextHandle context;
};

// Not zeroed, and aligned to 256 bytes. Allocating and freeing are slow, and freeing waits for the whole GPU.
class DeviceMemory {
public:
    DeviceMemory() = default;
    explicit DeviceMemory(size_t bytes);
    Address address() const { return reinterpret_cast<Address>(memory_.get()); }
    size_t size() const { return memory_ ? size_ : 0; }

private:
    std::unique_ptr<OpaqueMemory, Release> memory_;
    size_t size_ = 0;
};

// Host memory that copies can use without waiting, and that kernels reach at the same address.
class PinnedMemory {
public:
    PinnedMemory() = default;
    explicit PinnedMemory(size_t bytes);
    std::byte* data() const { return memory_.get(); }
    Address address() const { return reinterpret_cast<Address>(data()); }
    size_t size() const { return memory_ ? size_ : 0; }

private:
    std::unique_ptr<std::byte, Release> memory_;
    size_t size_ = 0;
};

// Lets kernels reach host memory that something else owns. Ending that may wait for the whole GPU.
class Registration {
public:
    explicit Registration(std::span<std::byte> memory);
    ~Registration();
    Registration(const Registration&) = delete;
    Registration& operator=(const Registration&) = delete;

    // Null if CUDA has refused.
    std::byte* onDevice() const { return pointerTo(address_); }

private:
    std::byte* memory_ = nullptr;
    Address address_ = 0;
};

class Module {
public:
    // Throws an Error with the assembler's messages if it refuses the text.
    explicit Module(const std::string& ptx);
    Kernel kernel(const char* name) const;

private:
    std::unique_ptr<OpaqueModule, Release> module_;
};

struct Grid {
    unsigned x = 1, y = 1, z = 1;
};

// Independent of the default stream, so that neither waits for the other.
class Stream {
public:
    // The blocks of an urgent one's kernels start before those that others have waiting.
    explicit Stream(bool isUrgent = false);
    StreamHandle handle() const { return stream_.get(); }

    // Each argument has the size of its parameter.
    template <class... Arguments>
    void launch(Kernel kernel, Grid blocks, unsigned threads, const Arguments&... arguments) const {
        const void* pointers[] = {&arguments..., nullptr};
        check(driver().launch(kernel, blocks.x, blocks.y, blocks.z, threads, 1, 1, 0, handle(),
                              const_cast<void**>(pointers), nullptr));
    }
    void upload(Address to, const void* from, size_t bytes) const;
    void download(void* to, Address from, size_t bytes) const;
    void copy(Address to, Address from, size_t bytes) const;
    void zero(Address to, size_t bytes) const;
    bool isIdle() const;
    void finish() const;

private:
    std::unique_ptr<OpaqueStream, Release> stream_;
};

}  // namespace tessera::cuda
