// A buffer is a name for memory. Commands keep the memory that they saw, so a write can move the buffer on to a copy
// and need not wait for them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "pipeline/resources/storage.h"

namespace tessera::pipeline {

struct ByteRange {
    size_t begin = 0, end = 0;

    bool empty() const { return begin >= end; }
    void include(ByteRange other) {
        if (!other.empty()) *this = empty() ? other : ByteRange{std::min(begin, other.begin), std::max(end, other.end)};
    }
};

// It starts as zeros, is aligned to 64 bytes, and has readable bytes past its end. A device whose shaders cannot read
// the host's memory keeps two copies, and the virtual functions keep those alike.
class BufferMemory : public Storage {
public:
    std::byte* host() const { return host_; }
    std::byte* device() const { return device_; }

    // No command has read or written the bytes from here on, and neither has the host. So they are zeros, and a program
    // can append to a buffer between draws without disturbing those.
    size_t touchedEnd() const { return touchedEnd_; }
    void touchUpTo(size_t end) { touchedEnd_ = std::max(touchedEnd_, end); }

    // Somebody outside the driver has its address.
    bool isFixed() const { return isPinned_ || isExported_; }
    bool isExported() const { return isExported_; }

    // Before the host reads or writes.
    virtual void updateHost() {}
    // The host writes after this, and has finished by the next endHostWrite().
    virtual void beginHostWrite(ByteRange) {}
    void endHostWrite() { hostIsWriting_.store(false, std::memory_order_release); }
    // From now on the host may read and write this range at any time.
    virtual void pin(ByteRange) { isPinned_ = true; }
    // Lets other code on a GPU see what the host has written, once the device has finished.
    virtual void publish() {}
    // From now on that code may use it at any time. Returns its address there, or zero on other devices.
    virtual uint64_t exportAddress() { return 0; }

protected:
    std::byte *host_ = nullptr, *device_ = nullptr;
    std::atomic<bool> hostIsWriting_ = false, isPinned_ = false, isExported_ = false;

private:
    size_t touchedEnd_ = 0;
};

// Queues on different threads take turns with it.
class Buffer final : public Resource {
public:
    // Of as much of the memory as it has, up to `size`.
    explicit Buffer(std::shared_ptr<BufferMemory> memory, size_t size = SIZE_MAX)
        : size_(std::min(size, memory->bytes())), memory_(std::move(memory)) {}

    size_t size() const { return size_; }
    // The part of the range that exists, as its offset and size.
    std::pair<size_t, size_t> intersect(size_t offset, size_t count) const {
        offset = std::min(offset, size());
        return {offset, std::min(count, size() - offset)};
    }

    const std::shared_ptr<BufferMemory>& memory() const { return memory_; }
    void moveTo(std::shared_ptr<BufferMemory> memory) { memory_ = std::move(memory); }

private:
    size_t size_;
    std::shared_ptr<BufferMemory> memory_;
};

// What does not lie inside the buffer is never touched.
struct BufferRange {
    Buffer* buffer = nullptr;
    size_t offset = 0, size = 0;
};

}  // namespace tessera::pipeline
