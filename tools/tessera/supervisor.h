// Gives an exit status to what the driver finds inside a program and its children.
#pragma once

#include <functional>

#include "findings.h"

namespace tessera::tool {

// Returns in a child process. The caller's own waits for that one, and has `accepts` judge what the driver found. It
// then ends as the child did, but with 1 in place of 0 if that says no, or if the driver could not write its report.
void continueUnderSupervision(const std::function<bool(const std::vector<Finding>&)>& accepts);

}  // namespace tessera::tool
