// Which output of one stage feeds an input of the next, and the rules that the two must keep.
#pragma once

#include <vector>

#include "ir/function.h"
#include "languages/glsl/link/stage.h"

namespace tessera::glsl {

// Without the array of vertices that some stages have around it.
const Type& vertexType(const LinkedStage& stage, const Variable& varying);

// Four times the location of each word of a vertex, plus its channel. Empty if the shader gives it no location.
std::vector<uint16_t> placesOf(const LinkedStage& stage, const Variable& varying);

// Null if there is none.
const Variable* findOutput(const LinkedStage& producer, const Variable& input);

// Those of the stage's inputs and outputs that are varyings.
void checkVaryingLocations(Linker& linker, const LinkedStage& stage);
void checkInterface(Linker& linker, const LinkedStage& producer, const LinkedStage& consumer);
// `code` is the consumer's, before it is optimised.
void checkInputsAreDeclared(Linker& linker, const LinkedStage& producer, const LinkedStage& consumer,
                            const ir::Function& code);

}  // namespace tessera::glsl
