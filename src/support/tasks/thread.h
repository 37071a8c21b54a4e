#pragma once

namespace tessera {

// Starts a detached thread. It blocks the signals that come from outside, so that the program's handlers for those run
// on its own threads. False if the system has no room for it.
bool startThread(void (*entry)(void*), void* argument);

}  // namespace tessera
