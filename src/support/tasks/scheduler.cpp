// Work comes in two sizes. A task is large, such as a render pass or a compile, and one thread runs it from start to
// end. It shares out its inner loops, whose items are small and need no lock.
//
//     schedule()            prerequisites done          a thread claims it
//    -----------> blocked --------------------> ready --------------------> running ------> done
//                                                                              | parallelFor()
//                                                                              v
//                                                                         open loops <--- idle threads help
//
// One mutex guards the lists and every task's state. A worker prefers a ready task to a loop, so that many small passes
// each run whole on one core, while a single large one gets them all. A thread of the program that waits works only on
// what lies behind the task that it waits for, so it is never held up by anything else.
//
// While others keep the processors busy (load.h), the workers with the highest numbers are parked. With one active
// thread the program does everything itself, and the first worker only finishes what was promised to run unattended.
#include "support/tasks/scheduler.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "support/float_mode.h"
#include "support/settings.h"
#include "support/tasks/fork.h"
#include "support/tasks/load.h"
#include "support/tasks/processors.h"
#include "support/tasks/shared_loop.h"
#include "support/tasks/thread.h"
#include "support/text.h"

namespace tessera {
namespace {

using Clock = std::chrono::steady_clock;

// Bridges the gap between two phases of a frame, which is shorter than a sleep and a wake-up.
constexpr std::chrono::microseconds kPatience{60};

template <class Condition>
bool waitBriefly(const Condition& done) {
    const auto deadline = Clock::now() + kPatience;
    while (!done() && Clock::now() < deadline) sched_yield();
    return done();
}

// Signals are raised under the mutex, so those who see them find it taken. It is free again long before a thread could
// fall asleep and be woken.
void relock(std::unique_lock<std::mutex>& lock) {
    if (!lock.try_lock() && !waitBriefly([&] { return lock.owns_lock() || lock.try_lock(); })) lock.lock();
}

// As they were when the threads were counted.
struct Processors {
    Affinity affinity = Affinity::ofProcess();
    unsigned threads = settings().threads != 0 ? settings().threads : usableProcessors(affinity);
    pid_t process = getpid();
};

const Processors& processors() {
    static const Processors kProcessors;
    return kProcessors;
}

// A forked child may have chosen its own.
Affinity affinityOfWorkers() {
    return processors().process == getpid() ? processors().affinity : Affinity::ofProcess();
}

constinit thread_local unsigned threadNumber = 0;  // 0 for all of the program's own threads
constinit thread_local const Task* runningTask = nullptr;

// What threads sleep on. A thread first watches the count for a moment, which needs no system call to wake it.
class Signal {
public:
    using Lock = std::unique_lock<std::mutex>;

    void raise(size_t threads = SIZE_MAX) {
        ++count_;
        if (threads >= sleepers_) return changed_.notify_all();
        for (size_t i = 0; i < threads; ++i) changed_.notify_one();
    }

    void await(Lock& lock, const SharedLoop::Deadline& deadline = {}) {
        const auto raised = [this, seen = count_.load()] { return count_ != seen; };
        lock.unlock();
        waitBriefly(raised);
        relock(lock);
        ++sleepers_;
        deadline ? void(changed_.wait_until(lock, *deadline, raised)) : changed_.wait(lock, raised);
        --sleepers_;
    }

private:
    std::atomic<unsigned> count_ = 0;
    unsigned sleepers_ = 0;
    std::condition_variable changed_;
};

}  // namespace

class Scheduler {
public:
    // Never destroyed, so that exit does not wait for a frame.
    static Scheduler& get() {
        static Scheduler* const kScheduler = [] {
            onFork(ForkStage::Tasks, {[] { get().pause(); }, [] { get().resume(); }, [] { get().resumeInChild(); }});
            return new Scheduler;
        }();
        return *kScheduler;
    }

    void add(std::shared_ptr<Task> owned, std::span<const std::shared_ptr<Task>> prerequisites) {
        Task& task = *owned;
        task.prerequisites_.reserve(prerequisites.size());
        List node = {std::move(owned)};
        task.listed_ = node.begin();

        const Lock lock = enter();
        for (const std::shared_ptr<Task>& each : prerequisites) {
            if (each->isDone()) continue;
            each->firstDependent_ = &task.prerequisites_.emplace_back(Task::Edge{each, &task, each->firstDependent_});
            ++task.unfinishedPrerequisites_;
        }
        const bool isReady = task.unfinishedPrerequisites_ == 0;
        task.state_ = isReady ? Task::State::Ready : Task::State::Blocked;
        List& list = isReady ? ready_ : blocked_;
        list.splice(list.end(), node);
    }

    bool wake() {
        followLoad();
        const Lock lock = enter();
        return activeThreads() > 1 && promiseTasks();
    }

    unsigned activeThreads() const { return activeThreads_.load(std::memory_order_relaxed); }
    bool hasIdleWorkers() const { return busyWorkers_.load(std::memory_order_relaxed) + 1 < activeThreads(); }

    void followLoad() {
        if (!followsLoad_) return;
        if (threadNumber == 0) meter_.noteCaller();
        meter_.poll([] { return affinityOfWorkers(); },
                    [this](const Load& load) {
                        const Lock lock = enter();
                        const unsigned threads = budget_.update(load), before = activeThreads_.exchange(threads);
                        // Those that are to be parked must move, or they would swallow a wake-up that another needs.
                        if (threads != before) (threads < before ? workOffered_ : unparked_).raise();
                    });
    }

    bool wait(Task& goal, const SharedLoop::Deadline& deadline) {
        followLoad();
        Lock lock = enter();
        const bool runsTasks = !deadline || !promiseTasks();
        while (!goal.isDone() && (runsTasks || Clock::now() < *deadline)) {
            ++searches_;
            const Work work = findWorkBehind(goal, runsTasks);
            if (work.task != nullptr) {
                run(*work.task, lock);
            } else if (work.loop != nullptr) {
                help(*work.loop, lock, deadline);
            } else {
                offerTasks();
                progress_.await(lock, deadline);
            }
        }
        offerTasks();
        return goal.isDone();
    }

    void share(std::span<SharedLoop* const> loops, size_t items) {
        Lock lock = enter();
        loops_.insert(loops_.end(), loops.begin(), loops.end());
        for (SharedLoop* loop : loops) loop->task = runningTask;
        offerWork(items - 1);
        progress_.raise();
        lock.unlock();

        for (SharedLoop* loop : loops) loop->takePart(threadNumber);

        relock(lock);
        for (SharedLoop* loop : loops) std::erase(loops_, loop);
        for (const SharedLoop* loop : loops)
            while (loop->helpers != 0) progress_.await(lock);
    }

private:
    using Lock = std::unique_lock<std::mutex>;
    using List = std::list<std::shared_ptr<Task>>;

    struct Work {
        Task* task = nullptr;
        SharedLoop* loop = nullptr;
    };

    Lock enter() {
        Lock lock(mutex_, std::defer_lock);
        relock(lock);
        return lock;
    }

    unsigned activeWorkers() const { return std::max(activeThreads() - 1, 1u); }
    bool workersTakeTasks() const { return activeThreads() > 1 || promised_; }

    // A thread that cannot start only makes the work slower.
    void offerWork(size_t threads) {
        const size_t wanted = std::min<size_t>(busyWorkers_ + threads, activeWorkers());
        while (workers_ < wanted && startThread([](void*) { get().serve(); }, nullptr)) ++workers_;
        workOffered_.raise(threads);
    }

    bool offerTasks() {
        if (threadCount() == 1 || !workersTakeTasks()) return false;
        if (!ready_.empty() || (workers_ == 0 && !blocked_.empty())) offerWork(std::max<size_t>(ready_.size(), 1));
        return workers_ != 0;
    }

    // What is scheduled now will run unattended, whatever becomes of the load.
    bool promiseTasks() {
        promised_ = true;
        const bool hasWorkers = offerTasks();
        promised_ = !ready_.empty() || !blocked_.empty();
        return hasWorkers;
    }

    Work findWorkBehind(Task& task, bool takesTasks) {
        if (std::exchange(task.lastSearch_, searches_) == searches_) return {};
        switch (task.state_) {
        case Task::State::Ready: return {.task = takesTasks ? &task : nullptr};
        case Task::State::Running:
            for (SharedLoop* loop : loops_)
                if (loop->task == &task && !loop->isDrained()) return {.loop = loop};
            return {};
        case Task::State::Blocked: break;
        default: return {};
        }
        Work found;
        for (const Task::Edge& edge : task.prerequisites_) {
            const Work work = findWorkBehind(*edge.prerequisite, takesTasks);
            if (work.task != nullptr) return work;
            if (found.loop == nullptr) found = work;
        }
        return found;
    }

    Work findAnyWork() const {
        if (!ready_.empty() && !paused_ && workersTakeTasks()) return {.task = ready_.front().get()};
        const auto open = std::ranges::find_if_not(loops_, &SharedLoop::isDrained);
        return {.loop = open != loops_.end() ? *open : nullptr};
    }

    void run(Task& task, Lock& lock) {
        const std::shared_ptr<Task> owned = std::move(*task.listed_);
        ready_.erase(task.listed_);
        task.prerequisites_ = {};
        task.state_ = Task::State::Running;
        ++runningTasks_;
        if (ready_.empty() && blocked_.empty()) promised_ = false;
        offerTasks();
        lock.unlock();
        {
            const FloatModeScope floatMode;
            const ForkGuard::Within working;
            const Task* const outer = std::exchange(runningTask, &task);
            task.run();
            runningTask = outer;
        }
        relock(lock);
        --runningTasks_;
        task.state_ = Task::State::Done;
        for (const Task::Edge* edge = task.firstDependent_; edge != nullptr; edge = edge->nextDependent) {
            Task& dependent = *edge->dependent;
            if (--dependent.unfinishedPrerequisites_ != 0) continue;
            dependent.state_ = Task::State::Ready;
            ready_.splice(ready_.end(), blocked_, dependent.listed_);
        }
        progress_.raise();
    }

    void help(SharedLoop& loop, Lock& lock, const SharedLoop::Deadline& deadline = {}) {
        ++loop.helpers;
        offerTasks();
        lock.unlock();
        {
            const FloatModeScope floatMode;
            const ForkGuard::Within working;
            loop.takePart(threadNumber, deadline);
        }
        relock(lock);
        if (--loop.helpers == 0) progress_.raise();
    }

    [[noreturn]] void serve() {
        pthread_setname_np(pthread_self(), "tessera");
        // It has inherited the affinity of a thread that may be pinned.
        affinityOfWorkers().applyToThisThread();
        Lock lock = enter();
        threadNumber = ++numbered_;
        meter_.addWorker(threadNumber);
        for (;;) {
            while (threadNumber > activeWorkers()) unparked_.await(lock);
            const Work work = findAnyWork();
            if (work.task == nullptr && work.loop == nullptr) {
                workOffered_.await(lock);
                continue;
            }
            ++busyWorkers_;
            work.task != nullptr ? run(*work.task, lock) : help(*work.loop, lock);
            --busyWorkers_;
        }
    }

    // A child gets no half-done task. Those that have not begun run in both processes.
    void pause() {
        Lock lock = enter();
        paused_ = true;
        while (runningTasks_ != 0) progress_.await(lock);
        lock.release();
    }

    void resume() {
        paused_ = false;
        offerTasks();
        mutex_.unlock();
    }

    // The old signals count sleepers that the child does not have.
    void resumeInChild() {
        paused_ = false;
        workers_ = numbered_ = busyWorkers_ = 0;
        new (&workOffered_) Signal;
        new (&unparked_) Signal;
        new (&progress_) Signal;
        meter_.restart();
        mutex_.unlock();
    }

    std::mutex mutex_;
    List blocked_, ready_;
    std::vector<SharedLoop*> loops_;
    Signal workOffered_;  // for idle workers
    Signal unparked_;     // for workers that are not active
    Signal progress_;     // for threads that wait
    uint64_t searches_ = 0;
    unsigned workers_ = 0, numbered_ = 0, runningTasks_ = 0;
    std::atomic<unsigned> busyWorkers_ = 0;
    bool paused_ = false, promised_ = false;

    const bool followsLoad_ = settings().threads == 0 && threadCount() > 1;
    LoadMeter meter_{threadCount() - 1};
    ThreadBudget budget_{threadCount()};
    std::atomic<unsigned> activeThreads_ = threadCount();
};

namespace {

void runLoops(const Loop& first, const Loop& second) {
    const FloatModeScope floatMode;
    const size_t items = first.count + second.count;
    if (items > 1) Scheduler::get().followLoad();
    if (items <= 1 || activeThreadCount() == 1) {
        for (const Loop* loop : {&first, &second})
            for (size_t item = 0; item < loop->count; ++item) loop->body(item);
        return;
    }
    SharedLoop earlier(first), later(second);
    Scheduler::get().share(std::array{&earlier, &later}, items);
    earlier.rethrowFailure();
    later.rethrowFailure();
}

// Counts as serial all of the calling thread's time outside loops of several items, the client's own included.
void runAndReport(const Loop& first, const Loop& second) {
    thread_local Clock::time_point since = Clock::now();
    thread_local std::chrono::duration<double> parallel;
    const Clock::time_point start = Clock::now();
    runLoops(first, second);
    const Clock::time_point end = Clock::now();
    parallel += end - start;
    if (end - since < std::chrono::milliseconds(500)) return;
    const std::chrono::duration<double> elapsed = end - std::exchange(since, end);
    logLine(text("{:.1f}% of the last {:.1f} s was serial", 100 * (1 - std::exchange(parallel, {}) / elapsed),
                 elapsed.count()));
}

}  // namespace

unsigned threadCount() { return processors().threads; }
unsigned activeThreadCount() { return Scheduler::get().activeThreads(); }

void schedule(std::shared_ptr<Task> task, std::span<const std::shared_ptr<Task>> prerequisites) {
    Scheduler::get().add(std::move(task), prerequisites);
}

bool wakeWorkers() { return Scheduler::get().wake(); }
bool hasIdleWorkers() { return Scheduler::get().hasIdleWorkers(); }

void waitFor(Task& task) {
    if (!task.isDone()) Scheduler::get().wait(task, {});
}

bool waitFor(Task& task, std::chrono::nanoseconds timeout) {
    constexpr std::chrono::hours kAsGoodAsEndless{1};
    if (task.isDone()) return true;
    return Scheduler::get().wait(task,
                                 timeout < kAsGoodAsEndless ? std::optional(Clock::now() + timeout) : std::nullopt);
}

void parallelFor(size_t count, FunctionRef<void(size_t item)> body) { parallelFor({count, body}, {0, body}); }

void parallelFor(const Loop& first, const Loop& second) {
    const bool reports = first.count + second.count > 1 && debugging(DebugFlag::Serial);
    reports ? runAndReport(first, second) : runLoops(first, second);
}

}  // namespace tessera
