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

// Those of the variable, or of the member of a block that holds the word.
const VaryingQualifiers& qualifiersAt(const Variable& varying, uint32_t word);
// Whether values of these types can lie in different components of one location.
bool mayShareLocation(const Type& a, const Type& b);

// Null if there is none.
const Variable* findOutput(const LinkedStage& producer, const Variable& input);

// Those of the stage's inputs and outputs that are varyings.
void checkVaryingLocations(Linker& linker, const LinkedStage& stage);
void checkInterface(Linker& linker, const LinkedStage& producer, const LinkedStage& consumer);
// `code` is the consumer's, before it is optimised.
void checkInputsAreDeclared(Linker& linker, const LinkedStage& producer, const LinkedStage& consumer,
                            const ir::Function& code);

}  // namespace tessera::glsl
