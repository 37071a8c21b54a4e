// Memory for the client arrays and indices of a queue's draws.
#pragma once

#include "pipeline/device.h"

namespace tessera::pipeline {

class Transients {
public:
    Transients(Device& device, Queue& queue) : device_(device), queue_(queue) {}

    void noteDraw() { drewSinceAllocation_ = true; }
    // The pass should then run before the next allocation.
    bool isOverBudget() const { return drewSinceAllocation_ && bytes_ > kBudget; }
    // `inUse`: recorded draws still need earlier allocations.
    Transient allocate(size_t bytes, bool inUse);

private:
    static constexpr size_t kBlockSize = 256 << 10, kBudget = 4 << 20;

    Device& device_;
    Queue& queue_;
    // Filled in order, and used again from the first once no draw needs them.
    std::vector<std::shared_ptr<Buffer>> blocks_;
    size_t current_ = 0, offset_ = 0, bytes_ = 0;
    bool drewSinceAllocation_ = false;
};

}  // namespace tessera::pipeline
