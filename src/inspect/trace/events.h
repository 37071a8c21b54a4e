// What the markers of a shader say, in words.
#pragma once

#include "inspect/trace/probe.h"

namespace tessera::inspect {

// Of an input, an assignment or a fault.
std::string describeMarker(const glsl::TraceSite& site, const Event& event);
// A message is its pieces up to the one of Kind::LastPrint.
std::string printedPiece(const glsl::TraceSite& site, const Event& event);

// Logs what the draw's shaders print, until their program has had `most` messages.
void logPrints(const Draw& whole, uint32_t most);

}  // namespace tessera::inspect
