#pragma once

namespace tessera {

// Starts a detached thread that blocks every signal, so that the program's handlers run on its own threads.
bool startThread(void* (*entry)(void*), void* argument);

}  // namespace tessera
