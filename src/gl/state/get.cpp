// glGet over every area's table, and the state that belongs to no area: versions, flags and hints.
#include <limits>

#include "gl/debug/debug_state.h"
#include "gl/es1/es1.h"
#include "gl/query/query.h"
#include "gl/state/render_state.h"
#include "gl/state/tables.h"
#include "gl/texture/image_units.h"

namespace tessera::gl {
namespace {

GLenum* findHint(Context& context, GLenum name) {
    HintState& hints = context.render->hints;
    switch (name) {
    case GL_FOG_HINT: return &hints.fog;
    case GL_FRAGMENT_SHADER_DERIVATIVE_HINT: return &hints.derivative;
    case GL_GENERATE_MIPMAP_HINT: return &hints.generateMipmap;
    case GL_LINE_SMOOTH_HINT: return &hints.lineSmooth;
    case GL_PERSPECTIVE_CORRECTION_HINT: return &hints.perspectiveCorrection;
    case GL_POINT_SMOOTH_HINT: return &hints.pointSmooth;
    case GL_POLYGON_SMOOTH_HINT: return &hints.polygonSmooth;
    case GL_TEXTURE_COMPRESSION_HINT: return &hints.textureCompression;
    default: return nullptr;
    }
}

GLbitfield flagBits(const ContextFlags& flags) {
    return (flags.forwardCompatible ? GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT : 0) |
           (flags.debug ? GL_CONTEXT_FLAG_DEBUG_BIT : 0) |
           (flags.robustAccess ? GL_CONTEXT_FLAG_ROBUST_ACCESS_BIT : 0) |
           (flags.noError ? GL_CONTEXT_FLAG_NO_ERROR_BIT : 0);
}

Value queryContextState(Context& context, GLenum name) {
    if (const GLenum* hint = findHint(context, name)) return *hint;
    switch (name) {
    case GL_CONTEXT_FLAGS: return flagBits(context.flags);
    case GL_CONTEXT_PROFILE_MASK:
        return context.isCore() ? GL_CONTEXT_CORE_PROFILE_BIT : GL_CONTEXT_COMPATIBILITY_PROFILE_BIT;
    case GL_CONTEXT_RELEASE_BEHAVIOR:
        return context.flags.flushesOnRelease ? GL_CONTEXT_RELEASE_BEHAVIOR_FLUSH : GL_NONE;
    case GL_CONTEXT_ROBUST_ACCESS: return context.flags.robustAccess;
    case GL_GPU_DISJOINT_EXT: return false;  // timers read a steady clock
    case GL_MAJOR_VERSION: return context.version / 10;
    case GL_MAX_SERVER_WAIT_TIMEOUT: return std::numeric_limits<GLint>::max();
    case GL_MINOR_VERSION: return context.version % 10;
    case GL_NUM_EXTENSIONS: return context.extensionNames().size();
    case GL_NUM_SHADING_LANGUAGE_VERSIONS: return context.languageVersionNames().size();
    case GL_RESET_NOTIFICATION_STRATEGY:
        return context.flags.loseContextOnReset ? GL_LOSE_CONTEXT_ON_RESET : GL_NO_RESET_NOTIFICATION;
    case GL_TIMESTAMP: return timestamp();
    default: return {};
    }
}

constexpr std::array kQueryTables = {
    queryEs1State,     queryViewState,    queryRasterState,  queryFragmentState, queryDepthStencilState,
    queryBufferState,  queryVertexState,  queryTextureState, queryProgramState,  queryLegacyState,
    queryCaptureState, queryContextState, queryDebugState,
};

constexpr std::array kIndexedQueryTables = {
    queryIndexedViewState, queryIndexedFragmentState, queryIndexedBufferState, queryIndexedVertexState,
    queryImageUnit,        queryIndexedProgramState,  queryIndexedTextureState};

const void* pointerState(Context& context, GLenum name) {
    requireEnum(context.knows(name), name, "pointer");
    switch (name) {
    case GL_DEBUG_CALLBACK_FUNCTION: return reinterpret_cast<const void*>(context.debug->callback);
    case GL_DEBUG_CALLBACK_USER_PARAM: return context.debug->userParameter;
    case GL_FEEDBACK_BUFFER_POINTER:
    case GL_SELECTION_BUFFER_POINTER: return legacyPointer(context, name);
    default:
        const std::optional<const void*> pointer = findArrayPointer(context, name);
        requireEnum(pointer.has_value(), name, "pointer");
        return *pointer;
    }
}

}  // namespace

Value GetState(Context& context, GLenum pname) {
    requireEnum(context.knows(pname), pname, "state variable");
    for (const auto table : kQueryTables) {
        if (const Value value = table(context, pname)) return value;
    }
    const Capability capability = findCapability(context, pname);
    requireEnum(static_cast<bool>(capability), pname, "state variable");
    return capability.isEnabled();
}

Value GetIndexedState(Context& context, GLenum target, GLuint index) {
    requireEnum(context.knows(target), target, "indexed state variable");
    for (const auto table : kIndexedQueryTables) {
        if (const Value value = table(context, target, index)) return value;
    }
    failEnum(target, "indexed state variable");
}

void GetPointerv(Context& context, GLenum pname, void** params) {
    const void* pointer = pointerState(context, pname);
    if (params) *params = const_cast<void*>(pointer);
}

void Hint(Context& context, GLenum target, GLenum mode) {
    GLenum* hint = findHint(context, target);
    requireEnum(hint && context.knows(target), target, "hint");
    requireEnum(isOneOf(mode, GL_DONT_CARE, GL_FASTEST, GL_NICEST), mode, "hint mode");
    *hint = mode;
}

}  // namespace tessera::gl
