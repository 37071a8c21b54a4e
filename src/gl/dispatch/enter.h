// The way from a C entry point to its function: find the context, test the gate, and let no exception out.
#pragma once

#include <type_traits>

#include "gl/context.h"
#include "gl/debug/debug.h"
#include "gl/dispatch/tables.h"
#include "support/float_mode.h"

namespace tessera::gl {

extern constinit thread_local Context* threadContext;

struct CommandGuard {
    explicit CommandGuard(Context& context) : lock(context) {}
    ShareLock lock;
    StandardFloatModeScope floatMode;
};

// Uniforms are only copied, and even reading the floating-point mode takes longer than that.
using UniformGuard = ShareLock;

// Vertex attributes are too frequent to guard. They touch nothing shared, and only those whose conversion rounds
// set the floating-point mode.
struct AttributeGuard {
    explicit AttributeGuard(Context&) {}
};

// The slow path. Fails if the command is not allowed now; false if a display list has taken it.
bool admit(Context& context, const Call& call);

// The whole of an entry point that no context has.
intptr_t refuse(Command command) noexcept;

template <class Result>
Result failureOf(Command command) {
    if constexpr (std::is_integral_v<Result>) return static_cast<Result>(infoOf(command).failureResult);
    return Result();
}

// Apart, so that only this path keeps the arguments across a call.
template <class Result, class... Arguments>
[[gnu::noinline]] Result runIfAdmitted(Context& context, Command command, Result (*function)(Context&, Arguments...),
                                       Arguments... arguments) {
    if (admit(context, {command, {Argument(arguments)...}})) return function(context, arguments...);
    return failureOf<Result>(command);
}

// One copy serves all the commands with the same parameter types.
template <class Guard, class Result, class... Arguments>
[[gnu::noinline]] Result enter(Command command, Result (*function)(Context&, Arguments...),
                               Arguments... arguments) noexcept {
    if (Context* context = threadContext) [[likely]] {
        try {
            const Guard guard(*context);
            if ((context->gate & infoOf(command).gateMask) == 0) return function(*context, arguments...);
            return runIfAdmitted(*context, command, function, arguments...);
        } catch (...) {
            recordCurrentException(*context, infoOf(command).name);
        }
    }
    return failureOf<Result>(command);
}

}  // namespace tessera::gl
