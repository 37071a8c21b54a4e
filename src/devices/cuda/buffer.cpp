#include "devices/cuda/buffer.h"

#include <cstring>

namespace tessera::cuda {
namespace {

// Fetches read whole words, and groups of them, past the last byte.
constexpr size_t kReadablePadding = 64;

}  // namespace

BufferMemory::BufferMemory(Engine& engine, size_t size)
    : engine_(engine), hostCopy_(size + kReadablePadding), deviceCopy_(engine, size + kReadablePadding) {
    bytes_ = size;
    host_ = hostCopy_.data();
    device_ = deviceCopy_.data();
}

void BufferMemory::beginHostWrite(ByteRange range) {
    const std::lock_guard lock(mutex_);
    newOnHost_.include(range);
    hostIsWriting_ = true;
    limits_.clear();
}

void BufferMemory::noteDeviceWrite(ByteRange range) {
    {
        const std::lock_guard lock(mutex_);
        newOnDevice_.include(range);
        hostIsStale_ = true;
        limits_.clear();
    }
    if (isPinned_) updateHost();  // a client reads a persistent map without asking first
}

void BufferMemory::publish() {
    const Engine::Lock lock(engine_);
    updateDevice();
}

uint64_t BufferMemory::exportAddress() {
    isExported_ = true;
    return addressOf(device());
}

void BufferMemory::pin(ByteRange range) {
    const std::lock_guard lock(mutex_);
    mapped_.include(range);
    isPinned_ = true;
}

void BufferMemory::updateDevice() {
    const std::lock_guard lock(mutex_);
    // A write that is still going on may be sent in part, and is then sent again.
    const bool isWriting = hostIsWriting_;
    ByteRange range = newOnHost_;
    range.include(mapped_);
    if (std::exchange(blank_, false)) {
        constexpr size_t kCheaperThanAnotherCall = 16 << 10;
        if (bytes_ - (range.end - range.begin) < kCheaperThanAnotherCall)
            range = {0, deviceCopy_.size()};
        else
            engine_.stream().zero(addressOf(device()), deviceCopy_.size());
    }
    if (!range.empty())
        engine_.stream().upload(addressOf(device() + range.begin), host() + range.begin, range.end - range.begin);
    if (!isWriting) newOnHost_ = {};
}

void BufferMemory::updateHost() {
    if (!hostIsStale_ && !isExported_) return;
    const Engine::Lock engineLock(engine_);
    if (isExported_) {
        endHostWrite();
        updateDevice();
    }
    const std::lock_guard lock(mutex_);
    const ByteRange range = isExported_ ? ByteRange{0, bytes_} : newOnDevice_;
    if (!range.empty()) engine_.download(host() + range.begin, device() + range.begin, range.end - range.begin);
    newOnDevice_ = {};
    hostIsStale_ = false;
}

IndexLimits BufferMemory::limitsOf(const pipeline::Indices& indices) {
    constexpr size_t kMostRemembered = 1 << 16;
    const std::lock_guard lock(mutex_);
    if (isFixed() || limits_.size() == kMostRemembered) limits_.clear();
    const auto [entry, isNew] = limits_.try_emplace({indices.data, indices.available, indices.bytes});
    if (!isNew) return entry->second;
    return entry->second = withIndexType(indices, [&]<class Index>(Index) {
               IndexLimits limits = {UINT32_MAX, 0};
               for (size_t i = 0; i < indices.available; ++i) {
                   const uint32_t index = pipeline::indexAt<Index>(indices, i);
                   limits = {std::min(limits.lowest, index), std::max(limits.highest, index)};
               }
               return limits;
           });
}

}  // namespace tessera::cuda
