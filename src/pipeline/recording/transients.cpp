#include "pipeline/recording/transients.h"

#include <utility>

namespace tessera::pipeline {

Transient Transients::allocate(size_t bytes, bool inUse) {
    if (std::exchange(drewSinceAllocation_, false) && !inUse) {
        current_ = offset_ = bytes_ = 0;
        std::erase_if(blocks_, [](const auto& block) { return block->size() > 4 * kBudget; });
    }
    bytes = (bytes + 15) & ~size_t{15};
    if (offset_ != 0 && bytes > blocks_[current_]->size() - offset_) {
        ++current_;
        offset_ = 0;
    }
    if (current_ == blocks_.size()) blocks_.push_back(device_.createBuffer(std::max(bytes, kBlockSize)));
    std::shared_ptr<Buffer>& block = blocks_[current_];
    if (bytes > block->size()) block = device_.createBuffer(bytes);
    const size_t offset = std::exchange(offset_, offset_ + bytes);
    bytes_ += bytes;
    return {block.get(), offset, queue_.access(*block, offset, bytes, Access::Unsynchronized)};
}

}  // namespace tessera::pipeline
