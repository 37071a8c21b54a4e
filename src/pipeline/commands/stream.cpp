#include "pipeline/commands/stream.h"

#include <algorithm>
#include <unordered_set>

#include "pipeline/commands/hazards.h"
#include "support/settings.h"

namespace tessera::pipeline {
namespace {

constexpr size_t kMostInBatch = 16, kHeaviestBatch = 4 << 20;
constexpr size_t kMostInFlight = 64, kHeaviestInFlight = 16 << 20;

bool isDone(const std::shared_ptr<Task>& task) { return task->isDone(); }

}  // namespace

void Stream::add(std::shared_ptr<Command> command) {
    std::erase_if(barriers_, isDone);
    batch_.push_back({std::move(command), barriers_});
    size_t weight = 0;
    for (const Held& held : batch_) weight += held.command->weight();
    if (batch_.size() >= kMostInBatch || weight > kHeaviestBatch) start();
}

bool Stream::has(const Command& command) const {
    return command.isScheduled() ||
           std::ranges::any_of(batch_, [&](const Held& held) { return held.command.get() == &command; });
}

bool Stream::batchUses(const Storage& storage) const {
    return std::ranges::any_of(batch_, [&](const Held& held) { return held.command->usageOf(storage) != 0; });
}

void Stream::addBarrier(std::shared_ptr<Task> task) {
    std::erase_if(barriers_, isDone);
    if (std::ranges::find(barriers_, task) == barriers_.end()) barriers_.push_back(std::move(task));
}

void Stream::offer() {
    if (executor_.isHungry()) start();
}

bool Stream::runIfNext() {
    if (!std::ranges::all_of(inFlight_, isDone, &InFlight::task)) return false;
    // A fence would wait for the device.
    if (std::ranges::any_of(batch_, [](const Held& held) { return held.command->isFence(); })) return false;
    submit();
    waitUntilAtMost(0, 0);
    return true;
}

void Stream::flush() {
    start();
    waitUntilAtMost(kMostInFlight / 2, kHeaviestInFlight / 2);
}

void Stream::wait(Task& task) {
    if (!task.isScheduled()) submit();
    waitFor(task);
}

void Stream::waitToUse(const Storage& storage, uint8_t how) {
    const auto conflicts = [&](const Held& held) { return Hazards::conflict(held.command->usageOf(storage), how); };
    if (std::ranges::any_of(batch_, conflicts)) submit();
    for (const std::shared_ptr<Task>& task : Hazards::conflictsWith(storage, how)) waitFor(*task);
}

// Liveness, from the last command to the first. Contents are dead where the next use of their storage replaces them,
// or where the program has deleted it. A command that writes only dead contents is dropped.
void Stream::dropUnobservable() {
    std::unordered_set<const Storage*> replaced;
    for (size_t index = batch_.size(); index-- > 0;) {
        const Command& command = *batch_[index].command;
        const auto isObservable = [&](const auto& entry) {
            const auto& [storage, how] = entry.second;
            return (how & usage::kWrites) != 0 && storage.use_count() > 1 && !replaced.contains(storage.get());
        };
        if (!command.hasEffects() && std::ranges::none_of(command.uses(), isObservable)) {
            batch_.erase(batch_.begin() + static_cast<ptrdiff_t>(index));
            continue;
        }
        if (index == 0) break;
        for (const auto& [storage, use] : command.uses())
            (use.how & usage::kReplaces) != 0 ? void(replaced.insert(storage)) : void(replaced.erase(storage));
    }
}

// A command that cannot be submitted, for want of memory, stays in the batch.
void Stream::submit() {
    if (!debugging(DebugFlag::NoFastPaths)) dropUnobservable();
    for (; !batch_.empty(); batch_.pop_front()) {
        const auto& [command, barriers] = batch_.front();
        waitUntilAtMost(kMostInFlight - 1, kHeaviestInFlight);
        TaskList prerequisites = barriers;
        if (command->isFence())
            for (const InFlight& earlier : inFlight_) prerequisites.push_back(earlier.task);
        inFlight_.push_back({command, command->weight()});
        try {
            executor_.submit(command, std::move(prerequisites));
        } catch (...) {
            inFlight_.pop_back();
            throw;
        }
    }
}

void Stream::start() {
    submit();
    if (!executor_.start()) waitUntilAtMost(0, 0);
}

void Stream::waitUntilAtMost(size_t commands, size_t weight) {
    std::erase_if(inFlight_, [](const InFlight& each) { return each.task->isDone(); });
    size_t total = 0;
    for (const InFlight& each : inFlight_) total += each.weight;
    // One command may weigh anything, or a large frame could never run in the background.
    for (; inFlight_.size() > commands || (total > weight && inFlight_.size() > 1); inFlight_.pop_front()) {
        waitFor(*inFlight_.front().task);
        total -= inFlight_.front().weight;
    }
}

}  // namespace tessera::pipeline
