#pragma once

#include <string>

namespace tessera {

// How many threads can run at once: the CPU affinity, limited by the cgroup's quota.
unsigned usableProcessors();

// The tightest CPU quota from the group `path` up to the hierarchy mounted at `root`, rounded up. 0 if there is none.
unsigned cgroupQuota(const std::string& root, std::string path);

}  // namespace tessera
