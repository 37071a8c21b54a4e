// Buffers and counters in host memory.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>

#include "pipeline/resource.h"
#include "support/zeroed_memory.h"

namespace tessera::cpu {

// Recorded draws keep the storage that they saw, so that a write can move the buffer on to a copy and not wait.
class Buffer final : public pipeline::Buffer {
public:
    // Vertex and texel fetches read whole vectors.
    static constexpr size_t kReadablePadding = 32;

    explicit Buffer(size_t size);

    static Buffer& of(pipeline::Buffer& buffer) { return static_cast<Buffer&>(buffer); }

    std::byte* data() const { return data_.load(std::memory_order_relaxed); }
    std::shared_ptr<ZeroedMemory> storage() const;

    // Programs append to a buffer between draws, and those cannot depend on what had never been written.
    bool isUnwrittenFrom(size_t offset) const { return offset >= writtenEnd_; }
    void noteWriteUpTo(size_t end) { writtenEnd_ = std::max<size_t>(writtenEnd_, end); }

    bool isPinned() const { return pinned_; }
    void pin() { pinned_ = true; }
    void moveToCopy();

private:
    mutable std::mutex mutex_;  // contexts on other threads may be recording draws
    std::shared_ptr<ZeroedMemory> storage_;
    std::atomic<std::byte*> data_;
    std::atomic<size_t> writtenEnd_ = 0;
    std::atomic<bool> pinned_ = false;
};

class Counter final : public pipeline::Counter {
public:
    static Counter* of(pipeline::Counter* counter) { return static_cast<Counter*>(counter); }

    void add(uint64_t amount) { value_.fetch_add(amount, std::memory_order_relaxed); }
    uint64_t value() const { return value_.load(std::memory_order_relaxed); }

private:
    std::atomic<uint64_t> value_ = 0;
};

}  // namespace tessera::cpu
