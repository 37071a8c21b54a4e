// The state of KHR_debug.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "gl/debug/debug.h"

namespace tessera::gl {

constexpr size_t kMaxDebugMessageLength = 4096, kMaxLoggedMessages = 128, kMaxDebugGroups = 64, kMaxLabelLength = 256;

struct DebugMessage {
    MessageKind kind;
    std::string text;
};

// One glDebugMessageControl. Its enumerants may be GL_DONT_CARE.
struct DebugRule {
    MessageKind pattern;
    bool matchesAnyId = true;
    bool enables = true;
};

struct DebugGroup {
    DebugMessage opening;
    std::vector<DebugRule> rules;  // the last that matches decides
};

struct DebugState {
    bool enabled = false, synchronous = false;
    GLDEBUGPROC callback = nullptr;
    const void* userParameter = nullptr;
    std::deque<DebugMessage> log;
    std::vector<DebugGroup> groups = {DebugGroup{}};
};

// A string argument that is null-terminated if its length is negative. It must be shorter than `limit`.
std::string_view boundedString(const GLchar* characters, GLsizei length, size_t limit);

}  // namespace tessera::gl
