#include "devices/cpu/tiles/marked_blocks.h"

namespace tessera::cpu {

using pipeline::PrimitiveRecord;

void MarkedBlocks::clear() {
    arena_.reset();
    runs_.clear();
    isComplete_ = true;
}

void MarkedBlocks::keep(const Draw& draw, std::span<const CoveredBlock> blocks,
                        std::span<const PrimitiveRecord> transient) {
    CoveredBlock* next = arena_.allocateArray<CoveredBlock>(blocks.size());
    runs_.push_back({&draw, {next, blocks.size()}});
    const PrimitiveRecord *previous = nullptr, *kept = nullptr;
    for (const CoveredBlock& block : blocks) {
        if (std::exchange(previous, block.record) != block.record)
            kept = block.isFrom(transient) ? arena_.copy(*block.record) : block.record;
        (*next++ = block).record = kept;
    }
    constexpr size_t kMostBytes = 4 << 20;
    isComplete_ = arena_.bytesInUse() <= kMostBytes;
}

}  // namespace tessera::cpu
