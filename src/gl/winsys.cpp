// The life of a context: creation, binding to a thread and its drawables, flushing and destruction.
#include "gl/winsys.h"

#include <mutex>
#include <new>
#include <utility>

#include "gl/debug/views.h"
#include "gl/dispatch/enter.h"
#include "gl/hooks.h"
#include "gl/query/query.h"
#include "gl/state/render_state.h"
#include "support/settings.h"
#include "support/text.h"

namespace tessera::gl {
namespace {

bool versionExists(const ContextRequest& request) {
    // The last minor version of each major one.
    constexpr std::array kDesktop = {5, 1, 3, 6}, kEs = {1, 0, 2, -1};
    if (request.major < 1 || request.major > 4 || request.minor < 0) return false;
    return request.minor <= (request.api == Api::Es ? kEs : kDesktop)[request.major - 1];
}

ContextResult checkRequest(const ContextRequest& request) {
    const bool isEs = request.api == Api::Es;
    if (!versionExists(request))
        return {nullptr, Refusal::NoSuchVersion, text("there is no version {}.{}", request.major, request.minor)};
    if (request.flags.forwardCompatible && (isEs || request.major < 3))
        return {nullptr, Refusal::BadFlags, "only OpenGL 3.0 and later can be forward compatible"};
    if (request.flags.noError && (request.flags.debug || request.flags.robustAccess))
        return {nullptr, Refusal::BadFlags, "a context without errors cannot be robust or for debugging"};
    if (request.shareWith && request.shareWith->flags.loseContextOnReset != request.flags.loseContextOnReset)
        return {nullptr, Refusal::BadShare, "contexts that share objects need the same reset notification strategy"};
    if (request.shareWith && request.shareWith->flags.noError != request.flags.noError)
        return {nullptr, Refusal::BadShare, "contexts that share objects must all report errors, or none"};
    return {};
}

Api servingApi(const ContextRequest& request) {
    if (request.api == Api::Es) return request.major == 1 ? Api::Es1 : Api::Es;
    const bool wantsCore = request.api == Api::Core && request.major * 10 + request.minor >= 32;
    return wantsCore || request.flags.forwardCompatible ? Api::Core : Api::Compatibility;
}

// Runs a step on the window system's behalf. Its failure is a GL error, as that of the batched commands would be.
template <class Step>
void runGuarded(Context& context, Step step) noexcept {
    try {
        const CommandGuard guard(context);
        if (context.gate & gate::kPendingVertices) flushVertices(context);
        step();
    } catch (...) {
        recordCurrentException(context, "flush");
    }
}

void flushFront(Context& context) {
    const std::shared_ptr<Drawable> drawable = context.drawDrawable;
    if (!drawable || !std::exchange(drawable->frontChanged, false)) return;
    context.markDirty(dirty::kFramebuffer);
    if (Observer* watcher = observer()) watcher->delivered(ContextView(context), false);
    whileUnlocked(context, [&] { drawable->presentFront(context); });
}

void attachDrawables(Context& context, std::shared_ptr<Drawable> draw, std::shared_ptr<Drawable> read) {
    if (draw && !std::exchange(context.hasHadDrawable, true))
        resetViews(context, static_cast<int32_t>(draw->width), static_cast<int32_t>(draw->height));
    context.drawDrawable = std::move(draw);
    context.readDrawable = std::move(read);
    drawableChanged(context);
}

}  // namespace

ContextResult createContext(pipeline::Device& device, const ContextRequest& request) {
    try {
        ContextResult result = checkRequest(request);
        if (result.refusal != Refusal::None) return result;
        ContextRequest served = request;
        served.api = servingApi(request);
        const FloatModeScope floatMode;
        result.context.reset(new Context(device, served));
        return result;
    } catch (const std::bad_alloc&) {
        return {nullptr, Refusal::OutOfMemory, "out of memory"};
    } catch (const pipeline::DeviceError& error) {
        std::string reason = text("there is no context, because {}", error.what());
        logLine(reason);
        return {nullptr, Refusal::OutOfMemory, std::move(reason)};
    }
}

void ContextDeleter::operator()(Context* context) const noexcept {
    finish(*context);
    const std::shared_ptr<pipeline::Device> device = context->shared->device;
    {
        const std::shared_ptr<ShareGroup> group = context->shared;
        const std::lock_guard lock(group->lock);
        group->lastUser = nullptr;
        delete context;
    }
    device->releaseUnusedCode();
}

void makeCurrent(Context* context, std::shared_ptr<Drawable> draw, std::shared_ptr<Drawable> read) {
    if (Context* old = threadContext) {
        if (old == context && old->drawDrawable == draw && old->readDrawable == read) return;
        submit(*old);
        attachDrawables(*old, nullptr, nullptr);
    }
    threadContext = context;
    if (context) attachDrawables(*context, std::move(draw), std::move(read));
}

Context* currentContext() { return threadContext; }

const ContextFlags& flagsOf(const Context& context) { return context.flags; }

void drawableChanged(Context& context) { context.markDirty(dirty::kFramebuffer | dirty::kRaster); }

pipeline::Queue& flushedQueue(Context& context) {
    runGuarded(context, [] {});
    return *context.queue;
}

pipeline::Blitter& blitterOf(Context& context) { return context.blitter; }

void flush(Context& context) {
    runGuarded(context, [&] { Flush(context); });
}

void flushForSwap(Context& context) {
    runGuarded(context, [&] {
        if (Observer* watcher = observer()) watcher->delivered(ContextView(context), true);
        Flush(context);
    });
}

void submit(Context& context) {
    runGuarded(context, [&] { whileUnlocked(context, [&] { context.queue->flush(); }); });
}

void finish(Context& context) {
    runGuarded(context, [&] { whileUnlocked(context, [&] { context.queue->finish(); }); });
}

std::shared_ptr<pipeline::Fence> insertFence(Context& context) {
    std::shared_ptr<pipeline::Fence> fence;
    runGuarded(context, [&] { fence = flushedFence(context); });
    if (fence == nullptr) throw std::bad_alloc();
    return fence;
}

void Flush(Context& context) {
    flushFront(context);
    whileUnlocked(context, [&] { context.queue->flush(); });
}

void Finish(Context& context) {
    flushFront(context);
    whileUnlocked(context, [&] { context.queue->finish(); });
}

// A draw that samples its own target never shares a pass with one that writes it, so the barrier is there already.
void TextureBarrier(Context&) {}

// A shader that has timed out in the background is noticed here too.
GLenum GetGraphicsResetStatus(Context& context) {
    context.queue->checkHealth();
    return std::exchange(context.resetStatus, GL_NO_ERROR);
}

}  // namespace tessera::gl
