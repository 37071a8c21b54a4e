#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <vector>

namespace tessera {

// Memory that is handed out in order and taken back all at once. Addresses are stable, and aligned to 16 bytes.
class Arena {
public:
    std::byte* allocate(size_t bytes) {
        bytes = (bytes + kAlignment - 1) & ~(kAlignment - 1);
        if (bytes > static_cast<size_t>(end_ - next_)) return allocateInNewBlock(bytes);
        std::byte* memory = next_;
        next_ += bytes;
        return memory;
    }

    // Returns the last `bytes`, a multiple of 16, of the allocation that ends at `end`, if that was the latest.
    void giveBack(const std::byte* end, size_t bytes) {
        if (end == next_) next_ -= bytes;
    }

    // Uninitialised.
    template <class T>
    T* allocateArray(size_t count) {
        static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
        return reinterpret_cast<T*>(allocate(count * sizeof(T)));
    }

    template <class T>
    T* copy(const T& value) {
        return new (allocateArray<T>(1)) T(value);
    }

    // Counts whole blocks.
    size_t bytesInUse() const { return bytesInUse_; }
    // Keeps the blocks of the usual size for the next round.
    void reset();

private:
    static constexpr size_t kAlignment = 16, kBlockSize = 64 << 10;
    using Block = std::unique_ptr<std::byte[]>;

    std::byte* allocateInNewBlock(size_t bytes);

    std::byte *next_ = nullptr, *end_ = nullptr;
    std::vector<Block> blocks_, oversized_;
    size_t blocksInUse_ = 0, bytesInUse_ = 0;
};

}  // namespace tessera
