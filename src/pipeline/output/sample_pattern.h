#pragma once

#include <array>

#include "pipeline/resources/image.h"

namespace tessera::pipeline {

// From the pixel's centre, in eighths of a pixel.
struct SampleOffset {
    int x = 0, y = 0;
};

constexpr std::array<SampleOffset, kMultisampleCount> kSamplePattern = {{{-1, -3}, {3, -1}, {-3, 1}, {1, 3}}};

}  // namespace tessera::pipeline
