// Turns what commands read and write into a graph. Each storage knows its last writer, and its readers since then. A
// reader waits for that writer, and a writer for all of them. The graph spans all queues, so a context sees what
// another has submitted.
#pragma once

#include "pipeline/commands/command.h"

namespace tessera::pipeline {

class Hazards {
public:
    // Schedules the command after `prerequisites` and all that it conflicts with. If this throws, nothing has changed.
    static void schedule(const std::shared_ptr<Command>& command, TaskList prerequisites);
    // The unfinished commands that such a use of the storage has to wait for.
    static TaskList conflictsWith(const Storage& storage, uint8_t how);

    static bool conflict(uint8_t earlier, uint8_t later) {
        return earlier != 0 && ((earlier | later) & usage::kWrites) != 0;
    }

private:
    static void addConflicts(const Storage& storage, uint8_t how, TaskList& list);
};

}  // namespace tessera::pipeline
