// Memory on a GPU that two processes map. It lasts until both have let go, even if one of them dies.
#pragma once

#include "devices/cuda/runtime/driver.h"
#include "support/file_descriptor.h"

namespace tessera::cuda {

class SharedMemory {
public:
    // At least this much, not zeroed. `exported` is for the other process.
    SharedMemory(const Gpu& gpu, size_t bytes, FileDescriptor& exported);
    // `bytes` is the size() that it has there.
    SharedMemory(const Gpu& gpu, const FileDescriptor& exported, size_t bytes);
    ~SharedMemory();
    SharedMemory(const SharedMemory&) = delete;
    SharedMemory& operator=(const SharedMemory&) = delete;

    Address address() const { return address_; }
    size_t size() const { return size_; }

private:
    void map(PhysicalHandle memory);
    void unmap() const;

    const Gpu& gpu_;
    Address address_ = 0;
    size_t size_;
};

}  // namespace tessera::cuda
