#include "pipeline/commands/executor.h"

#include "pipeline/commands/hazards.h"
#include "support/settings.h"

namespace tessera::pipeline {
namespace {

// The reference: one command at a time, in the queue's order, before submit() returns.
class InlineExecutor final : public Executor {
public:
    bool isAsynchronous() const override { return false; }
    bool isHungry() const override { return false; }
    void submit(const std::shared_ptr<Command>& command, TaskList prerequisites) override {
        Hazards::schedule(command, std::move(prerequisites));
        waitFor(*command);
    }
    bool start() override { return true; }
};

// Commands are tasks for the workers, and run in any order that the graph allows.
class ThreadedExecutor final : public Executor {
public:
    bool isAsynchronous() const override { return true; }
    bool isHungry() const override { return hasIdleWorkers(); }
    void submit(const std::shared_ptr<Command>& command, TaskList prerequisites) override {
        Hazards::schedule(command, std::move(prerequisites));
    }
    bool start() override { return wakeWorkers(); }
};

}  // namespace

Executor& Executor::get() {
    static Executor* const kExecutor = []() -> Executor* {
        if (threadCount() == 1 || debugging(DebugFlag::Inline) || debugging(DebugFlag::Serial))
            return new InlineExecutor;
        return new ThreadedExecutor;
    }();
    return *kExecutor;
}

}  // namespace tessera::pipeline
