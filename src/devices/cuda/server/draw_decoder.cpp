#include "devices/cuda/server/draw_decoder.h"

#include <bit>

#include "devices/cuda/server/checks.h"

namespace tessera::cuda::server {

using pipeline::Changes;

pipeline::PlaneClear DrawDecoder::readLoad() {
    const auto [image, firstLayer, layers, plane, area, value, mask] = body_.take<protocol::Load>();
    const pipeline::PlaneClear clear = {objects_.image(image).get(), firstLayer, layers, plane, area, value, mask};
    check(clear);
    return clear;
}

Changes DrawDecoder::readDraw() {
    const auto draw = body_.take<protocol::Draw>();
    const auto has = [&](uint32_t part) { return (draw.parts & part) != 0; };
    if (has(Changes::kFramebuffer)) readFramebuffer();
    if (has(Changes::kShaders)) readShaders();
    const bool isDispatch = state_.shaders[indexOf(pipeline::Stage::Compute)] != nullptr;
    expect(isDispatch || state_.shaders[indexOf(pipeline::Stage::Vertex)] != nullptr, "a draw has no vertex shader");
    if (has(Changes::kRaster)) readRaster();
    if (has(Changes::kOutput)) body_.take(state_.output), check(state_.output);
    if (has(Changes::kCounting)) readCounting();
    if (has(Changes::kAttributes)) readAttributes();
    for (const pipeline::Shader* shader : state_.shaders)
        for (size_t i = 0; has(Changes::kTextures) && shader != nullptr && i < shader->usage().textures.size(); ++i)
            readTexture(state_.textures[shader->usage().textures[i]]);
    uint64_t blocks = 0;
    for (unsigned i = 0; i < draw.constantBlocks; ++i) blocks |= readConstantBlock();
    if (has(Changes::kShaders | Changes::kTextures)) checkImages(state_);
    if (mayHaveMisalignedUniforms_) checkUniformBlocks(state_);

    expect(draw.topology <= pipeline::Topology::TriangleStripAdjacency && areBools(draw.restarts) &&
               draw.indexBytes <= 4 && draw.indexBytes != 3 && std::max(draw.count, draw.instances) <= INT32_MAX,
           "a draw's mode is unknown");
    expect(!isDispatch ||
               (std::ranges::min(draw.groups) != 0 && std::ranges::max(draw.groups) <= pipeline::kMaxGroupCount),
           "a dispatch is empty or too large");
    call_ = {draw.topology,    draw.first,        draw.count,
             draw.instances,   draw.baseInstance, draw.indices != 0 ? &objects_.buffer(draw.indices) : nullptr,
             draw.indexOffset, draw.indexBytes,   draw.baseVertex,
             draw.restarts,    draw.restartIndex, draw.groups};
    return {draw.parts, blocks};
}

pipeline::Attachment DrawDecoder::attachmentOf(const protocol::Attachment& attachment) {
    return {attachment.image != 0 ? objects_.image(attachment.image).get() : nullptr, attachment.layer,
            attachment.format};
}

// An offset past the end would be moved to the end, where it may be misaligned.
pipeline::BufferRange DrawDecoder::rangeOf(const protocol::Range& range) {
    if (range.buffer == 0) return {};
    pipeline::Buffer& buffer = objects_.buffer(range.buffer);
    if (range.offset >= buffer.size()) return {&buffer};
    return {&buffer, range.offset, range.size};
}

pipeline::Counter* DrawDecoder::counterOf(Handle handle) { return handle != 0 ? &objects_.counter(handle) : nullptr; }

void DrawDecoder::readFramebuffer() {
    const auto [colors, depth, stencil, width, height, layers, samples] = body_.take<protocol::Framebuffer>();
    state_.framebuffer = {{}, attachmentOf(depth), attachmentOf(stencil), width, height, layers, samples};
    for (size_t i = 0; i < colors.size(); ++i) state_.framebuffer.colors[i] = attachmentOf(colors[i]);
    check(state_.framebuffer);
}

void DrawDecoder::readShaders() {
    const auto names = body_.take<protocol::Shaders>();
    shadersNeedOwnPass_ = names[indexOf(pipeline::Stage::Compute)] != Digest();
    expect(!shadersNeedOwnPass_ || std::ranges::count(names, Digest()) == std::ssize(names) - 1,
           "a dispatch has other shaders");
    for (size_t stage = 0; stage < names.size(); ++stage) {
        pipeline::Shader* const shader = names[stage] != Digest() ? &objects_.shader(names[stage]) : nullptr;
        expect(shader == nullptr || static_cast<size_t>(shader->source().stage) == stage,
               "a shader is of another stage");
        state_.shaders[stage] = shader;
        shadersNeedOwnPass_ |= shader != nullptr && shader->usage().writesMemory();
    }
}

void DrawDecoder::readRaster() {
    body_.take(state_.raster);
    check(state_.raster);
    if (!protocol::hasFurtherViews(state_)) return;
    body_.take(state_.furtherViews);
    for (const pipeline::View& view : state_.furtherViews) check(view.viewport);
}

void DrawDecoder::readCounting() {
    const auto counting = body_.take<protocol::Counting>();
    body_.takeAll(captured_, counting.components);
    state_.queries = {counterOf(counting.samplesPassed), counterOf(counting.primitivesGenerated),
                      counterOf(counting.primitivesCaptured)};
    state_.capture = {captured_, {}, counting.strides, counterOf(counting.capturedVertices)};
    for (size_t i = 0; i < counting.buffers.size(); ++i) state_.capture.buffers[i] = rangeOf(counting.buffers[i]);
    check(state_.capture);
}

void DrawDecoder::readAttributes() {
    for (auto slots = body_.take<uint32_t>(); slots != 0; slots &= slots - 1) {
        const int slot = std::countr_zero(slots);
        const auto attribute = body_.take<protocol::Attribute>();
        check(attribute.mode);
        expect(attribute.stride <= INT32_MAX, "a stride is too long");
        pipeline::Buffer* const buffer =
            attribute.buffer != 0
                ? &arrays_[slot].emplace(objects_.buffer(attribute.buffer).memory(), attribute.readable)
                : nullptr;
        state_.attributes[slot] = {attribute.mode,    buffer, attribute.offset, attribute.stride, attribute.divisor,
                                   attribute.constant};
    }
}

void DrawDecoder::readTexture(pipeline::TextureBinding& binding) {
    const auto texture = body_.take<protocol::Texture>();
    if (texture.newLevels != 0) readChain(texture.newLevels, texture.layers);
    expect(texture.chain <= chains_.size(), "a chain is unknown");
    binding = {texture.mode,
               texture.chain != 0 ? chains_[texture.chain - 1].get() : nullptr,
               rangeOf(texture.texels),
               texture.minLod,
               texture.maxLod,
               texture.lodBias,
               texture.border};
    check(binding);
}

void DrawDecoder::readChain(uint32_t levels, pipeline::LayerRange layers) {
    expect(levels <= pipeline::kMaxLevels, "a chain is too long");
    std::vector<std::shared_ptr<pipeline::Image>> images;
    std::array<pipeline::ImageMemory, pipeline::kMaxLevels> sizes;
    for (uint32_t i = 0; i < levels; ++i) {
        const auto [image, width, height] = body_.take<protocol::Level>();
        images.push_back(objects_.image(image));
        check(layers, *images.back());
        sizes[i] = {.width = width, .height = height};
    }
    chains_.push_back(std::make_shared<pipeline::MipChain>(std::move(images), sizes.data(), layers));
}

// Returns its bit.
uint64_t DrawDecoder::readConstantBlock() {
    const auto [block, bytes] = body_.take<protocol::ConstantBlock>();
    expect(block < pipeline::kMaxConstantBlocks, "a block of constants is unknown");
    pipeline::ConstantBlock& constants = state_.constants[block] = {body_.takeBytes(bytes)};
    if (bytes == 0) constants.range = rangeOf(body_.take<protocol::Range>());
    expect(constants.range.offset % 4 == 0, "a block is misaligned");
    mayHaveMisalignedUniforms_ |= constants.range.offset % 16 != 0;
    return Changes::bitOf(block);
}

}  // namespace tessera::cuda::server
