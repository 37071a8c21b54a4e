// The local socket between a client and the server. It says who the other is, carries files, and shows when either has
// gone. All else goes through the Channel.
#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>

#include "support/digest.h"
#include "support/file_descriptor.h"

namespace tessera::cuda::protocol {

// Throws a pipeline::DeviceError.
[[noreturn]] void failWithErrno(const std::string& what);

// Of the library that this code is in.
const Digest& thisBuild();

// The other side's process, if it is this user's.
std::optional<pid_t> peerOfThisUser(const FileDescriptor& socket);
bool hasHungUp(const FileDescriptor& socket);

// These return whether all of the message has passed. The first does not wait for room.
bool sendWithFile(const FileDescriptor& socket, std::span<const std::byte> message, const FileDescriptor& file);
bool receiveWithFile(const FileDescriptor& socket, std::span<std::byte> message, FileDescriptor& file);

}  // namespace tessera::cuda::protocol
