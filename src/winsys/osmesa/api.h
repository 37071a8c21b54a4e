// The OSMesa interface: rendering into a program's own array. Mesa no longer ships its header.
#pragma once

#include <cstdint>

namespace tessera::osmesa {

// Pixel formats
constexpr int kRgba = 0x1908, kBgra = 0x1, kArgb = 0x2, kRgb = 0x1907, kBgr = 0x4, kRgb565 = 0x5;
// OSMesaPixelStore and OSMesaGetIntegerv
constexpr int kRowLength = 0x10, kYUp = 0x11;
constexpr int kWidth = 0x20, kHeight = 0x21, kFormat = 0x22, kType = 0x23, kMaxWidth = 0x24, kMaxHeight = 0x25;
// OSMesaCreateContextAttribs
constexpr int kDepthBits = 0x30, kStencilBits = 0x31, kAccumBits = 0x32, kProfile = 0x33;
constexpr int kCoreProfile = 0x34, kCompatibilityProfile = 0x35, kMajorVersion = 0x36, kMinorVersion = 0x37;

}  // namespace tessera::osmesa
