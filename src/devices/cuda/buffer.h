// Buffers and counters. A buffer has a copy on the host too, where the planner reads indices.
#pragma once

#include <map>
#include <span>
#include <tuple>

#include "devices/cuda/runtime/engine.h"
#include "devices/cuda/runtime/shared_memory.h"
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

    // Before the GPU reads or writes it. Returns the point in the stream from which it has its present contents.
    Ticket prepare();
    // The bytes lie inside the buffer.
    void write(size_t offset, std::span<const std::byte> bytes);
    void noteDeviceWrite(ByteRange range);
    void updateHost() override;

    // Moves it to memory that the client can map, and use at any time. Returns the size of that.
    size_t exportTo(FileDescriptor& exported);

    // Of all these indices, which lie in the host's copy. It is remembered until the next write.
    IndexLimits limitsOf(const pipeline::Indices& indices);

private:
    Engine& engine_;
    ZeroedMemory hostCopy_;
    Allocation deviceCopy_;
    std::shared_ptr<SharedMemory> exported_;

    ByteRange newOnDevice_;
    bool isBlank_ = true;  // the GPU's copy has never been written
    Ticket lastWrite_ = 0;
    std::map<std::tuple<const std::byte*, uint32_t, uint8_t>, IndexLimits> limits_;
};

class Counter final : public pipeline::Counter {
public:
    explicit Counter(Engine& engine) : value_(engine.allocate(sizeof(uint64_t), true)) {}

    static uint64_t* addressOf(pipeline::Counter* counter) {
        return counter != nullptr ? static_cast<Counter*>(counter)->value_.data<uint64_t>() : nullptr;
    }

private:
    Allocation value_;
};

}  // namespace tessera::cuda
