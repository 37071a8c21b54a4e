// For the few commands that are defined as sequences of GL calls.
#pragma once

#include "gl/winsys.h"

// Our own function of that name, typed by the prototype in Khronos's headers.
#define TESSERA_GL(function) reinterpret_cast<decltype(&::function)>(::tessera::gl::findEntryPoint(#function))
