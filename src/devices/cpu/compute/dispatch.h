// Shares the work groups of a dispatch among the threads.
#pragma once

#include "devices/cpu/draw.h"

namespace tessera::cpu {

void dispatch(const Draw& draw);

}  // namespace tessera::cpu
