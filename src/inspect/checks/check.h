// --check: what is probably wrong with a program, each thing said once.
#pragma once

#include "inspect/checks/sightings.h"

namespace tessera::inspect {

// ---- Inside shaders (check_shaders.cpp)

// Before the draw, since it may change what the shaders read.
void checkShaders(const Draw& draw, Findings& findings, Sightings& sightings);

// ---- Around them (check_state.cpp)

void checkBindings(const Draw& draw, Findings& findings);
// After a draw in which this many samples passed.
void checkEffect(const Draw& draw, uint64_t passed, Findings& findings);
void explainMissingUniform(const TracedProgram& program, const gl::ObservedProgram& linked, std::string_view name,
                           std::string_view when, Findings& findings);

}  // namespace tessera::inspect
