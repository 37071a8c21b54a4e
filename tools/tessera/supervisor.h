// Gives an exit status to what the driver finds inside a program and its children.
#pragma once

namespace tessera::tool {

// Returns in a child process. The caller's own waits for that one and ends as it does, but with 1 in place of 0 if the
// driver could not write its report, or with `failsOnFindings` if it found anything.
void continueUnderSupervision(bool failsOnFindings);

}  // namespace tessera::tool
