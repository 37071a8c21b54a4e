// A framebuffer on the CPU device, and shaders that pass on a position and a colour.
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <vector>

#include "devices/cpu/device.h"
#include "ir/shader_ops.h"
#include "pipeline/commands/queue.h"

namespace tessera::cpu::test {

using namespace pipeline;

struct Vertex {
    float x, y;  // in pixels
    float depth = 0.5f, w = 1;
    std::array<float, 4> color = {1, 1, 1, 1};
};

inline std::shared_ptr<Shader> makeShader(Stage stage, FunctionRef<void()> body) {
    ir::Builder builder;
    body();
    return std::make_shared<Shader>(ShaderSource{stage, builder.finish()});
}

inline void copyVector(unsigned from, unsigned to) {
    for (unsigned i = 0; i < 4; ++i) ir::output(to + i, ir::input({static_cast<uint16_t>(from + i)}));
}

class Canvas {
public:
    explicit Canvas(uint32_t width, uint32_t height, Format format = kRgba32Float, uint32_t samples = 1)
        : color_(device().createImage({format, width, height, 1, samples})),
          depth_(device().createImage({kDepth24Stencil8, width, height, 1, samples})) {
        state.framebuffer = {{{{color_.get(), 0, format}}},
                             {depth_.get(), 0, kDepth24Stencil8},
                             {depth_.get(), 0, kDepth24Stencil8},
                             width,
                             height,
                             1,
                             samples};
        state.raster.viewport = {0, 0, static_cast<float>(width), static_cast<float>(height)};
        state.shaders = vertexAndFragment(vertexShader_.get(), fragmentShader_.get());
    }

    // Every fragment then adds its colour.
    void accumulate() { state.output.colors[0] = {true, {.target = BlendFactor::One}, {.target = BlendFactor::One}}; }

    void draw(Topology topology, std::vector<Vertex> vertices) {
        const Viewport& viewport = state.raster.viewport;
        for (Vertex& vertex : vertices) {
            vertex.x = (2 * vertex.x / viewport.width - 1) * vertex.w;
            vertex.y = (2 * vertex.y / viewport.height - 1) * vertex.w;
            vertex.depth = (2 * vertex.depth - 1) * vertex.w;
        }
        const Transient memory = queue->allocateTransient(vertices.size() * sizeof(Vertex));
        std::memcpy(memory.data, vertices.data(), vertices.size() * sizeof(Vertex));
        for (unsigned slot = 0; slot < 2; ++slot)
            state.attributes[slot] = {
                {AttributeType::Float}, memory.buffer, static_cast<int64_t>(memory.offset) + 16 * slot, sizeof(Vertex)};
        queue->draw(state, {}, {topology, 0, static_cast<uint32_t>(vertices.size())});
    }

    void drawRectangle(float left, float bottom, float right, float top, float depth = 0.5f, float red = 1) {
        const auto corner = [&](float x, float y) { return Vertex{x, y, depth, 1, {red, 0, 0, 1}}; };
        draw(Topology::Quads, {corner(left, bottom), corner(right, bottom), corner(right, top), corner(left, top)});
    }

    // Of a float target, row by row.
    std::vector<float> reds() {
        const auto width = static_cast<int32_t>(state.framebuffer.width),
                   height = static_cast<int32_t>(state.framebuffer.height);
        std::vector<std::array<float, 4>> pixels(static_cast<size_t>(width) * height);
        queue->read(*color_, {0, 0, 0, width, height}, {reinterpret_cast<std::byte*>(pixels.data()), width * 16L});
        std::vector<float> reds;
        reds.reserve(pixels.size());
        for (const auto& pixel : pixels) reds.push_back(pixel[0]);
        return reds;
    }

    // Top row first, with a digit for each pixel that is not zero.
    std::string picture() {
        const std::vector<float> values = reds();
        std::string rows;
        for (size_t y = state.framebuffer.height; y-- > 0; rows += '\n')
            for (size_t x = 0; x < state.framebuffer.width; ++x)
                rows += ".123456789"[std::min(9, static_cast<int>(values[y * state.framebuffer.width + x]))];
        return rows;
    }

    DrawState state;
    std::unique_ptr<Queue> queue = std::make_unique<pipeline::Queue>(device());

private:
    std::shared_ptr<Image> color_, depth_;
    std::shared_ptr<Shader> vertexShader_ = makeShader(Stage::Vertex, [] {
        copyVector(0, varying::kPosition);
        copyVector(4, varying::kGeneric);
    });
    std::shared_ptr<Shader> fragmentShader_ =
        makeShader(Stage::Fragment, [] { copyVector(varying::kGeneric, fragment_output::kColor); });
};

}  // namespace tessera::cpu::test
