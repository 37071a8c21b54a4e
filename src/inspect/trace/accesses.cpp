#include "inspect/trace/accesses.h"

#include "inspect/wording.h"
#include "ir/shader_ops.h"

namespace tessera::inspect {
namespace {

using ir::Op;
using pipeline::TextureKind;

bool isImageAccess(const ir::Instruction& access) { return access.op == Op::ReadImage || access.op == Op::WriteImage; }

// With the layer or face.
size_t coordinateCountOf(TextureKind kind) {
    using enum TextureKind;
    if (kind == Line || kind == Buffer) return 1;
    return kind == Plane || kind == Rectangle || kind == LineArray || kind == Multisample ? 2 : 3;
}

AccessTest testImageAccess(const ir::ImageRequest& request, TextureKind kind) {
    const ir::Word4 size = ir::texture({.op = ir::TextureOp::Size, .sampler = request.image, .lod = 0.f});
    AccessTest test = {ir::Bool(false), {}};
    for (size_t axis = 0; axis < coordinateCountOf(kind) && request.coordinates[axis].present(); ++axis) {
        const ir::Int limit = axis < 2 || !isCube(kind) ? size[axis] : kind == TextureKind::Cube ? 6 : size[axis] * 6;
        test.words[axis] = request.coordinates[axis];
        test.isOutside = test.isOutside | !lessUnsigned(request.coordinates[axis], limit);
    }
    if (!isMultisample(kind) || !request.sample.present()) return test;
    const ir::Int samples = ir::texture({.op = ir::TextureOp::Samples, .sampler = request.image})[0];
    test.words[3] = request.sample;
    test.isOutside = test.isOutside | !lessUnsigned(request.sample, samples);
    return test;
}

std::string spellImageSize(const pipeline::TextureBinding& binding) {
    const TextureKind kind = binding.mode.kind;
    if (kind == TextureKind::Buffer) return counted(binding.texels.size / layoutOf(binding.mode.format).bytes, "texel");
    const pipeline::ImageShape& shape = binding.chain->levels().front()->shape();
    const uint32_t layers = binding.chain->layers().count != 0 ? binding.chain->layers().count : shape.layers;
    std::string size = text("{}", shape.width);
    if (coordinateCountOf(kind) > 1) size += text("x{}", kind == TextureKind::LineArray ? layers : shape.height);
    if (coordinateCountOf(kind) > 2) size += text("x{}", layers);
    return size + (isMultisample(kind) ? text(" texels of {}", counted(shape.samples, "sample")) : " texels");
}

std::string nameOfBuffer(const TracedProgram* program, size_t block) {
    if (!program) return "a storage block or atomic counter";
    const glsl::Reflection& reflection = program->reflection();
    const size_t index = block - 1 - reflection.blocks.size();
    return index < reflection.storageBlocks.size()
               ? text("the storage block '{}'", reflection.storageBlocks[index].name)
               : "an atomic counter";
}

}  // namespace

bool isBoundedAccess(const ir::Instruction& instruction) {
    const Op op = instruction.op;
    const bool isOfBuffer = op == Op::ReadBuffer || op == Op::WriteBuffer || op == Op::ModifyBuffer;
    return isOfBuffer ? ir::blockOf(instruction) != ir::kSharedMemory : isImageAccess(instruction);
}

AccessTest testAccess(const ir::Instruction& access, const ImageKinds& kinds) {
    if (isImageAccess(access)) return testImageAccess(ir::decodeImage(access), kinds[ir::samplerOf(access)]);
    const ir::Int offset = ir::as<ir::Int>(access.operands[0]), size = ir::bufferSize(ir::blockOf(access));
    return {!lessUnsigned(offset, size & ~3u), {offset, size}};
}

std::string nameOfImage(const TracedProgram* program, unsigned texture) {
    if (!program) return "an image";
    for (const glsl::Uniform& uniform : program->reflection().uniforms) {
        if (const unsigned element = texture - uniform.sampler; uniform.type.isImage() && element < uniform.elements())
            return text("the image '{}{}'", uniform.name, uniform.arraySize != 0 ? text("[{}]", element) : "");
    }
    return "an image";
}

std::string describeAccess(const ir::Instruction& access, const pipeline::ColorBits& words,
                           const pipeline::DrawState& state, const TracedProgram* program) {
    const bool reads = access.op == Op::ReadBuffer || access.op == Op::ReadImage;
    const std::string_view what = reads ? "a read of" : "a write to", outcome = reads ? "gives zero" : "is dropped";
    if (!isImageAccess(access)) {
        const std::string subject = text("{} {} {}", what, nameOfBuffer(program, ir::blockOf(access)), outcome);
        if (!state.constants[ir::blockOf(access)].range.buffer) return subject + ", since no buffer is bound to it";
        return text("{}: byte {} lies outside the {} bound to it", subject, static_cast<int32_t>(words[0]),
                    counted(words[1], "byte"));
    }
    const pipeline::TextureBinding& binding = state.textures[ir::samplerOf(access)];
    const TextureKind kind = binding.mode.kind;
    const std::string subject = text("{} {} {}", what, nameOfImage(program, ir::samplerOf(access)), outcome);
    if (kind == TextureKind::None)
        return subject + ", since its image unit has no texture, or one that is incomplete or does not suit it";
    return text("{}: {}{} lies outside its {}", subject,
                isMultisample(kind) ? text("sample {} of ", static_cast<int32_t>(words[3])) : "",
                spellValue(glsl::Scalar::Int, std::span(words).first(coordinateCountOf(kind))),
                spellImageSize(binding));
}

}  // namespace tessera::inspect
