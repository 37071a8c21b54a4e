// From IR to something that runs.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "ir/function.h"

namespace tessera::codegen {

// A function that runs once for a vector of lanes, all active at its start. Any thread may run it, inside a
// FloatModeScope. A frame too large for a small thread's stack lives elsewhere.
class Kernel {
public:
    virtual ~Kernel() = default;
    virtual void run(const void* first, const void* second, const void* third = nullptr,
                     const void* fourth = nullptr) const = 0;
};

class Target {
public:
    virtual ~Target() = default;
    virtual std::string_view name() const = 0;
    // A multiple of four, up to kMaxLanes.
    virtual unsigned lanes() const = 0;
    // Optimises and compiles a function that has no shader operations left. Safe from several threads at once.
    virtual std::unique_ptr<Kernel> compile(const ir::Function& function) const = 0;
};

constexpr unsigned kMaxLanes = 16;

// The one that TESSERA_ISA names, or else the fastest that this processor runs.
const Target& hostTarget();
// Null if there is no such target or this processor cannot run it. "interp" always exists.
const Target* findTarget(std::string_view name);
// Those that this processor runs, fastest first. The last is the interpreter.
std::vector<const Target*> availableTargets();

}  // namespace tessera::codegen
