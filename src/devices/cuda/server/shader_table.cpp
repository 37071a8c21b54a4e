// A shader has no pointers but those to its own constant tables, and asks the pipeline for all else. Its offsets into
// those and into uniforms are bounded and aligned here once more, whatever its front end has done. The pipeline's own
// code bounds those into buffers and images.
#include "devices/cuda/server/shader_table.h"

#include "devices/cuda/server/checks.h"
#include "ir/op_info.h"
#include "ir/shader_ops.h"
#include "ir/validate.h"

namespace tessera::cuda::server {
namespace {

using ir::Op;
using namespace pipeline;

// All are above what the languages allow.
constexpr size_t kMostInstructions = 4 << 20, kMostArrayWords = 1 << 17, kDeepestNesting = 1024;
constexpr uint32_t kMostOutputVertices = 8192;

using Code = std::vector<ir::Instruction>;

// Its operands are absent, or tuples that are made of words on the spot.
bool takesPlainTuples(const ir::Instruction& instruction, const Code& code) {
    return std::ranges::all_of(instruction.operands,
                               [&](ir::Value value) { return value == ir::kNoValue || code[value].op == Op::Tuple; });
}

bool hasMember(ir::Value tuple, size_t member, const Code& code) {
    return tuple != ir::kNoValue && code[tuple].operands[member] != ir::kNoValue;
}

bool isAllowedLookup(const ir::Instruction& instruction, const Code& code) {
    const auto op = static_cast<ir::TextureOp>(instruction.immediate >> 8);
    return op <= ir::TextureOp::Samples && instruction.immediate >> 16 < 4 &&
           (op != ir::TextureOp::SampleLod || hasMember(instruction.operands[1], 3, code));
}

bool isAllowedOnImage(const ir::Instruction& instruction, const Code& code) {
    const auto op = static_cast<ir::ImageOp>(instruction.immediate >> 8);
    if (instruction.op == Op::ReadImage) return op == ir::ImageOp::Load;
    const ir::AtomicOp atomic = atomicOf(instruction);
    const ir::Value operands = instruction.operands[1];
    return op == ir::ImageOp::Store ||
           (op == ir::ImageOp::Atomic && atomic <= ir::AtomicOp::CompareExchange && hasMember(operands, 0, code) &&
            (atomic != ir::AtomicOp::CompareExchange || hasMember(operands, 1, code)));
}

bool isAllowedInput(ir::InputSlot slot, Stage stage) {
    return slot.component < (stage == Stage::Vertex ? 4 * kMaxAttributes : varying::kCount) &&
           slot.vertex < (stage == Stage::Geometry ? kMostCorners : 1);
}

bool isAllowed(const ir::Instruction& instruction, const ShaderSource& source) {
    const Code& code = source.code.code;
    const uint32_t immediate = instruction.immediate;
    const bool isFragment = source.stage == Stage::Fragment, isCompute = source.stage == Stage::Compute;
    if (instruction.type == ir::Type::Pointer) return instruction.op == Op::Data;
    switch (instruction.op) {
    case Op::Load: return !source.code.data.empty();
    case Op::Input: return isAllowedInput(std::bit_cast<ir::InputSlot>(immediate), source.stage);
    case Op::InputAt: return isFragment && immediate < varying::kCount;
    case Op::ReadTarget: return isFragment && immediate < 4 * kMaxColorTargets;
    case Op::Output: return immediate < (isFragment ? fragment_output::kCount : varying::kCount);
    case Op::System: return immediate <= static_cast<uint32_t>(SystemValue::GroupIdZ);
    case Op::Uniform: return immediate < kMaxConstantBlocks;
    case Op::Tuple:
        return std::ranges::none_of(instruction.operands, [&](ir::Value value) {
            return value != ir::kNoValue && code[value].type != ir::Type::Word;
        });
    case Op::Extract: return code[instruction.operands[0]].op != Op::Tuple;
    case Op::Texture:
    case Op::ReadImage:
    case Op::WriteImage:
        return samplerOf(instruction) < kMaxTextures && takesPlainTuples(instruction, code) &&
               (instruction.op == Op::Texture ? isAllowedLookup(instruction, code)
                                              : isAllowedOnImage(instruction, code));
    case Op::BufferSize:
    case Op::ReadBuffer:
    case Op::WriteBuffer:
    case Op::ModifyBuffer:
        return blockOf(instruction) < kMaxConstantBlocks || (isCompute && blockOf(instruction) == ir::kSharedMemory);
    case Op::Barrier: return isCompute;
    case Op::Discard: return isFragment;
    case Op::EmitVertex:
    case Op::EndPrimitive: return source.stage == Stage::Geometry && immediate < kMaxVertexStreams;
    case Op::Constant:
    case Op::Fence:
    case Op::QuadSwizzle: return true;
    default:
        return isLaneWise(instruction.op) || hasTrait(instruction.op, ir::trait::kDouble | ir::trait::kLocal) ||
               info(instruction.op).effect == ir::Effect::Flow;
    }
}

void checkCode(const ShaderSource& source) {
    const ir::Function& function = source.code;
    for (const ir::Instruction& instruction : function.code)
        expect(static_cast<size_t>(instruction.op) < std::size(ir::kOpInfo) && instruction.type <= ir::Type::Double,
               "a shader has an unknown instruction");
    if (const std::string fault = validate(function); !fault.empty())
        throw protocol::Violation("in a shader, " + fault);
    size_t arrayWords = 0, depth = 0;
    for (const ir::Instruction& instruction : function.code) {
        expect(isAllowed(instruction, source), "a shader does what none may");
        arrayWords += instruction.op == Op::Array ? size_t{instruction.immediate} + 4 : 0;
        depth += opensRegion(instruction.op) ? 1 : instruction.op == Op::End ? -1 : 0;
        expect(arrayWords <= kMostArrayWords && depth <= kDeepestNesting, "a shader is too large");
    }
}

ir::Function withBoundedAddresses(const ir::Function& function) {
    ir::Builder builder("shader");
    builder.inlineFunction(function, [&](ir::Instruction instruction) {
        const auto operand = [&](size_t i) { return ir::as<ir::Int>(instruction.operands[i]); };
        instruction.position = {};
        if (instruction.op == Op::Uniform) instruction.operands[0] = (operand(0) & ~3u).id;
        if (instruction.op != Op::Load) return builder.emit(instruction);
        const uint32_t start = 4 * builder[instruction.operands[0]].immediate + accessOf(instruction).offset;
        const ir::Int offset = (operand(1).present() ? operand(1) + start : ir::Int(start)) & ~3u;
        const auto table = ir::as<ir::Pointer>(builder.emit({.op = Op::Data}));
        const auto last = static_cast<uint32_t>(4 * (function.data.size() - 1));
        return load(table, minUnsigned(offset, last), {.memory = ir::Memory::Anytime}).id;
    });
    return builder.finish();
}

// It is taken apart, so that a new member cannot go unchecked without an error here.
void checkLayout(const ShaderLayout& layout) {
    const auto& [inputModes, broadcastColor, originUpperLeft, integerPixelCenters, earlyTests, runsPerSample, cullMask,
                 tessellation, input, output, invocations, maxOutputVertices, groupSize, sharedBytes,
                 advancedBlendOps] = layout;
    expect(areBools(broadcastColor, originUpperLeft, integerPixelCenters, earlyTests, runsPerSample,
                    tessellation.clockwise, tessellation.points) &&
               input <= Topology::TriangleStripAdjacency && maxOutputVertices <= kMostOutputVertices &&
               (output == Topology::Points || output == Topology::LineStrip || output == Topology::TriangleStrip),
           "a shader's mode is unknown");
    for (const auto& [interpolation, centroid, sample] : inputModes)
        expect(interpolation <= Interpolation::ShadeModel && areBools(centroid, sample), "an input's mode is unknown");
    const uint64_t groupInvocations = uint64_t{groupSize[0]} * groupSize[1] * groupSize[2];
    expect(groupInvocations != 0 && groupInvocations <= kMaxGroupInvocations && sharedBytes <= kMaxSharedBytes,
           "a work group is empty or too large");
}

ShaderSource readSource(const protocol::CreateShader& request, protocol::Unpacker& body) {
    const auto& [name, stage, layout, instructions, dataWords] = request;
    // A client's queue has turned tessellation into the other stages.
    expect(stage == Stage::Vertex || stage == Stage::Geometry || stage == Stage::Fragment || stage == Stage::Compute,
           "a shader's stage is unknown");
    checkLayout(layout);
    expect(instructions <= kMostInstructions, "a shader is too long");

    ShaderSource source = {stage, {}, layout};
    body.takeAll(source.code.code, instructions);
    body.takeAll(source.code.data, dataWords);
    checkCode(source);
    source.code = withBoundedAddresses(source.code);
    return source;
}

// A hash that anybody can compute is no proof.
bool haveSameCode(const Shader& first, const Shader& second) {
    const auto words = [](const ir::Instruction& each) {
        return std::tie(each.op, each.type, each.immediate, each.operands);
    };
    const ir::Function &a = first.source().code, &b = second.source().code;
    return a.data == b.data && std::ranges::equal(a.code, b.code, {}, words, words);
}

}  // namespace

std::shared_ptr<Shader> ShaderTable::admit(const protocol::CreateShader& request, protocol::Unpacker& body) {
    constexpr size_t kMostLatest = 512, kMostLatestInstructions = 1 << 20;
    auto shader = std::make_shared<Shader>(readSource(request, body));
    const std::lock_guard lock(mutex_);
    if (shaders_.size() > nextSweep_) {
        std::erase_if(shaders_, [](const auto& entry) { return entry.second.expired(); });
        nextSweep_ = 2 * shaders_.size();
    }
    std::weak_ptr<Shader>& known = shaders_[shader->identity()];
    if (std::shared_ptr<Shader> equal = known.lock()) {
        expect(haveSameCode(*equal, *shader), "a shader has the hash of another");
        return equal;
    }
    known = latest_.emplace_back(shader);
    latestInstructions_ += shader->source().code.code.size();
    for (; latest_.size() > kMostLatest || latestInstructions_ > kMostLatestInstructions; latest_.pop_front())
        latestInstructions_ -= latest_.front()->source().code.code.size();
    return shader;
}

}  // namespace tessera::cuda::server
