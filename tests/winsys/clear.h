// The simplest pictures, which need no shader and so work in every API.
#pragma once

#include "api/harness.h"

namespace tessera::test {

inline void clearTo(Color color) {
    glClearColor(color.red / 255.f, color.green / 255.f, color.blue / 255.f, color.alpha / 255.f);
    glClear(GL_COLOR_BUFFER_BIT);
}

// Red in the bottom left pixel, and blue elsewhere: wrong if rows, columns or channels are swapped.
inline void drawCornerMark() {
    clearTo(kBlue);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 1, 1);
    clearTo(kRed);
    glDisable(GL_SCISSOR_TEST);
}

}  // namespace tessera::test
