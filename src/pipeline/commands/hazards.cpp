#include "pipeline/commands/hazards.h"

#include <algorithm>

namespace tessera::pipeline {
namespace {

constinit std::mutex hazardsMutex;

}  // namespace

void Hazards::addConflicts(const Storage& storage, uint8_t how, TaskList& list) {
    const auto add = [&](const std::shared_ptr<Task>& task) {
        if (task != nullptr && !task->isDone() && std::ranges::find(list, task) == list.end()) list.push_back(task);
    };
    add(storage.lastWriter_);
    if ((how & usage::kWrites) != 0) std::ranges::for_each(storage.readersSince_, add);
}

void Hazards::schedule(const std::shared_ptr<Command>& command, TaskList prerequisites) {
    // The command may run, and let go of its storage, as soon as it is scheduled.
    std::vector<Command::Use> uses;
    uses.reserve(command->uses().size());
    for (const auto& [address, use] : command->uses()) uses.push_back(use);

    const std::lock_guard lock(hazardsMutex);
    for (const auto& [storage, how] : uses) {
        addConflicts(*storage, how, prerequisites);
        if ((how & usage::kWrites) != 0) continue;
        TaskList& readers = storage->readersSince_;
        std::erase_if(readers, [](const std::shared_ptr<Task>& reader) { return reader->isDone(); });
        readers.reserve(readers.size() + 1);
    }
    tessera::schedule(command, prerequisites);
    for (const auto& [storage, how] : uses) {
        if ((how & usage::kWrites) != 0) {
            storage->lastWriter_ = command;
            storage->readersSince_.clear();
        } else {
            storage->readersSince_.push_back(command);
        }
    }
}

TaskList Hazards::conflictsWith(const Storage& storage, uint8_t how) {
    TaskList conflicts;
    const std::lock_guard lock(hazardsMutex);
    addConflicts(storage, how, conflicts);
    return conflicts;
}

}  // namespace tessera::pipeline
