// Finds what a shader uses, and hashes it.
#include "shader/module.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cstring>

#include "ir/op_info.h"
#include "ir/shader_ops.h"

namespace tessera::pipeline {
namespace {

template <size_t kSize>
std::vector<uint8_t> members(const std::bitset<kSize>& set) {
    std::vector<uint8_t> list;
    for (size_t i = 0; i < kSize; ++i)
        if (set[i]) list.push_back(static_cast<uint8_t>(i));
    return list;
}

void noteVarying(const ir::Instruction& instruction, ComponentSet& ofVertices, std::bitset<patch::kCount>& ofPatch) {
    const auto slot = std::bit_cast<ir::InputSlot>(instruction.immediate);
    if (slot.vertex == ir::InputSlot::kPatch)
        ofPatch.set(slot.component);
    else
        ofVertices.set(slot.component);
}

ShaderUsage findUsage(const ir::Function& function) {
    using ir::Op;
    ShaderUsage usage;
    std::bitset<kMaxTextures> textures, images, writtenImages;
    std::bitset<kMaxConstantBlocks> blocks, buffers, writtenBuffers;
    for (const ir::Instruction& instruction : function.code) {
        switch (instruction.op) {
        case Op::Input:
        case Op::InputOf: noteVarying(instruction, usage.inputs, usage.patchInputs); break;
        case Op::InputAt: usage.inputs.set(std::bit_cast<ir::InputSlot>(instruction.immediate).component); break;
        case Op::Output: usage.outputs.set(instruction.immediate); break;
        case Op::ReadOutput:
        case Op::WriteOutput: noteVarying(instruction, usage.outputs, usage.patchOutputs); break;
        case Op::ReadTarget: usage.readTargets |= 1u << instruction.immediate / 4; break;
        case Op::System: usage.systemValues |= 1u << instruction.immediate; break;
        case Op::Uniform: blocks.set(instruction.immediate); break;
        case Op::Texture:
            textures.set(ir::samplerOf(instruction));
            ++usage.lookups;
            break;
        case Op::WriteImage: writtenImages.set(ir::samplerOf(instruction)); [[fallthrough]];
        case Op::ReadImage: images.set(ir::samplerOf(instruction)); break;
        case Op::BufferSize:
        case Op::ReadBuffer:
        case Op::WriteBuffer:
        case Op::ModifyBuffer:
            if (const uint8_t block = ir::blockOf(instruction); block != ir::kSharedMemory) {
                buffers.set(block);
                if (info(instruction.op).effect == ir::Effect::Write) writtenBuffers.set(block);
            }
            break;
        case Op::Discard: usage.discards = true; break;
        case Op::Barrier: usage.hasBarriers = true; break;
        case Op::EmitVertex: usage.streams |= 1u << instruction.immediate; break;
        default: break;
        }
    }
    for (unsigned component = 0; component < 4 * kMaxAttributes; ++component)
        usage.attributes |= (usage.inputs[component] ? 1u : 0u) << component / 4;
    usage.textures = members(textures | images);
    usage.constantBlocks = members(blocks | buffers);
    usage.buffers = members(buffers);
    usage.writtenBuffers = members(writtenBuffers);
    usage.images = members(images);
    usage.writtenImages = members(writtenImages);
    return usage;
}

// Names and source positions change no result, and stay out of the hash.
std::array<uint64_t, 2> hashOf(const ShaderSource& source) {
    const ir::Function& function = source.code;
    std::vector<uint32_t> words(sizeof source.layout / sizeof(uint32_t) + 1);
    std::memcpy(words.data(), &source.layout, sizeof source.layout);
    words.reserve(words.size() + 6 * function.code.size() + function.data.size() + 2);
    const auto add = [&](auto... values) { (words.push_back(static_cast<uint32_t>(values)), ...); };

    add(source.stage, function.code.size());
    for (const ir::Instruction& instruction : function.code) {
        add(static_cast<unsigned>(instruction.op) << 8 | static_cast<unsigned>(instruction.type),
            instruction.immediate);
        words.insert(words.end(), instruction.operands.begin(), instruction.operands.end());
    }
    words.insert(words.end(), function.data.begin(), function.data.end());
    const XXH128_hash_t hash = XXH3_128bits(words.data(), words.size() * sizeof(uint32_t));
    return {hash.low64, hash.high64};
}

}  // namespace

Shader::Shader(ShaderSource source)
    : source_(std::move(source)), usage_(findUsage(source_.code)), identity_(hashOf(source_)) {}

}  // namespace tessera::pipeline
