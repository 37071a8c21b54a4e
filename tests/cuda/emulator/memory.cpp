// Allocations. An address holds its allocation's number, so a stray access never lands in a neighbour.
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "cuda/emulator/machine.h"

namespace tessera::emulator {
namespace {

constexpr unsigned kOffsetBits = 36;
constexpr std::align_val_t kAlignment{256};

struct Heap {
    std::mutex mutex;
    std::map<Address, std::span<std::byte>, std::greater<>> blocks;
    size_t inUse = 0;
    Address numbers = 0;
};

Heap& heap() {
    static auto* const kHeap = new Heap;
    return *kHeap;
}

std::span<std::byte> garbage(size_t bytes) {
    auto* const memory = static_cast<std::byte*>(operator new(bytes, kAlignment));
    std::fill_n(memory, bytes, std::byte{0xcd});
    return {memory, bytes};
}

}  // namespace

size_t memoryLimit() {
    const char* const mebibytes = std::getenv("TESSERA_EMULATOR_MEMORY");
    return (mebibytes != nullptr ? std::strtoull(mebibytes, nullptr, 10) : 512) << 20;
}

size_t memoryInUse() {
    const std::lock_guard lock(heap().mutex);
    return heap().inUse;
}

Address allocate(size_t bytes) {
    const std::lock_guard lock(heap().mutex);
    if (bytes > memoryLimit() || heap().inUse + bytes > memoryLimit()) return 0;
    heap().inUse += bytes;
    return heap().blocks.emplace(kGlobalWindow + (++heap().numbers << kOffsetBits), garbage(bytes)).first->first;
}

std::byte* allocatePinned(size_t bytes) {
    if (bytes >> 31 != 0) return nullptr;
    const std::span<std::byte> block = garbage(bytes);
    const std::lock_guard lock(heap().mutex);
    heap().blocks.emplace(reinterpret_cast<Address>(block.data()), block);
    return block.data();
}

bool release(Address address) {
    const std::lock_guard lock(heap().mutex);
    const auto block = heap().blocks.extract(address);
    if (!block) return false;
    if (address >= kGlobalWindow) heap().inUse -= block.mapped().size();
    operator delete(block.mapped().data(), kAlignment);
    return true;
}

void lend(std::span<std::byte> hostMemory) {
    const std::lock_guard lock(heap().mutex);
    heap().blocks.emplace(reinterpret_cast<Address>(hostMemory.data()), hostMemory);
}

void takeBack(void* hostMemory) {
    const std::lock_guard lock(heap().mutex);
    heap().blocks.erase(reinterpret_cast<Address>(hostMemory));
}

Address reserveAddress() {
    const std::lock_guard lock(heap().mutex);
    return kGlobalWindow + (++heap().numbers << kOffsetBits);
}

bool mapFile(Address address, size_t bytes, int file) {
    void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    const std::lock_guard lock(heap().mutex);
    return memory != MAP_FAILED &&
           heap().blocks.emplace(address, std::span(static_cast<std::byte*>(memory), bytes)).second;
}

void unmapFile(Address address) {
    const std::lock_guard lock(heap().mutex);
    if (const auto block = heap().blocks.extract(address)) munmap(block.mapped().data(), block.mapped().size());
}

Extent extentAt(Address address) {
    const std::lock_guard lock(heap().mutex);
    const auto block = heap().blocks.lower_bound(address);
    if (block == heap().blocks.end() || (address - block->first) >> kOffsetBits != 0) return {};
    if (address < kGlobalWindow && address - block->first >= block->second.size()) return {};
    return {block->first, block->second};
}

}  // namespace tessera::emulator
