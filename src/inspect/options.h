// What the environment asks of the debugger. The `tessera` command sets it from its options.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tessera::inspect {

// From the bottom left, as gl_FragCoord counts.
struct Pixel {
    int32_t x = 0, y = 0;
};

std::optional<Pixel> parsePixel(std::string_view text);  // "X,Y"

struct Options {
    bool check = false;
    std::string ignored;       // rules, separated by semicolons
    std::string findingsFile;  // gets a copy of each finding
    std::string supervisor;    // the `tessera` command's pipe, which gets a record of each
    std::optional<Pixel> pixel;
    std::string report;
    uint32_t frame = 0;
    uint32_t mostPrints = 0;  // for each linked program
};

// A bad value is reported, and the default is used.
Options readOptions();

}  // namespace tessera::inspect
