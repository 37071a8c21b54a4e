// Buffers and counters, as a client knows them. Each belongs to one connection, and is made there when first needed.
#pragma once

#include "devices/cuda/client/connection.h"
#include "devices/cuda/runtime/shared_memory.h"
#include "support/zeroed_memory.h"

namespace tessera::cuda::client {

using pipeline::ByteRange;

// It has a copy here and one in the server, and knows which bytes of each are newer.
class BufferMemory final : public pipeline::BufferMemory {
public:
    BufferMemory(std::shared_ptr<Connection> connection, size_t size);
    ~BufferMemory() override;

    static BufferMemory& of(pipeline::BufferMemory& memory) { return static_cast<BufferMemory&>(memory); }
    static Handle handleOf(const pipeline::Buffer* buffer) {
        return buffer != nullptr ? of(*buffer->memory()).handle_ : 0;
    }

    void updateHost() override;
    void beginHostWrite(ByteRange range) override;
    void pin(ByteRange range) override;
    void publish() override { updateDevice(); }
    uint64_t exportAddress() override;

    // Before each request that uses it. Returns the handle.
    Handle updateDevice();
    // After each that writes it.
    void noteDeviceWrite(ByteRange range);

private:
    const std::shared_ptr<Connection> connection_;
    const Handle handle_ = newHandle();
    ZeroedMemory hostCopy_;

    std::mutex mutex_;
    bool isMade_ = false;
    ByteRange newOnHost_, newOnDevice_, mapped_;
    std::atomic<bool> hostIsStale_ = false;
    FileDescriptor exportedFile_;  // until it is mapped
    uint64_t exportedBytes_ = 0;
    std::unique_ptr<SharedMemory> exported_;
};

class Counter final : public pipeline::Counter {
public:
    explicit Counter(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}
    ~Counter() override { connection_->destroy(handle_, 0); }

    static Counter& of(const pipeline::Storage& counter) {
        return static_cast<Counter&>(const_cast<pipeline::Storage&>(counter));
    }
    static Handle handleOf(const pipeline::Counter* counter) { return counter != nullptr ? of(*counter).handle_ : 0; }

    // Before each request that uses it. Returns the handle.
    Handle make() {
        const std::lock_guard lock(mutex_);
        if (!std::exchange(isMade_, true)) connection_->send(protocol::CreateCounter{handle_});
        return handle_;
    }

private:
    const std::shared_ptr<Connection> connection_;
    const Handle handle_ = newHandle();
    std::mutex mutex_;
    bool isMade_ = false;
};

}  // namespace tessera::cuda::client
