// The kernels for one combination of shaders and state.
#pragma once

#include <memory>

#include "codegen/compile.h"
#include "devices/cpu/compute/group_plan.h"
#include "devices/cpu/kernels/generators.h"
#include "pipeline/commands/program.h"
#include "support/tasks/lazy.h"

namespace tessera::cpu {

// Shared by the programs for which it would be the same.
using LazyKernel = Lazy<codegen::Kernel>;

class Program : public pipeline::Program, public std::enable_shared_from_this<Program> {
public:
    using Cache = pipeline::ProgramCache<Program, LazyKernel>;

    // Safe from any thread.
    static std::shared_ptr<const Program> find(const pipeline::Shaders& shaders, const pipeline::Variant& variant);
    static void dropOrphans();

    Program(const pipeline::Shaders& shaders, const pipeline::Variant& variant, Cache& cache);

    // `shaders` equal those that it was made for.
    const codegen::Kernel& kernel(KernelKind kind, const pipeline::Shaders& shaders) const {
        return kernels_[static_cast<size_t>(kind)]->get([&] { return compile(kind, shaders); });
    }
    bool isCompiled(KernelKind kind) const { return kernels_[static_cast<size_t>(kind)]->isMade(); }

    // About how many operations a vector of pixels takes, without its loops.
    size_t shadingWork() const { return shadingWork_; }
    bool shadingLoops() const { return shadingLoops_; }

    const pipeline::PositionShader& position(const pipeline::Shaders& shaders) const;
    // As pipeline::foreseeableTextures().
    uint32_t foreseeableTextures(const pipeline::Shaders& shaders) const;
    const GroupPlan& groupPlan(const pipeline::Shaders& shaders) const;

private:
    std::unique_ptr<codegen::Kernel> compile(KernelKind kind, const pipeline::Shaders& shaders) const;

    std::array<std::shared_ptr<LazyKernel>, kKernelKinds> kernels_;
    size_t shadingWork_ = 40;
    bool shadingLoops_ = false;
    mutable Lazy<pipeline::PositionShader> position_;
    mutable Lazy<GroupPlan> groupPlan_;
    mutable Lazy<uint32_t> foreseeableTextures_;
};

}  // namespace tessera::cpu
