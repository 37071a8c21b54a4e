// Buffers on the GPU. OpenGL hands out pointers to their contents, so each has a copy in host memory too, and what one
// side has written moves to the other when that needs it.
#pragma once

#include <atomic>
#include <map>

#include "cuda/engine.h"
#include "pipeline/recording/indices.h"
#include "pipeline/resource.h"
#include "support/zeroed_memory.h"

namespace tessera::cuda {

struct ByteRange {
    size_t begin = 0, end = 0;

    bool empty() const { return begin >= end; }
    void include(ByteRange other) {
        if (!other.empty()) *this = empty() ? other : ByteRange{std::min(begin, other.begin), std::max(end, other.end)};
    }
};

struct IndexLimits {
    uint32_t lowest, highest;
};

class Storage {
public:
    Storage(Engine& engine, size_t size);

    std::byte* host() const { return host_.data(); }
    std::byte* device() const { return device_.data(); }
    size_t writtenEnd() const { return writtenEnd_; }
    bool canMove() const { return !pinned_ && !exported_; }

    // The client writes after this, and has finished by the time that a draw uses the buffer.
    void noteHostWrite(ByteRange range);
    void noteUse() { writing_.store(false, std::memory_order_relaxed); }
    void noteDeviceWrite(ByteRange range);
    // From now on the client may write the host's copy, or other CUDA code the GPU's, at any time.
    void pin(ByteRange range);
    void markExported() { exported_ = true; }
    bool isExported() const { return exported_; }
    bool isPinned() const { return pinned_; }

    void updateDevice();  // needs a Turn
    void updateHost();

    // Of all these indices, which lie in the host's copy. It is remembered until the next write.
    IndexLimits limitsOf(const pipeline::Indices& indices);

private:
    Engine& engine_;
    size_t size_;
    ZeroedMemory host_;
    Allocation device_;

    std::mutex mutex_;
    ByteRange newOnHost_, newOnDevice_, mapped_;
    bool blank_ = true;  // the GPU's copy has never been written
    std::atomic<bool> writing_ = false, pinned_ = false, exported_ = false, hostIsStale_ = false;
    std::atomic<size_t> writtenEnd_ = 0;
    std::map<std::tuple<const std::byte*, uint32_t, uint8_t>, IndexLimits> limits_;
};

// Recorded draws keep the storage that they saw, so that a write can move the buffer on to a copy and not wait.
class Buffer final : public pipeline::Buffer {
public:
    Buffer(Engine& engine, size_t size);

    static Buffer& of(pipeline::Buffer& buffer) { return static_cast<Buffer&>(buffer); }

    Storage& storage() const { return *current_.load(std::memory_order_acquire); }
    std::shared_ptr<Storage> share() const;
    void moveToCopy(Engine& engine);

private:
    mutable std::mutex mutex_;  // contexts on other threads may be recording draws
    std::shared_ptr<Storage> storage_;
    std::atomic<Storage*> current_;
};

class Counter final : public pipeline::Counter {
public:
    explicit Counter(Engine& engine) : value_(engine, sizeof(uint64_t), true) {}

    static uint64_t* addressOf(pipeline::Counter* counter) {
        return counter != nullptr ? static_cast<Counter*>(counter)->value_.data<uint64_t>() : nullptr;
    }

private:
    Allocation value_;
};

}  // namespace tessera::cuda
