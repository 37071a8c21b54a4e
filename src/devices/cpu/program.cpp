#include "devices/cpu/program.h"

#include "pipeline/stages/depth_lookups.h"

namespace tessera::cpu {
namespace {

using pipeline::Shaders;
using pipeline::Variant;

// What a kernel is specialised on.
enum class Key : uint8_t { Vertices, Sampling, VerticesAndSampling, Tests, HarmlessTests, Shading, Compute };

struct KernelRecipe {
    ir::Function (*generate)(const KernelInputs&);
    Key key;
};

constexpr KernelRecipe kRecipes[] = {
#define TESSERA_KERNEL(kind, generator, key) {generator, Key::key},
    TESSERA_CPU_KERNELS(TESSERA_KERNEL)
#undef TESSERA_KERNEL
};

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
    if (linkage().shades) {
        constexpr size_t kPerLookup = 60;
        const pipeline::Shader& shader = *shaderOf(shaders, pipeline::Stage::Fragment);
        const std::vector<ir::Instruction>& code = shader.source().code.code;
        shadingWork_ += code.size() + kPerLookup * shader.usage().lookups;
        shadingLoops_ = std::ranges::find(code, ir::Op::Loop, &ir::Instruction::op) != code.end();
    }
    Digester vertexKey, shadingKey;
    const Digest vertices = addVertexPhase(vertexKey, shaders).finish(),
                 shading = addShading(shadingKey, shaders).finish();
    for (size_t index = 0; index < kKernelKinds; ++index) {
        const auto [generate, kind] = kRecipes[index];
        if ((kind == Key::Compute) != (shaderOf(shaders, pipeline::Stage::Compute) != nullptr)) continue;
        Digester key;
        if (kind == Key::Vertices || kind == Key::VerticesAndSampling) key.add(vertices);
        if (kind == Key::Sampling || kind == Key::VerticesAndSampling) key.add(linkage().earlyTests.coveredSamples());
        if (kind == Key::Tests) key.add(linkage().earlyTests).add(linkage().shades);
        if (kind == Key::HarmlessTests) key.add(linkage().harmlessTests()).add(linkage().shades);
        if (kind == Key::Shading) key.add(shading);
        if (kind == Key::Compute) addCompute(key, shaders);
        kernels_[index] = cache.kernel(key.add(generate).finish());
    }
}

const pipeline::PositionShader& Program::position(const Shaders& shaders) const {
    return position_.get([&] {
        return std::make_unique<pipeline::PositionShader>(*shaderOf(shaders, pipeline::Stage::Vertex), variant());
    });
}

uint32_t Program::foreseeableTextures(const Shaders& shaders) const {
    return foreseeableTextures_.get([&] {
        const pipeline::Shader& shader = *shaderOf(shaders, pipeline::Stage::Fragment);
        return std::make_unique<uint32_t>(pipeline::foreseeableTextures(shader, variant()));
    });
}

const GroupPlan& Program::groupPlan(const Shaders& shaders) const {
    return groupPlan_.get(
        [&] { return std::make_unique<GroupPlan>(shaderOf(shaders, pipeline::Stage::Compute)->source().code); });
}

std::unique_ptr<codegen::Kernel> Program::compile(KernelKind kind, const Shaders& shaders) const {
    const auto [generate, key] = kRecipes[static_cast<size_t>(kind)];
    pipeline::Linkage used = linkage();
    if (key == Key::HarmlessTests) used.earlyTests = used.harmlessTests();
    const auto positionShader = [&]() -> const pipeline::PositionShader& { return position(shaders); };
    const codegen::Target& target = codegen::hostTarget();
    return target.compile(generate({shaders, variant(), used, target.lanes(), positionShader}));
}

}  // namespace tessera::cpu
