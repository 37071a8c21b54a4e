// Copies that scale, convert or resolve. They are draws with generated shaders, so every device has them.
#pragma once

#include <memory>

#include "pipeline/commands/queue.h"

namespace tessera::pipeline {

// Corners in pixels; an end before its start mirrors. They may lie outside the image.
struct BlitArea {
    int32_t x0 = 0, y0 = 0, x1 = 0, y1 = 0;
};

enum class Aspect : uint8_t { Color, Depth, Stencil };

// A multisampled source is resolved: normalised and float colours are averaged, and the rest takes sample 0.
// Pixels whose source lies outside the source image are left alone.
struct Blit {
    Attachment source, destination;
    BlitArea from, to;
    Aspect aspect = Aspect::Color;
    Filter filter = Filter::Nearest;
    Rect scissor = {0, 0, kMaxImageSize, kMaxImageSize};
};

class Blitter {
public:
    Blitter(Device& device, Queue& queue);
    ~Blitter();

    void blit(const Blit& blit);
    // Fills so many layers of `smaller`, the next mipmap level, from `larger`.
    void downsample(TextureKind kind, const Attachment& larger, const Attachment& smaller, uint32_t layers);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace tessera::pipeline
