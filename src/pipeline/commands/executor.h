// Who runs the commands that a queue submits, and when.
#pragma once

#include "pipeline/commands/command.h"

namespace tessera::pipeline {

class Executor {
public:
    virtual ~Executor() = default;

    // The process's own. It is inline with one thread, and with TESSERA_DEBUG=inline or serial.
    static Executor& get();

    // Whether commands run while their caller goes on.
    virtual bool isAsynchronous() const = 0;
    // Whether a command would start at once, and in the background.
    virtual bool isHungry() const = 0;

    // The command runs after `prerequisites`, and after all earlier ones that it conflicts with.
    virtual void submit(const std::shared_ptr<Command>& command, TaskList prerequisites) = 0;
    // Makes sure that what was submitted runs even if nobody waits for it. False if somebody has to.
    virtual bool start() = 0;
};

}  // namespace tessera::pipeline
