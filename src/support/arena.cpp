#include "support/arena.h"

namespace tessera {

void Arena::reset() {
    oversized_.clear();
    next_ = end_ = nullptr;
    blocksInUse_ = bytesInUse_ = 0;
}

std::byte* Arena::allocateInNewBlock(size_t bytes) {
    if (bytes > kBlockSize) {
        oversized_.push_back(std::make_unique_for_overwrite<std::byte[]>(bytes));
        bytesInUse_ += bytes;
        return oversized_.back().get();
    }
    if (blocksInUse_ == blocks_.size()) blocks_.push_back(std::make_unique_for_overwrite<std::byte[]>(kBlockSize));
    std::byte* block = blocks_[blocksInUse_++].get();
    bytesInUse_ += kBlockSize;
    next_ = block + bytes;
    end_ = block + kBlockSize;
    return block;
}

}  // namespace tessera
