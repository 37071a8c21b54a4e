// Accesses to storage buffers, atomic counters and images: whether one lies outside, and words for that.
#pragma once

#include "inspect/draw.h"

namespace tessera::inspect {

// Shared variables have fixed sizes, so the compiler's own markers cover them.
bool isBoundedAccess(const ir::Instruction& instruction);

// As IR, for an instruction whose operands are in the current builder.
struct AccessTest {
    ir::Bool isOutside;
    ir::Word4 words;  // a byte offset and the buffer's size, or coordinates and a sample
};
AccessTest testAccess(const ir::Instruction& access, const ImageKinds& kinds);

// `program` is the one whose numbering the instruction and the state have, if the code is traced.
std::string describeAccess(const ir::Instruction& access, const pipeline::ColorBits& words,
                           const pipeline::DrawState& state, const TracedProgram* program);

// "the image 'result'"
std::string nameOfImage(const TracedProgram* program, unsigned texture);

}  // namespace tessera::inspect
