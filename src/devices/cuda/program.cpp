#include "devices/cuda/program.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>

#include "devices/cuda/compute/compute_kernel.h"
#include "pipeline/stages/depth_lookups.h"
#include "support/float_mode.h"
#include "support/settings.h"
#include "support/text.h"

namespace tessera::cuda {
namespace {

KernelSource generate(Phase phase, const pipeline::Shaders& shaders, const Program& program) {
    const FloatModeScope floatMode;
    switch (phase) {
    case Phase::Vertex: return generateVertexKernel(shaders, program);
    case Phase::Geometry: return generateGeometryKernel(shaders, program);
    case Phase::Marks: return generateMarkKernel(shaders, program);
    case Phase::SplitPixels: return generatePixelKernel(shaders, program, Tiling::Split);
    case Phase::ListedPixels: return generatePixelKernel(shaders, program, Tiling::Listed);
    case Phase::Compute: return generateComputeKernel(*shaderOf(shaders, pipeline::Stage::Compute), program.variant());
    case Phase::Pixels: break;
    }
    return generatePixelKernel(shaders, program, Tiling::Whole);
}

const std::string& announced(const std::string& ptx) {
    if (!debugging(DebugFlag::Code)) return ptx;
    static std::atomic<unsigned> count;
    const std::string path = text("/tmp/tessera-{}-{}.ptx", getpid(), count++);
    std::FILE* file = std::fopen(path.c_str(), "w");
    const bool written = file != nullptr && std::fputs(ptx.c_str(), file) >= 0;
    if (file != nullptr) std::fclose(file);
    logLine(text("{} {}", written ? "a CUDA kernel is in" : "cannot write", path));
    return ptx;
}

}  // namespace

ShaderKernel::ShaderKernel(const KernelSource& source)
    : module(announced(source.ptx)), handle(module.kernel("run")), arrayWords(source.arrayWords) {}

Program::Program(const pipeline::Shaders& shaders, const pipeline::Variant& variant, Cache& cache)
    : pipeline::Program(shaders, variant) {
    for (unsigned index = 0; index < kKernelKinds; ++index) {
        Digester key;
        if (static_cast<Phase>(index) == Phase::Compute) {
            addCompute(key, shaders);
        } else if (static_cast<Phase>(index) < Phase::Pixels) {
            addVertexPhase(key, shaders);
        } else {
            addEarlyTests(key);
            if (linkage().shades) addShading(key.add(modes().tests), shaders);
        }
        kernels_[index] = cache.kernel(key.add(index).finish());
    }
}

const ShaderKernel& Program::kernel(Phase phase, const pipeline::Shaders& shaders) const {
    return kernels_[static_cast<size_t>(phase)]->get(
        [&] { return std::make_unique<ShaderKernel>(generate(phase, shaders, *this)); });
}

uint32_t Program::foreseeableTextures(const pipeline::Shaders& shaders) const {
    return foreseeableTextures_.get([&] {
        const pipeline::Shader& shader = *shaderOf(shaders, pipeline::Stage::Fragment);
        return std::make_unique<uint32_t>(pipeline::foreseeableTextures(shader, variant()));
    });
}

}  // namespace tessera::cuda
