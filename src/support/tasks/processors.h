// Which processors the driver's threads may use.
#pragma once

#include <sched.h>

#include <array>
#include <string>
#include <string_view>

namespace tessera {

class Affinity {
public:
    // The processors of the main thread and of the calling one. Either may have been pinned to one of the process's.
    static Affinity ofProcess();

    unsigned count() const;
    bool contains(size_t processor) const;
    void applyToThisThread() const;

private:
    std::array<cpu_set_t, 8> sets_ = {};
};

// The tightest CPU quota of the groups that `memberships` names, as /proc/self/cgroup does, and of their ancestors in
// the hierarchies under `root`. In processors, rounded up; 0 if there is none.
unsigned cgroupQuota(const std::string& root, std::string_view memberships);

// How many threads can run at once on these processors, within the process's quota.
unsigned usableProcessors(const Affinity& affinity);

}  // namespace tessera
