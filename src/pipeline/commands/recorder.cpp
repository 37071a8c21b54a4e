#include "pipeline/commands/recorder.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "pipeline/commands/stream.h"
#include "support/float_mode.h"

namespace tessera::pipeline {
namespace {

// The pixels whose centres it holds.
Bounds pixelsOf(const Viewport& viewport) {
    const auto firstAfter = [](float edge) {
        return static_cast<int32_t>(std::ceil(std::clamp<float>(edge, 0, kMaxImageSize) - 0.5f));
    };
    return {firstAfter(viewport.x), firstAfter(viewport.y), firstAfter(viewport.x + viewport.width) - 1,
            firstAfter(viewport.y + viewport.height) - 1};
}

uint8_t attachmentsWrittenBy(const Program& program) {
    const TestMode& tests = program.modes().tests;
    return (program.linkage().writtenTargets != 0 ? attachments::kColors : 0) |
           (tests.depthWrite || tests.stencilWrite ? attachments::kDepthStencil : 0);
}

}  // namespace

template <class T>
void Recorder::specialize(T& part, const T& value) {
    static_assert(std::has_unique_object_representations_v<T>);
    variantChanged_ |= std::memcmp(&part, &value, sizeof value) != 0;
    part = value;
}

template <class T>
void Recorder::specialize(std::vector<T>& parts, size_t count) {
    variantChanged_ |= parts.size() != count;
    parts.resize(count);
}

bool Recorder::record(Pass& pass, const DrawState& state, Changes changes, const DrawCall& call) {
    changes.parts |= std::exchange(staleParts_, 0);
    if (std::exchange(lastState_, nullptr) != &state || !pass.hasFramebuffer()) changes = {};
    if ((changes.parts & Changes::kFramebuffer) != 0) {
        if (!pass.canDrawTo(state.framebuffer)) return false;
        if (!pass.hasFramebuffer()) pass.setFramebuffer(state.framebuffer);
        pass_ = &pass;
        draw_.bindings.clock = pass.clock();
    }

    const Shader* geometry = state.shaders[static_cast<size_t>(Stage::Geometry)];
    const PrimitiveKind kind = kindOf(geometry != nullptr ? geometry->source().outputTopology : call.topology);
    if (changes.parts != 0 || kind != draw_.kind) recordState(state, changes, kind);
    recordConstants(state, (changes.parts & Changes::kShaders) != 0 ? ~uint64_t{0} : changes.constantBlocks);
    recordCall(call);

    const uint8_t writes = attachmentsWrittenBy(*program_);
    if (pass_->conflictsWith(sampledAttachments_, writes)) return false;
    if (program_->drawsPixels() || draw_.capture != nullptr || draw_.counters->primitivesGenerated != nullptr)
        pass_->add(draw_, call, sampledAttachments_, writes);
    lastState_ = &state;
    return true;
}

void Recorder::recordState(const DrawState& state, Changes changes, PrimitiveKind kind) {
    const auto changed = [&](uint32_t parts) { return (changes.parts & parts) != 0; };
    const StandardFloatModeScope floatMode;
    ++draw_.stateNumber;
    if (changed(Changes::kShaders)) recordShaders(state);
    if (changed(Changes::kRaster | Changes::kFramebuffer)) recordRaster(state);
    if (changed(Changes::kOutput)) draw_.bindings.output = pass_->onDevice(pass_->copy(describeOutput(state.output)));
    if (changed(Changes::kCounting)) recordCounting(state);

    const bool hadEdgeFlags = variant_.modes.vertex.edgeFlags;
    if (std::exchange(draw_.kind, kind) != kind ||
        changed(Changes::kRaster | Changes::kOutput | Changes::kFramebuffer | Changes::kCounting))
        specialize(variant_.modes, modesOf(state, kind));
    if (changed(Changes::kAttributes | Changes::kShaders) || hadEdgeFlags || variant_.modes.vertex.edgeFlags)
        recordAttributes(state);
    if (changed(Changes::kTextures | Changes::kShaders)) {
        sampledAttachments_ = 0;
        for (size_t stage = 0; stage < kStageCount; ++stage) recordTextures(state, stage);
    }
    if (variantChanged_) findProgram();
}

void Recorder::recordShaders(const DrawState& state) {
    for (size_t stage = 0; stage < kStageCount; ++stage) {
        draw_.shaders[stage] = state.shaders[stage];
        if (state.shaders[stage] != nullptr) pass_->keep(*state.shaders[stage]);
    }
    const ComponentSet& inputs = shaderOf(draw_.shaders, Stage::Vertex)->usage().inputs;
    shaderAttributes_ = 0;
    for (unsigned component = 0; component < 4 * kMaxAttributes; ++component)
        shaderAttributes_ |= (inputs[component] ? 1u : 0u) << component / 4;
    variantChanged_ = true;
}

void Recorder::recordRaster(const DrawState& state) {
    const Framebuffer& framebuffer = state.framebuffer;
    const Bounds scissor = boundsWithin(framebuffer, state.raster.scissor);
    const Bounds viewport = pixelsOf(state.raster.viewport) & scissor;
    draw_.raster =
        new (pass_->allocateArray<RasterSetup>(1)) RasterSetup{state.raster,
                                                               describeRaster(state.raster, framebuffer),
                                                               state.raster.clipsPixelsToViewport ? viewport : scissor,
                                                               viewport,
                                                               framebuffer.depth.format,
                                                               framebuffer.layers};
    pass_->useScissor(draw_.raster->scissor);
    draw_.bindings.raster = pass_->onDevice(&draw_.raster->constants);
}

void Recorder::recordCounting(const DrawState& state) {
    const auto kept = [&](Counter* counter) {
        if (counter != nullptr) pass_->keep(*counter);
        return counter;
    };
    const QueryState& queries = state.queries;
    draw_.counters = pass_->copy(
        Counters{kept(queries.samplesPassed), kept(queries.primitivesGenerated), kept(queries.primitivesCaptured)});

    const CaptureState& capture = state.capture;
    ComponentSet captured;
    draw_.capture = nullptr;
    if (capture.vertices != nullptr) {
        auto* components = pass_->allocateArray<CapturedComponent>(capture.components.size());
        std::uninitialized_copy(capture.components.begin(), capture.components.end(), components);
        CaptureOutput output = {pass_->onDevice(components),
                                static_cast<uint32_t>(capture.components.size()),
                                {},
                                capture.strides,
                                UINT64_MAX};
        for (unsigned i = 0; i < kMaxCaptureBuffers; ++i) {
            if (capture.strides[i] == 0) continue;
            const BufferRange& range = capture.buffers[i];
            size_t room = 0;
            if (range.buffer != nullptr) {
                const auto [offset, size] = range.buffer->intersect(range.offset, range.size);
                output.buffers[i] = pass_->keepForWriting(*range.buffer, {offset, offset + size}) + offset;
                room = size;
            }
            output.capacity = std::min<uint64_t>(output.capacity, room / capture.strides[i]);
        }
        for (const CapturedComponent& each : capture.components) captured.set(each.component);
        draw_.capture = pass_->copy(CaptureSetup{output, kept(capture.vertices)});
    }
    specialize(variant_.captured, captured);
}

void Recorder::recordAttributes(const DrawState& state) {
    const int edgeFlag = variant_.modes.vertex.edgeFlags ? state.raster.edgeFlagAttribute : -1;
    uint32_t slots = shaderAttributes_ | (edgeFlag >= 0 ? 1u << edgeFlag : 0);
    specialize(variant_.attributes, std::popcount(slots));
    auto* record = pass_->allocateArray<AttributeRecord>(variant_.attributes.size());
    draw_.bindings.attributes = pass_->onDevice(record);
    for (AttributeKey& key : variant_.attributes) {
        const int slot = std::countr_zero(slots);
        slots &= slots - 1;
        const VertexAttribute& attribute = state.attributes[slot];
        const bool isArray = attribute.mode.type != AttributeType::Constant;
        *record = {recordStream(attribute), attribute.divisor};
        specialize(key, {static_cast<uint8_t>(slot), isArray ? attribute.mode : AttributeMode(),
                         isArray && attribute.divisor != 0, slot == edgeFlag, record->stream.isHuge()});
        ++record;
    }
}

// Nobody knows which vertices a draw's indices name. So its stream ends where the buffer has not been touched yet, and
// what lies beyond reads as the zeros that it holds now, whatever the program appends later.
AttributeStream Recorder::recordStream(const VertexAttribute& attribute) {
    AttributeStream stream = {.data = pass_->zeros(), .constant = attribute.constant};
    if (attribute.mode.type == AttributeType::Constant || attribute.buffer == nullptr) return stream;
    Buffer& buffer = *attribute.buffer;
    const std::byte* const storage = pass_->keep(buffer, 0);
    const size_t elementSize = elementBytes(attribute.mode);
    const size_t readable = std::min(buffer.size(), buffer.memory()->touchedEnd() + elementSize - 1);
    if (const AttributeStream found = describeAttribute(attribute, {storage, readable}); found.count != 0) {
        stream = found;
        buffer.memory()->touchUpTo(stream.data - storage + size_t{stream.count - 1} * stream.stride + elementSize);
    }
    return stream;
}

void Recorder::recordTextures(const DrawState& state, size_t stage) {
    std::vector<SamplerKey>& keys = variant_.samplers[stage];
    const Shader* shader = draw_.shaders[stage];
    specialize(keys, shader != nullptr ? shader->usage().textures.size() : 0);
    auto* descriptors = pass_->allocateArray<TextureDescriptor>(keys.size());
    draw_.bindings.stages[stage].textures = pass_->onDevice(descriptors);
    for (size_t i = 0; i < keys.size(); ++i) {
        const TextureBinding& binding = state.textures[shader->usage().textures[i]];
        specialize(keys[i], samplerKey(binding));
        TextureDescriptor& descriptor = descriptors[i] = describeTexture(binding);
        if (binding.mode.kind == TextureKind::Buffer) {
            const ConstantView texels = viewOf({{}, binding.texels}, 0);
            descriptor.texels = texels.data;
            descriptor.texelCount = static_cast<int32_t>(texels.size / layoutOf(binding.mode.format).bytes);
        } else if (binding.mode.kind != TextureKind::None && binding.chain != nullptr) {
            sampledAttachments_ |= pass_->keep(*binding.chain);
            descriptor.levels = pass_->levelsOf(*binding.chain);
        }
    }
}

void Recorder::findProgram() {
    program_ = &pass_->useProgram(draw_.shaders, variant_);
    variantChanged_ = false;
}

// A buffer is read in place, unless it is shorter than what the shader reads unchecked.
ConstantView Recorder::viewOf(const ConstantBlock& block, size_t extent) {
    std::span<const std::byte> bytes = block.host;
    if (bytes.empty() && block.range.buffer != nullptr) {
        Buffer& buffer = *block.range.buffer;
        const auto [offset, size] = buffer.intersect(block.range.offset, block.range.size);
        if (size >= extent)
            return {pass_->keep(buffer, offset + size) + offset,
                    static_cast<uint32_t>(std::min<size_t>(size, INT32_MAX))};
        stream_.waitToUse(*buffer.memory(), usage::kReads);
        bytes = {pass_->readOnHost(*buffer.memory()) + offset, size};
    }
    const size_t readable = std::max({bytes.size(), extent, size_t{16}});
    std::byte* copy = pass_->allocate(readable);
    std::fill(std::copy(bytes.begin(), bytes.end(), copy), copy + readable, std::byte{0});
    return {pass_->onDevice(copy), static_cast<uint32_t>(bytes.size())};
}

void Recorder::recordConstants(const DrawState& state, uint64_t changedBlocks) {
    if (changedBlocks == 0) return;
    staleBlocks_ |= changedBlocks;
    auto* view = pass_->allocateArray<ConstantView>(program_->constantUses().size());
    for (size_t stage = 0; stage < kStageCount; ++stage)
        draw_.bindings.stages[stage].constants = pass_->onDevice(view) + program_->firstConstantUse(stage);
    for (const auto [block, extent] : program_->constantUses()) {
        const uint64_t bit = uint64_t{1} << block;
        KnownBlock& known = blocks_[block];
        if ((staleBlocks_ & bit) != 0 || known.extent < extent) {
            known.view = viewOf(state.constants[block], extent);
            known.extent = std::max<size_t>(extent, known.view.size);
            staleBlocks_ &= ~bit;
        }
        // Member by member, since one wide load would wait for the two stores above.
        view->data = known.view.data;
        view++->size = known.view.size;
    }
}

void Recorder::recordCall(const DrawCall& call) {
    draw_.indices = {nullptr, 0, call.indexBytes};
    if (call.indexBytes != 0 && call.indices != nullptr) {
        Buffer& buffer = *call.indices;
        const auto [offset, size] = buffer.intersect(call.indexOffset, size_t{call.count} * call.indexBytes);
        draw_.indices.data = pass_->keep(buffer, offset + size) + offset;
        draw_.indices.available = static_cast<uint32_t>(size / call.indexBytes);
    }
    draw_.firstVertex = call.indexBytes != 0 ? static_cast<uint32_t>(call.baseVertex) : call.first;
    draw_.count = call.count;
    draw_.instances = call.instances;
    draw_.baseInstance = call.baseInstance;
    draw_.restarts = call.restarts && call.indexBytes != 0;
    draw_.restartIndex = call.restartIndex;
    draw_.topology = call.topology;
}

}  // namespace tessera::pipeline
