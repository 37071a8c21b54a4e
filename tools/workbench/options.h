// What the user asked of `tessera render` or `tessera view`. Both throw std::runtime_error with a message for them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/kit/gl.h"
#include "tools/tessera/inspection.h"

namespace tessera::workbench {

using namespace kit;

using Assignments = std::map<std::string, std::string>;

struct Options {
    std::vector<std::string> shaders;
    std::string model;  // a file or a built-in shape
    Assignments values, textures, meanings;
    bool es = false;
    ivec2 size = {800, 600};
    int samples = 0;
    double time = 0;
    std::string output;

    int frames = 0;  // 0 for one picture without a number
    double framesPerSecond = 30;
    int shard = 0, shardCount = 1;
    tool::Inspection inspection;
};

void render(const Options& options);
void view(const Options& options);

}  // namespace tessera::workbench
