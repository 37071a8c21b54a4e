#include "cpu/buffer.h"

#include <cstring>
#include <new>

namespace tessera::cpu {
namespace {

// Generated code addresses a buffer with 31 bits.
constexpr size_t kLargestBuffer = (size_t{1} << 31) - 2 * Buffer::kReadablePadding;

std::shared_ptr<ZeroedMemory> allocate(size_t size) {
    if (size > kLargestBuffer) throw std::bad_alloc();
    return std::make_shared<ZeroedMemory>(size + Buffer::kReadablePadding);
}

}  // namespace

Buffer::Buffer(size_t size) : pipeline::Buffer(size), storage_(allocate(size)), data_(storage_->data()) {}

std::shared_ptr<ZeroedMemory> Buffer::storage() const {
    const std::lock_guard lock(mutex_);
    return storage_;
}

void Buffer::moveToCopy() {
    std::shared_ptr<ZeroedMemory> copy = allocate(size());
    const std::lock_guard lock(mutex_);
    std::memcpy(copy->data(), data(), std::min<size_t>(writtenEnd_, size()));
    data_ = copy->data();
    storage_ = std::move(copy);
}

}  // namespace tessera::cpu
