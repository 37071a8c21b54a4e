// The buffers of one wl_surface, and the requests that show them. One thread uses it at a time.
#pragma once

#include <vector>

#include "winsys/platform/wayland/shared_memory.h"

namespace tessera::wayland {

// Of a picture's top left corner from that of the one before.
struct Offset {
    int32_t x = 0, y = 0;
};

class Swapchain {
public:
    Swapchain(wl_display* display, std::shared_ptr<SharedMemory> sharedMemory, wl_surface* surface, bool hasAlpha);

    bool isBroken() const { return events_.isBroken(); }

    // If `isPaced`, it first lets the compositor show the last picture.
    void present(pipeline::Queue& queue, pipeline::Image& picture, winsys::Damage damage, Offset offset, bool isPaced);
    void recall(pipeline::Queue& queue, pipeline::Image& picture) const;

private:
    Buffer& acquire(winsys::Size size);
    void attach(Buffer& buffer, Offset offset) const;
    void sendDamage(winsys::Damage damage, winsys::Size size) const;
    void requestFrameCallback();

    std::shared_ptr<SharedMemory> sharedMemory_;
    EventQueue events_;
    Wrapper allocator_, surface_;
    bool hasAlpha_;
    std::vector<std::unique_ptr<Buffer>> buffers_;  // the one that was shown last comes first
    Proxy frameCallback_;                           // until it is done
};

}  // namespace tessera::wayland
