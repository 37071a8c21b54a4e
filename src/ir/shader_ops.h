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
    Gather,      // one channel of the four texels that linear filtering of the base level would use
    QueryLod,    // the level that Sample would access, and the level of detail that it computes
    Levels,
    Samples,
};

// Values that do not apply are absent. A projective divide has already been done.
struct TextureRequest {
    TextureOp op = TextureOp::Sample;
    uint8_t sampler = 0;               // index into the draw's textures
    uint8_t channel = 0;               // for Gather
    std::array<Float, 4> coordinates;  // the layer follows the dimensions; integer bits for Fetch
    Float reference;                   // present for a depth comparison
    Float lod;                         // integer bits for Fetch and Size
    std::array<Float, 3> dx, dy;
    std::array<Int, 3> offset;
};

enum class ImageOp : uint8_t { Load, Store, Atomic };

// An image's size and sample count are TextureRequests. A cube's face, with six times the layer, is the third
// coordinate.
struct ImageRequest {
    ImageOp op = ImageOp::Load;
    AtomicOp atomic = AtomicOp::Add;
    uint8_t image = 0;  // index into the draw's textures
    std::array<Int, 3> coordinates;
    Int sample;
    Word4 value;  // the texel to store; or an atomic's operand, and what it expects
};

// In place of a block: the memory of a work group.
constexpr uint8_t kSharedMemory = 0xff;

Int input(InputSlot slot);
Int inputOf(uint32_t component, Int vertex);  // in a tessellation shader
Int patchInput(uint32_t component);
Int inputAtCentroid(uint32_t component);
Int inputAtSample(uint32_t component, Int sample);
Int inputAtOffset(uint32_t component, Float x, Float y);  // in pixels from the centre
void output(uint32_t component, Handle value);
// A control shader has these in place of output(). Without a vertex, the component is the patch's.
Int readOutput(uint32_t component, Int vertex = {});
void writeOutput(uint32_t component, Handle value, Int vertex = {});
Int readTarget(uint32_t component);
Int uniform(uint32_t block, Int byteOffset);
Word4 texture(const TextureRequest& request);
Int bufferSize(uint8_t block);
Int readBuffer(uint8_t block, Int byteOffset);
void writeBuffer(uint8_t block, Int byteOffset, Handle value);
Int modifyBuffer(uint8_t block, AtomicOp op, Int byteOffset, Int operand, Int expected = {});
Word4 image(const ImageRequest& request);
void barrier();
void discard();
void emitVertex(uint32_t stream = 0);
void endPrimitive(uint32_t stream = 0);

// Of a texture, image or buffer instruction in any function.
inline uint8_t samplerOf(const Instruction& instruction) { return static_cast<uint8_t>(instruction.immediate); }
inline uint8_t blockOf(const Instruction& instruction) { return static_cast<uint8_t>(instruction.immediate); }
inline AtomicOp atomicOf(const Instruction& instruction) { return static_cast<AtomicOp>(instruction.immediate >> 16); }

// For devices: the request of a Texture instruction whose operands are in the current builder, and its answer.
TextureRequest decodeTexture(const Instruction& instruction);
ImageRequest decodeImage(const Instruction& instruction);
Value tuple(const Word4& members);

}  // namespace tessera::ir
