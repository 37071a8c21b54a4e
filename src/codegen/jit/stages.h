// The stages of the JIT, in the order in which they run. Each has a file of its own.
#pragma once

#include "codegen/jit/assembler.h"
#include "ir/function.h"

namespace tessera::codegen {

void expandDivisions(ir::Function& function);
void schedule(ir::Function& function);
// Returns how many bytes of scratch memory the function now uses, through Parameter kScratchArgument.
uint32_t splitLoop(ir::Function& function, const InstructionSet& set);
MachineFunction lower(const ir::Function& function, const InstructionSet& set, uint32_t scratchBytes);
void removeUnused(MachineFunction& function);
void coalesceCopies(MachineFunction& function);
// Returns how many bytes of frame the arguments and spilled values take.
uint32_t allocateAndEmit(const MachineFunction& function, const InstructionSet& set, Assembler& assembler);

}  // namespace tessera::codegen
