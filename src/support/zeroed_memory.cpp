#include "support/zeroed_memory.h"

#include <sys/mman.h>

#include <cstring>
#include <new>

namespace tessera {
namespace {

constexpr std::align_val_t kCacheLine{64};
constexpr size_t kSmallestMapping = 1 << 20;

}  // namespace

ZeroedMemory::ZeroedMemory(size_t size) : size_(size) {
    if (size < kSmallestMapping) {
        data_ = static_cast<std::byte*>(std::memset(::operator new(size, kCacheLine), 0, size));
        return;
    }
    void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    // With small pages, every row of a tile would need a TLB entry of its own.
    madvise(mapping, size, MADV_HUGEPAGE);
    data_ = static_cast<std::byte*>(mapping);
}

ZeroedMemory::~ZeroedMemory() {
    if (size_ < kSmallestMapping)
        ::operator delete(data_, kCacheLine);
    else
        munmap(data_, size_);
}

}  // namespace tessera
