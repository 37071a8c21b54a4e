// Requests to the GPU's server: a session that draws or dispatches, with a few of its bytes changed. The server may
// refuse it. But what it takes runs on the emulator, which faults at any access outside an allocation.
#include <cstdio>
#include <cstdlib>

#include "choices.h"
#include "devices/cuda/protocol/draws.h"
#include "devices/cuda/server/session.h"
#include "ir/doubles.h"
#include "ir/shader_ops.h"
#include "support/float_mode.h"

namespace tessera::fuzz {
namespace {

namespace protocol = cuda::protocol;
using namespace pipeline;

enum : protocol::Handle { kQueue = 1, kColor, kDepth, kTexture, kSmaller, kResolved, kVertices, kOutput, kCounter };

struct Message {
    uint32_t kind;
    std::vector<std::byte> bytes;
};

class Script {
public:
    template <class Request, class... Parts>
    void add(const Request& request, const Parts&... parts) {
        messages.push_back({protocol::kindOf<Request>(), {}});
        extend(request, parts...);
    }
    template <class... Parts>
    void extend(const Parts&... parts) {
        (append(protocol::bytesOf(parts)), ...);
    }

    void addShader(Stage stage, FunctionRef<void()> body) {
        ir::Builder builder;
        body();
        const ir::Function code = builder.finish();
        add(protocol::CreateShader{.name = {1, static_cast<uint64_t>(stage)},
                                   .stage = stage,
                                   .layout = {.outputTopology = Topology::TriangleStrip,
                                              .maxOutputVertices = 3,
                                              .groupSize = {5, 3, 3},
                                              .sharedBytes = 72},
                                   .instructions = static_cast<uint32_t>(code.code.size()),
                                   .dataWords = static_cast<uint32_t>(code.data.size())});
        append(std::as_bytes(std::span(code.code)));
        append(std::as_bytes(std::span(code.data)));
    }

    std::vector<Message> messages;

private:
    void append(std::span<const std::byte> bytes) {
        messages.back().bytes.insert(messages.back().bytes.end(), bytes.begin(), bytes.end());
    }
};

void passOn(uint16_t from, unsigned to, uint16_t vertex = 0) {
    for (uint16_t i = 0; i < 4; ++i) ir::output(to + i, ir::input({static_cast<uint16_t>(from + i), vertex}));
}

constexpr uint8_t kImage = 1, kStorage = 70;

// What a session's shaders do.
struct Features {
    ir::TextureOp lookup;
    ir::AtomicOp atomic;
    bool writesMemory, dispatches, hasGeometry, choosesView;
};

ir::Int system(SystemValue value) {
    return ir::as<ir::Int>(
        ir::Builder::current().emit({.op = ir::Op::System, .immediate = static_cast<uint32_t>(value)}));
}

// Every kind of access, at places on both sides of the bounds.
ir::Int accessMemory(ir::Int seed, uint8_t block, ir::AtomicOp op) {
    const ir::Int place = (seed & 127) - 8, texel = (seed & 7) - 1, word = ir::readBuffer(block, place);
    ir::writeBuffer(block, place + 2, ir::bufferSize(block));
    ir::fence();
    ir::ImageRequest request = {ir::ImageOp::Load, op, kImage, {texel, texel, texel}, texel, {word, seed, seed, seed}};
    const ir::Int loaded = ir::image(request)[0];
    for (const ir::ImageOp write : {ir::ImageOp::Store, ir::ImageOp::Atomic}) {
        request.op = write;
        ir::image(request);
    }
    return ir::modifyBuffer(block, op, place, loaded, word);
}

// Uses texture 0 and blocks 0 and 1.
ir::Int readAll(ir::Int x, ir::TextureOp lookup) {
    const ir::Float real = floatFromBits(x) * 9.0f;
    const auto table = ir::as<ir::Pointer>(ir::Builder::current().table(std::array{1u, 2u, 3u}));
    const ir::Int texel = ir::texture({.op = lookup, .coordinates = {real, -real, real, real}, .lod = real})[0];
    const ir::Int uniforms = ir::uniform(0, x & 0xfc) + ir::uniform(1, 4);
    return texel + uniforms + sqrt(toDouble(real)).low + load(table, x & 4, {.memory = ir::Memory::Anytime});
}

void addShaders(Script& script, const Features& features) {
    script.addShader(Stage::Vertex, [&] {
        passOn(0, varying::kPosition), passOn(0, varying::kGeneric);
        const ir::Int vertex = system(SystemValue::VertexId);
        if (features.choosesView) ir::output(varying::kViewportIndex, vertex * 5);
        if (features.writesMemory) ir::writeBuffer(kStorage, vertex * 12, vertex);
    });
    script.addShader(Stage::Geometry, [] {
        for (uint16_t vertex = 0; vertex < 3; ++vertex) {
            passOn(varying::kPosition, varying::kPosition, vertex);
            passOn(varying::kGeneric, varying::kGeneric, vertex);
            ir::emitVertex();
        }
    });
    script.addShader(Stage::Fragment, [&] {
        const ir::Int x = ir::input({varying::kGeneric});
        ir::output(fragment_output::kColor, readAll(x, features.lookup));
        ir::output(fragment_output::kColor + 1, ir::inputAtSample(varying::kGeneric, x));
        ir::output(fragment_output::kColor + 2,
                   features.writesMemory ? accessMemory(x, kStorage, features.atomic) : ir::readTarget(2));
    });
    script.addShader(Stage::Compute, [&] {
        const ir::Int index = system(SystemValue::LocalIndex),
                      shared = accessMemory(index * 3, ir::kSharedMemory, features.atomic);
        ir::barrier();
        accessMemory(readAll(shared + index, features.lookup), kStorage, features.atomic);
    });
}

void addTexture(Script& script, TextureKind kind, Format texels, uint32_t number) {
    const bool isBuffer = kind == TextureKind::Buffer;
    script.extend(protocol::Texture{.mode = {kind, texels, Filter::Linear, Filter::Linear, MipFilter::Linear},
                                    .maxLod = 9,
                                    .texels = {kVertices, 0, 96},
                                    .chain = isBuffer ? 0u : number,
                                    .newLevels = isBuffer ? 0u : 2u,
                                    .layers = {1, 6}});
    if (!isBuffer) script.extend(protocol::Level{kTexture, 4, 4}, protocol::Level{kSmaller, 2, 2});
}

void addPass(Script& script, Choices& choices, const Features& features, uint32_t samples, Format texels) {
    const bool captures = choices.below(3) == 0;
    const auto kind = static_cast<TextureKind>(1 + choices.below(static_cast<size_t>(TextureKind::CubeArray)));
    script.add(protocol::DrawPass{kQueue, 1}, protocol::Load{kDepth, 0, 1, 0, {0, 0, 11, 9}, ~0u, ~0u});
    script.extend(protocol::Draw{.parts = 0x7f,
                                 .count = 6,
                                 .instances = 1,
                                 .topology = static_cast<Topology>(choices.below(14)),
                                 .indexBytes = static_cast<uint8_t>(choices.below(3)),
                                 .constantBlocks = 3,
                                 .indices = kOutput,
                                 .groups = {2, 1, 2}});
    const protocol::Attachment depth = {kDepth, 0, kDepth24Stencil8};
    protocol::Shaders shaders = {{{1, 0}, {}, {}, features.hasGeometry ? Digest{1, 3} : Digest{}, {1, 4}}};
    if (features.dispatches) shaders = {{{}, {}, {}, {}, {}, {1, 5}}};
    script.extend(protocol::Framebuffer{{{{kColor, 0, kRgba8}}}, depth, depth, 12, 10, 1, samples}, shaders,
                  RasterState{.viewport = {0, 0, 12, 10}, .depthClamp = features.choosesView});
    const bool hasViews = features.choosesView && !features.hasGeometry && !features.dispatches;
    for (unsigned view = 1; hasViews && view < kMaxViewports; ++view) script.extend(View{{-3, 2, 20, 9}});
    script.extend(OutputState{.stencilTest = true, .depthWrite = true});
    script.extend(protocol::Counting{.samplesPassed = kCounter,
                                     .capturedVertices = captures ? protocol::Handle{kCounter} : 0,
                                     .buffers = {{{kOutput, 16, 40}}},
                                     .strides = {8},
                                     .components = 1},
                  CapturedComponent{varying::kGeneric, 0, 4});
    script.extend(uint32_t{1}, protocol::Attribute{{AttributeType::Float}, 16, 0, kVertices, 0, 96});
    addTexture(script, kind, texels, 1);
    if (features.writesMemory || features.dispatches) addTexture(script, kind, texels.hasDepth() ? kRgba8 : texels, 2);
    script.extend(protocol::ConstantBlock{0, 8}, uint64_t{7}, protocol::ConstantBlock{1, 0},
                  protocol::Range{kVertices, 16, 32}, protocol::ConstantBlock{kStorage, 0},
                  protocol::Range{kOutput, 4, 99});
}

Script soundSession(Choices& choices) {
    constexpr std::array<float, 24> kCorners = {-1, -1, 0, 1,  1, -1, 0, 1, 0,  3, 0, 1,
                                                9,  9,  0, -1, 0, 0,  2, 1, -1, 1, 0, 1};
    const uint32_t samples = choices.below(2) == 0 ? 1 : 2u << choices.below(4);
    const Format texels = choices.among(std::array{kRgba8, kRgba32Float, kDepth24Stencil8, Format{Channels::R}});
    Script script;
    script.add(protocol::CreateQueue{kQueue, 1});
    script.add(protocol::CreateImage{kColor, {kRgba8, 12, 10, 1, samples}});
    script.add(protocol::CreateImage{kDepth, {kDepth24Stencil8, 12, 10, 1, samples}});
    script.add(protocol::CreateImage{kTexture, {texels, 4, 4, 7, 4}});
    script.add(protocol::CreateImage{kSmaller, {texels, 2, 2, 7, 4}});
    script.add(protocol::CreateImage{kResolved, {kRgba8, 12, 10}});
    script.add(protocol::CreateBuffer{kVertices, sizeof kCorners});
    script.add(protocol::CreateBuffer{kOutput, 64});
    script.add(protocol::CreateCounter{kCounter});
    script.add(protocol::WriteBuffer{kVertices, 0}, kCorners);
    script.add(protocol::WriteImage{kResolved, {1, 1, 0, 6, 4}}, kCorners);
    const Features features = {static_cast<ir::TextureOp>(choices.below(9)),
                               static_cast<ir::AtomicOp>(choices.below(10)),
                               choices.below(2) == 0,
                               choices.below(4) == 0,
                               choices.below(3) == 0,
                               choices.below(4) == 0};
    addShaders(script, features);
    addPass(script, choices, features, samples, texels);
    samples > 1 ? script.add(protocol::ResolveImage{kColor, kResolved, 0, 0, {0, 0, 11, 9}, true})
                : script.add(protocol::CopyImage{kColor, kResolved, {0, 0, 0, 12, 10}, {}});
    script.add(protocol::ReadImageInto{{kResolved, {2, 2, 0, 3, 3}, TexelForm::WithoutAlpha}, kOutput, 40, -9, 0});
    script.add(protocol::ReadImage{kDepth, {0, 0, 0, 12, 10}, TexelForm::DepthAsFloat});
    script.add(protocol::ShareImage{kResolved});
    script.add(protocol::ExportBuffer{kOutput});
    script.add(protocol::ReadBuffer{kOutput, 4, 60});
    script.add(protocol::ReadCounter{kCounter});
    script.add(protocol::Destroy{kColor});
    script.add(protocol::Finish{});
    return script;
}

// Small changes get past the checks more often than large ones. Half go to the pass, which has the most rules.
void damage(std::vector<Message>& messages, Choices& choices) {
    const auto pass = std::ranges::find(messages, protocol::kindOf<protocol::DrawPass>(), &Message::kind);
    Message& message =
        choices.below(2) == 0 && pass != messages.end() ? *pass : messages[choices.below(messages.size())];
    std::byte& byte = message.bytes[choices.below(message.bytes.size())];
    switch (choices.below(16)) {
    case 0: message.kind = static_cast<uint32_t>(choices.below(32)); break;
    case 1: message.bytes.resize(1 + choices.below(2 * message.bytes.size())); break;
    case 2: std::swap(message, messages[choices.below(messages.size())]); break;
    case 3:
    case 4: byte = static_cast<std::byte>(choices.below(256)); break;
    default: byte = static_cast<std::byte>(std::to_integer<int>(byte) + choices.below(7) - 2);
    }
}

class Nobody final : public cuda::server::Peer {
    void reply(protocol::Reply /*kind*/, std::span<const std::byte> /*bytes*/) override {}
    void sendFile(const FileDescriptor& /*file*/) override {}
    std::string describeServer() override { return {}; }
    std::span<std::byte> window() override { return {}; }
};

// A draw may ask for billions of primitives, as GL allows. That shows no more than a few do.
bool isTooLong(const Message& message) {
    if (message.kind != protocol::kindOf<protocol::DrawPass>()) return false;
    protocol::Unpacker body(message.bytes);
    body.takeBytes(body.take<protocol::DrawPass>().loads * sizeof(protocol::Load));
    const auto draw = body.take<protocol::Draw>();
    return uint64_t{draw.count} * draw.instances > 2000 || std::ranges::max(draw.groups) > 8;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    static auto* const kCommons = new cuda::server::Commons(0);
    Choices choices({data, size});
    Script script = soundSession(choices);
    const size_t changes = choices.below(6);
    for (size_t i = 0; i < changes; ++i) damage(script.messages, choices);

    const FloatModeScope floatMode;
    const cuda::Gpu::Scope scope(kCommons->gpu.gpu());
    const ShaderClock::Running clocks;
    Nobody nobody;
    try {
        cuda::server::Session session(*kCommons, std::make_shared<cuda::server::Process>(), nobody);
        for (const Message& message : script.messages)
            if (!isTooLong(message)) session.serve(message.kind, message.bytes);
    } catch (const protocol::Violation& violation) {
        if (changes == 0) std::fprintf(stderr, "a sound session is refused: %s\n", violation.what()), std::abort();
    }
    if (kCommons->gpu.hasFailed()) std::abort();
    return 0;
}

}  // namespace tessera::fuzz
