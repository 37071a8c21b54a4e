// Buffers and counters in host memory.
#pragma once

#include <atomic>

#include "pipeline/resources/buffer.h"
#include "support/zeroed_memory.h"

namespace tessera::cpu {

class BufferMemory final : public pipeline::BufferMemory {
public:
    explicit BufferMemory(size_t size) : storage_(size + kReadablePadding) {
        bytes_ = size;
        host_ = device_ = storage_.data();
        noteWrite();
    }

    // It rises with every write, past that of all other buffers. What is derived from the contents rests on it.
    uint64_t version() const { return version_.load(std::memory_order_relaxed); }
    void noteWrite() {
        version_.store(++latestVersion_, std::memory_order_relaxed);
        passes_.store(0, std::memory_order_relaxed);
    }
    // Whether an earlier pass has read the same contents. Those of a buffer that streams are read by one.
    bool isLasting() const { return passes_.load(std::memory_order_relaxed) > 1; }
    void notePass() {
        if (!isLasting()) passes_.fetch_add(1, std::memory_order_relaxed);
    }
    void beginHostWrite(pipeline::ByteRange /*range*/) override { noteWrite(); }

private:
    // Vertex and texel fetches read whole vectors.
    static constexpr size_t kReadablePadding = 32;

    static inline constinit std::atomic<uint64_t> latestVersion_ = 0;

    ZeroedMemory storage_;
    std::atomic<uint64_t> version_;
    std::atomic<uint32_t> passes_;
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
