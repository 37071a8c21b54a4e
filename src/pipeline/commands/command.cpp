#include "pipeline/commands/command.h"

#include "pipeline/device.h"

namespace tessera::pipeline {

void QueueHealth::attempt(FunctionRef<void()> work) noexcept {
    try {
        work();
    } catch (const DeviceError& error) {
        const std::lock_guard lock(mutex_);
        if (!deviceError_) deviceError_ = error;
        clock_.expire();
    } catch (const std::exception&) {
        ranOutOfMemory_ = true;
    }
}

std::string QueueHealth::reasonForLoss() const {
    const std::lock_guard lock(mutex_);
    return deviceError_ ? std::string("the GPU failed: ") + deviceError_->what() : ShaderClock::reason();
}

bool Command::use(Storage& storage, uint8_t how) {
    Use& found = uses_[&storage];
    found.how |= how;
    if (found.storage != nullptr) return false;
    found.storage = {storage.shared_from_this(), &storage};
    storage.commands_.fetch_add(1, std::memory_order_relaxed);
    if (!storage.hasBeenUsed_.exchange(true, std::memory_order_relaxed)) newStorageBytes_ += storage.bytes();
    return true;
}

uint8_t Command::usageOf(const Storage& storage) const {
    const auto found = uses_.find(&storage);
    return found != uses_.end() ? found->second.how : 0;
}

void Command::run() noexcept {
    health_->attempt([&] { execute(); });
    releaseData();
    forgetResources();
    health_ = nullptr;
}

void Command::forgetResources() noexcept {
    for (const auto& [address, use] : uses_) use.storage->commands_.fetch_sub(1, std::memory_order_release);
    decltype(uses_)().swap(uses_);
}

}  // namespace tessera::pipeline
