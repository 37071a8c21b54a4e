// Runs a scene. Failures throw.
#pragma once

#include "examples/support/scene.h"

namespace gallery {

struct Setup {
    ivec2 size = {800, 600};
    float time = 1;                // of the first frame
    std::string keys;              // pressed before it
    std::vector<float> drag;       // where the mouse is then pressed and released
    std::string requiredRenderer;  // what GL_RENDERER must contain
};

// Makes the scene in the current context, and gives it the input.
std::unique_ptr<Scene> startScene(const Exhibit& exhibit, const Setup& setup);

// Returns when the window is closed.
void showInWindow(const Exhibit& exhibit, const Setup& setup);

}  // namespace gallery
