// Sync objects. A handle is a name in disguise, so a stale or wild one is an error and not a crash.
#include <limits>

#include "gl/query/query.h"
#include "gl/value.h"
#include "pipeline/commands/fence.h"

namespace tessera::gl {
namespace {

Sync* findSync(Context& context, const void* handle) {
    const auto name = reinterpret_cast<uintptr_t>(handle);
    return name <= std::numeric_limits<GLuint>::max() ? context.shared->syncs.find(static_cast<GLuint>(name)) : nullptr;
}

GLint syncParameter(Context& context, const Sync& sync, GLenum name) {
    switch (name) {
    case GL_OBJECT_TYPE: return GL_SYNC_FENCE;
    case GL_SYNC_CONDITION: return GL_SYNC_GPU_COMMANDS_COMPLETE;
    case GL_SYNC_FLAGS: return 0;
    case GL_SYNC_STATUS: return context.queue->wait(*sync.fence, {}) ? GL_SIGNALED : GL_UNSIGNALED;
    default: failEnum(name, "parameter of a sync object");
    }
}

}  // namespace

Sync& syncOf(Context& context, const void* handle) {
    Sync* sync = findSync(context, handle);
    require(sync != nullptr, GL_INVALID_VALUE, "{} is not a sync object", handle);
    return *sync;
}

std::shared_ptr<pipeline::Fence> flushedFence(Context& context) {
    std::shared_ptr<pipeline::Fence> fence;
    whileUnlocked(context, [&] {
        fence = context.queue->fence();
        context.queue->flush();
    });
    return fence;
}

GLsync FenceSync(Context& context, GLenum condition, GLbitfield flags) {
    requireEnum(condition == GL_SYNC_GPU_COMMANDS_COMPLETE, condition, "condition for a fence");
    require(flags == 0, GL_INVALID_VALUE, "the flags {:#x} are not zero", flags);
    const std::shared_ptr<pipeline::Fence> fence = flushedFence(context);
    NameTable<Sync>& syncs = context.shared->syncs;
    return reinterpret_cast<GLsync>(uintptr_t{syncs.create(syncs.reserve(), fence)->name});
}

void DeleteSync(Context& context, GLsync sync) {
    if (sync) context.shared->syncs.erase(syncOf(context, sync).name);
}

GLboolean IsSync(Context& context, GLsync sync) { return findSync(context, sync) != nullptr; }

GLenum ClientWaitSync(Context& context, GLsync sync, GLbitfield flags, GLuint64 timeout) {
    const std::shared_ptr<pipeline::Fence> fence = syncOf(context, sync).fence;
    require((flags & ~GL_SYNC_FLUSH_COMMANDS_BIT) == 0, GL_INVALID_VALUE, "the flags {:#x} have unknown bits", flags);
    if (context.queue->wait(*fence, {})) return GL_ALREADY_SIGNALED;
    bool done = false;
    if (timeout != 0) whileUnlocked(context, [&] { done = context.queue->wait(*fence, pipeline::timeoutOf(timeout)); });
    return done ? GL_CONDITION_SATISFIED : GL_TIMEOUT_EXPIRED;
}

void WaitSync(Context& context, GLsync sync, GLbitfield flags, GLuint64 timeout) {
    const std::shared_ptr<pipeline::Fence> fence = syncOf(context, sync).fence;
    require(flags == 0, GL_INVALID_VALUE, "the flags {:#x} are not zero", flags);
    require(timeout == GL_TIMEOUT_IGNORED, GL_INVALID_VALUE, "the timeout is not GL_TIMEOUT_IGNORED");
    context.queue->waitOnDevice(fence);
}

void GetSynciv(Context& context, GLsync sync, GLenum pname, GLsizei count, GLsizei* length, GLint* values) {
    const Sync& object = syncOf(context, sync);
    require(count >= 0, GL_INVALID_VALUE, "the buffer size {} is negative", count);
    const Value value = syncParameter(context, object, pname);
    if (count > 0) value.store(values);
    if (length) *length = count > 0 ? 1 : 0;
}

}  // namespace tessera::gl
