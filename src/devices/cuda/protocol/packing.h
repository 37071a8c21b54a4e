// Values in the body of a message: one after another, without padding between them.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <vector>

namespace tessera::cuda::protocol {

// The other side has broken the protocol. The message says how.
class Violation : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

inline void expect(bool holds, const char* otherwise) {
    if (!holds) [[unlikely]]
        throw Violation(otherwise);
}

template <class T>
std::span<const std::byte> bytesOf(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    return std::as_bytes(std::span(&value, 1));
}

class Packer {
public:
    void clear() { size_ = 0; }
    std::span<const std::byte> bytes() const { return {memory_.data(), size_}; }

    // These return where it lies.
    size_t putBytes(std::span<const std::byte> bytes) {
        if (bytes.size() > memory_.size() - size_) memory_.resize(2 * (size_ + bytes.size()));
        if (!bytes.empty()) std::memcpy(&memory_[size_], bytes.data(), bytes.size());
        size_ += bytes.size();
        return size_ - bytes.size();
    }
    template <class T>
    size_t put(const T& value) {
        return putBytes(bytesOf(value));
    }

    template <class T>
    void replace(size_t place, const T& value) {
        std::memcpy(&memory_[place], &value, sizeof value);
    }
    void cutAt(size_t place) { size_ = place; }

private:
    std::vector<std::byte> memory_;
    size_t size_ = 0;
};

// The bools and enumerations in what it gives may hold any byte.
class Unpacker {
public:
    explicit Unpacker(std::span<const std::byte> bytes) : rest_(bytes) {}

    bool isAtEnd() const { return rest_.empty(); }
    std::span<const std::byte> takeRest() { return takeBytes(rest_.size()); }

    std::span<const std::byte> takeBytes(size_t count) {
        expect(count <= rest_.size(), "a message ends early");
        const std::span<const std::byte> taken = rest_.first(count);
        rest_ = rest_.subspan(count);
        return taken;
    }
    template <class T>
    void take(T& value) {
        static_assert(std::is_trivially_copyable_v<T>);
        std::memcpy(static_cast<void*>(&value), takeBytes(sizeof value).data(), sizeof value);
    }
    template <class T>
    T take() {
        T value;
        take(value);
        return value;
    }
    template <class T>
    void takeAll(std::vector<T>& values, uint32_t count) {
        const std::span<const std::byte> bytes = takeBytes(size_t{count} * sizeof(T));
        values.resize(count);
        if (count != 0) std::memcpy(static_cast<void*>(values.data()), bytes.data(), bytes.size());
    }

private:
    std::span<const std::byte> rest_;
};

}  // namespace tessera::cuda::protocol
