// The kernels for one combination of shaders and state. All clients of a GPU share them.
#pragma once

#include "devices/cuda/generators.h"
#include "devices/cuda/runtime/driver.h"
#include "support/tasks/lazy.h"

namespace tessera::cuda {

// Those between Pixels and Compute are variants of the first.
enum class Phase : uint8_t { Vertex, Geometry, Pixels, SplitPixels, ListedPixels, Marks, Compute };
constexpr unsigned kPhaseCount = 3, kKernelKinds = 7;

struct ShaderKernel {
    explicit ShaderKernel(const KernelSource& source);

    Module module;
    Kernel handle;
    uint32_t arrayWords;
};

// Whoever launches its kernels keeps it until they have run.
class Program : public pipeline::Program, public std::enable_shared_from_this<Program> {
public:
    using Cache = pipeline::ProgramCache<Program, Lazy<ShaderKernel>>;

    Program(const pipeline::Shaders& shaders, const pipeline::Variant& variant, Cache& cache);

    // Compiled when first needed. `shaders` equal those that it was made for.
    const ShaderKernel& kernel(Phase phase, const pipeline::Shaders& shaders) const;
    // As pipeline::foreseeableTextures().
    uint32_t foreseeableTextures(const pipeline::Shaders& shaders) const;
    bool samplesBeforePixels() const {
        const auto& samplers = variant().samplers;
        return std::any_of(samplers.begin(), samplers.begin() + indexOf(pipeline::Stage::Fragment),
                           [](const auto& keys) { return !keys.empty(); });
    }

private:
    std::array<std::shared_ptr<Lazy<ShaderKernel>>, kKernelKinds> kernels_;
    mutable Lazy<uint32_t> foreseeableTextures_;
};

}  // namespace tessera::cuda
