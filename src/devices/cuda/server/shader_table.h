// The shaders of all clients. Equal ones are stored once, and so share their kernels.
#pragma once

#include <deque>
#include <mutex>
#include <unordered_map>

#include "devices/cuda/protocol/messages.h"
#include "devices/cuda/protocol/packing.h"

namespace tessera::cuda::server {

// Safe from any thread.
class ShaderTable {
public:
    // Throws a protocol::Violation unless it is a shader that a front end could have made.
    std::shared_ptr<pipeline::Shader> admit(const protocol::CreateShader& request, protocol::Unpacker& body);

private:
    std::mutex mutex_;
    std::unordered_map<Digest, std::weak_ptr<pipeline::Shader>, DigestHash> shaders_;
    size_t nextSweep_ = 0;
    // The latest stay when their clients leave, since the next episode or process tends to bring them again.
    std::deque<std::shared_ptr<pipeline::Shader>> latest_;
    size_t latestInstructions_ = 0;
};

}  // namespace tessera::cuda::server
