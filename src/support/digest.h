// 128-bit hashes, which stand for what they were made from: keys need not be kept or compared.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace tessera {

using Digest = std::array<uint64_t, 2>;

struct DigestHash {
    size_t operator()(const Digest& digest) const { return digest[0]; }
};

// Takes only values without padding, whose bytes are equal whenever they are.
class Digester {
public:
    template <class T>
    requires std::has_unique_object_representations_v<T> Digester& add(const T& value) {
        return addBytes(&value, sizeof value);
    }

    template <class T>
    requires std::has_unique_object_representations_v<T> Digester& addAll(const std::vector<T>& values) {
        return add(values.size()).addBytes(values.data(), values.size() * sizeof(T));
    }

    Digest finish() const;

private:
    Digester& addBytes(const void* bytes, size_t count);

    std::array<std::byte, 1024> pending_;
    size_t size_ = 0;
};

}  // namespace tessera
