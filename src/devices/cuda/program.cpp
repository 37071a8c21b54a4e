#include "devices/cuda/program.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>

#include "devices/cuda/generators.h"
#include "support/float_mode.h"
#include "support/settings.h"
#include "support/text.h"

namespace tessera::cuda {
namespace {

std::string generate(Phase phase, const pipeline::Shaders& shaders, const Program& program) {
    const FloatModeScope floatMode;
    switch (phase) {
    case Phase::Vertex: return generateVertexKernel(shaders, program);
    case Phase::Geometry: return generateGeometryKernel(shaders, program);
    case Phase::Pixels: break;
    }
    return generatePixelKernel(shaders, program);
}

void announce(const std::string& ptx) {
    static std::atomic<unsigned> count;
    const std::string path = text("/tmp/tessera-{}-{}.ptx", getpid(), count++);
    std::FILE* file = std::fopen(path.c_str(), "w");
    const bool written = file != nullptr && std::fputs(ptx.c_str(), file) >= 0;
    if (file != nullptr) std::fclose(file);
    logLine(text("{} {}", written ? "a CUDA kernel is in" : "cannot write", path));
}

}  // namespace

ShaderKernel::~ShaderKernel() {
    if (engine_ != nullptr) engine_->retire(std::move(*module_));
}

void ShaderKernel::compile(Engine& engine, const std::string& ptx) {
    if (debugging(DebugFlag::Code)) announce(ptx);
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
