// Room for plain values. Unlike a vector it never fills what it gains, and a large one grows without being copied.
#pragma once

#include <cstdlib>
#include <memory>
#include <new>
#include <type_traits>

namespace tessera {

template <class T>
class GrowingArray {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    const T* data() const { return values_.get(); }
    T& operator[](size_t index) { return values_[index]; }

    void makeRoom(size_t count) {
        if (count > room_) [[unlikely]]
            grow(2 * count);
    }

private:
    struct Free {
        void operator()(T* values) const { std::free(values); }
    };

    void grow(size_t count) {
        T* const old = values_.release();
        T* const grown = static_cast<T*>(std::realloc(old, count * sizeof(T)));
        values_.reset(grown != nullptr ? grown : old);
        if (grown == nullptr) throw std::bad_alloc();
        room_ = count;
    }

    std::unique_ptr<T[], Free> values_;
    size_t room_ = 0;
};

}  // namespace tessera
