#include "pipeline/commands/program.h"

#include "pipeline/stages/shader_host.h"

namespace tessera::pipeline {
namespace {

void addStage(Digester& key, Stage stage, const Shaders& shaders, const Variant& variant) {
    const Shader* shader = shaderOf(shaders, stage);
    key.add(shader != nullptr ? shader->identity() : Digest{}).addAll(variant.samplers[static_cast<size_t>(stage)]);
}

}  // namespace

Digest programKey(const Shaders& shaders, const Variant& variant) {
    Digester key;
    for (const Stage stage : {Stage::Vertex, Stage::Geometry, Stage::Fragment, Stage::Compute})
        addStage(key, stage, shaders, variant);
    return key.add(variant.modes).add(variant.captured).addAll(variant.attributes).finish();
}

Program::Program(const Shaders& shaders, const Variant& variant) : variant_(variant), linkage_(shaders, variant) {
    size_t first = 0;
    for (unsigned stage = 0; stage < kStageCount; ++stage) {
        if (shaders[stage] == nullptr) continue;
        writesMemory_ |= shaders[stage]->usage().writesMemory();
        const std::vector<uint8_t>& blocks = shaders[stage]->usage().constantBlocks;
        if (!std::ranges::equal(std::span(constantUses_).subspan(first), blocks, {}, &ConstantUse::block)) {
            first = constantUses_.size();
            for (const uint8_t block : blocks) constantUses_.push_back({block, 0});
        }
        firstConstantUses_[stage] = static_cast<uint32_t>(first);
        for (size_t i = first; const uint32_t extent : constantExtents(*shaders[stage])) {
            ConstantUse& use = constantUses_[i++];
            use.extent = std::max(use.extent, extent);
        }
    }
}

Digester& Program::addVertexPhase(Digester& key, const Shaders& shaders) const {
    addStage(key, Stage::Vertex, shaders, variant_);
    addStage(key, Stage::Geometry, shaders, variant_);
    return key.add(linkage_.layout.components()).add(variant_.modes.vertex).addAll(variant_.attributes);
}

Digester& Program::addCompute(Digester& key, const Shaders& shaders) const {
    addStage(key, Stage::Compute, shaders, variant_);
    return key;
}

Digester& Program::addShading(Digester& key, const Shaders& shaders) const {
    addStage(key, Stage::Fragment, shaders, variant_);
    TestMode tests = variant_.modes.tests;
    if (!linkage_.testsLate)
        tests = {.samples = tests.samples,
                 .groups = tests.groups,
                 .perSample = tests.perSample,
                 .depthClamp = tests.depthClamp,
                 .clampsByView = tests.clampsByView};
    return key.add(linkage_.layout.components()).add(variant_.modes.fragment).add(tests);
}

}  // namespace tessera::pipeline
