#include "devices/cuda/buffer.h"

#include <cstring>

namespace tessera::cuda {
namespace {

// Fetches read whole words, and groups of them, past the last byte.
constexpr size_t kReadablePadding = 64;

}  // namespace

BufferMemory::BufferMemory(Engine& engine, size_t size)
    : engine_(engine),
      hostCopy_(size + kReadablePadding),
      deviceCopy_(engine.allocate(size + kReadablePadding, false)) {
    bytes_ = size;
    host_ = hostCopy_.data();
    device_ = deviceCopy_.data();
    touchUpTo(size);  // the client says how much of it a draw may read
}

Ticket BufferMemory::prepare() {
    if (exported_ != nullptr) engine_.keepUntilDone(exported_);  // unmapping waits for no stream
    if (isBlank_) {
        engine_.stream().zero(addressOf(device()), bytes_ + kReadablePadding);
        lastWrite_ = engine_.currentTicket();
        isBlank_ = false;
    }
    return lastWrite_;
}

void BufferMemory::write(size_t offset, std::span<const std::byte> bytes) {
    constexpr size_t kCheaperThanAnotherCall = 16 << 10;
    if (bytes.empty()) return;
    limits_.clear();
    std::memcpy(host() + offset, bytes.data(), bytes.size());
    if (isBlank_ && bytes_ - bytes.size() < kCheaperThanAnotherCall) {
        engine_.upload(device(), host(), bytes_ + kReadablePadding);
    } else {
        prepare();
        engine_.upload(device() + offset, bytes.data(), bytes.size());
    }
    lastWrite_ = engine_.currentTicket();
    isBlank_ = false;
}

void BufferMemory::noteDeviceWrite(ByteRange range) {
    newOnDevice_.include(range);
    lastWrite_ = engine_.currentTicket();
    limits_.clear();
}

void BufferMemory::updateHost() {
    const ByteRange range = isExported_ ? ByteRange{0, bytes_} : newOnDevice_;
    if (range.empty()) return;
    std::byte* next = host() + range.begin;
    engine_.download(device() + range.begin, range.end - range.begin,
                     [&](std::span<const std::byte> part) { next = std::copy(part.begin(), part.end(), next); });
    newOnDevice_ = {};
}

// All of the new memory is cleared, since the client can read it.
size_t BufferMemory::exportTo(FileDescriptor& exported) {
    prepare();
    auto shared = std::make_shared<SharedMemory>(engine_.gpu().gpu(), bytes_ + kReadablePadding, exported);
    engine_.keepUntilDone(shared);
    engine_.stream().zero(shared->address(), shared->size());
    if (bytes_ != 0) engine_.stream().copy(shared->address(), addressOf(device()), bytes_);
    engine_.finish();
    exported_ = std::move(shared);
    device_ = pointerTo(exported_->address());
    deviceCopy_ = {};
    isExported_ = true;
    return exported_->size();
}

IndexLimits BufferMemory::limitsOf(const pipeline::Indices& indices) {
    constexpr size_t kMostRemembered = 1 << 16;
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
