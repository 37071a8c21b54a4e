// The parts of the window that only show and edit what they are given.
#pragma once

#include "tools/workbench/uniforms.h"

namespace tessera::workbench {

// A slider, a colour picker or a check box. A right click edits a slider's range. True if the user has changed it.
bool showControl(Uniform& uniform);

// The driver's lines, with a section for each target that can be folded, and colours that tell code from values. False
// once the user has closed it.
bool showStory(const std::vector<std::string>& lines);

}  // namespace tessera::workbench
