// The kernels for one combination of shaders and state.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "codegen/compile.h"
#include "devices/cpu/kernels/generators.h"
#include "pipeline/commands/program.h"

namespace tessera::cpu {

// Compiled by the first thread that needs it, and shared by the programs for which it would be the same.
struct LazyKernel {
    std::atomic<const codegen::Kernel*> ready = nullptr;
    std::mutex compiling;
    std::unique_ptr<codegen::Kernel> kernel;
};

class Program : public pipeline::Program {
public:
    using Cache = pipeline::ProgramCache<Program, LazyKernel>;

    // Safe from any thread.
    static std::shared_ptr<const Program> find(const pipeline::Shaders& shaders, const pipeline::Variant& variant);
    static void dropOrphans();

    Program(const pipeline::Shaders& shaders, const pipeline::Variant& variant, Cache& cache);

    // `shaders` equal those that it was made for.
    const codegen::Kernel& kernel(KernelKind kind, const pipeline::Shaders& shaders) const {
        const codegen::Kernel* ready = kernels_[static_cast<size_t>(kind)]->ready.load(std::memory_order_acquire);
        return ready != nullptr ? *ready : compile(kind, shaders);
    }
    bool isCompiled(KernelKind kind) const { return kernels_[static_cast<size_t>(kind)]->ready != nullptr; }

private:
    const codegen::Kernel& compile(KernelKind kind, const pipeline::Shaders& shaders) const;

    std::array<std::shared_ptr<LazyKernel>, kKernelKinds> kernels_;
};

}  // namespace tessera::cpu
