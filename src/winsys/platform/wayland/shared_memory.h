// The compositor's wl_shm, and the buffers in which it gets pictures.
#pragma once

#include "winsys/platform/pixels.h"
#include "winsys/platform/wayland/event_queue.h"
#include "winsys/surface.h"

namespace tessera::wayland {

// ARGB8888 and XRGB8888, which every compositor has.
constexpr winsys::PixelLayout kLayout = {.bytesPerPixel = 4, .masks = {0xff0000, 0xff00, 0xff, 0xff000000}};

class SharedMemory {
public:
    // One round trip.
    explicit SharedMemory(wl_display* display);

    // Null if the compositor has none, or has gone.
    wl_proxy* global() const { return global_.get(); }

private:
    EventQueue events_;
    Proxy global_;
};

class Buffer {
public:
    // `sharedMemory` is a wrapper of wl_shm, whose queue learns of releases. Throws std::bad_alloc.
    Buffer(const Wrapper& sharedMemory, winsys::Size size, bool hasAlpha);
    ~Buffer() { send(proxy_.get(), WL_BUFFER_DESTROY); }
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;

    wl_proxy* proxy() const { return proxy_.get(); }
    std::byte* pixels() const { return pixels_.get(); }
    winsys::Size size() const { return size_; }

    bool isHeld = false;  // by the compositor, from a commit until it releases the buffer
    pipeline::Box stale;  // bounds all that differs from the window's newest picture

private:
    struct Unmap {
        size_t bytes;
        void operator()(std::byte* pixels) const;
    };

    winsys::Size size_;
    std::unique_ptr<std::byte, Unmap> pixels_;
    Proxy proxy_;
};

}  // namespace tessera::wayland
