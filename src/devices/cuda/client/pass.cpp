#include "devices/cuda/client/pass.h"

#include "devices/cuda/client/buffer.h"
#include "devices/cuda/client/image.h"
#include "devices/cuda/protocol/draws.h"

namespace tessera::cuda::client {

std::unique_lock<std::mutex> SentShaders::send(Connection& connection,
                                               std::span<const pipeline::Shader* const> shaders) {
    std::unique_lock lock(mutex_);
    if (users_.size() > nextSweep_) sweep(connection);
    for (const pipeline::Shader* shader : shaders) {
        if (!users_.contains(shader->identity())) {
            const auto& [stage, code, layout] = shader->source();
            connection.send(
                protocol::CreateShader{shader->identity(), stage, layout, static_cast<uint32_t>(code.code.size()),
                                       static_cast<uint32_t>(code.data.size())},
                std::as_bytes(std::span(code.code)), std::as_bytes(std::span(code.data)));
        }
        if (auto& user = users_[shader->identity()]; user.expired()) user = shader->weak_from_this();
    }
    return lock;
}

void SentShaders::dropOrphans(Connection& connection) {
    const std::lock_guard lock(mutex_);
    sweep(connection);
}

void SentShaders::sweep(Connection& connection) {
    constexpr size_t kSmallestSweep = 64;
    std::erase_if(users_, [&](const auto& entry) {
        if (entry.second.expired()) connection.send(protocol::DestroyShader{entry.first});
        return entry.second.expired();
    });
    nextSweep_ = std::max(kSmallestSweep, 2 * users_.size());
}

Pass::Pass(std::shared_ptr<Connection> connection, std::shared_ptr<SentShaders> sentShaders)
    : connection_(std::move(connection)), sentShaders_(std::move(sentShaders)) {
    draws_->clear();
}

// The server can begin a pass only when it has all of it, so a long one goes in parts, and both sides work at once.
bool Pass::isFull() const {
    constexpr size_t kMostDraws = 1024, kMostBytes = 512 << 10;
    return pipeline::Pass::isFull() || drawCount() >= kMostDraws || recordBytes() > kMostBytes;
}

void Pass::execute() {
    const Handle queue = connection_->handleOf(health());
    for (const auto& [address, use] : uses()) {
        pipeline::Storage* const storage = use.storage.get();
        if (auto* const image = dynamic_cast<Image*>(storage))
            image->useOn(connection_, (use.how & pipeline::usage::kWrites) != 0);
        else if (auto* const buffer = dynamic_cast<BufferMemory*>(storage))
            buffer->updateDevice();
        else
            Counter::of(*storage).make();
    }
    std::vector<protocol::Load> clears;
    for (const auto& [image, firstLayer, layers, plane, area, value, mask] : loads())
        clears.push_back({Image::of(*image).handle(), firstLayer, layers, plane, area, value, mask});
    {
        const std::unique_lock keepsShaders = sentShaders_->send(*connection_, shaders_);
        connection_->send(protocol::DrawPass{queue, static_cast<uint32_t>(clears.size())},
                          std::as_bytes(std::span(clears)), draws_->bytes());
    }
    for (const auto& [memory, range] : bufferWrites()) BufferMemory::of(*memory).noteDeviceWrite(range);
}

void Pass::releaseData() noexcept {
    pipeline::Pass::releaseData();
    connection_ = nullptr;
    sentShaders_ = nullptr;
    draws_ = nullptr;
    decltype(shaders_)().swap(shaders_);
    decltype(chains_)().swap(chains_);
}

}  // namespace tessera::cuda::client
