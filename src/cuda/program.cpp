#include "cuda/program.h"

#include "cuda/generators.h"
#include "cuda/kernel_text.h"
#include "support/float_mode.h"

namespace tessera::cuda {
namespace {

std::string generate(Phase phase, const pipeline::Shaders& shaders, const Program& program) {
    const FloatModeScope floatMode;
    switch (phase) {
    case Phase::Vertex: return std::string(kernel_text::kVertex) + generateVertexFunctions(shaders, program);
    case Phase::Geometry: return std::string(kernel_text::kGeometry) + generateGeometryFunctions(shaders, program);
    case Phase::Pixels: break;
    }
    return std::string(kernel_text::kPixels) + generatePixelFunctions(shaders, program);
}

}  // namespace

// Its last launch may still be running.
ShaderKernel::~ShaderKernel() {
    if (engine_ != nullptr) engine_->drain();
}

void ShaderKernel::compile(Engine& engine, const std::string& ptx) {
    kernel_ = module_.emplace(ptx).kernel("run");
    engine_ = &engine;
}

Program::Program(const pipeline::Shaders& shaders, const pipeline::Variant& variant, Cache& cache)
    : pipeline::Program(shaders, variant) {
    for (unsigned index = 0; index < kPhaseCount; ++index) {
        Digester key;
        if (static_cast<Phase>(index) != Phase::Pixels) {
            addVertexPhase(key, shaders);
        } else {
            addEarlyTests(key);
            if (linkage().shades) addShading(key.add(modes().tests), shaders);
        }
        kernels_[index] = cache.kernel(key.add(index).finish());
    }
}

const std::shared_ptr<ShaderKernel>& Program::kernel(Phase phase, const pipeline::Shaders& shaders,
                                                     Engine& engine) const {
    const std::shared_ptr<ShaderKernel>& kernel = kernels_[static_cast<size_t>(phase)];
    if (kernel->handle() == nullptr) kernel->compile(engine, generate(phase, shaders, *this));
    return kernel;
}

}  // namespace tessera::cuda
