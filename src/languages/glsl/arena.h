// Memory for trees and tables that are freed all at once.
#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>

namespace tessera::glsl {

class Arena {
public:
    template <class T>
    T* make(const T& value) {
        return new (allocate<T>(1)) T(value);
    }

    template <class Range, class T = typename Range::value_type>
    std::span<T> copy(const Range& range) {
        T* first = allocate<T>(range.size());
        std::uninitialized_copy(range.begin(), range.end(), first);
        return {first, range.size()};
    }

    std::string_view copyText(std::string_view text) { return {copy(text).data(), text.size()}; }
    std::pmr::memory_resource* resource() { return &memory_; }

private:
    template <class T>
    T* allocate(size_t count) {
        static_assert(std::is_trivially_destructible_v<T>);
        return static_cast<T*>(memory_.allocate(count * sizeof(T), alignof(T)));
    }

    static constexpr size_t kFirstBlockBytes = 8192;
    std::pmr::monotonic_buffer_resource memory_{kFirstBlockBytes};
};

}  // namespace tessera::glsl
