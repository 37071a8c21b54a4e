// The tables that are generated from the registry, and what generated code calls.
#pragma once

#include <span>
#include <string_view>

#include "gl/dispatch/call.h"
#include "gl/winsys.h"

namespace tessera::gl {

// A bit for each Api, as in gl::gate.
using ApiSet = uint8_t;
constexpr ApiSet apiBit(Api api) { return static_cast<ApiSet>(1 << static_cast<int>(api)); }

struct CommandInfo {
    const char* name;
    int32_t failureResult;
    uint8_t gateMask;
};

struct NamedEntryPoint {
    const char* name;
    EntryPoint function;
};

struct EnumerantInfo {
    GLenum value;
    ApiSet apis;
    const char* name;
};

struct ExtensionInfo {
    const char* name;
    ApiSet apis;
};

extern const CommandInfo kCommands[];
inline const CommandInfo& infoOf(Command command) { return kCommands[static_cast<size_t>(command)]; }

// Each is sorted by its first member.
std::span<const NamedEntryPoint> entryPoints();
std::span<const EnumerantInfo> enumerants();
std::span<const ExtensionInfo> extensions();

// Calls the function of a command that display lists hold.
void invoke(Context& context, const Call& call);

// How many values a vector setter such as glLightfv, or glClearBufferfv, reads for this enumerant.
size_t parameterCount(GLenum name);
inline size_t atLeastZero(GLsizei count) { return count > 0 ? static_cast<size_t>(count) : 0; }

[[noreturn]] void failUnbuilt();

}  // namespace tessera::gl
