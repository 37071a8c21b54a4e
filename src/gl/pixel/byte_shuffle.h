// Rearranges the bytes of each pixel in a row, as many pixels at a time as fit in a vector.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tessera::gl {

class ByteShuffle {
public:
    static constexpr size_t kVectorBytes = 16;

    ByteShuffle() = default;
    // Pixels are no larger than a vector. Every byte of the destination starts as the constant zero.
    ByteShuffle(size_t fromBytes, size_t toBytes);

    void move(size_t from, size_t to);
    void fill(uint8_t constant, size_t to);

    void apply(const std::byte* from, std::byte* to, size_t count) const;

private:
    static constexpr uint8_t kNoSource = 0x80;  // for which both processors' instructions give zero
    using Vector = std::array<uint8_t, kVectorBytes>;

    size_t applyToVectors(const std::byte* from, std::byte* to, size_t count) const;

    size_t fromBytes_ = 0, toBytes_ = 0, pixelsPerVector_ = 0;
    Vector sources_ = {}, constants_ = {};
};

}  // namespace tessera::gl
