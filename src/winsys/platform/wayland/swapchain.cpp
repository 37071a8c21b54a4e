// GL draws to an image of its own, and a swap copies that to a buffer which the compositor does not hold. Each buffer
// knows the bounds of the damage since it was last filled, and only those pixels are copied. The commit also applies
// the program's own changes to the surface, so it is sent before the swap returns, and the frame is finished by then.
#include "winsys/platform/wayland/swapchain.h"

#include <algorithm>

namespace tessera::wayland {
namespace {

// A hidden window gets no frame callbacks, and its program goes on at this pace.
constexpr std::chrono::milliseconds kLongestFrame(100);
// One on the screen, one about to be, one on its way, and one to fill.
constexpr size_t kMaxBuffers = 4;

constexpr wl_callback_listener kForgetCallback = {
    .done = [](void* callback, wl_callback*, uint32_t) { static_cast<Proxy*>(callback)->reset(); }};

pipeline::Box boundsOf(const pipeline::Box& a, const pipeline::Box& b) {
    if (a.empty()) return b;
    const int32_t x = std::min(a.x, b.x), y = std::min(a.y, b.y);
    return {.x = x,
            .y = y,
            .width = std::max(a.x + a.width, b.x + b.width) - x,
            .height = std::max(a.y + a.height, b.y + b.height) - y};
}

pipeline::Box boundsOf(winsys::Damage damage) {
    pipeline::Box bounds = damage.front();
    for (const pipeline::Box& box : damage) bounds = boundsOf(bounds, box);
    return bounds;
}

}  // namespace

Swapchain::Swapchain(wl_display* display, std::shared_ptr<SharedMemory> sharedMemory, wl_surface* surface,
                     bool hasAlpha)
    : sharedMemory_(std::move(sharedMemory)),
      events_(display),
      allocator_(events_.wrap(sharedMemory_->global())),
      surface_(events_.wrap(surface)),
      hasAlpha_(hasAlpha) {}

void Swapchain::present(pipeline::Queue& queue, pipeline::Image& picture, winsys::Damage damage, Offset offset,
                        bool isPaced) {
    queue.flush();  // so that the frame is drawn while we wait
    events_.dispatchUntil([&] { return !isPaced || !frameCallback_; }, kLongestFrame);
    if (isBroken()) return;

    const pipeline::Box changed = damage.empty() ? winsys::wholeOf(picture) : boundsOf(damage);
    Buffer& buffer = acquire(winsys::sizeOf(picture));
    for (const auto& each : buffers_) {
        if (each->size() == buffer.size()) each->stale = boundsOf(each->stale, changed);
    }
    readPicture([&](const auto& box, const auto& to) { queue.read(picture, box, to); }, picture, buffer.stale, kLayout,
                buffer.pixels());
    buffer.stale = {};

    if (isPaced && !frameCallback_) requestFrameCallback();
    attach(buffer, offset);
    sendDamage(damage, buffer.size());
    send(surface_.get(), WL_SURFACE_COMMIT);
    events_.flush();
}

void Swapchain::recall(pipeline::Queue& queue, pipeline::Image& picture) const {
    if (!buffers_.empty() && buffers_.front()->size() == winsys::sizeOf(picture))
        writePicture(queue, picture, kLayout, buffers_.front()->pixels(), false);
}

// This never waits for a release, which might not come, but only for the compositor to catch up. If that still holds
// too many buffers, the oldest is destroyed: its memory lasts for as long as the compositor needs it.
Buffer& Swapchain::acquire(winsys::Size size) {
    if (std::ranges::count(buffers_, true, &Buffer::isHeld) == kMaxBuffers) events_.roundTrip();
    std::erase_if(buffers_, [&](const auto& buffer) { return !buffer->isHeld && buffer->size() != size; });
    if (const auto found = std::ranges::find(buffers_, false, &Buffer::isHeld); found != buffers_.end()) {
        std::rotate(buffers_.begin(), found, found + 1);
    } else {
        if (buffers_.size() == kMaxBuffers) buffers_.pop_back();
        buffers_.insert(buffers_.begin(), std::make_unique<Buffer>(allocator_, size, hasAlpha_));
    }
    return *buffers_.front();
}

void Swapchain::attach(Buffer& buffer, Offset offset) const {
    // Where the offset has a request of its own, giving one to attach is an error.
    if ((offset.x != 0 || offset.y != 0) &&
        client().wl_proxy_get_version(surface_.get()) >= WL_SURFACE_OFFSET_SINCE_VERSION) {
        send(surface_.get(), WL_SURFACE_OFFSET, offset.x, offset.y);
        offset = {};
    }
    send(surface_.get(), WL_SURFACE_ATTACH, buffer.proxy(), offset.x, offset.y);
    buffer.isHeld = true;
}

// The older request counts in the surface's units, whose scale and rotation only the program knows.
void Swapchain::sendDamage(winsys::Damage damage, winsys::Size size) const {
    constexpr size_t kMaxBoxes = 64;  // more might overflow the connection's buffer
    if (damage.empty() || client().wl_proxy_get_version(surface_.get()) < WL_SURFACE_DAMAGE_BUFFER_SINCE_VERSION)
        return send(surface_.get(), WL_SURFACE_DAMAGE, 0, 0, INT32_MAX, INT32_MAX);
    const pipeline::Box bounds = boundsOf(damage);
    for (const pipeline::Box& box : damage.size() <= kMaxBoxes ? damage : winsys::Damage(&bounds, 1)) {
        const int32_t top = static_cast<int32_t>(size.height) - box.y - box.height;
        send(surface_.get(), WL_SURFACE_DAMAGE_BUFFER, box.x, top, box.width, box.height);
    }
}

void Swapchain::requestFrameCallback() {
    frameCallback_ = create(surface_.get(), WL_SURFACE_FRAME, client().wl_callback_interface, nullptr);
    listen(frameCallback_, kForgetCallback, &frameCallback_);
}

}  // namespace tessera::wayland
