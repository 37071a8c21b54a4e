// The two ways in which a server comes to be.
#pragma once

#include "support/file_descriptor.h"

namespace tessera::cuda::server {

// Where the program `tessera-server` finds the socket that its first client has bound.
constexpr int kListenerDescriptor = 3;

// That program. Its arguments are a GPU's number and the path of the socket, or `--list` for the GPUs' names.
int main(int argc, char** argv);

// Connects to a server on threads of this process, which lasts as long as it does. Throws an Error if there is none.
FileDescriptor connectInProcess(unsigned ordinal);

}  // namespace tessera::cuda::server
