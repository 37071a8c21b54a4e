// One client's way onto a GPU: a stream, whose kernels run beside those of the other clients. It belongs to one thread,
// which is inside a Gpu::Scope.
//
// The host learns how far the stream has got from words that kernels write to its memory. That needs no call into CUDA,
// whose locks all clients share, and lets each thread choose whether to spin or to sleep.
#pragma once

#include <span>
#include <unordered_set>

#include "devices/cuda/runtime/shared_gpu.h"
#include "support/function_ref.h"

namespace tessera::cuda {

class Engine {
public:
    Engine(SharedGpu& gpu, std::shared_ptr<Account> account);
    ~Engine() { rest(); }
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;

    SharedGpu& gpu() const { return gpu_; }
    const SharedGpu::Kernels& kernels() const { return gpu_.kernels(); }

    // To add work to, before the next signal.
    const Stream& stream() {
        hasUnsignalledWork_ = true;
        return stream_;
    }
    // For work that needs nothing from the stream's. The host has waited for all of it before it adds what follows.
    const Stream& sideStream() const { return sideStream_; }

    // For an object of the client's.
    Allocation allocate(size_t bytes, bool zeroed);
    void keepUntilDone(std::shared_ptr<const void> resource) { kept_.insert(std::move(resource)); }

    // The point after all that has been added, and that will be until the next signal.
    Ticket currentTicket() const { return signalled_ + 1; }
    bool hasReached(Ticket ticket) const;
    bool isIdle() const { return !hasUnsignalledWork_ && hasReached(signalled_); }
    // Has the host told when the current ticket is reached.
    void signal();
    void waitFor(Ticket ticket);
    // For something that a kernel on that stream tells the host.
    void await(const Stream& stream, FunctionRef<bool()> isDone) const;
    void finish();

    // It is borrowed at the first call, until a pause.
    Workspace& workspace();
    // Returns the memory of one of its scratches, for work on that stream. What it held may be lost.
    std::byte* grow(Workspace::Scratch& scratch, size_t bytes, const Stream& stream);
    // Host memory that kernels can reach. It is free again once the work that is now added has run.
    std::byte* stage(size_t bytes);
    void upload(std::byte* to, const std::byte* from, size_t bytes);
    // In order, and in parts.
    void download(const void* from, size_t bytes, FunctionRef<void(std::span<const std::byte>)> receive);

    // Between pieces of work. It gives the workspace back if it is idle, or if others have been waiting for one.
    void pause();
    // Waits for both streams, even after a failure.
    void drain() const noexcept;
    // Waits for everything, even after a failure, and gives back all that is borrowed.
    void rest() noexcept;

private:
    void returnWorkspace();

    SharedGpu& gpu_;
    std::shared_ptr<Account> account_;
    Stream stream_, sideStream_{true};
    std::shared_ptr<Ticket> reached_;
    Ticket signalled_ = 0;
    bool hasUnsignalledWork_ = false;
    std::unordered_set<std::shared_ptr<const void>> kept_;
    std::unique_ptr<Workspace> workspace_;
    size_t staged_ = 0;
};

}  // namespace tessera::cuda
