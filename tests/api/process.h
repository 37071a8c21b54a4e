// For tests of what the driver does to the process around it.
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "api/harness.h"

namespace tessera::test {

constexpr size_t kMegabyte = 1 << 20;

// The address space, or with `resident` the memory, that the process has.
inline size_t processBytes(bool resident = false) {
    size_t mapped = 0, touched = 0;
    std::ifstream("/proc/self/statm") >> mapped >> touched;
    return (resident ? touched : mapped) * sysconf(_SC_PAGESIZE);
}

inline size_t mappingsWith(const std::string& permissions) {
    std::ifstream maps("/proc/self/maps");
    size_t bytes = 0;
    for (std::string line; std::getline(maps, line);) {
        if (line.compare(line.find(' ') + 1, permissions.size(), permissions) != 0) continue;
        bytes += std::stoul(line.substr(line.find('-') + 1), nullptr, 16) - std::stoul(line, nullptr, 16);
    }
    return bytes;
}

// While it lives, the process may map only that many bytes more.
class AddressSpaceCap {
public:
    explicit AddressSpaceCap(size_t room) { setLimit(processBytes() + room); }
    ~AddressSpaceCap() { setLimit(RLIM_INFINITY); }

private:
    static void setLimit(rlim_t bytes) {
        const rlimit limit = {bytes, RLIM_INFINITY};
        setrlimit(RLIMIT_AS, &limit);
    }
};

// Ends a death test's process with the verdict of the checks that it made.
[[noreturn]] inline void exitWithVerdict() { std::exit(testing::Test::HasFailure() ? EXIT_FAILURE : EXIT_SUCCESS); }

// Each runs in a new process, since settings are read once and some of them end it.
class HostProcess : public testing::Test {
    void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

// Sanitizers have their own allocator, which ends the process when memory runs out and keeps what is freed.
class HostMemory : public HostProcess {
#if defined(TESSERA_SANITIZED)
    void SetUp() override { GTEST_SKIP() << "the sanitizer manages memory"; }
#endif
};

// `body` sets `color`, and may use the uniforms `number` and `real`.
inline GLuint useFragmentBody(const std::string& body, const std::string& declarations = "") {
    return useProgram(
        "#version 330\nin vec4 position; out vec2 place; void main() { gl_Position = position; place = position.xy; }",
        "#version 330\nin vec2 place; out vec4 color; uniform int number; uniform float real;" + declarations +
            "void main() {" + body + "}");
}

}  // namespace tessera::test
