// Lowers a linked stage to IR: values become scalars and every call is inlined.
#pragma once

#include <span>

#include "ir/function.h"
#include "languages/glsl/link/stage.h"
#include "languages/glsl/lower/storage.h"

namespace tessera::glsl {

// A word of a global, and the component of the pipeline that it stands for. In a control shader, a word of one vertex.
struct ComponentBinding {
    uint32_t global = 0, word = 0, component = 0;
};

// Uniforms, buffers and shared variables are located when the code first reaches them. See inputStorage for what stands
// in for the inputs. `placeOutput` gives a component to a word that a control shader reads back, and `outputs` lacks.
ir::Function lower(Linker& linker, const LinkedStage& stage, std::span<const ComponentBinding> outputs,
                   FunctionRef<UniformAddress(const Variable&)> locateUniform,
                   FunctionRef<uint32_t(const Variable&, uint32_t word)> placeOutput);

}  // namespace tessera::glsl
