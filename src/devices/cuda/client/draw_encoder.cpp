#include "devices/cuda/client/draw_encoder.h"

#include <bit>

#include "devices/cuda/client/buffer.h"
#include "devices/cuda/client/image.h"
#include "pipeline/geometry/triangle_rules.h"
#include "support/float_mode.h"

namespace tessera::cuda::client {
namespace {

using pipeline::Changes;

protocol::Attachment encodeAttachment(const pipeline::Attachment& attachment) {
    return {attachment.image != nullptr ? Image::of(*attachment.image).handle() : 0, attachment.layer,
            attachment.format};
}

}  // namespace

bool DrawEncoder::encode(pipeline::Pass& pass, const pipeline::DrawState& state, Changes changes,
                         const pipeline::DrawCall& call) {
    if (!beginDraw(pass, state, changes)) return false;
    pass_ = static_cast<Pass*>(&pass);
    protocol::Packer& out = *pass_->draws_;
    protocol::Draw draw = {0,
                           call.first,
                           call.count,
                           call.instances,
                           call.baseInstance,
                           call.restartIndex,
                           call.baseVertex,
                           call.topology,
                           call.indexBytes,
                           call.restarts,
                           0,
                           0,
                           0,
                           call.groups};
    const size_t place = out.put(draw), chains = pass_->chains_.size();
    try {
        const pipeline::PrimitiveKind kind = rasterizedKind(state, call);
        if (changes.parts != 0 || kind != kind_) draw.parts = encodeState(state, changes.parts, kind);
        const uint64_t changedBlocks = (changes.parts & Changes::kShaders) != 0 ? ~uint64_t{0} : changes.constantBlocks;
        for (uint32_t word = 0; word < usedBlocks_.size(); ++word) {
            for (uint64_t bits = usedBlocks_[word] & changedBlocks; bits != 0;
                 bits &= bits - 1, ++draw.constantBlocks) {
                const uint32_t block = 64 * word + std::countr_zero(bits);
                encodeConstants(block, state.constants[block]);
            }
        }
        if (writesMemory_) pass_->keepShaderWrites(state);
        if (call.indexBytes != 0) {
            draw.indices = keep({call.indices, call.indexOffset, size_t{call.count} * call.indexBytes}).buffer;
            draw.indexOffset = call.indexOffset;
        }
    } catch (const std::bad_alloc&) {
        // The pass stays as it was.
        out.cutAt(place);
        std::erase_if(pass_->chains_, [&](const auto& entry) { return entry.second > chains; });
        throw;
    }
    out.replace(place, draw);
    // The server ends its pass where draws conflict. Here it only matters that no clear overtakes a lookup.
    pass.noteDraw(sampledAttachments_, 0);
    endDraw(state);
    return true;
}

uint32_t DrawEncoder::encodeState(const pipeline::DrawState& state, uint32_t parts, pipeline::PrimitiveKind kind) {
    const StandardFloatModeScope floatMode;
    const bool isNewKind = std::exchange(kind_, kind) != kind, isFilled = pipeline::isFilled(state.raster);
    const bool hasEdgeFlags = !isFilled && state.raster.edgeFlagAttribute >= 0 && modesOf(state, kind).vertex.edgeFlags;
    if ((parts & Changes::kShaders) != 0) parts |= Changes::kAttributes | Changes::kTextures;
    if (hasEdgeFlags) parts |= Changes::kAttributes;
    const bool hasViews = protocol::hasFurtherViews(state);
    if (hasViews && (parts & Changes::kShaders) != 0) parts |= Changes::kRaster;
    const auto changed = [&](uint32_t which) { return (parts & which) != 0; };
    if (isNewKind || changed(Changes::kRaster | Changes::kFramebuffer)) {
        const auto areas = pipeline::RasterAreas::of(state.raster, state.framebuffer);
        pass_->noteReach(hasViews ? boundsWithin(state.framebuffer, pipeline::View().scissor)
                                  : areas.reach(isFilled && kind == pipeline::PrimitiveKind::Polygon));
    }

    if (changed(Changes::kFramebuffer)) encodeFramebuffer(state.framebuffer);
    if (changed(Changes::kShaders)) encodeShaders(state);
    if (changed(Changes::kRaster)) pass_->draws_->put(state.raster);
    if (changed(Changes::kRaster) && hasViews) pass_->draws_->put(state.furtherViews);
    if (changed(Changes::kOutput)) pass_->draws_->put(state.output);
    if (changed(Changes::kCounting)) encodeCounting(state);
    if (changed(Changes::kAttributes)) {
        const pipeline::Shader* const vertex = state.shaders[indexOf(pipeline::Stage::Vertex)];
        const uint32_t edgeFlags = hasEdgeFlags ? 1u << state.raster.edgeFlagAttribute : 0;
        encodeAttributes(state, vertex != nullptr ? vertex->usage().attributes | edgeFlags : 0);
    }
    if (changed(Changes::kTextures)) {
        sampledAttachments_ = 0;
        for (const pipeline::Shader* shader : state.shaders)
            for (size_t i = 0; shader != nullptr && i < shader->usage().textures.size(); ++i)
                encodeTexture(state.textures[shader->usage().textures[i]]);
    }
    return parts;
}

protocol::Range DrawEncoder::keep(const pipeline::BufferRange& range) {
    if (range.buffer == nullptr) return {};
    const auto [offset, size] = range.buffer->intersect(range.offset, range.size);
    pass_->keep(*range.buffer, offset + size);
    return {BufferMemory::handleOf(range.buffer), offset, size};
}

void DrawEncoder::encodeFramebuffer(const pipeline::Framebuffer& framebuffer) {
    const auto& [colors, depth, stencil, width, height, layers, samples] = framebuffer;
    protocol::Framebuffer encoded = {{},     encodeAttachment(depth), encodeAttachment(stencil), width, height, layers,
                                     samples};
    std::ranges::transform(colors, encoded.colors.begin(), encodeAttachment);
    pass_->draws_->put(encoded);
}

void DrawEncoder::encodeShaders(const pipeline::DrawState& state) {
    protocol::Shaders names = {};
    usedBlocks_ = {};
    writesMemory_ = false;
    for (size_t stage = 0; stage < names.size(); ++stage) {
        const pipeline::Shader* const shader = state.shaders[stage];
        if (shader == nullptr) continue;
        names[stage] = shader->identity();
        for (const uint8_t block : shader->usage().constantBlocks) usedBlocks_[block / 64] |= Changes::bitOf(block);
        writesMemory_ |= shader->usage().writesMemory();
        std::vector<const pipeline::Shader*>& all = pass_->shaders_;
        if (all.size() == all.capacity()) all.reserve(2 * all.size() + 8);
        if (pass_->keep(*shader)) all.push_back(shader);
    }
    pass_->draws_->put(names);
}

void DrawEncoder::encodeCounting(const pipeline::DrawState& state) {
    const auto kept = [&](pipeline::Counter* counter) {
        if (counter != nullptr) pass_->keep(*counter);
        return Counter::handleOf(counter);
    };
    const auto& [samplesPassed, primitivesGenerated, primitivesCaptured, statistics] = state.queries;
    const pipeline::CaptureState capture = state.capture.vertices != nullptr ? state.capture : pipeline::CaptureState();
    protocol::Counting counting = {kept(samplesPassed),
                                   kept(primitivesGenerated),
                                   kept(primitivesCaptured),
                                   kept(capture.vertices),
                                   {},
                                   capture.strides,
                                   static_cast<uint32_t>(capture.components.size())};
    for (size_t i = 0; i < capture.buffers.size(); ++i) {
        if (capture.strides[i] == 0 || capture.buffers[i].buffer == nullptr) continue;
        const protocol::Range& range = counting.buffers[i] = keep(capture.buffers[i]);
        pass_->keepForWriting(*capture.buffers[i].buffer, {range.offset, range.offset + range.size});
    }
    pass_->draws_->put(counting);
    pass_->draws_->putBytes(std::as_bytes(capture.components));
}

void DrawEncoder::encodeAttributes(const pipeline::DrawState& state, uint32_t slots) {
    pass_->draws_->put(slots);
    for (; slots != 0; slots &= slots - 1) {
        const pipeline::VertexAttribute& attribute = state.attributes[std::countr_zero(slots)];
        const auto& [mode, buffer, offset, stride, divisor, constant] = attribute;
        protocol::Attribute encoded = {mode, stride, divisor, 0, offset, 0, constant};
        if (const pipeline::AttributeStream stream = pass_->keepElements(attribute); stream.count != 0) {
            encoded.buffer = BufferMemory::handleOf(buffer);
            encoded.readable = stream.data - buffer->memory()->device() + stream.bytes(elementBytes(mode));
        }
        pass_->draws_->put(encoded);
    }
}

void DrawEncoder::encodeTexture(const pipeline::TextureBinding& binding) {
    const auto& [mode, chain, texels, minLod, maxLod, lodBias, border] = binding;
    protocol::Texture texture = {mode, minLod, maxLod, lodBias, border};
    if (mode.kind == pipeline::TextureKind::Buffer) {
        texture.texels = keep(texels);
    } else if (mode.kind != pipeline::TextureKind::None && chain != nullptr) {
        sampledAttachments_ |= pass_->keep(*chain);
        const auto [known, isNew] = pass_->chains_.try_emplace(chain, pass_->chains_.size() + 1);
        texture.chain = known->second;
        texture.layers = chain->layers();
        texture.newLevels = isNew ? static_cast<uint32_t>(chain->levels().size()) : 0;
    }
    pass_->draws_->put(texture);
    for (size_t level = 0; level < texture.newLevels; ++level) {
        const pipeline::ImageMemory& seen = chain->memory()[level];
        pass_->draws_->put(protocol::Level{Image::of(*chain->levels()[level]).handle(), seen.width, seen.height});
    }
}

void DrawEncoder::encodeConstants(uint32_t block, const pipeline::ConstantBlock& constants) {
    protocol::Packer& out = *pass_->draws_;
    out.put(protocol::ConstantBlock{block, static_cast<uint32_t>(constants.host.size())});
    constants.host.empty() ? out.put(keep(constants.range)) : out.putBytes(constants.host);
}

}  // namespace tessera::cuda::client
