// The process's worker threads. They start when there is work for them, sleep when there is none, and start anew in
// the child of a fork.
#pragma once

#include <cstddef>

#include "support/function_ref.h"

namespace tessera {

// The most threads that work on one job, its caller included.
unsigned threadCount();

// Calls work(item, seat) for every item below `count`, in our floating-point mode, and returns when all are done. The
// caller takes part in seat 0, and each other thread has a seat of its own below threadCount(). If a call throws, the
// remaining items are dropped and the exception is rethrown here. Several threads may run jobs at once.
void parallelFor(size_t count, FunctionRef<void(size_t item, unsigned seat)> work);

}  // namespace tessera
