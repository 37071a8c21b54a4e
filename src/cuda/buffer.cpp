#include "cuda/buffer.h"

#include <cstring>

namespace tessera::cuda {
namespace {

// Fetches read whole words, and groups of them, past the last byte.
constexpr size_t kReadablePadding = 64;

size_t padded(size_t size) {
    // Generated code addresses a buffer with 31 bits.
    if (size > (size_t{1} << 31) - 2 * kReadablePadding) throw std::bad_alloc();
    return size + kReadablePadding;
}

}  // namespace

Storage::Storage(Engine& engine, size_t size)
    : engine_(engine), size_(size), host_(padded(size)), device_(engine, padded(size)) {}

void Storage::noteHostWrite(ByteRange range) {
    const std::lock_guard lock(mutex_);
    newOnHost_.include(range);
    writtenEnd_ = std::max<size_t>(writtenEnd_, range.end);
    writing_ = true;
    limits_.clear();
}

void Storage::noteDeviceWrite(ByteRange range) {
    const std::lock_guard lock(mutex_);
    newOnDevice_.include(range);
    writtenEnd_ = std::max<size_t>(writtenEnd_, range.end);
    hostIsStale_ = true;
    limits_.clear();
}

void Storage::pin(ByteRange range) {
    const std::lock_guard lock(mutex_);
    mapped_.include(range);
    pinned_ = true;
}

void Storage::updateDevice() {
    const std::lock_guard lock(mutex_);
    ByteRange range = newOnHost_;
    range.include(mapped_);
    if (std::exchange(blank_, false)) {
        constexpr size_t kCheaperThanAnotherCall = 16 << 10;
        if (size_ - (range.end - range.begin) < kCheaperThanAnotherCall)
            range = {0, device_.size()};
        else
            engine_.stream().zero(addressOf(device()), device_.size());
    }
    if (!range.empty())
        engine_.stream().upload(addressOf(device() + range.begin), host() + range.begin, range.end - range.begin);
    if (!writing_) newOnHost_ = {};
}

void Storage::updateHost() {
    if (!hostIsStale_ && !exported_) return;
    const Engine::Turn turn(engine_);
    if (exported_) {
        noteUse();
        updateDevice();
    }
    const std::lock_guard lock(mutex_);
    const ByteRange range = exported_ ? ByteRange{0, size_} : newOnDevice_;
    if (!range.empty()) engine_.download(host() + range.begin, device() + range.begin, range.end - range.begin);
    newOnDevice_ = {};
    hostIsStale_ = false;
}

IndexLimits Storage::limitsOf(const pipeline::Indices& indices) {
    constexpr size_t kMostRemembered = 1 << 16;
    const std::lock_guard lock(mutex_);
    if (!canMove() || limits_.size() == kMostRemembered) limits_.clear();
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

Buffer::Buffer(Engine& engine, size_t size)
    : pipeline::Buffer(size), storage_(std::make_shared<Storage>(engine, size)), current_(storage_.get()) {}

std::shared_ptr<Storage> Buffer::share() const {
    const std::lock_guard lock(mutex_);
    return storage_;
}

void Buffer::moveToCopy(Engine& engine) {
    auto copy = std::make_shared<Storage>(engine, size());
    std::memcpy(copy->host(), storage().host(), storage().writtenEnd());
    copy->noteHostWrite({0, storage().writtenEnd()});
    const std::lock_guard lock(mutex_);
    current_ = copy.get();
    storage_.swap(copy);
}

}  // namespace tessera::cuda
