// The commands of one queue, from when they are complete until they have run:
//
//     add() --> batch --submit()--> in flight --> done
//
// A batch is held back for a while, since a command whose results a later one replaces unseen need never run. Both
// stages are bounded, in commands and in bytes: a full batch is submitted, and a caller that is too far ahead waits.
#pragma once

#include <deque>

#include "pipeline/commands/executor.h"

namespace tessera::pipeline {

class Stream {
public:
    bool isAsynchronous() const { return executor_.isAsynchronous(); }

    void add(std::shared_ptr<Command> command);
    // Whether it is in the batch, or has been submitted.
    bool has(const Command& command) const;
    // Commands that are added from now on run after this task, which is scheduled or in the batch.
    void addBarrier(std::shared_ptr<Task> task);

    bool batchUses(const Storage& storage) const;

    void start();
    // Starts the batch if threads are idle.
    void offer();
    // Runs the batch on this thread, unless earlier commands are still in flight. Returns whether it has.
    bool runIfNext();
    // Starts the batch. It leaves room in flight, so that the calls until the next flush seldom have to wait.
    void flush();
    // The task is scheduled or in the batch.
    void wait(Task& task);
    // Waits for the commands, in the batch or submitted by any queue, that such a use of the storage conflicts with.
    void waitToUse(const Storage& storage, uint8_t how);

private:
    struct Held {
        std::shared_ptr<Command> command;
        TaskList barriers;
    };
    struct InFlight {
        std::shared_ptr<Task> task;
        size_t weight;
    };

    void dropUnobservable();
    void submit();
    void waitUntilAtMost(size_t commands, size_t weight);

    Executor& executor_ = Executor::get();
    std::deque<Held> batch_;
    std::deque<InFlight> inFlight_;
    TaskList barriers_;
};

}  // namespace tessera::pipeline
