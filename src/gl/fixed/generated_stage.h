// A generated shader with the built-in state that it reads, and the means by which a generator reads that state.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "gl/fixed/state_bindings.h"
#include "ir/shader_ops.h"
#include "shader/module.h"

namespace tessera::gl {

// A draw copies a changed block whole, so what changes from one object to the next has a block of its own.
constexpr uint8_t kFixedSceneBlock = 196, kFixedObjectBlock = 198, kFixedFragmentBlock = 199;
// Those before it are enough for the four stages that GLSL may have besides.
constexpr uint8_t kFirstFixedTexture = 168;

struct StateBlock {
    uint8_t index = 0;
    StateBindings bindings;
    std::vector<std::byte> bytes;
};

struct GeneratedStage {
    std::shared_ptr<pipeline::Shader> shader;
    std::vector<StateBlock> blocks;
};

// Reads built-in state by its GLSL name, and lays out a block that holds just what was read.
class StateReader {
public:
    explicit StateReader(uint8_t block) { block_.index = block; }

    template <size_t N>
    std::array<ir::Float, N> vector(const std::string& name) {
        const uint32_t offset = offsetOf(name);
        std::array<ir::Float, N> values;
        for (uint32_t i = 0; i < N; ++i) values[i] = ir::floatFromBits(ir::uniform(block_.index, offset + 4 * i));
        return values;
    }
    ir::Float scalar(const std::string& name) { return vector<1>(name)[0]; }

    void addBlockTo(GeneratedStage& stage);

private:
    uint32_t offsetOf(const std::string& name);

    StateBlock block_;
    std::map<std::string, uint32_t> offsets_;
};

template <size_t N>
std::array<ir::Float, N> readInputs(unsigned firstComponent) {
    std::array<ir::Float, N> values;
    for (unsigned i = 0; i < N; ++i)
        values[i] = ir::floatFromBits(ir::input({static_cast<uint16_t>(firstComponent + i)}));
    return values;
}

// Optimises what the builder holds, and makes it the code of `source`.
std::shared_ptr<pipeline::Shader> finishShader(ir::Builder& builder, pipeline::ShaderSource source);

}  // namespace tessera::gl
