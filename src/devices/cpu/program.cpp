#include "devices/cpu/program.h"

namespace tessera::cpu {
namespace {

using pipeline::Shaders;
using pipeline::Variant;

constexpr std::array<ir::Function (*)(const KernelInputs&), kKernelKinds> kGenerators = {
    generateVertexKernel, generateGeometryKernel, generateProjectionKernel, generateCullKernel, generateTriangleKernel,
    generateRasterKernel, generateSolidKernel,    generateBlockKernel,      generateQuadKernel};

Program::Cache& cache() {
    static auto* const kCache = new Program::Cache;
    return *kCache;
}

}  // namespace

std::shared_ptr<const Program> Program::find(const Shaders& shaders, const Variant& variant) {
    return cache().program(shaders, variant);
}

void Program::dropOrphans() { cache().dropOrphans(); }

Program::Program(const Shaders& shaders, const Variant& variant, Cache& cache) : pipeline::Program(shaders, variant) {
    for (unsigned index = 0; index < kKernelKinds; ++index) {
        const auto kind = static_cast<KernelKind>(index);
        Digester key;
        if (kind == KernelKind::Cull)
            key.add(linkage().earlyTests.perSample);
        else if (kind == KernelKind::Triangles || kind == KernelKind::Raster || kind == KernelKind::Solid)
            addEarlyTests(key);
        else if (kind == KernelKind::Blocks || kind == KernelKind::Quads)
            addShading(key, shaders);
        else
            addVertexPhase(key, shaders);
        kernels_[index] = cache.kernel(key.add(kind).finish());
    }
}

const codegen::Kernel& Program::compile(KernelKind kind, const Shaders& shaders) const {
    LazyKernel& lazy = *kernels_[static_cast<size_t>(kind)];
    const std::lock_guard lock(lazy.compiling);
    if (lazy.kernel == nullptr) {
        const codegen::Target& target = codegen::hostTarget();
        lazy.kernel =
            target.compile(kGenerators[static_cast<size_t>(kind)]({shaders, variant(), linkage(), target.lanes()}));
        lazy.ready.store(lazy.kernel.get(), std::memory_order_release);
    }
    return *lazy.kernel;
}

}  // namespace tessera::cpu
