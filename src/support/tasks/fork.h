// A forked child has one thread, so any lock that another thread held would stay locked, and its data half changed. So
// fork() first waits until no other thread is inside the driver, and keeps them out until it is done.
#pragma once

#include <cstdint>

namespace tessera {

// Holds off fork() for the driver's work that is neither a task nor under a share group's lock. Guards nest. The
// outermost must not be made while such a lock is held.
class ForkGuard {
public:
    ForkGuard();
    ~ForkGuard();
    ForkGuard(const ForkGuard&) = delete;
    ForkGuard& operator=(const ForkGuard&) = delete;

    // Marks work that fork() waits for in another way. If the thread itself forks from there, as a crash handler may,
    // it waits for nothing.
    class Within {
    public:
        Within();
        ~Within();
        Within(const Within&) = delete;
        Within& operator=(const Within&) = delete;
    };
};

// In the order in which they are stopped, after the guards. Each needs the later ones to finish what it has begun.
enum class ForkStage : uint8_t { ShareGroups, Tasks, Connections, Watchdog, kCount };

struct ForkHandlers {
    void (*stop)() = nullptr;
    void (*resumeInParent)() = nullptr;
    void (*resumeInChild)() = nullptr;
};

// Once for each stage, before its first work.
void onFork(ForkStage stage, ForkHandlers handlers);

}  // namespace tessera
