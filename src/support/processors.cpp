#include "support/processors.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace tessera {
namespace {

// Empty if the file is missing.
std::string readSmallFile(const std::string& path) {
    std::FILE* file = std::fopen(path.c_str(), "re");
    if (file == nullptr) return {};
    std::string contents(4096, '\0');
    contents.resize(std::fread(contents.data(), 1, contents.size(), file));
    std::fclose(file);
    return contents;
}

// Version 2 has "QUOTA PERIOD" in one file and version 1 has a file for each. "max" and -1 mean no quota.
unsigned quotaOf(const std::string& group) {
    std::string numbers = readSmallFile(group + "/cpu.max");
    if (numbers.empty())
        numbers = readSmallFile(group + "/cpu.cfs_quota_us") + readSmallFile(group + "/cpu.cfs_period_us");
    char* rest = nullptr;
    const long long quota = std::strtoll(numbers.c_str(), &rest, 10), period = std::strtoll(rest, nullptr, 10);
    return quota > 0 && period > 0 ? static_cast<unsigned>((quota + period - 1) / period) : 0;
}

// The rest of the line of /proc/self/cgroup that has `marker`.
std::string groupAfter(const std::string& memberships, std::string_view marker) {
    const size_t found = memberships.find(marker);
    if (found == std::string::npos) return {};
    const size_t begin = found + marker.size();
    return memberships.substr(begin, memberships.find('\n', begin) - begin);
}

unsigned tighter(unsigned a, unsigned b) { return a != 0 && b != 0 ? std::min(a, b) : std::max(a, b); }

}  // namespace

unsigned cgroupQuota(const std::string& root, std::string path) {
    unsigned quota = quotaOf(root);
    for (; path.size() > 1 && path.front() == '/'; path.resize(path.rfind('/')))
        quota = tighter(quota, quotaOf(root + path));
    return quota;
}

unsigned usableProcessors() {
    std::array<cpu_set_t, 8> affinity = {};
    sched_getaffinity(0, sizeof affinity, affinity.data());
    const unsigned allowed = std::max(CPU_COUNT_S(sizeof affinity, affinity.data()), 1);

    const std::string memberships = readSmallFile("/proc/self/cgroup");
    const unsigned unified = cgroupQuota("/sys/fs/cgroup", groupAfter(memberships, "0::"));
    const unsigned legacy = cgroupQuota("/sys/fs/cgroup/cpu", groupAfter(memberships, ":cpu,cpuacct:"));
    return tighter(allowed, tighter(unified, legacy));
}

}  // namespace tessera
