// Pictures of any depth, from and to files.
#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "tools/workbench/options.h"

namespace tessera::workbench {

// RGBA, with the top row first, as files have it.
struct Texels {
    ivec2 size = {0, 0};
    std::variant<std::vector<uint8_t>, std::vector<uint16_t>, std::vector<float>> values;

    vec4 at(ivec2 place) const;
    const void* data() const;
    GLenum type() const;
    GLenum format(bool isSrgb) const;
    void flip();
};

std::string readBytes(const std::string& path);
// PNG, JPEG, BMP, TGA, GIF, Radiance HDR or OpenEXR. `name` is for messages.
Texels decodeTexels(std::string_view bytes, const std::string& name);
inline Texels loadTexels(const std::string& path) { return decodeTexels(readBytes(path), path); }

// Of the framebuffer that is bound for reading.
Texels readFloats(ivec2 size);
// These take floats. The first leaves out alpha, as a window does.
std::string encodeDeepPng(const Texels& texels);
std::string encodeExr(const Texels& texels);

}  // namespace tessera::workbench
