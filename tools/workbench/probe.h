// What happened at one pixel, as far as drawing it again can tell.
#pragma once

#include "tools/kit/target.h"
#include "tools/workbench/sketch.h"

namespace tessera::workbench {

class Probe {
public:
    // Lines for the user. Pixels count from the bottom left, as gl_FragCoord does.
    std::string examine(Sketch& sketch, const Moment& moment, ivec2 pixel);

private:
    Target floats_{{GL_RGBA32F, GL_DEPTH_COMPONENT24}};
};

}  // namespace tessera::workbench
