// The dotted names through which a program reaches GL: vertex.*, fragment.*, result.*, state.* and program.*.
#pragma once

#include <vector>

#include "languages/arb/parameters.h"
#include "languages/arb/tokens.h"

namespace tessera::arb {

struct Attribute {
    enum class Shape : uint8_t { Vector, Direction, Scalar, WindowPosition };  // (x,y,z,w), (x,y,z,1), (x,0,0,1)
    uint32_t component = 0;                                                    // the input of x
    Shape shape = Shape::Vector;
    int32_t genericAlias = -1;  // the generic attribute that a program may not bind as well

    ir::Float4 read() const;
};

struct Result {
    uint32_t component = 0;  // the output of the first channel that has one
    uint32_t firstChannel = 0, channels = 4;
};

// Each starts at the binding's first word, and throws a LoadError if no binding of its kind is there.
Attribute parseAttribute(Tokens& tokens, pipeline::Stage stage);
Result parseResult(Tokens& tokens, pipeline::Stage stage, bool hasDrawBuffers);

// Where a parameter binding stands, which decides its grammar.
enum class Place : uint8_t { Alone, ArrayElement };

bool startsParameter(const Tokens& tokens);
// Only an array's element can stand for several vectors.
std::vector<Parameter> parseParameters(Tokens& tokens, pipeline::Stage stage, Place place);

Parameter stateParameter(std::string recipe);
// `matrix` and `subscript` name a matrix uniform of GLSL, such as "gl_TextureMatrix" and "[1]".
Parameter matrixRow(std::string_view matrix, std::string_view subscript, uint32_t row);

}  // namespace tessera::arb
