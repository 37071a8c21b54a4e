// Small pictures of render targets, for the report.
#pragma once

#include "inspect/replayer.h"

namespace tessera::inspect {

// A target up to a corner, scaled down to fit a square. Rows go upwards.
struct Snapshot {
    Snapshot() = default;
    Snapshot(Replayer& replayer, const pipeline::Attachment& target, Pixel corner, uint32_t side);

    uint32_t width = 0, height = 0;
    bool isDepth = false;
    std::vector<std::array<float, 4>> texels;
};

struct Picture {
    std::string png;  // in base64; empty if there is no picture
    std::string caption;
};

// Colours are clamped, with NaN as magenta. Depths are stretched over the greys, with the lowest white.
// Given the same target at an earlier time, it dims what has not changed since.
Picture pictureOf(const Snapshot& snapshot, const Snapshot* before = nullptr);
// Of a target that Replayer::addFragments has drawn to.
Picture overdrawPicture(const Snapshot& counts);

// By the number of fragments. The last is for all higher ones too.
constexpr std::array<uint32_t, 9> kOverdrawColors = {0x14161c, 0x2c3e8f, 0x2a7fb8, 0x2fb39a, 0x8fd14f,
                                                     0xf5d93b, 0xf5952b, 0xe0452c, 0xffffff};

}  // namespace tessera::inspect
