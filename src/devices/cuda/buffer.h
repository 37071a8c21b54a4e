// Buffers and counters. A buffer has a copy on the host and one on the GPU, and knows which bytes of each are newer.
#pragma once

#include <map>
#include <mutex>
#include <tuple>

#include "devices/cuda/runtime/engine.h"
#include "pipeline/commands/indices.h"
#include "pipeline/resources/buffer.h"
#include "support/zeroed_memory.h"

namespace tessera::cuda {

using pipeline::ByteRange;

struct IndexLimits {
    uint32_t lowest, highest;
};

class BufferMemory final : public pipeline::BufferMemory {
public:
    BufferMemory(Engine& engine, size_t size);

    static BufferMemory& of(pipeline::BufferMemory& memory) { return static_cast<BufferMemory&>(memory); }

    void updateHost() override;
    void beginHostWrite(ByteRange range) override;
    void pin(ByteRange range) override;
    void publish() override;
    uint64_t exportAddress() override;

    // These two need the engine's lock.
    void updateDevice();
    void noteDeviceWrite(ByteRange range);

    // Of all these indices, which lie in the host's copy. It is remembered until the next write.
    IndexLimits limitsOf(const pipeline::Indices& indices);

private:
    Engine& engine_;
    ZeroedMemory hostCopy_;
    Allocation deviceCopy_;

    std::mutex mutex_;
    ByteRange newOnHost_, newOnDevice_, mapped_;
    bool blank_ = true;  // the GPU's copy has never been written
    std::atomic<bool> hostIsStale_ = false;
    std::map<std::tuple<const std::byte*, uint32_t, uint8_t>, IndexLimits> limits_;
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
