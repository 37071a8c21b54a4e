// Finds what a shader uses, and hashes it.
#include "shader/module.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>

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

ShaderUsage findUsage(const ir::Function& function) {
    ShaderUsage usage;
    std::bitset<kMaxTextures> textures;
    std::bitset<kMaxConstantBlocks> blocks;
    for (const ir::Instruction& instruction : function.code) {
        switch (instruction.op) {
        case ir::Op::Input: usage.inputs.set(std::bit_cast<ir::InputSlot>(instruction.immediate).component); break;
        case ir::Op::Output: usage.outputs.set(instruction.immediate); break;
        case ir::Op::System: usage.systemValues |= 1u << instruction.immediate; break;
        case ir::Op::Uniform: blocks.set(instruction.immediate); break;
        case ir::Op::Texture:
            textures.set(ir::samplerOf(instruction));
            ++usage.lookups;
            break;
        case ir::Op::Discard: usage.discards = true; break;
        default: break;
        }
    }
    for (unsigned component = 0; component < 4 * kMaxAttributes; ++component)
        usage.attributes |= (usage.inputs[component] ? 1u : 0u) << component / 4;
    usage.textures = members(textures);
    usage.constantBlocks = members(blocks);
    return usage;
}

// Names and source positions change no result, and stay out of the hash.
std::array<uint64_t, 2> hashOf(const ShaderSource& source) {
    const ir::Function& function = source.code;
    std::vector<uint32_t> words;
    words.reserve(6 * function.code.size() + function.data.size() + varying::kCount + 8);
    const auto add = [&](auto... values) { (words.push_back(static_cast<uint32_t>(values)), ...); };

    add(source.stage, source.broadcastColor, source.originUpperLeft, source.integerPixelCenters);
    add(source.inputTopology, source.outputTopology, source.maxOutputVertices, function.code.size());
    for (const VaryingMode mode : source.inputModes) add(static_cast<unsigned>(mode.interpolation) * 2 + mode.centroid);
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
