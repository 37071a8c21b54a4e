#pragma once

#include <cstdint>
#include <string>

namespace tessera {

// The flags of TESSERA_DEBUG: enumerator, name and help.
#define TESSERA_DEBUG_FLAGS(X)                                                               \
    X(Errors, "errors", "log every GL, EGL and GLX error with its reason")                   \
    X(Shaders, "shaders", "print shader sources and their info logs")                        \
    X(Lint, "lint", "warn in info logs of likely mistakes in valid shaders")                 \
    X(Ir, "ir", "print the IR of every kernel")                                              \
    X(Code, "code", "write every kernel's machine code to a file, for objdump")              \
    X(Perf, "perf", "name generated code for perf, in /tmp/perf-PID.map")                    \
    X(Spill, "spill", "compile with very few registers, to stress spilling")                 \
    X(NoFastPaths, "nofast", "turn the renderer's shortcuts off; pixels stay the same")      \
    X(Inline, "inline", "run commands in order on the calling thread; pixels stay the same") \
    X(Local, "local", "serve the GPU from this process, for CUDA's debuggers and profilers") \
    X(Serial, "serial", "report the share of time that more threads would not shorten")      \
    X(Null, "null", "drop all drawing, to time the client and the GL layer alone")

enum class DebugFlag : uint8_t {
#define TESSERA_FLAG(enumerator, name, help) enumerator,
    TESSERA_DEBUG_FLAGS(TESSERA_FLAG)
#undef TESSERA_FLAG
};

// The TESSERA_* environment variables. A bad value is reported with the good ones, and the default is used.
struct Settings {
    unsigned threads = 0;  // 0 follows CPU affinity and the cgroup's quota
    std::string isa;       // empty picks the best; the code generator knows the names
    unsigned timeout = 0;  // TESSERA_TIMEOUT in seconds; 0 for none
    uint32_t debugFlags = 0;
};

// Read on first use.
const Settings& settings();

inline bool debugging(DebugFlag flag) { return (settings().debugFlags >> static_cast<unsigned>(flag) & 1) != 0; }

}  // namespace tessera
