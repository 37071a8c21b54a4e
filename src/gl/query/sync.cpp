// Sync objects. A handle is a name in disguise, so a stale or wild one is an error and not a crash.
#include <limits>

#include "gl/query/query.h"
#include "gl/value.h"

namespace tessera::gl {
namespace {

Sync* findSync(Context& context, const void* handle) {
    const auto name = reinterpret_cast<uintptr_t>(handle);
    return name <= std::numeric_limits<GLuint>::max() ? context.shared->syncs.find(static_cast<GLuint>(name)) : nullptr;
}

GLint syncParameter(GLenum name) {
    switch (name) {
    case GL_OBJECT_TYPE: return GL_SYNC_FENCE;
    case GL_SYNC_CONDITION: return GL_SYNC_GPU_COMMANDS_COMPLETE;
    case GL_SYNC_FLAGS: return 0;
    case GL_SYNC_STATUS: return GL_SIGNALED;
    default: failEnum(name, "parameter of a sync object");
    }
}

}  // namespace

Sync& syncOf(Context& context, const void* handle) {
    Sync* sync = findSync(context, handle);
    require(sync != nullptr, GL_INVALID_VALUE, "{} is not a sync object", handle);
    return *sync;
}

GLsync FenceSync(Context& context, GLenum condition, GLbitfield flags) {
    requireEnum(condition == GL_SYNC_GPU_COMMANDS_COMPLETE, condition, "condition for a fence");
    require(flags == 0, GL_INVALID_VALUE, "the flags {:#x} are not zero", flags);
    context.queue->finish();
    NameTable<Sync>& syncs = context.shared->syncs;
    return reinterpret_cast<GLsync>(uintptr_t{syncs.create(syncs.reserve())->name});
}

void DeleteSync(Context& context, GLsync sync) {
    if (sync) context.shared->syncs.erase(syncOf(context, sync).name);
}

GLboolean IsSync(Context& context, GLsync sync) { return findSync(context, sync) != nullptr; }

GLenum ClientWaitSync(Context& context, GLsync sync, GLbitfield flags, GLuint64) {
    syncOf(context, sync);
    require((flags & ~GL_SYNC_FLUSH_COMMANDS_BIT) == 0, GL_INVALID_VALUE, "the flags {:#x} have unknown bits", flags);
    return GL_ALREADY_SIGNALED;
}

void WaitSync(Context& context, GLsync sync, GLbitfield flags, GLuint64 timeout) {
    syncOf(context, sync);
    require(flags == 0, GL_INVALID_VALUE, "the flags {:#x} are not zero", flags);
    require(timeout == GL_TIMEOUT_IGNORED, GL_INVALID_VALUE, "the timeout is not GL_TIMEOUT_IGNORED");
}

void GetSynciv(Context& context, GLsync sync, GLenum pname, GLsizei count, GLsizei* length, GLint* values) {
    syncOf(context, sync);
    require(count >= 0, GL_INVALID_VALUE, "the buffer size {} is negative", count);
    const Value value = syncParameter(pname);
    if (count > 0) value.store(values);
    if (length) *length = count > 0 ? 1 : 0;
}

}  // namespace tessera::gl
