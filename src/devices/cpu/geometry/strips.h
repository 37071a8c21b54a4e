// How restart indices divide a draw. Without them it is one strip, even if its primitives are separate.
#pragma once

#include <vector>

#include "pipeline/commands/draw.h"
#include "pipeline/geometry/assembly.h"

namespace tessera::cpu {

struct Strip {
    uint32_t start, length;          // in positions of the draw
    uint32_t firstPrimitive, count;  // with a quad as two
    uint32_t firstId;
};

// For those that have a primitive.
template <class Visit>
void forEachStrip(const pipeline::DrawExtent& draw, const Visit& visit) {
    Strip strip = {};
    for (uint32_t end = 0; strip.start < draw.count; strip.start = end + 1) {
        end = draw.restarts ? findRestart(draw.indices, draw.restartIndex, strip.start, draw.count) : draw.count;
        strip.length = end - strip.start;
        strip.count = primitiveCount(draw.topology, strip.length);
        if (strip.count == 0) continue;
        visit(strip);
        strip.firstPrimitive += strip.count;
        strip.firstId += primitiveId(draw.topology, strip.count - 1) + 1;
    }
}

class Strips {
public:
    explicit Strips(const pipeline::DrawExtent& draw) {
        forEachStrip(draw, [&](const Strip& strip) { strips_.push_back(strip); });
    }

    uint32_t primitives() const { return strips_.empty() ? 0 : strips_.back().firstPrimitive + strips_.back().count; }
    size_t bytes() const { return strips_.capacity() * sizeof(Strip); }

    const Strip& with(uint32_t primitive) const {
        return *--std::ranges::upper_bound(strips_, primitive, {}, &Strip::firstPrimitive);
    }

private:
    std::vector<Strip> strips_;
};

}  // namespace tessera::cpu
