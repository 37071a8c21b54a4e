#include "failing_allocator.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

std::atomic<int> remaining = 0;

void* allocate(size_t size, size_t alignment) {
    constexpr size_t kLargest = 256 << 20;
    void* memory = nullptr;
    const bool fails = size > kLargest || (remaining > 0 && --remaining == 0);
    if (fails || posix_memalign(&memory, std::max(alignment, alignof(std::max_align_t)), size) != 0)
        throw std::bad_alloc();
    return memory;
}

}  // namespace

void tessera::fuzz::failAllocation(int countdown) { remaining = countdown; }

// All the forms for single objects, since a sanitizer's own would not pair with ours.
void* operator new(size_t size) { return allocate(size, 1); }
void* operator new(size_t size, std::align_val_t alignment) { return allocate(size, static_cast<size_t>(alignment)); }
void* operator new(size_t size, const std::nothrow_t&) noexcept { return std::malloc(size); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, size_t, std::align_val_t) noexcept { std::free(memory); }
