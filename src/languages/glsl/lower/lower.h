// Lowers a linked stage to IR: values become scalars and every call is inlined.
#pragma once

#include <span>

#include "ir/function.h"
#include "languages/glsl/link/stage.h"
#include "languages/glsl/lower/storage.h"

namespace tessera::glsl {

// A word of a global, and the component of the pipeline that it stands for.
struct ComponentBinding {
    uint32_t global = 0, word = 0, component = 0;
};

// Uniforms are located when the code first reaches them. See inputStorage for what stands in for the inputs.
ir::Function lower(Linker& linker, const LinkedStage& stage, std::span<const ComponentBinding> outputs,
                   FunctionRef<UniformAddress(const Variable&)> locateUniform);

}  // namespace tessera::glsl
