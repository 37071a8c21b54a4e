// The kernels for one combination of shaders and state.
#pragma once

#include "devices/cuda/runtime/engine.h"
#include "pipeline/commands/program.h"

namespace tessera::cuda {

enum class Phase : uint8_t { Vertex, Geometry, Pixels };
constexpr unsigned kPhaseCount = 3;

// Compiled when first needed, and shared by the programs for which it would be the same.
class ShaderKernel {
public:
    ~ShaderKernel();

    Kernel handle() const { return kernel_; }
    void compile(Engine& engine, const std::string& ptx);

private:
    Engine* engine_ = nullptr;
    std::optional<Module> module_;
    Kernel kernel_ = nullptr;
};

class Program : public pipeline::Program {
public:
    using Cache = pipeline::ProgramCache<Program, ShaderKernel>;

    Program(const pipeline::Shaders& shaders, const pipeline::Variant& variant, Cache& cache);

    // Needs the engine's lock. `shaders` equal those that it was made for.
    const std::shared_ptr<ShaderKernel>& kernel(Phase phase, const pipeline::Shaders& shaders, Engine& engine) const;

private:
    std::array<std::shared_ptr<ShaderKernel>, kPhaseCount> kernels_;
};

}  // namespace tessera::cuda
