// Lays out the constant blocks of generated shaders.
#include "gl/fixed/generated_stage.h"

#include <utility>

#include "ir/optimize.h"

namespace tessera::gl {

uint32_t StateReader::offsetOf(const std::string& name) {
    const auto [entry, isNew] = offsets_.try_emplace(name, static_cast<uint32_t>(block_.bytes.size()));
    if (isNew) block_.bytes.resize(entry->second + sizeof(float) * block_.bindings.bind(name, entry->second));
    return entry->second;
}

void StateReader::addBlockTo(GeneratedStage& stage) {
    if (!block_.bytes.empty()) stage.blocks.push_back(std::move(block_));
}

std::shared_ptr<pipeline::Shader> finishShader(ir::Builder& builder, pipeline::ShaderSource source) {
    source.code = ir::optimize(builder.finish());
    return std::make_shared<pipeline::Shader>(std::move(source));
}

}  // namespace tessera::gl
