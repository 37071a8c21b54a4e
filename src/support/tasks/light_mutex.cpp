#include "support/tasks/light_mutex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace tessera {

// Whoever has slept leaves `wanted_` set, since others may still be asleep.
void LightMutex::waitAndTake() {
    constexpr timespec kLongestSleep = {.tv_nsec = 1'000'000};
    for (wanted_ = true; held_.exchange(1) != 0; wanted_ = true)
        syscall(SYS_futex, &held_, FUTEX_WAIT_PRIVATE, 1, &kLongestSleep);
}

void LightMutex::wakeOne() {
    wanted_ = false;
    syscall(SYS_futex, &held_, FUTEX_WAKE_PRIVATE, 1);
}

}  // namespace tessera
