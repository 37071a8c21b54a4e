#include "pipeline/stages/shader_host.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "pipeline/stages/draw_record.h"
#include "support/tasks/shader_clock.h"

namespace tessera::pipeline {
namespace {

using ir::Int;
using ir::Op;

constexpr uint32_t kLargestExtent = 1 << 20;

size_t rankIn(const std::vector<uint8_t>& ascending, uint32_t index) {
    return std::lower_bound(ascending.begin(), ascending.end(), index) - ascending.begin();
}

bool isCommand(Op op) { return op == Op::Discard || op == Op::EmitVertex || op == Op::EndPrimitive; }

std::vector<bool> findLoopsThatFollowCommands(const ir::Function& function) {
    constexpr size_t kNotALoop = ~size_t{0};
    std::vector<bool> follows;
    std::vector<size_t> open;
    bool seenCommand = false;
    for (const ir::Instruction& instruction : function.code) {
        seenCommand |= isCommand(instruction.op);
        if (instruction.op == Op::If || instruction.op == Op::Block) open.push_back(kNotALoop);
        if (instruction.op == Op::Loop) {
            open.push_back(follows.size());
            follows.push_back(false);
        }
        if (instruction.op == Op::End) {
            if (open.back() != kNotALoop) follows[open.back()] = seenCommand;
            open.pop_back();
        }
    }
    return follows;
}

// The instructions, outside all regions, that follow a command and precede enough work to be worth a branch.
std::vector<bool> findPlacesToStop(const ir::Function& function) {
    constexpr int kWorthSkipping = 48;
    const auto weightOf = [](Op op) {
        return op == Op::Texture || op == Op::Loop ? kWorthSkipping : op == Op::Constant || op == Op::Output ? 0 : 1;
    };
    int remaining = 0, depth = 0;
    for (const ir::Instruction& instruction : function.code) remaining += weightOf(instruction.op);
    std::vector<bool> stops;
    bool seenCommand = false;
    for (const ir::Instruction& instruction : function.code) {
        stops.push_back(depth == 0 && std::exchange(seenCommand, false) && remaining >= kWorthSkipping);
        seenCommand |= isCommand(instruction.op);
        depth += instruction.op == Op::If || instruction.op == Op::Block || instruction.op == Op::Loop ? 1 : 0;
        depth -= instruction.op == Op::End ? 1 : 0;
        remaining -= weightOf(instruction.op);
    }
    return stops;
}

}  // namespace

Int unwrittenVarying(unsigned component) {
    const bool isColor = component >= varying::kColor && component < varying::kFog;
    const bool isCoordinate = component >= varying::kTextureCoordinate && component < varying::kGeneric;
    return ir::bitsOf((isColor || isCoordinate) && component % 4 == 3 ? 1.0f : 0.0f);
}

std::vector<uint32_t> constantExtents(const Shader& shader) {
    const std::vector<ir::Instruction>& code = shader.source().code.code;
    const std::vector<uint8_t>& blocks = shader.usage().constantBlocks;
    std::vector<uint32_t> extents(blocks.size(), 4);
    for (const uint8_t buffer : shader.usage().buffers) extents[rankIn(blocks, buffer)] = 0;
    for (const ir::Instruction& instruction : code) {
        if (instruction.op != Op::Uniform) continue;
        const ir::Instruction& offset = code[instruction.operands[0]];
        uint32_t& extent = extents[rankIn(blocks, instruction.immediate)];
        const bool isKnown = offset.op == Op::Constant && offset.immediate < kLargestExtent;
        if (isKnown && extent != 0) extent = std::max(extent, offset.immediate + 4);
    }
    return extents;
}

ShaderHost::ShaderHost(const Shader& shader, const Variant& variant, ir::Pointer bindings, bool wholeBlock)
    : shader_(shader),
      samplers_(variant.samplers[static_cast<size_t>(shader.source().stage)]),
      bindings_(bindings),
      wholeBlock_(wholeBlock),
      extents_(constantExtents(shader)) {}

void ShaderHost::begin(const ir::Function& code) {
    loopFollowsCommand_ = findLoopsThatFollowCommands(code);
    for (unsigned component = 0; component < varying::kCount; ++component)
        if (shader_.usage().outputs[component]) outputs_[component].emplace();
    if (!loopFollowsCommand_.empty()) {
        clock_ = loadPointer(bindings_, bound(offsetof(Bindings, clock)));
        const Int start = load(clock_, {.memory = ir::Memory::Polled});
        deadline_ = (start & (ShaderClock::kExpired - 1)) + ShaderClock::kLimit;
    }
}

void ShaderHost::end() {
    if (deadline_.present()) when(isOverdue(), [&] { store(clock_, Int(ShaderClock::kExpired)); });
}

Components ShaderHost::run(const ir::Function& code) {
    begin(code);
    ir::Builder& builder = ir::Builder::current();
    const std::vector<bool> stops = findPlacesToStop(code);
    constexpr unsigned kMostStops = 4;
    unsigned opened = 0;
    auto next = stops.begin();
    builder.inlineFunction(code, [&](const ir::Instruction& instruction) {
        if (*next++ && opened < kMostStops) {
            const ir::Bool needed = goesOn();
            if (!constantBits(needed)) {
                builder.emit(Op::If, needed.id);
                ++opened;
            }
        }
        return replace(instruction);
    });
    for (; opened > 0; --opened) builder.emit(Op::End);
    end();
    return outputs();
}

ir::Bool ShaderHost::isOverdue() const { return lessUnsigned(deadline_, load(clock_, {.memory = ir::Memory::Polled})); }

Components ShaderHost::outputs() const {
    Components values;
    for (unsigned component = 0; component < varying::kCount; ++component)
        if (outputs_[component]) values[component] = outputs_[component]->get();
    return values;
}

ir::Value ShaderHost::replace(const ir::Instruction& instruction) {
    const Int operand = ir::as<Int>(instruction.operands[0]);
    if (isCommand(instruction.op) || instruction.op == Op::Barrier) {
        command(instruction.op);
        return ir::kNoValue;
    }
    switch (instruction.op) {
    case Op::Input: return input(std::bit_cast<ir::InputSlot>(instruction.immediate)).id;
    case Op::System: return system(static_cast<SystemValue>(instruction.immediate)).id;
    case Op::Uniform: return uniform(instruction.immediate, operand).id;
    case Op::Texture: return texture(instruction);
    case Op::InputAt:
    case Op::ReadTarget: return fragmentInput(instruction).id;
    case Op::BufferSize:
    case Op::ReadBuffer:
    case Op::WriteBuffer:
    case Op::ModifyBuffer: return accessBuffer(instruction).id;
    case Op::ReadImage:
    case Op::WriteImage: return image(instruction);
    case Op::Loop: return enterLoop(instruction);
    case Op::Output: outputs_[instruction.immediate]->set(operand); return ir::kNoValue;
    default: return ir::Builder::current().emit(instruction);
    }
}

ir::Value ShaderHost::enterLoop(const ir::Instruction& instruction) {
    const ir::Region loop = {ir::Builder::current().emit(instruction)};
    loop.exitIf(isOverdue());
    if (loopFollowsCommand_[loopsEntered_++]) enterLoopAfterCommand(loop);
    return loop.id;
}

ir::Pointer ShaderHost::stagePointer(size_t member) const {
    const size_t stage = static_cast<size_t>(shader_.source().stage);
    return loadPointer(bindings_, bound(offsetof(Bindings, stages) + stage * sizeof(StageBindings) + member));
}

Int ShaderHost::uniform(uint32_t block, Int offset) const {
    const size_t rank = rankIn(shader_.usage().constantBlocks, block), view = rank * sizeof(ConstantView);
    const ir::Pointer views = stagePointer(offsetof(StageBindings, constants));
    const ir::Pointer data = loadPointer(views, bound(view + offsetof(ConstantView, data)));
    if (const auto known = constantBits(offset); known && uint64_t{*known} + 4 <= extents_[rank])
        return load(data, {*known, ir::Memory::Anytime, 4, 16});

    const Int wholeWords = load(views, bound(view + offsetof(ConstantView, size))) & ~3;
    const ir::Bool inside = lessUnsigned(offset, wholeWords);
    return select(inside, load(data, select(inside, offset, Int(0)), bound(0)), Int(0));
}

AddressSpace ShaderHost::addressSpace(uint8_t block) {
    if (block == ir::kSharedMemory) return sharedMemory();
    const size_t view = rankIn(shader_.usage().constantBlocks, block) * sizeof(ConstantView);
    const ir::Pointer views = stagePointer(offsetof(StageBindings, constants));
    return {loadPointer(views, bound(view + offsetof(ConstantView, data))),
            load(views, bound(view + offsetof(ConstantView, size)))};
}

Int ShaderHost::accessBuffer(const ir::Instruction& instruction) {
    const uint8_t block = ir::blockOf(instruction);
    const AddressSpace space = addressSpace(block);
    if (instruction.op == Op::BufferSize) return space.size;

    const auto operand = [&](size_t index) { return ir::as<Int>(instruction.operands[index]); };
    const Int offset = operand(0) & ~3;
    const ir::Bool inside = lessUnsigned(offset, space.size & ~3);
    if (instruction.op == Op::ReadBuffer) {
        return select(inside, load(space.base, select(inside, offset, Int(0))), Int(0));
    }
    const ir::Variable<Int> old;
    when(inside & mayWrite(), [&] {
        if (instruction.op == Op::WriteBuffer) return store(space.base, offset, operand(1), {});
        old.set(atomic(ir::atomicOf(instruction), space.base, offset, operand(1), operand(2)));
    });
    return old.get();
}

ir::Value ShaderHost::image(const ir::Instruction& instruction) {
    const ir::ImageRequest request = ir::decodeImage(instruction);
    const size_t rank = rankIn(shader_.usage().textures, request.image);
    const ir::Pointer described = descriptor(rank);
    return ir::tuple(accessImage(samplers_[rank], described, request, mayWrite(), neighbours()));
}

ir::Value ShaderHost::texture(const ir::Instruction& instruction) {
    const ir::TextureRequest request = ir::decodeTexture(instruction);
    return ir::tuple(lookUp(rankIn(shader_.usage().textures, request.sampler), request));
}

ir::Word4 ShaderHost::lookUp(size_t rank, const ir::TextureRequest& request) {
    const bool isFirst = readsTexels(request.op) && !std::exchange(hasLookedUp_[rank], true);
    const Locality locality = !wholeBlock_ ? Locality::Unknown : isFirst ? Locality::FirstOfBlock : Locality::Block;
    return accessTexture(samplers_[rank], descriptor(rank), request, shader_.source().stage, locality);
}

ir::Pointer ShaderHost::descriptor(size_t rank) const {
    return stagePointer(offsetof(StageBindings, textures)) + static_cast<uint32_t>(rank * sizeof(TextureDescriptor));
}

}  // namespace tessera::pipeline
