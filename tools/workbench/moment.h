// All that differs between two frames of a sketch, apart from what its buffers remember.
#pragma once

#include <bitset>

#include "tools/kit/camera.h"
#include "tools/workbench/options.h"

namespace tessera::workbench {

// By JavaScript's key codes, as on Shadertoy.
struct Keyboard {
    static constexpr int kKeys = 256;
    std::bitset<kKeys> held, pressed, toggled;  // `pressed` only in the frame in which it goes down

    void press(int key);
};

// A letter, a digit, or left, right, up, down, space, enter, tab, escape, backspace, shift, control or alt.
std::optional<int> keyNamed(const std::string& name);

struct Moment {
    // The first, with a camera that sees all of a model unless the user has placed it.
    explicit Moment(const Options& options);

    ivec2 size;
    Camera camera;
    double time = 0, timeStep = 0;
    int frame = 0;
    vec4 mouse = vec4(0);  // as on Shadertoy
    vec4 date = vec4(0);   // the year, the month from 0, the day, and the seconds of the day
    Keyboard keyboard;
};

}  // namespace tessera::workbench
