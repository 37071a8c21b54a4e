// The operations through which a shader talks to the pipeline, on the current builder.
#pragma once

#include "ir/typed.h"

namespace tessera::ir {

enum class TextureOp : uint8_t {
    Sample,      // level of detail from derivatives, plus `lod` as a bias if present; the base level outside fragments
    SampleLod,   // explicit level of detail
    SampleGrad,  // explicit derivatives
    Fetch,       // integer coordinates; `lod` is the level or the sample
    Size,        // of level `lod`, with the layer count after the dimensions
};

// Values that do not apply are absent. A projective divide has already been done.
struct TextureRequest {
    TextureOp op = TextureOp::Sample;
    uint8_t sampler = 0;               // index into the draw's textures
    std::array<Float, 3> coordinates;  // the layer follows the dimensions; integer bits for Fetch
    Float reference;                   // present for a depth comparison
    Float lod;                         // integer bits for Fetch and Size
    std::array<Float, 3> dx, dy;
    std::array<Int, 3> offset;
};

Int input(InputSlot slot);
void output(uint32_t component, Handle value);
Int uniform(uint32_t block, Int byteOffset);
Word4 texture(const TextureRequest& request);
void discard();

// Of a Texture instruction in any function.
uint8_t samplerOf(const Instruction& instruction);

// For devices: the request of a Texture instruction whose operands are in the current builder, and its answer.
TextureRequest decodeTexture(const Instruction& instruction);
Value tuple(const Word4& members);

}  // namespace tessera::ir
