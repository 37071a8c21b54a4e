// A pass as a message to the server.
#pragma once

#include "devices/cuda/client/connection.h"
#include "pipeline/commands/pass.h"
#include "support/tasks/scratch.h"

namespace tessera::cuda::client {

// Those that a connection has been given.
class SentShaders {
public:
    // They stay in the server while the lock is held.
    std::unique_lock<std::mutex> send(Connection& connection, std::span<const pipeline::Shader* const> shaders);
    void dropOrphans(Connection& connection);

private:
    void sweep(Connection& connection);

    std::mutex mutex_;
    std::unordered_map<Digest, std::weak_ptr<const pipeline::Shader>, DigestHash> users_;
    size_t nextSweep_ = 0;
};

class Pass final : public pipeline::Pass {
public:
    Pass(std::shared_ptr<Connection> connection, std::shared_ptr<SentShaders> sentShaders);

    bool isFull() const override;

private:
    friend class DrawEncoder;
    using Packers = Recycler<protocol::Packer, 20>;

    size_t recordBytes() const override { return draws_ != nullptr ? draws_->bytes().size() : 0; }
    void execute() override;
    void releaseData() noexcept override;

    std::shared_ptr<Connection> connection_;
    std::shared_ptr<SentShaders> sentShaders_;
    Packers::Loan draws_ = Packers::borrow();
    std::vector<const pipeline::Shader*> shaders_;
    std::unordered_map<const pipeline::MipChain*, uint32_t> chains_;  // their numbers
};

}  // namespace tessera::cuda::client
