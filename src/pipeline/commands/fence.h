// A point in a queue. It is done once all earlier commands are, on the device too.
#pragma once

#include "pipeline/commands/command.h"
#include "pipeline/device.h"

namespace tessera::pipeline {

// APIs give the longest time that there is for "no limit".
inline std::chrono::nanoseconds timeoutOf(uint64_t nanoseconds) {
    return std::chrono::nanoseconds(std::min<uint64_t>(nanoseconds, INT64_MAX));
}

class Fence final : public Command {
public:
    explicit Fence(Device& device) : device_(device) {}

    // In nanoseconds.
    static uint64_t now() {
        const std::chrono::nanoseconds time = std::chrono::steady_clock::now().time_since_epoch();
        return static_cast<uint64_t>(time.count());
    }
    // When it was done.
    uint64_t time() const { return time_; }

    void publish(BufferMemory& memory) {
        if (use(memory, usage::kReads)) published_.push_back(&memory);
    }

    bool hasEffects() const override { return true; }
    bool isFence() const override { return true; }

private:
    void execute() override {
        for (BufferMemory* memory : published_) memory->publish();
        device_.finish();
    }
    void releaseData() noexcept override { time_ = now(); }

    Device& device_;
    std::vector<BufferMemory*> published_;
    uint64_t time_ = 0;
};

}  // namespace tessera::pipeline
