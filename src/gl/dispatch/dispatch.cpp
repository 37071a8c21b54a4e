// The slow paths of entry points, and look-ups in the generated tables.
#include <algorithm>
#include <cstring>

#include "gl/dispatch/enter.h"
#include "gl/hooks.h"
#include "gl/value.h"

namespace tessera::gl {
namespace {

constexpr uint8_t kApiBits = gate::kCompatibility | gate::kCore | gate::kEs | gate::kEs1;

void prepareToRun(Context& context, Command command) {
    const unsigned reasons = context.gate & infoOf(command).gateMask;
    require((reasons & gate::kInsideBegin) == 0, GL_INVALID_OPERATION, "not allowed between glBegin and glEnd");
    if ((reasons & gate::kPendingVertices) == 0) return;
    const StandardFloatModeScope floatMode;  // which not every guard has set
    flushVertices(context);
}

// So that a program that polls for its work does not wait for ever.
void answerPoll(const Call& call) {
    const auto& arguments = call.arguments;
    if (call.command == Command::GetSynciv && arguments[1].as<GLenum>() == GL_SYNC_STATUS &&
        arguments[2].as<GLsizei>() > 0)
        Value(GL_SIGNALED).store(arguments[4].as<GLint*>());
    const bool asksQuery = call.command == Command::GetQueryObjectuiv || call.command == Command::GetQueryObjectiv;
    if (asksQuery && arguments[1].as<GLenum>() == GL_QUERY_RESULT_AVAILABLE)
        Value(true).store(arguments[2].as<GLint*>());
}

}  // namespace

constinit thread_local Context* threadContext = nullptr;

bool admit(Context& context, const Call& call) {
    const unsigned reasons = context.gate & infoOf(call.command).gateMask;
    if (reasons & kApiBits) fail(GL_INVALID_OPERATION, "not part of {} or of its extensions", context.name());
    if (reasons & gate::kReset) {
        answerPoll(call);
        fail(GL_CONTEXT_LOST, "the context has been reset: make a new one");
    }
    if (reasons & gate::kCompiling) {
        compileCall(context, call);
        return false;
    }
    prepareToRun(context, call.command);
    return true;
}

intptr_t refuse(Command command) noexcept {
    // The gate always refuses it.
    return enter<AttributeGuard>(
        command, +[](Context&) { return intptr_t{0}; });
}

void failUnbuilt() { fail(GL_INVALID_OPERATION, "this driver has no such function"); }

void refuseAbsent(const char* name) {
    if (!threadContext) return;
    try {
        failUnbuilt();
    } catch (...) {
        const ShareLock lock(*threadContext);
        recordCurrentException(*threadContext, name);
    }
}

void execute(Context& context, const Call& call) noexcept {
    try {
        prepareToRun(context, call.command);
        invoke(context, call);
    } catch (...) {
        recordCurrentException(context, commandName(call.command));
    }
}

const char* commandName(Command command) { return infoOf(command).name; }

EntryPoint findEntryPoint(std::string_view name) {
    const auto table = entryPoints();
    const auto found = std::partition_point(table.begin(), table.end(), [&](auto& row) { return row.name < name; });
    return found != table.end() && found->name == name ? found->function : nullptr;
}

size_t parameterCount(GLenum name) {
    switch (name) {
    case GL_AMBIENT:
    case GL_AMBIENT_AND_DIFFUSE:
    case GL_COLOR:
    case GL_DIFFUSE:
    case GL_EMISSION:
    case GL_EYE_PLANE:
    case GL_FOG_COLOR:
    case GL_LIGHT_MODEL_AMBIENT:
    case GL_OBJECT_PLANE:
    case GL_PATCH_DEFAULT_OUTER_LEVEL:
    case GL_POSITION:
    case GL_SPECULAR:
    case GL_TEXTURE_BORDER_COLOR:
    case GL_TEXTURE_ENV_COLOR:
    case GL_TEXTURE_SWIZZLE_RGBA: return 4;
    case GL_COLOR_INDEXES:
    case GL_POINT_DISTANCE_ATTENUATION:
    case GL_SPOT_DIRECTION: return 3;
    case GL_PATCH_DEFAULT_INNER_LEVEL: return 2;
    default: return 1;
    }
}

}  // namespace tessera::gl
