// The experiments, and the few shaders of their own.
#include "inspect/replayer.h"

#include <algorithm>
#include <new>

#include "inspect/stand_ins.h"
#include "inspect/trace/instrument.h"
#include "ir/optimize.h"
#include "ir/shader_ops.h"

namespace tessera::inspect {
namespace {

using namespace pipeline;
using ir::Float;
using ir::Int;

constexpr size_t kMostScratchImages = 8, kMostCapturedBytes = 256 << 20;

struct GatherConstants {
    std::array<float, 2> corner;
    float step;
    uint32_t layer, sampleMask;
};

Shader* shaderOf(std::shared_ptr<Shader>& kept, Stage stage, FunctionRef<void()> body) {
    if (!kept) {
        ir::Builder builder("inspect");
        body();
        kept = std::make_shared<Shader>(ShaderSource{.stage = stage, .code = optimize(builder.finish())});
    }
    return kept.get();
}

void coverAll() {
    const Int vertex = systemValue(SystemValue::VertexId);
    const ir::Float4 position = {select(vertex == 1, Float(3.f), Float(-1.f)),
                                 select(vertex == 2, Float(3.f), Float(-1.f)), 0.f, 1.f};
    for (unsigned i = 0; i < 4; ++i) ir::output(varying::kPosition + i, position[i]);
}

ir::Word4 fetch(std::array<float, 2> shift, Int sample) {
    const auto constant = [](size_t offset) { return ir::uniform(0, static_cast<uint32_t>(offset)); };
    ir::TextureRequest request = {.op = ir::TextureOp::Fetch,
                                  .lod = floatFromBits(sample & constant(offsetof(GatherConstants, sampleMask)))};
    for (size_t axis = 0; axis < 2; ++axis) {
        const Float cell = floatFromBits(systemValue(axis == 0 ? SystemValue::FragCoordX : SystemValue::FragCoordY));
        request.coordinates[axis] =
            floatFromBits(truncToInt(fma(cell + shift[axis], floatFromBits(constant(offsetof(GatherConstants, step))),
                                         floatFromBits(constant(offsetof(GatherConstants, corner) + 4 * axis)))));
    }
    request.coordinates[2] = floatFromBits(constant(offsetof(GatherConstants, layer)));
    return ir::texture(request);
}

void fetchOne() {
    const ir::Word4 texel = fetch({0, 0}, truncToInt(floatFromBits(systemValue(SystemValue::FragCoordX))));
    for (unsigned i = 0; i < 4; ++i) ir::output(i, texel[i]);
}

void fetchMean() {
    ir::Float4 mean = {0.f, 0.f, 0.f, 0.f};
    for (uint32_t tap = 0; tap < 4; ++tap) {
        const ir::Word4 texel = fetch({tap % 2 != 0 ? 0.25f : -0.25f, tap >= 2 ? 0.25f : -0.25f}, tap);
        for (unsigned i = 0; i < 4; ++i) mean[i] = fma(floatFromBits(texel[i]), 0.25f, mean[i]);
    }
    for (unsigned i = 0; i < 4; ++i) ir::output(i, mean[i]);
}

Framebuffer framebufferOf(const Attachment& target) {
    const ImageShape& shape = target.image->shape();
    return {.colors = {target}, .width = shape.width, .height = shape.height, .samples = shape.samples};
}

}  // namespace

void stopCounting(DrawState& state) {
    state.capture = {};
    state.queries = {};
    state.furtherStreams = {};
}

DrawState withoutEffects(DrawState state) {
    stopCounting(state);
    state.output.depthWrite = false;
    for (StencilFace& face : state.output.stencil) face.writeMask = 0;
    for (ColorMode& color : state.output.colors) color.writeMask = 0;
    return state;
}

Rect intersection(const Rect& a, const Rect& b) {
    const auto overlap = [](int64_t start, int64_t length, int64_t otherStart, int64_t otherLength) {
        const int64_t end = std::min(start + length, otherStart + otherLength);
        return static_cast<int32_t>(std::max<int64_t>(end - std::max(start, otherStart), 0));
    };
    return {std::max(a.x, b.x), std::max(a.y, b.y), overlap(a.x, a.width, b.x, b.width),
            overlap(a.y, a.height, b.y, b.height)};
}

void setScissors(DrawState& state, Rect area) {
    state.raster.scissor = area;
    for (View& view : state.furtherViews) view.scissor = area;
}

void narrowScissors(DrawState& state, Rect area) {
    state.raster.scissor = intersection(area, state.raster.scissor);
    for (View& view : state.furtherViews) view.scissor = intersection(area, view.scissor);
}

Topology tessellatedTopology(const DrawState& state, const DrawCall& call) {
    const Shader* evaluation = state.shaders[kEvaluation];
    return evaluation ? evaluation->source().layout.tessellation.topology() : call.topology;
}

Topology finalTopology(const DrawState& state, const DrawCall& call) {
    const Shader* geometry = state.shaders[kGeometry];
    return geometry ? geometry->source().layout.outputTopology : tessellatedTopology(state, call);
}

void Replayer::submit(const DrawState& state, const DrawCall& call) {
    state.shaders[kCompute] ? queue.dispatch(state, {}, call.groups) : queue.draw(state, {}, call);
}

uint64_t Replayer::perform(DrawState state, const DrawCall& call) {
    const std::shared_ptr<Counter> own = device.createCounter();
    Counter*& counter = state.queries.samplesPassed;
    if (!counter) counter = own.get();
    const uint64_t before = queue.read(*counter);
    submit(state, call);
    return queue.read(*counter) - before;
}

void Replayer::replay(DrawState state, const DrawCall& call) {
    const StandIns standIns(device, queue, state, Selector::kBlock);
    submit(state, call);
}

uint64_t Replayer::countSamples(DrawState state, const DrawCall& call) {
    const std::shared_ptr<Counter> counter = device.createCounter();
    state.queries.samplesPassed = counter.get();
    replay(state, call);
    return queue.read(*counter);
}

Buffer& Replayer::scratchBuffer(size_t size) {
    std::shared_ptr<Buffer>& buffer = supplies_.captured;
    if (!buffer || buffer->size() < size) buffer = device.createBuffer(size);
    return *buffer;
}

Replayer::Captured Replayer::capture(DrawState state, const DrawCall& call, std::span<const unsigned> components) {
    const auto stride = static_cast<uint32_t>(4 * components.size());
    std::vector<CapturedComponent> layout;
    for (const unsigned component : components)
        layout.push_back({static_cast<uint16_t>(component), 0, static_cast<uint32_t>(4 * layout.size())});
    state = withoutEffects(state);
    state.shaders[kFragment] = nullptr;
    setScissors(state, {});

    // Only a draw tells how much room it needs.
    for (size_t room = 4096;;) {
        Buffer& buffer = scratchBuffer(room);
        const auto vertices = device.createCounter(), generated = device.createCounter(),
                   written = device.createCounter();
        state.capture = {layout, {BufferRange{&buffer, 0, buffer.size()}}, {stride}, vertices.get()};
        state.queries = {.primitivesGenerated = generated.get(), .primitivesCaptured = written.get()};
        replay(state, call);
        const uint64_t primitives = queue.read(*generated), bytes = queue.read(*vertices) * stride;
        room = std::min<uint64_t>(primitives * 3 * stride, kMostCapturedBytes);
        if (queue.read(*written) < primitives && room > buffer.size()) continue;
        const auto* words = reinterpret_cast<const uint32_t*>(queue.access(buffer, 0, bytes, Access::Read));
        return {primitives, {words, bytes / 4}};
    }
}

Attachment Replayer::scratch(const ImageShape& shape, unsigned role) {
    std::vector<Supplies::Scratch>& images = supplies_.images;
    const auto found = std::ranges::find_if(images, [&](const Supplies::Scratch& each) {
        const ImageShape& other = each.image->shape();
        return each.role == role && other.format == shape.format && other.width == shape.width &&
               other.height == shape.height && other.layers == shape.layers && other.samples == shape.samples;
    });
    if (found != images.end()) {
        std::rotate(found, found + 1, images.end());
    } else {
        if (images.size() == kMostScratchImages) images.erase(images.begin());
        images.push_back({role, device.createImage(shape)});
    }
    return {images.back().image.get(), 0, shape.format};
}

void Replayer::erase(const Attachment& target, Rect area) {
    queue.clear(framebufferOf(target), {.area = area, .colorMasks = {0xf}});
}

void Replayer::addFragments(DrawState state, const DrawCall& call, const Attachment& target) {
    state = withoutEffects(state);
    state.framebuffer = framebufferOf(target);
    state.shaders[kFragment] = shaderOf(supplies_.addOne, Stage::Fragment, [] { ir::output(0, Float(1.0f / 255)); });
    state.output = {};
    state.output.colors[0] = {.blends = true, .color = {.target = BlendFactor::One}};
    replay(state, call);
}

std::vector<ColorBits> Replayer::gather(Attachment source, const Grid& grid, bool averages) {
    if (source.format.encoding == Encoding::Srgb) source.format.encoding = Encoding::Unorm;
    const uint32_t samples = source.image->shape().samples;
    const auto chain =
        std::make_shared<MipChain>(std::vector{std::static_pointer_cast<Image>(source.image->shared_from_this())});
    const GatherConstants constants = {
        {grid.x, grid.y}, grid.step, source.layer, averages || grid.step == 0 ? samples - 1 : 0};
    const Attachment target = scratch({kWords, grid.width, grid.height}, ~0u);

    DrawState state;
    state.framebuffer = framebufferOf(target);
    state.shaders = vertexAndFragment(shaderOf(supplies_.coverAll, Stage::Vertex, [] { coverAll(); }),
                                      shaderOf(averages ? supplies_.fetchMean : supplies_.fetchOne, Stage::Fragment,
                                               [&] { averages ? fetchMean() : fetchOne(); }));
    state.textures[0] = {{samples > 1 ? TextureKind::MultisampleArray : TextureKind::PlaneArray, source.format},
                         chain.get()};
    state.constants[0].host = std::as_bytes(std::span(&constants, 1));
    state.raster.viewport = {.width = static_cast<float>(grid.width), .height = static_cast<float>(grid.height)};
    queue.draw(state, {}, {.count = 3});

    std::vector<ColorBits> texels(size_t{grid.width} * grid.height);
    queue.read(*target.image, {.width = static_cast<int32_t>(grid.width), .height = static_cast<int32_t>(grid.height)},
               {reinterpret_cast<std::byte*>(texels.data()), static_cast<ptrdiff_t>(grid.width * sizeof(ColorBits))});
    return texels;
}

std::vector<ColorBits> Replayer::samplesAt(const Attachment& source, Pixel pixel) {
    return gather(source, {static_cast<float>(pixel.x), static_cast<float>(pixel.y), 0, source.image->shape().samples},
                  false);
}

uint32_t Replayer::stencilAt(const Attachment& source, Pixel pixel) {
    TexelBits texel = {};
    queue.read(*source.image, {pixel.x, pixel.y, static_cast<int32_t>(source.layer), 1},
               {reinterpret_cast<std::byte*>(texel.data())});
    const BitField field = layoutOf(source.image->shape().format).stencil;
    return texel[field.offset / 32] >> field.offset % 32 & 0xff;
}

void Replayer::undoing(const Framebuffer& targets, Rect area, const std::function<void()>& experiment) {
    struct Saved {
        Image& original;
        Box box;
        std::shared_ptr<Image> copy;
    };
    std::vector<Attachment> attachments(targets.colors.begin(), targets.colors.end());
    attachments.insert(attachments.end(), {targets.depth, targets.stencil});
    std::vector<Saved> saved;
    for (const auto& [image, layer, format] : attachments) {
        if (!image) continue;
        const Box box = {area.x,     area.y,      static_cast<int32_t>(layer),
                         area.width, area.height, static_cast<int32_t>(targets.layers)};
        saved.push_back({*image, box,
                         device.createImage({image->shape().format, static_cast<uint32_t>(area.width),
                                             static_cast<uint32_t>(area.height), targets.layers, targets.samples})});
        queue.copy(*image, box, *saved.back().copy, {});
    }
    const auto restore = [&] {
        for (const auto& [original, box, copy] : saved)
            queue.copy(*copy, {0, 0, 0, box.width, box.height, box.layers}, original, box);
    };
    try {
        experiment();
    } catch (...) {
        restore();
        throw;
    }
    restore();
}

}  // namespace tessera::inspect
