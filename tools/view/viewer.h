// tessera view: a window that follows the files as they are saved.
#pragma once

#include "tools/workbench/options.h"

namespace tessera::workbench {

// Screenshots go to `screenshot`, or beside it if it exists.
void view(const Options& options, const std::string& screenshot);

}  // namespace tessera::workbench
