// The process's worker threads, and the tasks and loops that they run. Workers start when there is work for them,
// sleep when there is none, and start anew in the child of a fork.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <list>
#include <memory>
#include <span>
#include <vector>

#include "support/function_ref.h"

namespace tessera {

// The most threads that work on one loop: the workers, and one thread of the program.
unsigned threadCount();
// How many of them are in use. It is fewer while others keep the processors busy, unless TESSERA_THREADS is set, and
// may change between any two calls.
unsigned activeThreadCount();

// Work that runs once, on any thread and in our floating-point mode, after the tasks that it depends on.
class Task {
public:
    Task() = default;
    virtual ~Task() = default;
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;

    bool isScheduled() const { return state_.load(std::memory_order_acquire) != State::New; }
    bool isDone() const { return state_.load(std::memory_order_acquire) == State::Done; }

private:
    friend class Scheduler;
    enum class State : uint8_t { New, Blocked, Ready, Running, Done };

    // It belongs to the dependent and is linked into the prerequisite's list, so that finishing allocates nothing.
    struct Edge {
        std::shared_ptr<Task> prerequisite;
        Task* dependent;
        Edge* nextDependent;
    };

    virtual void run() noexcept = 0;

    std::atomic<State> state_ = State::New;
    uint32_t unfinishedPrerequisites_ = 0;
    uint64_t lastSearch_ = 0;
    std::vector<Edge> prerequisites_;
    Edge* firstDependent_ = nullptr;
    std::list<std::shared_ptr<Task>>::iterator listed_;
};

using TaskList = std::vector<std::shared_ptr<Task>>;

// The prerequisites have been scheduled. This wakes nobody, since a caller that is about to wait runs the task sooner
// by itself.
void schedule(std::shared_ptr<Task> task, std::span<const std::shared_ptr<Task>> prerequisites = {});
// Sets the workers to what is scheduled. False if none is in use, and tasks then run only while someone waits.
bool wakeWorkers();
bool hasIdleWorkers();

// The caller helps with the task and its prerequisites, and with nothing else.
void waitFor(Task& task);
// As above, but the caller starts no task of its own, since it could not give that up. Returns whether it is done.
bool waitFor(Task& task, std::chrono::nanoseconds timeout);

// Calls of `body` for every item below `count`, in any order and on any thread.
struct Loop {
    size_t count;
    FunctionRef<void(size_t item)> body;
};

// Runs loops with the help of idle threads, in our floating-point mode, and returns when all items are done. If a call
// throws, the rest of its loop is dropped and the exception is rethrown here.
void parallelFor(size_t count, FunctionRef<void(size_t item)> body);
// A thread that finds no item left in the first loop goes on to the second, and waits for nobody.
void parallelFor(const Loop& first, const Loop& second);

}  // namespace tessera
