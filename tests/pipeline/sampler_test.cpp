// The sampler against a plain reading of the specification, in doubles.
#include "pipeline/sampling/sampler.h"

#include <cmath>
#include <cstring>
#include <random>

#include "devices/cpu/device.h"
#include "pipeline/commands/blitter.h"
#include "pipeline/commands/queue.h"
#include "pipeline/lanes.h"

namespace tessera::pipeline {
namespace {

using ir::TextureOp;
using Painter = std::function<Floats(int x, int y, int layer, int level)>;

Floats noise(int x, int y, int layer, int level) {
    const uint32_t hash = (x + 71 * y + 5003 * layer + 70001 * level + 1) * 0x9e3779b9u;
    return floatsOfBits(unpackTexel(kRgba8, {hash ^ hash >> 13}));
}

class Sampler : public testing::Test {
protected:
    std::shared_ptr<Image> paint(const ImageShape& shape, const Painter& painter, int level = 0) {
        const Box box = boxOf(shape);
        std::vector<ColorBits> colors;
        for (int i = 0; i < box.width * box.height * box.layers; ++i)
            colors.push_back(
                bitsOfFloats(painter(i % box.width, i / box.width % box.height, i / box.width / box.height, level)));
        std::vector<std::byte> texels(16 * colors.size());
        packTexels(shape.format, colors, texels.data());
        auto image = device->createImage(shape);
        queue->write(*image, box, hostTexels(shape, texels));
        queue->finish();
        return image;
    }

    std::vector<Floats> colorsOf(Image& image) {
        const ImageShape& shape = image.shape();
        std::vector<ColorBits> colors(size_t{shape.width} * shape.height * shape.layers);
        std::vector<std::byte> texels(16 * colors.size());
        queue->read(image, boxOf(shape), hostTexels(shape, texels));
        unpackTexels(shape.format, texels.data(), colors);
        std::vector<Floats> floats;
        for (const ColorBits& color : colors) floats.push_back(floatsOfBits(color));
        return floats;
    }

    void bind(TextureKind kind, ImageShape shape, int levels, const Painter& painter) {
        std::vector<std::shared_ptr<Image>> images;
        for (int level = 0; level < levels; ++level) {
            images.push_back(paint(shape, painter, level));
            for (uint32_t* size : {&shape.width, &shape.height}) *size = std::max(*size / 2, 1u);
            if (kind == TextureKind::Volume) shape.layers = std::max(shape.layers / 2, 1u);
        }
        chain = std::make_shared<MipChain>(images);
        binding = {{kind, shape.format, Filter::Linear, Filter::Linear, MipFilter::Linear}, chain.get()};
    }

    // A point is three coordinates, then the level of detail or bias. The third is the reference, too.
    std::vector<Floats> sample(TextureOp op, const std::vector<Floats>& points) const {
        std::vector<LaneInput> inputs;
        for (const Floats& point : points) inputs.push_back({bitsOfFloats(point)});
        const TextureDescriptor descriptor = describeTexture(binding);
        std::vector<Floats> colors;
        const auto generate = [&](auto point, auto, auto pointer) {
            const auto at = [&](size_t i) { return ir::floatFromBits(point[i]); };
            return accessTexture(samplerKey(binding), pointer, {op, 0, 0, {at(0), at(1), at(2)}, at(2), at(3)},
                                 Stage::Fragment, Locality::FirstOfBlock);
        };
        for (const ColorBits& color : runLanes(inputs, &descriptor, generate)) colors.push_back(floatsOfBits(color));
        return colors;
    }

    double expectedInLevel(const Floats& point, int level, Filter filter, unsigned channel) const {
        const ImageShape& shape = chain->levels()[level]->shape();
        const std::array<uint32_t, 3> sizes = {shape.width, shape.height, shape.layers};
        double sum = 0;
        for (unsigned corner = 0; corner < 8; ++corner) {
            std::array<int, 3> at;
            double weight = 1;
            for (unsigned axis = 0; axis < 3; ++axis) {
                const Wrap wrap = binding.mode.wrap[axis];
                const int size = static_cast<int>(sizes[axis]), step = corner >> axis & 1;
                double position =
                    (wrap == Wrap::Clamp ? std::clamp(point[axis], 0.0f, 0.99999f) : point[axis]) * 1.0 * size;
                position = filter == Filter::Linear ? position - 0.5 : std::floor(position);
                weight *= step ? position - std::floor(position) : 1 - (position - std::floor(position));
                at[axis] = wrapIndex(wrap, static_cast<int>(std::floor(position)) + step, size);
            }
            const bool border = std::min({at[0], at[1], at[2]}) < 0;
            const ColorBits color = border ? binding.border : bitsOfFloats(noise(at[0], at[1], at[2], level));
            sum += weight * floatsOfBits(unpackTexel(shape.format, packTexel(shape.format, color)))[channel];
        }
        return sum;
    }

    double expected(const Floats& point, unsigned channel) const {
        const SamplerMode& mode = binding.mode;
        if (point[3] <= 0) return expectedInLevel(point, 0, mode.magnify, channel);
        const double lod = mode.mip == MipFilter::None ? 0 : std::min<double>(point[3], chain->levels().size() - 1);
        const auto in = [&](double level) {
            return expectedInLevel(point, static_cast<int>(level), mode.minify, channel);
        };
        if (mode.mip != MipFilter::Linear) return in(std::ceil(lod - 0.5));
        return std::lerp(in(std::floor(lod)), in(std::ceil(lod)), lod - std::floor(lod));
    }

    Device* device = &cpu::device();
    std::unique_ptr<Queue> queue = std::make_unique<pipeline::Queue>(*device);
    std::shared_ptr<MipChain> chain;
    TextureBinding binding;

private:
    static Box boxOf(const ImageShape& shape) {
        return {0, 0, 0, static_cast<int>(shape.width), static_cast<int>(shape.height), static_cast<int>(shape.layers)};
    }

    static HostTexels hostTexels(const ImageShape& shape, std::vector<std::byte>& texels) {
        const ptrdiff_t row = ptrdiff_t{shape.width} * layoutOf(shape.format).bytes;
        return {texels.data(), row, row * shape.height};
    }

    // Negative for the border.
    static int wrapIndex(Wrap wrap, int index, int size) {
        const int doubled = (index % (2 * size) + 2 * size) % (2 * size);
        if (wrap == Wrap::Repeat) return doubled % size;
        if (wrap == Wrap::MirroredRepeat) return std::min(doubled, 2 * size - 1 - doubled);
        if (wrap == Wrap::MirrorClampToEdge) return std::min(std::max(index, -1 - index), size - 1);
        if (wrap == Wrap::ClampToEdge) return std::clamp(index, 0, size - 1);
        return index < size ? index : -1;
    }
};

TEST_F(Sampler, FollowsTheSpecificationForEveryFilterAndWrap) {
    const Format formats[] = {kRgba8,
                              kRgba32Float,
                              {Channels::Alpha, Packing::Bits8},
                              {Channels::LuminanceAlpha, Packing::Bits8},
                              {Channels::Rgb, Packing::Bits565},
                              {Channels::Rgba, Packing::Bits8, Encoding::Srgb},
                              kRgb8};
    std::mt19937 random(3);
    const auto between = [&](float low, float high) { return std::uniform_real_distribution(low, high)(random); };
    for (int round = 0; round < 140; ++round) {
        const bool volume = round % 4 == 0;
        bind(volume ? TextureKind::Volume : TextureKind::Plane, {formats[round % 7], 21, 16, volume ? 5u : 1u}, 4,
             noise);
        SamplerMode& mode = binding.mode;
        mode.magnify = static_cast<Filter>(random() % 2);
        mode.minify = static_cast<Filter>(random() % 2);
        mode.mip = static_cast<MipFilter>(random() % 3);
        for (unsigned axis = 0; axis < (volume ? 3 : 2); ++axis) mode.wrap[axis] = static_cast<Wrap>(random() % 6);
        binding.border = bitsOfFloats({0.2f, 0.4f, 0.6f, 0.8f});

        // The first half are close together, as a triangle's pixels are.
        std::vector<Floats> points;
        const Floats centre = {between(-0.2f, 1), between(-0.2f, 1), between(0, 1)};
        for (int i = 0; i < 64; ++i) {
            const auto near = [&](unsigned axis) {
                return centre[axis] + (i < 32 ? between(0, 0.25f) : between(-3, 3));
            };
            points.push_back({near(0), near(1), near(2), std::round(between(-1, 4) * 16) / 16});
        }
        const auto colors = sample(TextureOp::SampleLod, points);
        for (size_t i = 0; i < points.size(); ++i)
            for (unsigned c = 0; c < 4; ++c)
                ASSERT_NEAR(colors[i][c], expected(points[i], c), 0.005) << round << ", " << i;
    }
}

TEST_F(Sampler, IsExactAtTexelCentres) {
    bind(TextureKind::Plane, {kRgba8, 7, 13}, 1, noise);
    std::vector<Floats> points;
    for (int y = 0; y < 13; ++y)
        for (int x = 0; x < 7; ++x) points.push_back({(x + 0.5001f) / 7, (y + 0.4999f) / 13});
    EXPECT_EQ(sample(TextureOp::Sample, points), colorsOf(*chain->levels()[0]));
}

TEST_F(Sampler, StaysInsideTheTextureWhateverTheCoordinates) {
    const float odd[] = {NAN, INFINITY, -INFINITY, 3e38f, -1e10f, 0, 1};
    std::vector<Floats> points;
    for (size_t i = 0; i < 7 * 7 * 7; ++i)
        points.push_back({odd[i % 7], odd[i / 7 % 7], odd[i / 49], odd[i * 5 / 3 % 7]});
    for (const TextureKind kind : {TextureKind::Volume, TextureKind::Cube, TextureKind::PlaneArray}) {
        for (int wrap = 0; wrap < 5; ++wrap) {
            bind(kind, {kRgba8, 4, 4, 6}, 3, [](int, int, int, int) { return Floats{1, 1, 1, 1}; });
            binding.mode.wrap.fill(static_cast<Wrap>(wrap));
            binding.mode.seamless = wrap % 2 == 0;
            binding.border = bitsOfFloats({1, 1, 1, 1});
            for (const Floats& color : sample(TextureOp::Sample, points)) ASSERT_EQ(color, (Floats{1, 1, 1, 1}));
        }
    }
}

TEST_F(Sampler, TakesTheLevelOfDetailFromTheQuad) {
    bind(TextureKind::Plane, {kRgba32Float, 64, 32}, 7, [](int, int, int, int level) { return Floats{level * 1.0f}; });
    const auto lodOf = [&](float x, float y, float bias = 0) {
        return sample(TextureOp::Sample, {{0, 0, 0, bias}, {0, y / 32}, {x / 64, 0}, {x / 64, y / 32}})[0][0];
    };
    EXPECT_EQ(lodOf(4, 1), 2);
    EXPECT_EQ(lodOf(0.5f, 0.5f, 2.5f), 1.5f);
    EXPECT_NEAR(lodOf(1, 11), std::log2(11), 0.01);
    binding.mode.maxAnisotropy = 4;
    EXPECT_EQ(lodOf(2, 4), 1);
    EXPECT_EQ(lodOf(32, 1), 3);
    binding.maxLod = 2.25f;
    EXPECT_EQ(lodOf(32, 32), 2.25f);
}

TEST_F(Sampler, SeamlessCubesAreContinuous) {
    bind(TextureKind::Cube, {kRgba32Float, 3, 3, 6}, 1, noise);
    binding.mode.seamless = true;
    std::vector<Floats> pairs;  // on either side of an edge, up to its corners
    for (unsigned edge = 0; edge < 12; ++edge) {
        for (const float along : {-0.9999f, -0.8f, -0.3f, 0.5f, 0.9999f}) {
            for (const float nudge : {0.9999f, 1.0001f}) {
                Floats& point = pairs.emplace_back();
                point[edge % 3] = along;
                point[(edge + 1) % 3] = edge / 3 % 2 ? -1 : 1;
                point[(edge + 2) % 3] = edge / 6 ? -nudge : nudge;
            }
        }
    }
    const auto colors = sample(TextureOp::SampleLod, pairs);
    for (size_t i = 0; i < pairs.size(); i += 2) EXPECT_NEAR(colors[i][0], colors[i + 1][0], 0.005) << i;
    EXPECT_NEAR(sample(TextureOp::SampleLod, {{-3, 2, 2}})[0][0], noise(2, 0, 1, 0)[0], 1e-5);
}

TEST_F(Sampler, FiltersComparisonsAndSwizzles) {
    bind(TextureKind::Plane, {kDepth24Stencil8, 2, 1}, 1,
         [](int x, int, int, int) { return Floats{0.25f + 0.5f * x}; });
    binding.mode.compares = true;
    binding.mode.swizzle = {Swizzle::Zero, Swizzle::Red, Swizzle::One, Swizzle::Red};
    EXPECT_EQ(sample(TextureOp::SampleLod, {{0.375f, 0.5f, 0.5f}, {0.375f, 0.5f, 0.25f}}),
              (std::vector<Floats>{{0, 0.25f, 1, 0.25f}, {0, 1, 1, 1}}));
}

TEST_F(Sampler, FetchesTexelsAndSizes) {
    bind(TextureKind::PlaneArray, {kRgba8, 9, 4, 3}, 3, noise);
    const auto at = [](uint32_t x, uint32_t y, uint32_t layer, uint32_t level) {
        return floatsOfBits({x, y, layer, level});
    };
    EXPECT_EQ(
        sample(TextureOp::Fetch, {at(8, 3, 2, 0), at(1, 0, 1, 2), at(4, 0, 0, 1), at(0, 0, 3, 0), at(0, 0, 0, 3)}),
        (std::vector<Floats>{noise(8, 3, 2, 0), noise(1, 0, 1, 2), {}, {}, {}}));
    EXPECT_EQ(bitsOfFloats(sample(TextureOp::Size, {at(0, 0, 0, 2)})[0]), (ColorBits{2, 1, 3, 0}));
}

using Blits = Sampler;

TEST_F(Blits, MirrorScaleAndLeaveWhatHasNoSource) {
    const auto source = paint({kRgba8, 4, 1}, noise), destination = device->createImage({kRgba32Float, 6, 1});
    Blitter(*device, *queue)
        .blit({{source.get(), 0, kRgba8}, {destination.get(), 0, kRgba32Float}, {5, 0, 2, 1}, {0, 0, 6, 1}});
    const Floats last = noise(3, 0, 0, 0), before = noise(2, 0, 0, 0);
    EXPECT_EQ(colorsOf(*destination), (std::vector<Floats>{{}, {}, last, last, before, before}));
}

TEST_F(Blits, DownsampleAveragesEightTexelsOfAVolume) {
    const auto larger = paint({kRgba32Float, 2, 2, 4}, [](int x, int y, int z, int) {
        return Floats{x * 1.0f, y * 2.0f, z * 1.0f};
    });
    const auto smaller = device->createImage({kRgba32Float, 1, 1, 2});
    Blitter(*device, *queue)
        .downsample(TextureKind::Volume, {larger.get(), 0, kRgba32Float}, {smaller.get(), 0, kRgba32Float}, 2);
    EXPECT_EQ(colorsOf(*smaller), (std::vector<Floats>{{0.5f, 1, 0.5f, 0}, {0.5f, 1, 2.5f, 0}}));
}

}  // namespace
}  // namespace tessera::pipeline
