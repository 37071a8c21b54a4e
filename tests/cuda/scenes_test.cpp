// The CUDA device against the CPU device, bit for bit, on seeded random scenes.
#include <gtest/gtest.h>

#include <bit>
#include <cstring>
#include <map>
#include <random>

#include "cpu/canvas.h"
#include "devices/cuda/device.h"
#include "devices/cuda/runtime/driver.h"
#include "pipeline/commands/blitter.h"

namespace tessera::cuda {
namespace {

using namespace pipeline;
using cpu::test::copyVector;
using cpu::test::makeShader;
using ir::Float;
using ir::Int;

struct Vertex {
    std::array<float, 4> position, color;
};

Float inputFloat(unsigned component, unsigned vertex = 0) {
    return floatFromBits(ir::input({static_cast<uint16_t>(component), static_cast<uint16_t>(vertex)}));
}

Int systemValue(SystemValue value) {
    return ir::as<Int>(ir::Builder::current().emit({.op = ir::Op::System, .immediate = static_cast<uint32_t>(value)}));
}

std::shared_ptr<Shader> vertexShader(bool choosesView) {
    return makeShader(Stage::Vertex, [=] {
        copyVector(0, varying::kPosition);
        copyVector(4, varying::kGeneric);
        ir::output(varying::kPosition, fma(toFloat(systemValue(SystemValue::InstanceId)), 0.11f, inputFloat(0)));
        ir::output(varying::kPosition + 1, fma(floatFromBits(ir::uniform(0, 0)), 5.0f, inputFloat(1)));
        ir::output(varying::kPointSize, inputFloat(4) * 9.0f);
        if (choosesView) ir::output(varying::kViewportIndex, truncToInt(inputFloat(5) * 3.0f));
    });
}

std::shared_ptr<Shader> fragmentShader(bool samples, bool discards) {
    return makeShader(Stage::Fragment, [=] {
        copyVector(varying::kGeneric, fragment_output::kColor);
        ir::output(fragment_output::kColor + 2,
                   toFloat(ir::input({varying::kPrimitiveId}) & 15) * floatFromBits(ir::uniform(0, 0)));
        if (samples)
            ir::output(fragment_output::kColor, ir::texture({.coordinates = {inputFloat(varying::kGeneric) * 3.0f,
                                                                             inputFloat(varying::kGeneric + 1)}})[0]);
        if (discards) when(inputFloat(varying::kGeneric + 3) < 0.4f, [] { ir::discard(); });
    });
}

// Makes strips of a length that depends on the point, in the layer that it chooses.
std::shared_ptr<Shader> geometryShader(Topology output) {
    ir::Builder builder;
    for (int i = 0; i < 7; ++i) {
        when(inputFloat(varying::kGeneric) * 9.0f > static_cast<float>(i), [&] {
            copyVector(varying::kPosition, varying::kPosition);
            copyVector(varying::kGeneric, varying::kGeneric);
            ir::output(varying::kPosition, inputFloat(0) + 0.06f * static_cast<float>(i));
            ir::output(varying::kPosition + 1, inputFloat(1) + 0.2f * static_cast<float>(i % 2));
            ir::output(varying::kLayer, truncToInt(inputFloat(varying::kGeneric + 1) * 2.0f));
            builder.emit(ir::Op::EmitVertex);
            if (i == 3) builder.emit(ir::Op::EndPrimitive);
        });
    }
    return std::make_shared<Shader>(ShaderSource{.stage = Stage::Geometry,
                                                 .code = builder.finish(),
                                                 .layout = {.outputTopology = output, .maxOutputVertices = 6}});
}

// All that a scene leaves behind.
using Results = std::map<std::string, std::vector<uint32_t>>;

class Scene {
public:
    Scene(Device& device, uint32_t seed)
        : device_(device), queue_(std::make_unique<pipeline::Queue>(device)), random_(seed) {
        queue_->onLoss = [](const std::string& reason) { ADD_FAILURE() << reason; };
        const uint32_t width = 1 + below(90), height = 1 + below(70), layers = oneIn(5) ? 2 : 1;
        const uint32_t samples = oneIn(2) ? 2u << below(4) : 1;
        const Format format = std::array{kRgba8, kRgba32Float, Format{Channels::Rgb, Packing::Bits565}}[below(3)];
        color_ = device.createImage({format, width, height, layers, samples});
        depth_ = device.createImage({kDepth24Stencil8, width, height, layers, samples});
        const Attachment depth = {depth_.get(), 0, kDepth24Stencil8};
        state_.framebuffer = {{{{color_.get(), 0, format}}}, depth, depth, width, height, layers, samples};
        state_.raster.viewport = {0, 0, static_cast<float>(width), static_cast<float>(height)};
        state_.constants[0].host = std::as_bytes(std::span(&tint_, 1));
        bindTexture();
        queue_->clear(state_.framebuffer,
                      {.colorMasks = {0xf}, .clearsDepth = true, .stencilMask = 0xff, .stencil = 3});
    }

    void changeState() {
        RasterState& raster = state_.raster = {.viewport = state_.raster.viewport};
        if (oneIn(4)) raster.scissor = {static_cast<int32_t>(below(20)), static_cast<int32_t>(below(20)), 37, 29};
        raster.cullBack = oneIn(4);
        if (oneIn(4)) raster.fill = {pick(FillMode::Point), pick(FillMode::Point)};
        raster.offsetEnabled.fill(oneIn(3));
        raster.offsetFactor = raster.offsetUnits = 2;
        raster.clipMask = oneIn(5) ? 1 : 0;
        raster.clipPlanes[0] = {1, 0.5f, 0, 0.4f};
        raster.polygonSmooth = raster.lineSmooth = raster.pointSmooth = oneIn(6);
        raster.polygonStippled = raster.lineStippled = oneIn(5);
        raster.polygonStipple.fill(0x3c5a96f1);
        raster.lineStipple = 0x3d71;
        raster.lineWidth = static_cast<float>(1 + below(3));
        raster.firstVertexProvokes = oneIn(2);
        raster.shaderPointSize = true;
        raster.multisample = !oneIn(6);

        OutputState& output = state_.output = {};
        output.depthTest = oneIn(3) ? pick(Compare::Always) : Compare::Less;
        output.depthWrite = !oneIn(4);
        output.stencilTest = oneIn(4);
        output.stencil[0] = {{Compare::NotEqual, StencilOp::Invert, StencilOp::Decrement, StencilOp::IncrementWrap}, 4};
        if (oneIn(3))
            output.colors[0] = {true, {.source = BlendFactor::SourceAlpha, .target = BlendFactor::OneMinusSourceAlpha}};
        state_.queries = {oneIn(3) ? counters_[0].get() : nullptr, oneIn(3) ? counters_[1].get() : nullptr,
                          counters_[2].get()};
        state_.capture = {};
        if (oneIn(6))
            state_.capture = {kCaptured, {{{captured_.get(), 8, captured_->size() - 8}}}, {8}, counters_[3].get()};

        raster.depthClamp = oneIn(4);
        raster.minSampleShading = oneIn(6) ? 1 : 0;
        if (oneIn(8)) output.sampleMask = 0xb6d5;
        state_.furtherViews[0] = {{3.5f, 2, 31, 17, 0.25f, 0.5f}};
        state_.furtherViews[1] = {{-9, 11, 60, 50, 1, 0.5f}, {2, 14, 33, 25}};

        shaders_ = {vertexShader(oneIn(5)), nullptr, fragmentShader(oneIn(2), oneIn(4))};
        if (oneIn(5))
            shaders_[1] =
                geometryShader(std::array{Topology::Points, Topology::LineStrip, Topology::TriangleStrip}[below(3)]);
        state_.shaders = {shaders_[0].get(), nullptr, nullptr, shaders_[1].get(),
                          oneIn(8) ? nullptr : shaders_[2].get()};
        topology_ = shaders_[1] != nullptr ? Topology::Points
                    : oneIn(3)             ? Topology::Triangles
                                           : pick(Topology::TriangleStripAdjacency);
    }

    // `size` is how far apart successive vertices lie, where the viewport is 2 wide.
    void draw(uint32_t count, float size, uint32_t copies = 1) {
        std::vector<Vertex> vertices(count);
        float x = 0, y = 0;
        for (Vertex& vertex : vertices) {
            if (std::abs(x) > 1.2f || std::abs(y) > 1.2f) x = 2 * unit() - 1, y = 2 * unit() - 1;
            x += size * (unit() - 0.5f);
            y += size * (unit() - 0.5f);
            const float w = size > 1 ? 2 * unit() - 0.2f : 1 + unit();
            vertex = {{x * w, y * w, (2.1f * unit() - 1.05f) * w, w}, {unit(), unit(), unit(), unit()}};
        }
        vertices.resize(count + 8);  // for the indices below, which reach a little further
        const auto [buffer, offset] = upload(std::as_bytes(std::span(vertices)));
        for (unsigned slot = 0; slot < 2; ++slot)
            state_.attributes[slot] = {
                {AttributeType::Float}, buffer, static_cast<int64_t>(offset + 16 * slot), sizeof(Vertex)};

        DrawCall call = {topology_, 0, count, oneIn(4) ? 3u : 1u};
        if (oneIn(2)) {
            std::vector<uint16_t> indices(count);
            for (uint32_t i = 0; i < count; ++i) indices[i] = oneIn(40) ? 7 : i / 2 + below(3);
            std::tie(call.indices, call.indexOffset) = upload(std::as_bytes(std::span(indices)));
            call.indexBytes = 2;
            call.restarts = oneIn(2);
            call.restartIndex = 7;
        }
        tint_ = unit() / 15;
        queue_->draw(state_, {}, call);
        for (uint32_t copy = 1; copy < copies; ++copy) {
            const bool changesTint = !oneIn(20);
            if (changesTint) tint_ = unit() / 15;
            queue_->draw(state_, {0, changesTint}, call);
        }
    }

    void drawRandomly() {
        for (int states = 0; states < 4; ++states) {
            changeState();
            for (uint32_t draws = 1 + below(3); draws > 0; --draws)
                oneIn(2) ? draw(below(12), 3) : draw(below(300), 0.2f);
            if (oneIn(6)) queue_->clear(state_.framebuffer, {{3, 5, 11, 9}, {5}, {0x3f000000}, true, 0.5f, 0x0f, 9});
        }
    }

    Results results() {
        Results all = {{"colour", texelsOf(*color_)}, {"depth and stencil", texelsOf(*depth_)}};
        for (const auto& counter : counters_) all["counters"].push_back(queue_->read(*counter));
        const auto* words =
            reinterpret_cast<const uint32_t*>(queue_->access(*captured_, 0, captured_->size(), Access::Read));
        all["captured"].assign(words, words + captured_->size() / 4);
        return all;
    }

    DrawState& state() { return state_; }
    void setTopology(Topology topology) { topology_ = topology; }

private:
    static constexpr std::array<CapturedComponent, 2> kCaptured = {
        {{varying::kPosition, 0, 0}, {varying::kGeneric, 0, 4}}};

    uint32_t below(uint32_t limit) { return random_() % limit; }
    bool oneIn(uint32_t count) { return below(count) == 0; }
    float unit() { return static_cast<float>(below(1 << 16)) / (1 << 16); }
    template <class Enum>
    Enum pick(Enum last) {
        return static_cast<Enum>(below(static_cast<uint32_t>(last) + 1));
    }

    // At any byte, as OpenGL allows.
    std::pair<Buffer*, size_t> upload(std::span<const std::byte> bytes) {
        const uint32_t skipped = below(4);
        const Transient memory = queue_->allocateTransient(bytes.size() + skipped);
        std::copy(bytes.begin(), bytes.end(), memory.data + skipped);
        return {memory.buffer, memory.offset + skipped};
    }

    void bindTexture() {
        const Format format = oneIn(2) ? kRgba8 : Format{Channels::R};
        std::vector<std::shared_ptr<Image>> levels;
        for (int32_t size = 13; size > 0; size /= 2) {
            std::vector<uint32_t> texels(size_t{1} * size * size);
            for (uint32_t& texel : texels) texel = random_();
            levels.push_back(device_.createImage({format, static_cast<uint32_t>(size), static_cast<uint32_t>(size)}));
            queue_->write(*levels.back(), {0, 0, 0, size, size},
                          {reinterpret_cast<std::byte*>(texels.data()), size * 4L});
        }
        chain_ = std::make_shared<MipChain>(std::move(levels));
        state_.textures[0] = {{TextureKind::Plane, format, Filter::Linear, Filter::Linear, MipFilter::Linear},
                              chain_.get()};
    }

    // A read gives only the first sample, so the colours are resolved too.
    std::vector<uint32_t> texelsOf(Image& image) {
        const ImageShape shape = image.shape();
        const auto width = static_cast<int32_t>(shape.width), height = static_cast<int32_t>(shape.height);
        std::vector<uint32_t> words;
        const auto append = [&](Image& source) {
            const ptrdiff_t row = ptrdiff_t{width} * layoutOf(source.shape().format).bytes;
            const size_t start = words.size();
            words.resize(start + (row * height * shape.layers + 3) / 4);
            queue_->read(source, {0, 0, 0, width, height, static_cast<int32_t>(shape.layers)},
                         {reinterpret_cast<std::byte*>(&words[start]), row, row * height});
        };
        append(image);
        if (shape.samples == 1 || &image != color_.get()) return words;
        const auto resolved = device_.createImage({shape.format, shape.width, shape.height, shape.layers});
        Blitter(device_, *queue_)
            .blit({.source = {&image, 0, shape.format},
                   .destination = {resolved.get(), 0, shape.format},
                   .from = {0, 0, width, height},
                   .to = {0, 0, width, height}});
        append(*resolved);
        return words;
    }

    Device& device_;
    std::unique_ptr<Queue> queue_;
    std::mt19937 random_;
    DrawState state_;
    Topology topology_ = Topology::Triangles;
    float tint_ = 0;
    std::shared_ptr<Image> color_, depth_;
    std::shared_ptr<MipChain> chain_;
    std::array<std::shared_ptr<Shader>, kStageCount> shaders_;
    std::shared_ptr<Buffer> captured_ = device_.createBuffer(4000);
    std::array<std::shared_ptr<Counter>, 4> counters_ = {device_.createCounter(), device_.createCounter(),
                                                         device_.createCounter(), device_.createCounter()};
};

class CudaDevice : public testing::Test {
protected:
    // This program has the server's code linked in, and no tessera-server beside it.
    static void SetUpTestSuite() {
        const char* const flags = std::getenv("TESSERA_DEBUG");
        setenv("TESSERA_DEBUG", (std::string("local,") + (flags != nullptr ? flags : "")).c_str(), 1);
    }

    void SetUp() override {
        if (gpuCount() == 0) GTEST_SKIP() << "no GPU";
        ASSERT_TRUE(device(0).description().starts_with("CUDA"));
    }

    // Returns how many words of colour are not zero.
    static size_t expectSame(uint32_t seed, FunctionRef<void(Scene&)> draw) {
        const auto on = [&](Device& each) {
            Scene scene(each, seed);
            draw(scene);
            return scene.results();
        };
        Results expected = on(cpu::device()), actual = on(device(0));
        for (const auto& [name, words] : expected) {
            const auto [ours, theirs] = std::mismatch(words.begin(), words.end(), actual[name].begin());
            EXPECT_TRUE(ours == words.end()) << "seed " << seed << ", word " << ours - words.begin() << " of " << name
                                             << ": " << std::hex << *theirs << " for " << *ours;
        }
        const std::vector<uint32_t>& colors = expected["colour"];
        return colors.size() - std::count(colors.begin(), colors.end(), 0);
    }
};

// --gtest_repeat goes on to further seeds.
TEST_F(CudaDevice, DrawsRandomScenesAsTheCpuDoes) {
    static uint32_t seed = 0;
    size_t drawn = 0;
    for (int i = 0; i < 24; ++i) drawn += expectSame(++seed, [](Scene& scene) { scene.drawRandomly(); });
    EXPECT_GT(drawn, 10'000);
}

// Such draws reach the GPU as multi-draws.
TEST_F(CudaDevice, DrawsAMeshManyTimesWithOtherUniforms) {
    size_t drawn = 0;
    for (uint32_t seed = 1; seed <= 10; ++seed) {
        drawn += expectSame(seed, [](Scene& scene) {
            for (const uint32_t copies : {60, 1, 38}) {
                scene.changeState();
                scene.draw(copies == 38 ? 40 : 9, 0.4f, copies);
            }
        });
    }
    EXPECT_GT(drawn, 1'000);
}

// A tile then has several warps' worth of shapes, most of which a lane walks by itself.
TEST_F(CudaDevice, BlendsPilesOfTinyPrimitives) {
    size_t drawn = 0;
    for (uint32_t seed = 1; seed <= 12; ++seed) {
        drawn += expectSame(seed, [](Scene& scene) {
            for (const float size : {0.03f, 0.1f}) {
                scene.changeState();
                scene.state().output = {};
                scene.state().output.colors[0] = {
                    true, {.source = BlendFactor::SourceAlpha, .target = BlendFactor::OneMinusSourceAlpha}};
                scene.draw(900, size);
            }
        });
    }
    EXPECT_GT(drawn, 1'000);
}

// Each of its tiles is split among several warps. With four samples, those give each sample a lane.
TEST_F(CudaDevice, DrawsFineMeshesInASmallPicture) {
    size_t drawn = 0;
    for (uint32_t seed = 1; seed <= 8; ++seed) {
        drawn += expectSame(seed, [](Scene& scene) {
            scene.changeState();
            scene.state().raster = {.viewport = {1, 2, 19, 13}};
            scene.state().shaders[indexOf(Stage::Geometry)] = nullptr;
            scene.setTopology(Topology::TriangleStrip);
            scene.draw(4'500, 0.12f);
        });
    }
    EXPECT_GT(drawn, 500);
}

// More slots than one group of the bins has, and with TESSERA_DEBUG=spill, many rounds.
TEST_F(CudaDevice, KeepsTheOrderOfManyPrimitives) {
    for (const Topology topology : {Topology::TriangleStrip, Topology::LineStrip}) {
        const size_t drawn = expectSame(1, [&](Scene& scene) {
            scene.changeState();
            scene.state().raster = {
                .viewport = scene.state().raster.viewport, .lineStippled = true, .lineStipple = 0x0f3f};
            scene.state().output = {};
            scene.state().shaders[indexOf(Stage::Geometry)] = nullptr;
            scene.setTopology(topology);
            scene.draw(topology == Topology::LineStrip ? 3'000 : 34'000, 0.06f);
        });
        EXPECT_GT(drawn, 100);
    }
}

}  // namespace
}  // namespace tessera::cuda
