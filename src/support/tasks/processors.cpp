#include "support/tasks/processors.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace tessera {
namespace {

// Empty if the file is missing.
std::string readSmallFile(const std::string& path) {
    std::FILE* file = std::fopen(path.c_str(), "re");
    if (file == nullptr) return {};
    std::string contents(16 << 10, '\0');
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

unsigned tighter(unsigned a, unsigned b) { return a != 0 && b != 0 ? std::min(a, b) : std::max(a, b); }

unsigned quotaAlong(const std::string& hierarchy, std::string path) {
    unsigned quota = quotaOf(hierarchy);
    for (; path.size() > 1 && path.front() == '/'; path.resize(path.rfind('/')))
        quota = tighter(quota, quotaOf(hierarchy + path));
    return quota;
}

// Removes and returns what comes before the separator.
std::string takeField(std::string_view& rest, char separator) {
    const std::string field(rest.substr(0, rest.find(separator)));
    rest.remove_prefix(std::min(field.size() + 1, rest.size()));
    return field;
}

}  // namespace

Affinity Affinity::ofProcess() {
    Affinity main, caller;
    sched_getaffinity(getpid(), sizeof main.sets_, main.sets_.data());
    sched_getaffinity(0, sizeof caller.sets_, caller.sets_.data());
    CPU_OR_S(sizeof main.sets_, main.sets_.data(), main.sets_.data(), caller.sets_.data());
    return main;
}

unsigned Affinity::count() const { return std::max(CPU_COUNT_S(sizeof sets_, sets_.data()), 1); }

bool Affinity::contains(size_t processor) const { return CPU_ISSET_S(processor, sizeof sets_, sets_.data()); }

void Affinity::applyToThisThread() const { sched_setaffinity(0, sizeof sets_, sets_.data()); }

// A line is NUMBER:CONTROLLERS:PATH. Version 2 names no controllers. Version 1 lists them in any order, and mounts the
// hierarchy under that list, under "cpu", or both.
unsigned cgroupQuota(const std::string& root, std::string_view memberships) {
    unsigned quota = quotaOf(root);
    while (!memberships.empty()) {
        takeField(memberships, ':');
        const std::string controllers = takeField(memberships, ':'), path = takeField(memberships, '\n');
        if (controllers.empty()) quota = tighter(quota, quotaAlong(root, path));
        if (("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
        quota = tighter(quota, tighter(quotaAlong(root + "/cpu", path), quotaAlong(root + "/" + controllers, path)));
    }
    return quota;
}

unsigned usableProcessors(const Affinity& affinity) {
    return tighter(affinity.count(), cgroupQuota("/sys/fs/cgroup", readSmallFile("/proc/self/cgroup")));
}

}  // namespace tessera
