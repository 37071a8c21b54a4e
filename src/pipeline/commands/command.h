// A unit of a queue's work: a render pass, a transfer or a fence. It owns its data, keeps alive all that it needs, and
// lists the storage that it reads and writes. That list alone decides when it may run.
#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

#include "pipeline/resources/storage.h"
#include "support/tasks/scheduler.h"
#include "support/tasks/shader_clock.h"

namespace tessera::pipeline {

// Where the commands of one queue leave word of their failures, from any thread.
class QueueHealth {
public:
    // The device's shaders can read and write the word.
    explicit QueueHealth(std::shared_ptr<uint32_t> clockWord = ShaderClock::hostWord())
        : clock_(std::move(clockWord)) {}

    ShaderClock& clock() { return clock_; }
    // Calls `work`, and notes how it failed if it throws.
    void attempt(FunctionRef<void()> work) noexcept;

    // A lost queue runs no more draws.
    bool isLost() const { return clock_.hasExpired(); }
    // A reason follows the word "because". Only the first counts.
    void lose(const std::string& reason) noexcept;
    std::string reasonForLoss() const;
    // Whether a command was dropped for want of memory, since this was last asked.
    bool takeOutOfMemory() {
        return ranOutOfMemory_.load(std::memory_order_relaxed) && ranOutOfMemory_.exchange(false);
    }

private:
    ShaderClock clock_;
    std::atomic<bool> ranOutOfMemory_ = false;
    mutable std::mutex mutex_;
    std::string reason_;  // empty if the clock expired by itself
};

// What a command does with a storage.
namespace usage {
constexpr uint8_t kReads = 1, kWrites = 2;
constexpr uint8_t kReplaces = 4;  // it writes all of it before it reads any
}  // namespace usage

class Command : public Task {
public:
    ~Command() override { forgetResources(); }

    void reportTo(std::shared_ptr<QueueHealth> health) { health_ = std::move(health); }

    // Returns whether the storage is new to the command.
    bool use(Storage& storage, uint8_t how);
    uint8_t usageOf(const Storage& storage) const;
    struct Use {
        std::shared_ptr<Storage> storage;
        uint8_t how = 0;
    };
    const std::unordered_map<const Storage*, Use>& uses() const { return uses_; }

    // The memory that it may be alone in keeping alive: its data, and storage that no earlier command has had. The
    // program mostly keeps that storage too, so it counts for less.
    virtual size_t weight() const { return dataBytes_ + newStorageBytes_ / 8; }
    void addData(size_t bytes) { dataBytes_ += bytes; }

    // It does something besides writing its storage, and so is never dropped.
    virtual bool hasEffects() const { return false; }
    // It runs after all earlier commands of its queue.
    virtual bool isFence() const { return false; }

protected:
    const std::shared_ptr<QueueHealth>& health() const { return health_; }

    size_t dataBytes_ = 0, newStorageBytes_ = 0;

private:
    virtual void execute() = 0;
    // Storage remembers its commands long after they have run, so those must not hold on to anything.
    virtual void releaseData() noexcept {}

    void run() noexcept final;
    void forgetResources() noexcept;

    std::shared_ptr<QueueHealth> health_;
    std::unordered_map<const Storage*, Use> uses_;
};

// A command that is one call: a copy, an upload, a read-back, or the presentation of a picture.
class Transfer final : public Command {
public:
    explicit Transfer(std::function<void()> work, bool hasEffects = false)
        : work_(std::move(work)), hasEffects_(hasEffects) {}

    bool hasEffects() const override { return hasEffects_; }

private:
    void execute() override { work_(); }
    void releaseData() noexcept override { work_ = nullptr; }

    std::function<void()> work_;
    bool hasEffects_;
};

}  // namespace tessera::pipeline
