// Finds the server of a GPU, and starts it if there is none.
#pragma once

#include <string>

#include "support/file_descriptor.h"

namespace tessera::cuda::client {

enum class Launch : uint8_t { Never, IfAbsent };

// Without a folder that is this user's alone there can be no socket.
bool canShareServer();
// A socket that may still be waiting to be accepted, or none if there is no server and none was to start.
FileDescriptor connectToServer(unsigned ordinal, Launch launch);

// What `tessera-server --list` prints.
std::string askForGpus();

}  // namespace tessera::cuda::client
