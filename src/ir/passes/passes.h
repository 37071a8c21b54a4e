// The optimiser's passes, one to a file. Those that return a bool say whether they left work for propagate().
#pragma once

#include "ir/function.h"

namespace tessera::ir {

Function propagate(const Function& function);
bool removeDeadCode(Function& function);
bool splitArrays(Function& function);
bool flattenBranches(Function& function);
bool unrollLoops(Function& function);
void sinkDeclarations(Function& function);

}  // namespace tessera::ir
