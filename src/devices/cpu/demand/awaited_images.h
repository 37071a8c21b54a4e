// The images that a pass samples and whose draws are still pending. While this lives, the pass has its turn with them.
#pragma once

#include <span>
#include <vector>

#include "devices/cpu/image.h"

namespace tessera::cpu {

class AwaitedImages {
public:
    // Readies all the images for sampling, apart from those that can be drawn on demand. The draws that look those up
    // get their marks.
    AwaitedImages(std::span<pipeline::Image* const> sampled, PassRecords& records);

    bool areIncomplete() const;
    // After this, the marked lookups find what they would in complete images.
    void drawMarked();

private:
    void giveMarks(Draw& draw, Arena& arena);

    std::vector<Image*> images_;
    std::vector<std::unique_lock<std::mutex>> turns_;
    uint8_t unwantedMark_ = 0;  // for lookups in other images
};

}  // namespace tessera::cpu
