// The encoding of shader operations. A Texture's immediate holds the operation and the sampler; its operands are the
// tuples (coordinates, reference), (dx, lod), (dy) and (offset).
#include "ir/shader_ops.h"

#include <bit>

namespace tessera::ir {
namespace {

Value emit(Op op, uint32_t immediate, Value operand = kNoValue) {
    return Builder::current().emit(
        {.op = op, .immediate = immediate, .operands = {operand, kNoValue, kNoValue, kNoValue}});
}

template <class T>
Value pack(const std::array<T, 3>& vector, Handle last = {}) {
    if (!vector[0].present() && !vector[1].present() && !vector[2].present() && !last.present()) return kNoValue;
    return Builder::current().emit(Op::Tuple, vector[0].id, vector[1].id, vector[2].id, last.id);
}

// Returns the fourth member.
template <class T>
Float unpack(Value packed, std::array<T, 3>& vector) {
    if (packed == kNoValue) return {};
    const std::array<Value, 4>& members = Builder::current()[packed].operands;
    for (size_t i = 0; i < vector.size(); ++i) vector[i] = as<T>(members[i]);
    return as<Float>(members[3]);
}

}  // namespace

Int input(InputSlot slot) { return as<Int>(emit(Op::Input, std::bit_cast<uint32_t>(slot))); }
void output(uint32_t component, Handle value) { emit(Op::Output, component, value.id); }
Int uniform(uint32_t block, Int byteOffset) { return as<Int>(emit(Op::Uniform, block, byteOffset.id)); }
void discard() { emit(Op::Discard, 0); }

Word4 texture(const TextureRequest& request) {
    const Value texel = Builder::current().emit({
        .op = Op::Texture,
        .immediate = static_cast<uint32_t>(request.op) << 8 | request.sampler,
        .operands = {pack(request.coordinates, request.reference), pack(request.dx, request.lod), pack(request.dy),
                     pack(request.offset)},
    });
    Word4 channels;
    for (uint32_t i = 0; i < channels.size(); ++i) channels[i] = as<Int>(emit(Op::Extract, i, texel));
    return channels;
}

uint8_t samplerOf(const Instruction& instruction) { return static_cast<uint8_t>(instruction.immediate); }

TextureRequest decodeTexture(const Instruction& instruction) {
    TextureRequest request = {.op = static_cast<TextureOp>(instruction.immediate >> 8),
                              .sampler = samplerOf(instruction)};
    request.reference = unpack(instruction.operands[0], request.coordinates);
    request.lod = unpack(instruction.operands[1], request.dx);
    unpack(instruction.operands[2], request.dy);
    unpack(instruction.operands[3], request.offset);
    return request;
}

Value tuple(const Word4& members) {
    return Builder::current().emit(Op::Tuple, members[0].id, members[1].id, members[2].id, members[3].id);
}

}  // namespace tessera::ir
