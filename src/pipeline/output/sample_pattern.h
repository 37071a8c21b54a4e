// Where a pixel's samples lie. These are Vulkan's standard positions, but for two of the sixteen, which it has on the
// pixel's edge. Their order puts the centre among those of each group.
#pragma once

#include <array>

#include "pipeline/resources/image.h"

namespace tessera::pipeline {

// Samples lie on a grid with this many steps a pixel.
constexpr int kSampleGridBits = 4, kSampleGrid = 1 << kSampleGridBits;

// From the pixel's centre, in those steps.
struct SampleOffset {
    int x = 0, y = 0;
};

// The pattern of n samples begins at element n - 1.
constexpr std::array<SampleOffset, 2 * kMaxSamples - 1> kSamplePatterns = {{
    // clang-format off
    {0, 0},
    {4, 4}, {-4, -4},
    {-2, -6}, {6, -2}, {-6, 2}, {2, 6},
    {1, -3}, {-1, 3}, {5, 1}, {-3, -5}, {-5, 5}, {-7, -1}, {3, 7}, {7, -7},
    {1, 1}, {-1, -3}, {-3, 2}, {4, -1}, {-5, -2}, {-2, 6}, {5, 3}, {3, -5},
    {2, 5}, {0, -7}, {-4, -6}, {-6, 4}, {-7, 1}, {7, -4}, {6, 7}, {-7, -7},
    // clang-format on
}};

constexpr SampleOffset sampleOffset(unsigned samples, unsigned sample) { return kSamplePatterns[samples - 1 + sample]; }

}  // namespace tessera::pipeline
