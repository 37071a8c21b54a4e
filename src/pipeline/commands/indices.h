// A draw's indices, and how the host reads them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace tessera::pipeline {

// Indices past `available` read as zero.
struct Indices {
    const std::byte* data = nullptr;
    uint32_t available = 0;
    uint8_t bytes = 0;  // none if 0

    bool operator==(const Indices&) const = default;
};

template <class Index>
uint32_t indexAt(const Indices& indices, size_t position) {
    Index index = 0;
    std::memcpy(&index, indices.data + position * sizeof index, sizeof index);
    return index;
}

// Calls `use` with a value of the indices' type.
template <class Use>
auto withIndexType(const Indices& indices, const Use& use) {
    return indices.bytes == 4 ? use(uint32_t{}) : indices.bytes == 2 ? use(uint16_t{}) : use(uint8_t{});
}

// The position of the first restart index in [begin, count), or count.
uint32_t findRestart(const Indices& indices, uint32_t restartIndex, uint32_t begin, uint32_t count);

}  // namespace tessera::pipeline
