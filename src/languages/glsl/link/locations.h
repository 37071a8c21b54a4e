// The locations of vertex attributes and fragment outputs, and the lists of what enters and leaves a program.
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

// Lists the inputs or outputs of a stage, if they are neither of those. `code` is not yet optimised.
std::vector<Port> listVaryings(const LinkedStage& stage, StorageClass storage, const ir::Function& code,
                               bool separable);

}  // namespace tessera::glsl
