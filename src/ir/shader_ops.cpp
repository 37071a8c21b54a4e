// The encoding of shader operations. The bytes of an immediate are the texture or block, the operation, and the atomic
// operation or gathered channel. A Texture's operands are the tuples (coordinates), (dx, lod), (dy, reference) and
// (offset), and an image's are (coordinates, sample) and (value).
#include "ir/shader_ops.h"

#include <bit>

namespace tessera::ir {
namespace {

Int emitShaderOp(Op op, uint32_t immediate, Handle a = {}, Handle b = {}, Handle c = {}, Handle d = {}) {
    return as<Int>(Builder::current().emit({.op = op, .immediate = immediate, .operands = {a.id, b.id, c.id, d.id}}));
}

template <class Operation, class Detail>
uint32_t encodeRequest(uint8_t resource, Operation operation, Detail detail) {
    return static_cast<uint32_t>(detail) << 16 | static_cast<uint32_t>(operation) << 8 | resource;
}

uint32_t encodeSlot(uint32_t component, bool ofPatch) {
    return std::bit_cast<uint32_t>(
        InputSlot{static_cast<uint16_t>(component), ofPatch ? InputSlot::kPatch : uint16_t{0}});
}

template <class T, size_t kSize>
Handle pack(const std::array<T, kSize>& vector, Handle last = {}) {
    if constexpr (kSize == 4) last = vector[3];
    if (!vector[0].present() && !vector[1].present() && !vector[2].present() && !last.present()) return {};
    return {Builder::current().emit(Op::Tuple, vector[0].id, vector[1].id, vector[2].id, last.id)};
}

// Returns the fourth member.
template <class T, size_t kSize>
T unpack(Value packed, std::array<T, kSize>& vector) {
    if (packed == kNoValue) return {};
    const std::array<Value, 4>& members = Builder::current()[packed].operands;
    for (size_t i = 0; i < kSize; ++i) vector[i] = as<T>(members[i]);
    return as<T>(members[3]);
}

Word4 extractAll(Handle texel) {
    Word4 channels;
    for (uint32_t i = 0; i < channels.size(); ++i) channels[i] = emitShaderOp(Op::Extract, i, texel);
    return channels;
}

}  // namespace

Int input(InputSlot slot) { return emitShaderOp(Op::Input, std::bit_cast<uint32_t>(slot)); }
Int inputOf(uint32_t component, Int vertex) { return emitShaderOp(Op::InputOf, component, vertex); }
Int patchInput(uint32_t component) { return emitShaderOp(Op::Input, encodeSlot(component, true)); }
Int inputAtCentroid(uint32_t component) { return emitShaderOp(Op::InputAt, component); }
Int inputAtSample(uint32_t component, Int sample) { return emitShaderOp(Op::InputAt, component, sample); }
Int inputAtOffset(uint32_t component, Float x, Float y) { return emitShaderOp(Op::InputAt, component, x, y); }
void output(uint32_t component, Handle value) { emitShaderOp(Op::Output, component, value); }

Int readOutput(uint32_t component, Int vertex) {
    return emitShaderOp(Op::ReadOutput, encodeSlot(component, !vertex.present()), vertex);
}

void writeOutput(uint32_t component, Handle value, Int vertex) {
    emitShaderOp(Op::WriteOutput, encodeSlot(component, !vertex.present()), value, vertex);
}

Int readTarget(uint32_t component) { return emitShaderOp(Op::ReadTarget, component); }
Int uniform(uint32_t block, Int byteOffset) { return emitShaderOp(Op::Uniform, block, byteOffset); }
Int bufferSize(uint8_t block) { return emitShaderOp(Op::BufferSize, block); }
Int readBuffer(uint8_t block, Int byteOffset) { return emitShaderOp(Op::ReadBuffer, block, byteOffset); }
void writeBuffer(uint8_t block, Int byteOffset, Handle value) {
    emitShaderOp(Op::WriteBuffer, block, byteOffset, value);
}

Int modifyBuffer(uint8_t block, AtomicOp op, Int byteOffset, Int operand, Int expected) {
    return emitShaderOp(Op::ModifyBuffer, encodeRequest(block, 0, op), byteOffset, operand, expected);
}

void barrier() { emitShaderOp(Op::Barrier, 0); }
void discard() { emitShaderOp(Op::Discard, 0); }
void emitVertex(uint32_t stream) { emitShaderOp(Op::EmitVertex, stream); }
void endPrimitive(uint32_t stream) { emitShaderOp(Op::EndPrimitive, stream); }

Word4 texture(const TextureRequest& request) {
    // In braces, so that every C++ compiler emits them in this order.
    const std::array tuples = {pack(request.coordinates), pack(request.dx, request.lod),
                               pack(request.dy, request.reference), pack(request.offset)};
    return extractAll(emitShaderOp(Op::Texture, encodeRequest(request.sampler, request.op, request.channel), tuples[0],
                                   tuples[1], tuples[2], tuples[3]));
}

Word4 image(const ImageRequest& request) {
    const uint32_t immediate = encodeRequest(request.image, request.op, request.atomic);
    const Handle place = pack(request.coordinates, request.sample);
    if (request.op == ImageOp::Load) return extractAll(emitShaderOp(Op::ReadImage, immediate, place));
    return extractAll(emitShaderOp(Op::WriteImage, immediate, place, pack(request.value)));
}

TextureRequest decodeTexture(const Instruction& instruction) {
    TextureRequest request = {.op = static_cast<TextureOp>(instruction.immediate >> 8),
                              .sampler = samplerOf(instruction),
                              .channel = static_cast<uint8_t>(instruction.immediate >> 16)};
    unpack(instruction.operands[0], request.coordinates);
    request.lod = unpack(instruction.operands[1], request.dx);
    request.reference = unpack(instruction.operands[2], request.dy);
    unpack(instruction.operands[3], request.offset);
    return request;
}

ImageRequest decodeImage(const Instruction& instruction) {
    ImageRequest request = {static_cast<ImageOp>(instruction.immediate >> 8), atomicOf(instruction),
                            samplerOf(instruction)};
    request.sample = unpack(instruction.operands[0], request.coordinates);
    unpack(instruction.operands[1], request.value);
    return request;
}

Value tuple(const Word4& members) {
    return Builder::current().emit(Op::Tuple, members[0].id, members[1].id, members[2].id, members[3].id);
}

}  // namespace tessera::ir
