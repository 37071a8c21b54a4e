// Deferred work must look as if every call had run at once.
#include <algorithm>
#include <bit>
#include <random>
#include <utility>

#include "cpu/canvas.h"

namespace tessera::cpu::test {
namespace {

TEST(Ordering, RandomRectanglesMatchAPainter) {
    constexpr int kSize = 330;
    Canvas canvas(kSize, kSize);
    std::vector<float> reds(size_t{kSize} * kSize, 0), depths(reds.size(), 1);
    canvas.queue->clear(canvas.state.framebuffer, {.clearsDepth = true});
    canvas.state.output.depthTest = Compare::Less;
    std::mt19937 random(1);
    for (int step = 0; step < 600; ++step) {
        const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
        const int reach = step % 7 == 0 ? kSize : 12, left = below(kSize) - reach / 2,
                  bottom = below(kSize) - reach / 2;
        const Rect area = {left, bottom, 1 + below(2 * reach), 1 + below(2 * reach)};
        const float depth = static_cast<float>(1 + below(62)) / 64, red = static_cast<float>(below(100));
        const bool clears = step % 49 == 0, blends = below(3) == 0, writesDepth = below(2) == 0;
        if (clears) {
            canvas.queue->clear(canvas.state.framebuffer, {area, {1}, {std::bit_cast<uint32_t>(red)}, true, depth});
        } else {
            canvas.state.output.colors[0] = {};
            if (blends) canvas.accumulate();
            canvas.state.output.depthWrite = writesDepth;
            canvas.drawRectangle(static_cast<float>(left), static_cast<float>(bottom),
                                 static_cast<float>(left + area.width), static_cast<float>(bottom + area.height), depth,
                                 red);
        }
        for (int y = std::max(bottom, 0); y < std::min(bottom + area.height, kSize); ++y) {
            for (int x = std::max(left, 0); x < std::min(left + area.width, kSize); ++x) {
                const int pixel = y * kSize + x;
                if (!clears && depth >= depths[pixel]) continue;
                reds[pixel] = blends && !clears ? reds[pixel] + red : red;
                if (clears || writesDepth) depths[pixel] = depth;
            }
        }
    }
    EXPECT_TRUE(canvas.reds() == reds);
}

TEST(Ordering, OverlappingSmallPrimitivesAllBlendAcrossRounds) {
    Canvas canvas(4, 4);
    canvas.accumulate();
    canvas.draw(Topology::Points, std::vector<Vertex>(200'000, {1.5f, 0.5f}));
    EXPECT_EQ(canvas.reds()[1], 200'000);
}

TEST(Ordering, ADiscardedFragmentHidesNothing) {
    Canvas canvas(4, 1);
    const auto discardsLeft = makeShader(Stage::Fragment, [] {
        const ir::Value x = ir::Builder::current().emit(
            {ir::Op::System, ir::Type::Word, static_cast<uint32_t>(SystemValue::FragCoordX)});
        when(ir::as<ir::Float>(x) < 2.0f, [] { ir::discard(); });
        copyVector(varying::kGeneric, fragment_output::kColor);
    });
    canvas.queue->clear(canvas.state.framebuffer, {.clearsDepth = true});
    canvas.state.output.depthTest = Compare::Less;
    canvas.state.output.depthWrite = true;
    Shader* const plain = std::exchange(canvas.state.shaders[indexOf(Stage::Fragment)], discardsLeft.get());
    canvas.drawRectangle(0, 0, 4, 1, 0.25f, 2);
    canvas.state.shaders[indexOf(Stage::Fragment)] = plain;
    canvas.drawRectangle(0, 0, 4, 1, 0.5f, 3);
    EXPECT_EQ(canvas.picture(), "3322\n");
}

TEST(Ordering, ADrawKeepsTheBufferContentsThatItSaw) {
    for (const size_t size : {32, 1 << 20}) {
        Canvas canvas(4, 1);
        const auto buffer = device().createBuffer(size);
        for (unsigned slot = 0; slot < 2; ++slot)
            canvas.state.attributes[slot] = {{AttributeType::Float}, buffer.get(), 16L * slot, 32};
        for (const float pixel : {0.0f, 1.0f, 3.0f}) {
            const Vertex point = {pixel / 2 - 0.75f, 0, 0, 1, {pixel + 1}};
            std::memcpy(canvas.queue->access(*buffer, 0, sizeof point, Access::Write), &point, sizeof point);
            canvas.queue->draw(canvas.state, {0, 0}, {Topology::Points, 0, 1});
        }
        EXPECT_EQ(canvas.picture(), "12.4\n");
    }
}

TEST(Ordering, TexelsSurviveARoundTripAtAnyAlignment) {
    const auto queue = std::make_unique<pipeline::Queue>(device());
    std::mt19937 random(2);
    for (const Format format : {kRgba8, kRgba32Float, Format{Channels::R}, Format{Channels::Rg}}) {
        for (const Box box : {Box{0, 0, 0, 700, 300, 2}, Box{3, 1, 1, 11, 6, 1}}) {
            const auto image = device().createImage({format, 700, 300, 2}),
                       copy = device().createImage({format, 702, 301, 2});
            const ptrdiff_t row = ptrdiff_t{box.width} * layoutOf(format).bytes;
            std::vector<std::byte> written(row * box.height * box.layers), read(written.size());
            std::generate(written.begin(), written.end(), [&] { return static_cast<std::byte>(random()); });
            const Box moved = {2, 1, 0, box.width, box.height, box.layers};
            queue->write(*image, box, {written.data(), row, row * box.height});
            queue->copy(*image, box, *copy, moved);
            queue->read(*copy, moved, {read.data(), row, row * box.height});
            EXPECT_TRUE(read == written);
        }
    }
}

}  // namespace
}  // namespace tessera::cpu::test
