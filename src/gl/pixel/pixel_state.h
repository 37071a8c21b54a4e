// The state that glPixelStore, glPixelTransfer and glPixelMap set.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "gl/value.h"

namespace tessera::gl {

struct Context;

struct PixelStoreMode {
    bool swapBytes = false, lsbFirst = false;
    int32_t rowLength = 0, imageHeight = 0;
    int32_t skipPixels = 0, skipRows = 0, skipImages = 0;
    int32_t alignment = 4;
    int32_t blockWidth = 0, blockHeight = 0, blockDepth = 0, blockBytes = 0;  // of a compressed format
    bool ignoresBuffer = false;  // pointers are addresses, even with a pixel buffer bound
};

// How a display list keeps images, and so the unpack state while it replays them.
constexpr PixelStoreMode kTightClientMemory = {.alignment = 1, .ignoresBuffer = true};

// In the order of GL's enumerants.
enum class PixelMapName : uint8_t {
    IndexToIndex,
    StencilToStencil,
    IndexToRed,
    IndexToGreen,
    IndexToBlue,
    IndexToAlpha,
    RedToRed,
    GreenToGreen,
    BlueToBlue,
    AlphaToAlpha,
};
constexpr unsigned kPixelMapCount = 10;
constexpr int32_t kMaxPixelMapSize = 256;

struct PixelMap {
    std::vector<double> values = {0};
};

// What GL_PIXEL_MODE_BIT saves, but for the read buffer and the zoom.
struct PixelTransferMode {
    std::array<float, 4> scale = {1, 1, 1, 1}, bias = {};
    float depthScale = 1, depthBias = 0;
    int32_t indexShift = 0, indexOffset = 0;
    bool mapColor = false, mapStencil = false;
};

struct PixelState {
    PixelStoreMode pack, unpack;
    PixelTransferMode transfer;
    std::array<PixelMap, kPixelMapCount> maps;
};

Value queryPixelState(Context& context, GLenum name);

}  // namespace tessera::gl
