// Memory that commands read and write, and the order that this puts them in.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

namespace tessera {
class Task;
}

namespace tessera::pipeline {

// What pending work keeps alive. Always owned by a shared_ptr.
class Resource : public std::enable_shared_from_this<Resource> {
public:
    virtual ~Resource() = default;
};

class Storage : public Resource {
public:
    // Whether a command of any queue has it, submitted or not, and has not finished.
    bool isInUse() const { return commands_.load(std::memory_order_acquire) != 0; }
    size_t bytes() const { return bytes_; }

protected:
    size_t bytes_ = 0;

private:
    friend class Command;
    friend class Hazards;

    std::atomic<uint32_t> commands_ = 0;
    std::atomic<bool> hasBeenUsed_ = false;
    // Among the submitted commands. Hazards' lock guards them.
    std::shared_ptr<Task> lastWriter_;
    std::vector<std::shared_ptr<Task>> readersSince_;
};

// A number that draws add to. It starts at zero.
class Counter : public Storage {};

}  // namespace tessera::pipeline
