#include "winsys/context.h"

#include <pthread.h>

#include "inspect/inspect.h"
#include "winsys/error.h"
#include "winsys/handles.h"

namespace tessera::winsys {
namespace {

// A thread_local object would be destroyed before the exit handlers of the main thread, which may still draw.
constinit thread_local Binding* threadBinding = nullptr;

void endThread(void*) {
    runCommand(
        "thread exit", 0, [] { releaseCurrent(); }, [](const Error&) {});
    delete std::exchange(threadBinding, nullptr);
}

Binding& ownBinding() {
    static const pthread_key_t key = [] {
        pthread_key_t created = {};
        pthread_key_create(&created, endThread);
        return created;
    }();
    if (!threadBinding) {
        threadBinding = new Binding;
        pthread_setspecific(key, threadBinding);
    }
    return *threadBinding;
}

template <class Object>
bool isClaimedElsewhere(const std::shared_ptr<Object>& object) {
    return object && object->claimant && object->claimant != threadBinding;
}

template <class Object>
void claim(const std::shared_ptr<Object>& object) {
    if (object) object->claimant = threadBinding;
}

template <class Object>
void disclaim(const std::shared_ptr<Object>& object) {
    if (object && object->claimant == threadBinding) object->claimant = nullptr;
}

// The new objects are claimed before GL lets go of the old ones, and the old ones are given up after.
bool tryToClaim(const Binding& binding, Exclusive exclusive) {
    const std::lock_guard lock(globalMutex());
    if (exclusive != Exclusive::Nothing && isClaimedElsewhere(binding.context)) return false;
    if (exclusive == Exclusive::ContextAndSurfaces) {
        if (isClaimedElsewhere(binding.draw) || isClaimedElsewhere(binding.read)) return false;
        claim(binding.draw);
        claim(binding.read);
    }
    claim(binding.context);
    return true;
}

void giveUp(const Binding& old, const Binding& kept) {
    const std::lock_guard lock(globalMutex());
    if (old.context != kept.context) disclaim(old.context);
    for (const auto& surface : {old.draw, old.read}) {
        if (surface != kept.draw && surface != kept.read) disclaim(surface);
    }
}

bool isStillOurs(const std::shared_ptr<Context>& context) {
    const std::lock_guard lock(globalMutex());
    return context && context->claimant == threadBinding;
}

}  // namespace

Context::Context(const gl::ContextRequest& request, const RefusalCodes& codes, pipeline::Device& device)
    : device_(device) {
    gl::ContextResult result = gl::createContext(device, request);
    inspect::install();
    switch (result.refusal) {
    case gl::Refusal::None: break;
    case gl::Refusal::NoSuchVersion: throw Error{codes.noSuchVersion, result.reason};
    case gl::Refusal::BadFlags: throw Error{codes.badFlags, result.reason};
    case gl::Refusal::BadShare: throw Error{codes.badShare, result.reason};
    case gl::Refusal::OutOfMemory: throw Error{codes.outOfMemory, result.reason};
    }
    gl_ = std::move(result.context);
}

bool makeCurrent(Binding binding, Exclusive exclusive) {
    Binding& current = ownBinding();
    // Other contexts see the old one's work once it is submitted.
    if (current.context != binding.context && isStillOurs(current.context)) gl::submit(current.context->gl());
    if (!tryToClaim(binding, exclusive)) return false;
    gl::makeCurrent(binding.context ? &binding.context->gl() : nullptr, binding.draw, binding.read);
    std::swap(current, binding);
    giveUp(binding, current);
    return true;
}

void releaseCurrent() { makeCurrent({}, Exclusive::Nothing); }

const Binding& currentBinding() { return ownBinding(); }

void flushCurrent() {
    if (gl::Context* context = gl::currentContext()) gl::flush(*context);
}

void flushForRelease() {
    if (gl::Context* context = gl::currentContext(); context && gl::flagsOf(*context).flushesOnRelease)
        gl::flush(*context);
}

void waitForGl() {
    const Binding& binding = currentBinding();
    if (!binding.context) return;
    gl::flush(binding.context->gl());
    gl::finish(binding.context->gl());
    if (binding.draw) binding.draw->synchronize();
}

void waitForNative() {
    const std::shared_ptr<Surface>& surface = currentBinding().draw;
    if (!surface) return;
    flushCurrent();
    surface->synchronize();
    surface->takeTargetPixels();
}

}  // namespace tessera::winsys
