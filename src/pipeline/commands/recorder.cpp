#include "pipeline/commands/recorder.h"

#include <bit>
#include <cstring>
#include <utility>

#include "pipeline/commands/stream.h"
#include "support/float_mode.h"

namespace tessera::pipeline {
namespace {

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

bool Recorder::encode(Pass& pass, const DrawState& state, Changes changes, const DrawCall& call) {
    if (!beginDraw(pass, state, changes)) return false;
    if ((changes.parts & Changes::kFramebuffer) != 0) {
        pass_ = static_cast<RecordedPass*>(&pass);
        zeros_ = pass_->onDevice(pass_->copy(std::array<std::byte, 48>{})->data());
        draw_.bindings.clock = pass_->clock();
    }

    const PrimitiveKind kind = rasterizedKind(state, call);
    if (changes.parts != 0 || kind != draw_.kind) recordState(state, changes, kind);
    recordConstants(state, (changes.parts & Changes::kShaders) != 0 ? ~uint64_t{0} : changes.constantBlocks);
    recordCall(call);

    const uint8_t writes = attachmentsWrittenBy(*program_);
    if (pass_->conflictsWith(sampledAttachments_, writes)) return false;
    if (program_->writesMemory()) pass_->keepShaderWrites(state);
    if (program_->drawsPixels() || program_->writesMemory() || draw_.capture != nullptr ||
        draw_.counters->primitivesGenerated != nullptr) {
        pass_->append(draw_, call);
        pass_->noteDraw(sampledAttachments_, writes);
    }
    endDraw(state);
    return true;
}

void Recorder::recordState(const DrawState& state, Changes changes, PrimitiveKind kind) {
    const auto changed = [&](uint32_t parts) { return (changes.parts & parts) != 0; };
    const StandardFloatModeScope floatMode;
    ++draw_.stateNumber;
    if (changed(Changes::kShaders)) recordShaders(state);
    if (changed(Changes::kOutput)) draw_.bindings.output = pass_->onDevice(pass_->copy(describeOutput(state.output)));
    if (changed(Changes::kCounting)) recordCounting(state);

    const bool hadEdgeFlags = variant_.modes.vertex.edgeFlags;
    if (std::exchange(draw_.kind, kind) != kind ||
        changed(Changes::kRaster | Changes::kOutput | Changes::kFramebuffer | Changes::kCounting | Changes::kShaders)) {
        specialize(variant_.modes, modesOf(state, kind));
        const uint32_t views = variant_.modes.vertex.choosesView ? kMaxViewports : 1;
        if (std::exchange(draw_.views, views) != views || changed(Changes::kRaster | Changes::kFramebuffer))
            recordRaster(state);
        pass_->noteReach(draw_.reach());
    }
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
    variantChanged_ = true;
}

void Recorder::recordRaster(const DrawState& state) {
    const Framebuffer& framebuffer = state.framebuffer;
    auto* const views = pass_->allocateArray<RasterSetup>(draw_.views);
    for (uint32_t index = 0; index < draw_.views; ++index) {
        RasterSetup& view = *new (views + index) RasterSetup{state.raster,       {},   {}, {}, framebuffer.depth.format,
                                                             framebuffer.layers, index};
        if (index != 0) {
            view.state.viewport = state.furtherViews[index - 1].viewport;
            view.state.scissor = state.furtherViews[index - 1].scissor;
        }
        const RasterAreas areas = RasterAreas::of(view.state, framebuffer);
        view.constants = describeRaster(view.state, framebuffer);
        view.scissor = areas.scissor;
        view.viewport = areas.viewport;
    }
    draw_.raster = views;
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
    const Shader* vertex = shaderOf(draw_.shaders, Stage::Vertex);
    uint32_t slots = (vertex != nullptr ? vertex->usage().attributes : 0) | (edgeFlag >= 0 ? 1u << edgeFlag : 0);
    specialize(variant_.attributes, std::popcount(slots));
    auto* record = pass_->allocateArray<AttributeRecord>(variant_.attributes.size());
    draw_.bindings.attributes = pass_->onDevice(record);
    for (AttributeKey& key : variant_.attributes) {
        const int slot = std::countr_zero(slots);
        slots &= slots - 1;
        const VertexAttribute& attribute = state.attributes[slot];
        const bool isArray = attribute.mode.type != AttributeType::Constant;
        *record = {pass_->keepElements(attribute), attribute.divisor};
        if (record->stream.count == 0) record->stream = {.data = zeros_, .constant = attribute.constant};
        specialize(key, {static_cast<uint8_t>(slot), isArray ? attribute.mode : AttributeMode(),
                         isArray && attribute.divisor != 0, slot == edgeFlag, record->stream.isHuge()});
        ++record;
    }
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
        if (stream_ != nullptr) stream_->waitToUse(*buffer.memory(), usage::kReads);
        bytes = {pass_->readOnHost(*buffer.memory()) + offset, size};
    }
    const size_t readable = std::max({bytes.size(), extent, size_t{16}});
    std::byte* copy = pass_->allocate(readable);
    std::fill(std::copy(bytes.begin(), bytes.end(), copy), copy + readable, std::byte{0});
    return {pass_->onDevice(copy), static_cast<uint32_t>(bytes.size())};
}

void Recorder::recordConstants(const DrawState& state, uint64_t changedBlocks) {
    if (changedBlocks == 0) return;
    for (uint64_t& stale : staleBlocks_) stale |= changedBlocks;
    auto* view = pass_->allocateArray<ConstantView>(program_->constantUses().size());
    for (size_t stage = 0; stage < kStageCount; ++stage)
        draw_.bindings.stages[stage].constants = pass_->onDevice(view) + program_->firstConstantUse(stage);
    for (const auto [block, extent] : program_->constantUses()) {
        const uint64_t bit = Changes::bitOf(block);
        uint64_t& stale = staleBlocks_[block / 64];
        KnownBlock& known = blocks_[block];
        if ((stale & bit) != 0 || known.extent < extent) {
            known.view = viewOf(state.constants[block], extent);
            known.extent = std::max<size_t>(extent, known.view.size);
            stale &= ~bit;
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
    draw_.groups = call.groups;
}

}  // namespace tessera::pipeline
