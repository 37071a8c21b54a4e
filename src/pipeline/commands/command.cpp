#include "pipeline/commands/command.h"

#include "pipeline/device.h"

namespace tessera::pipeline {

void QueueHealth::attempt(FunctionRef<void()> work) noexcept {
    try {
        work();
    } catch (const DeviceError& error) {
        lose(error.what());
    } catch (const std::exception&) {
        ranOutOfMemory_ = true;
    }
}

void QueueHealth::lose(const std::string& reason) noexcept {
    const std::lock_guard lock(mutex_);
    try {
        if (!isLost()) reason_ = reason;
    } catch (const std::bad_alloc&) {
        ranOutOfMemory_ = true;
    }
    clock_.expire();
}

std::string QueueHealth::reasonForLoss() const {
    const std::lock_guard lock(mutex_);
    return reason_.empty() ? clock_.reason() : reason_;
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
