// The debugger in the driver: --check, --pixel, --report and debugPrintfEXT. See docs/internals/debugger.md.
#pragma once

namespace tessera::inspect {

// Makes it the GL layer's observer, which is awake from the start only if the environment asks for something.
void install();

}  // namespace tessera::inspect
