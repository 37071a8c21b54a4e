#pragma once

#include <cstddef>

namespace tessera {

// Owns bytes that start as zeros and are aligned to a cache line. Large ones cost nothing until they are touched.
class ZeroedMemory {
public:
    explicit ZeroedMemory(size_t size);  // throws std::bad_alloc
    ~ZeroedMemory();
    ZeroedMemory(const ZeroedMemory&) = delete;
    ZeroedMemory& operator=(const ZeroedMemory&) = delete;

    std::byte* data() const { return data_; }

private:
    std::byte* data_ = nullptr;
    size_t size_;
};

}  // namespace tessera
