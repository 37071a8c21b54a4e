// Memory for the client arrays and indices of a queue's draws. Blocks are filled in order, and used again once no
// command needs them.
#pragma once

#include "pipeline/commands/queue.h"

namespace tessera::pipeline {

class Transients {
public:
    explicit Transients(Device& device) : device_(device) {}

    Transient allocate(size_t bytes);
    // Returns the bytes that were allocated for it.
    size_t noteDraw() { return std::exchange(bytesForNextDraw_, 0); }

private:
    struct Block {
        std::shared_ptr<Buffer> buffer;
        uint64_t lastDraw;  // that it was allocated for

        bool isFree(uint64_t draw) const { return lastDraw != draw && !buffer->memory()->isInUse(); }
    };

    void takeBlock(size_t bytes);

    Device& device_;
    std::vector<Block> blocks_;  // the last is being filled
    size_t offset_ = 0, bytesForNextDraw_ = 0;
    uint64_t draw_ = 0;
};

}  // namespace tessera::pipeline
