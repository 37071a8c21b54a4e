#include "pipeline/commands/transients.h"

namespace tessera::pipeline {

Transient Transients::allocate(size_t bytes) {
    bytes = std::max((bytes + 15) & ~size_t{15}, size_t{16});
    if (bytesForNextDraw_ == 0) ++draw_;
    if (blocks_.empty() || blocks_.back().isFree(draw_) || bytes > blocks_.back().buffer->size() - offset_)
        takeBlock(bytes);
    Block& block = blocks_.back();
    block.lastDraw = draw_;
    bytesForNextDraw_ += bytes;
    const size_t offset = std::exchange(offset_, offset_ + bytes);
    BufferMemory& memory = *block.buffer->memory();
    memory.beginHostWrite({offset, offset + bytes});
    return {block.buffer.get(), offset, memory.host() + offset};
}

// The latest of the free blocks is the likeliest to be in the cache.
void Transients::takeBlock(size_t bytes) {
    constexpr size_t kUsualSize = 256 << 10, kLargestKept = 16 << 20;
    const auto isTooLarge = [&](const Block& block) {
        return block.isFree(draw_) && block.buffer->size() > kLargestKept;
    };
    const auto suits = [&](const Block& block) { return block.isFree(draw_) && block.buffer->size() >= bytes; };
    offset_ = blocks_.empty() ? 0 : blocks_.back().buffer->size();  // in case of a throw
    if (const auto found = std::find_if(blocks_.rbegin(), blocks_.rend(), suits);
        found != blocks_.rend() && !isTooLarge(*found)) {
        std::rotate(blocks_.rbegin(), found, found + 1);
    } else {
        const std::shared_ptr<Buffer> buffer = device_.createBuffer(std::max(bytes, kUsualSize));
        buffer->memory()->touchUpTo(buffer->size());
        blocks_.push_back({buffer, draw_});
        std::erase_if(blocks_, [&](const Block& block) { return block.isFree(draw_); });
    }
    offset_ = 0;
}

}  // namespace tessera::pipeline
