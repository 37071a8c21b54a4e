// A blit is one triangle over a scissored rectangle, whose fragment shader reads the source.
#include "pipeline/commands/blitter.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "ir/optimize.h"
#include "ir/shader_ops.h"
#include "pipeline/formats/resolve_rule.h"

namespace tessera::pipeline {
namespace {

using namespace ir;

constexpr Format kOneWord = {Channels::R, Packing::Bits32, Encoding::Uint};
constexpr Format kTwoWords = {Channels::Rg, Packing::Bits32, Encoding::Uint};

// ---- Shaders

enum class Read : uint8_t {
    Texel,   // its first sample
    Sample,  // the one that is being drawn
    Filtered,
    MeanOfSamples,
    MeanOfBytes,  // of samples seen as kOneWord
};

struct BlitShader {
    Read read = Read::Texel;
    bool writesDepth = false;
    uint32_t samples = 1;  // of the source
    bool operator==(const BlitShader&) const = default;
};

// A pixel at (x, y) from the corner of the rectangle reads the source at start + (x, y) * step.
struct Constants {
    std::array<float, 2> corner, start, step, last;
    float layer;
    int32_t sample;
};

Int constant(size_t offset) { return uniform(0, static_cast<uint32_t>(offset)); }
Int systemValue(SystemValue value) {
    return as<Int>(Builder::current().emit({Op::System, Type::Word, static_cast<uint32_t>(value)}));
}

Float sourceCoordinate(unsigned axis) {
    const auto member = [&](size_t offset) { return floatFromBits(constant(offset + 4 * axis)); };
    const Float pixel = floatFromBits(systemValue(axis == 0 ? SystemValue::FragCoordX : SystemValue::FragCoordY));
    return fma(pixel - member(offsetof(Constants, corner)), member(offsetof(Constants, step)),
               member(offsetof(Constants, start)));
}

Word4 fetchSource(Int sample) {
    TextureRequest request = {.op = TextureOp::Fetch, .lod = floatFromBits(sample)};
    for (unsigned axis = 0; axis < 2; ++axis) {
        const Float last = floatFromBits(constant(offsetof(Constants, last) + 4 * axis));
        request.coordinates[axis] = floatFromBits(truncToInt(min(sourceCoordinate(axis), last)));
    }
    request.coordinates[2] = floatFromBits(truncToInt(floatFromBits(constant(offsetof(Constants, layer)))));
    return texture(request);
}

// Summed in pairs, so that equal samples give exactly their value.
Word4 meanOfSamples(uint32_t count) {
    std::vector<Float4> terms(count);
    for (uint32_t sample = 0; sample < count; ++sample) {
        const Word4 texel = fetchSource(sample);
        for (unsigned i = 0; i < 4; ++i)
            terms[sample][i] = floatFromBits(texel[i]) * (1.0f / static_cast<float>(count));
    }
    for (uint32_t step = 1; step < count; step *= 2)
        for (uint32_t sample = 0; sample < count; sample += 2 * step)
            for (unsigned i = 0; i < 4; ++i) terms[sample][i] = terms[sample][i] + terms[sample + step][i];
    return {bitsOf(terms[0][0]), bitsOf(terms[0][1]), bitsOf(terms[0][2]), bitsOf(terms[0][3])};
}

Word4 readSource(Read read, uint32_t samples) {
    switch (read) {
    case Read::MeanOfSamples: return meanOfSamples(samples);
    case Read::MeanOfBytes:
        return {rules::meanOfBytes<Int>(samples, [](uint32_t sample) { return fetchSource(sample)[0]; }), 0, 0, 0};
    case Read::Sample: return fetchSource(constant(offsetof(Constants, sample)));
    case Read::Texel: return fetchSource(0);
    case Read::Filtered: break;
    }
    const Float layer = floatFromBits(constant(offsetof(Constants, layer)));
    return texture(
        {.op = TextureOp::SampleLod, .coordinates = {sourceCoordinate(0), sourceCoordinate(1), layer}, .lod = 0.0f});
}

std::shared_ptr<Shader> makeShader(Stage stage, FunctionRef<void()> body) {
    Builder builder("blit");
    body();
    return std::make_shared<Shader>(ShaderSource{.stage = stage, .code = optimize(builder.finish())});
}

void coverViewport() {
    const Int vertex = systemValue(SystemValue::VertexId);
    output(varying::kPosition, select(vertex == 1, Float(3.0f), Float(-1.0f)));
    output(varying::kPosition + 1, select(vertex == 2, Float(3.0f), Float(-1.0f)));
    output(varying::kPosition + 2, Float(0.0f));
    output(varying::kPosition + 3, Float(1.0f));
}

void copyPixel(BlitShader program) {
    const Word4 value = readSource(program.read, program.samples);
    if (program.writesDepth) return output(fragment_output::kDepth, value[0]);
    for (unsigned i = 0; i < 4; ++i) output(fragment_output::kColor + i, value[i]);
}

// ---- Geometry

// One axis of a blit: the destination's pixels [begin, end), and where the edge of the first lies in the source.
struct Span {
    int32_t begin = 0, end = 0;
    double start = 0, step = 1;
};

// Keeps the pixels within [low, high) whose centres fall inside the source.
Span clipSpan(int64_t from0, int64_t from1, int64_t to0, int64_t to1, int64_t low, int64_t high, uint32_t sourceSize) {
    if (from0 == from1 || to0 == to1) return {};
    const double step = static_cast<double>(from1 - from0) / static_cast<double>(to1 - to0);
    const auto sourceOf = [&](double position) {
        return static_cast<double>(from0) + (position - static_cast<double>(to0)) * step;
    };
    const auto outside = [&](int32_t pixel) {
        return sourceOf(pixel + 0.5) < 0 || sourceOf(pixel + 0.5) >= sourceSize;
    };
    const auto bound = [&](int64_t pixel) { return static_cast<int32_t>(std::max(low, std::min(pixel, high))); };
    int32_t begin = bound(std::min(to0, to1)), end = bound(std::max(to0, to1));
    while (begin < end && outside(begin)) ++begin;
    while (begin < end && outside(end - 1)) --end;
    return {begin, end, sourceOf(begin), step};
}

std::array<Span, 2> clip(const Blit& blit) {
    const ImageShape &source = blit.source.image->shape(), &destination = blit.destination.image->shape();
    const Rect& scissor = blit.scissor;
    return {clipSpan(blit.from.x0, blit.from.x1, blit.to.x0, blit.to.x1, std::max(scissor.x, 0),
                     std::min<int64_t>(int64_t{scissor.x} + scissor.width, destination.width), source.width),
            clipSpan(blit.from.y0, blit.from.y1, blit.to.y0, blit.to.y1, std::max(scissor.y, 0),
                     std::min<int64_t>(int64_t{scissor.y} + scissor.height, destination.height), source.height)};
}

// Whether the source's texels are the destination's as they stand. RGB's padding is an alpha of one.
bool sharesBits(const Blit& blit) {
    Format source = blit.source.format;
    if (source.channels == Channels::Rgb && layoutOf(source).padding.bits != 0) {
        if (blit.source.image->isReinterpreted) return false;
        if (blit.destination.format.channels == Channels::Rgba) source.channels = Channels::Rgba;
    }
    return source == blit.destination.format;
}

// Stencil is drawn as a colour: the last word of the texel.
Format stencilAsColor(Format format) { return format.hasDepth() ? kTwoWords : kOneWord; }

}  // namespace

struct Blitter::State {
    Queue& queue;
    std::shared_ptr<Shader> vertexShader;
    std::vector<std::pair<BlitShader, std::shared_ptr<Shader>>> fragmentShaders;
    DrawState draw;

    Shader* fragmentShader(BlitShader program);
    void render(const Blit& blit, TextureKind kind, Read read, const std::array<Span, 2>& spans, float layer);
};

Shader* Blitter::State::fragmentShader(BlitShader program) {
    for (const auto& [key, shader] : fragmentShaders)
        if (key == program) return shader.get();
    fragmentShaders.emplace_back(program, makeShader(Stage::Fragment, [&] { copyPixel(program); }));
    return fragmentShaders.back().second.get();
}

void Blitter::State::render(const Blit& blit, TextureKind kind, Read read, const std::array<Span, 2>& spans,
                            float layer) {
    Image& source = *blit.source.image;
    const ImageShape& target = blit.destination.image->shape();
    const bool writesDepth = blit.aspect == Aspect::Depth;
    if (!vertexShader) vertexShader = makeShader(Stage::Vertex, [] { coverViewport(); });
    draw.shaders = vertexAndFragment(vertexShader.get(), fragmentShader({read, writesDepth, source.shape().samples}));
    draw.framebuffer = {.width = target.width, .height = target.height, .samples = target.samples};
    (writesDepth ? draw.framebuffer.depth : draw.framebuffer.colors[0]) = blit.destination;
    draw.output = {.depthWrite = writesDepth};

    const auto chain =
        std::make_shared<MipChain>(std::vector{std::static_pointer_cast<Image>(source.shared_from_this())});
    const Filter filter = read == Read::Filtered ? Filter::Linear : Filter::Nearest;
    draw.textures[0] = {{kind, blit.source.format, filter, filter}, chain.get()};
    draw.textures[0].mode.wrap.fill(Wrap::ClampToEdge);
    if (blit.aspect == Aspect::Stencil) {
        draw.textures[0].mode.swizzle.fill(blit.source.format == kTwoWords ? Swizzle::Green : Swizzle::Red);
        draw.output.colors[0].writeMask = blit.destination.format == kTwoWords ? 2 : 1;
    }

    const auto [x, y] = spans;
    draw.raster.scissor = {x.begin, y.begin, x.end - x.begin, y.end - y.begin};
    draw.raster.viewport = {.width = static_cast<float>(target.width), .height = static_cast<float>(target.height)};
    Constants constants = {.layer = layer};
    for (unsigned axis = 0; axis < 2; ++axis) {
        const uint32_t size = axis == 0 ? source.shape().width : source.shape().height;
        const double unit = read == Read::Filtered ? size : 1;
        constants.corner[axis] = static_cast<float>(spans[axis].begin);
        constants.start[axis] = static_cast<float>(spans[axis].start / unit);
        constants.step[axis] = static_cast<float>(spans[axis].step / unit);
        constants.last[axis] = static_cast<float>(size - 1);
    }
    draw.constants[0].host = std::as_bytes(std::span(&constants, 1));

    for (uint32_t sample = 0; sample < (read == Read::Sample ? target.samples : 1); ++sample) {
        constants.sample = static_cast<int32_t>(sample);
        if (read == Read::Sample) draw.output.sampleMask = static_cast<uint16_t>(1 << sample);
        queue.draw(draw, {}, {.count = 3});
    }
}

Blitter::Blitter(Device& /*device*/, Queue& queue) : state_(new State{queue}) {}
Blitter::~Blitter() = default;

void Blitter::blit(const Blit& request) {
    const auto spans = clip(request);
    const auto [x, y] = spans;
    if (x.begin == x.end || y.begin == y.end) return;

    Blit blit = request;
    Format &from = blit.source.format, &to = blit.destination.format;
    const uint32_t samples = blit.source.image->shape().samples;
    const bool resolves = samples > blit.destination.image->shape().samples;
    if (x.step == 1 && y.step == 1 && samples == blit.destination.image->shape().samples && sharesBits(blit) &&
        from.channels != Channels::DepthStencil) {
        const Box source = {static_cast<int32_t>(x.start), static_cast<int32_t>(y.start),
                            static_cast<int32_t>(blit.source.layer), x.end - x.begin, y.end - y.begin};
        const Box destination = {x.begin, y.begin, static_cast<int32_t>(blit.destination.layer)};
        return state_->queue.copy(*blit.source.image, source, *blit.destination.image, destination);
    }

    Read read = samples > 1 && !resolves ? Read::Sample : Read::Texel;
    if (blit.aspect == Aspect::Stencil) {
        from = stencilAsColor(from);
        to = stencilAsColor(to);
    } else if (blit.aspect == Aspect::Color && !from.isInteger()) {
        const bool scales = std::abs(x.step) != 1 || std::abs(y.step) != 1;
        if (resolves)
            read = (from == kRgba8 || from == kRgb8) && sharesBits(blit) ? Read::MeanOfBytes : Read::MeanOfSamples;
        if (samples == 1 && scales && blit.filter == Filter::Linear) read = Read::Filtered;
    }
    const bool isInPlace = x.step == 1 && y.step == 1 && x.start == x.begin && y.start == y.begin;
    if (resolves && isInPlace &&
        (read == Read::MeanOfBytes ||
         (blit.aspect == Aspect::Depth && from.packing == to.packing && from.encoding == to.encoding))) {
        const Bounds area = {x.begin, y.begin, x.end - 1, y.end - 1};
        if (state_->queue.resolve({blit.source.image, blit.destination.image, blit.source.layer, blit.destination.layer,
                                   area, read == Read::MeanOfBytes}))
            return;
    }
    // Texels that need no conversion move as whole words.
    if (read == Read::MeanOfBytes ||
        (read == Read::Texel && blit.aspect == Aspect::Color && sharesBits(blit) && layoutOf(from).bytes == 4))
        from = to = kOneWord;
    state_->render(blit, samples > 1 ? TextureKind::MultisampleArray : TextureKind::PlaneArray, read, spans,
                   static_cast<float>(blit.source.layer));
}

void Blitter::downsample(TextureKind kind, const Attachment& larger, const Attachment& smaller, uint32_t layers) {
    const ImageShape &from = larger.image->shape(), &to = smaller.image->shape();
    const auto whole = [](uint32_t source, uint32_t destination) {
        return Span{0, static_cast<int32_t>(destination), 0, static_cast<double>(source) / destination};
    };
    const std::array<Span, 2> spans = {whole(from.width, to.width), whole(from.height, to.height)};
    if (kind != TextureKind::Volume) kind = TextureKind::PlaneArray;

    for (uint32_t layer = 0; layer < layers; ++layer) {
        const Blit blit = {.source = larger,
                           .destination = {smaller.image, smaller.layer + layer, smaller.format},
                           .aspect = to.format.hasDepth() ? Aspect::Depth : Aspect::Color};
        const double depth = kind == TextureKind::Volume ? (layer + 0.5) / layers : larger.layer + layer;
        state_->render(blit, kind, Read::Filtered, spans, static_cast<float>(depth));
    }
}

}  // namespace tessera::pipeline
