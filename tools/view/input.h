// The mouse and the keyboard, as shaders see them.
#pragma once

#include "tools/workbench/moment.h"

struct GLFWwindow;

namespace tessera::workbench {

// Events are queued, where a key's state would miss a press that is shorter than a frame.
class Keys {
public:
    // Before ImGui, which passes on the events that it gets.
    explicit Keys(GLFWwindow* window);
    Keys(const Keys&) = delete;
    Keys& operator=(const Keys&) = delete;

    // Updates the keyboard, and returns the letters that were typed for the viewer itself. With `needsControl`, those
    // are the ones typed with Ctrl.
    std::string take(Keyboard& keyboard, bool needsControl);

private:
    struct Event {
        int key;
        bool isPress, hasControl;
    };
    std::vector<Event> events_;
};

// From the bottom left of the framebuffer. Empty while it is elsewhere, or on a panel.
std::optional<ivec2> pixelUnderPointer(ivec2 size);

// Orbits and zooms the camera, and sets the moment's mouse. True for a click that was no drag.
bool followMouse(Moment& moment);

vec4 today();

}  // namespace tessera::workbench
