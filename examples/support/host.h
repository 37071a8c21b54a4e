// The two places where a scene can run: a window, or no window at all. Failures throw.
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

std::string rendererName();

// Makes the scene in the current context, and gives it the input.
std::unique_ptr<Scene> startScene(const Exhibit& exhibit, const Setup& setup);
void requireNoGlError();

// An EGL context on a pbuffer, which is current while this lives.
class HeadlessContext {
public:
    HeadlessContext(const Exhibit& exhibit, ivec2 size);
    ~HeadlessContext();
    HeadlessContext(const HeadlessContext&) = delete;
    HeadlessContext& operator=(const HeadlessContext&) = delete;

private:
    void *display_, *surface_, *context_;
};

// Returns when the window is closed.
void showInWindow(const Exhibit& exhibit, const Setup& setup);

}  // namespace gallery
