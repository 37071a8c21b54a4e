// The locations of vertex attributes and fragment outputs.
#pragma once

#include <span>
#include <vector>

#include "languages/glsl/link/stage.h"
#include "languages/glsl/lower/lower.h"

namespace tessera::glsl {

// Places the attributes that the optimised code reads, and gives its Input instructions their true slots.
void assignAttributes(Linker& linker, const LinkedStage& stage, std::span<const LocationBinding> bindings,
                      ir::Function& code);
std::vector<ComponentBinding> assignFragmentOutputs(Linker& linker, const LinkedStage& stage,
                                                    std::span<const LocationBinding> bindings);

}  // namespace tessera::glsl
