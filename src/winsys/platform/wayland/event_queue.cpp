#include "winsys/platform/wayland/event_queue.h"

#include <poll.h>

namespace tessera::wayland {

Wrapper EventQueue::wrap(void* object) const {
    Wrapper wrapper(static_cast<wl_proxy*>(allocated(client().wl_proxy_create_wrapper(object))));
    client().wl_proxy_set_queue(wrapper.get(), queue_);
    return wrapper;
}

// The program's threads may read the socket too. Announcing the read first keeps them from taking our events while we
// sleep, and is refused if some are queued already.
void EventQueue::read(std::chrono::milliseconds patience) const {
    if (client().wl_display_prepare_read_queue(display_, queue_) != 0) return;
    flush();
    pollfd socket = {.fd = client().wl_display_get_fd(display_), .events = POLLIN, .revents = 0};
    if (poll(&socket, 1, static_cast<int>(patience.count())) > 0) {
        client().wl_display_read_events(display_);
    } else {
        client().wl_display_cancel_read(display_);
    }
}

void EventQueue::dispatchUntil(FunctionRef<bool()> isDone, std::chrono::milliseconds patience) const {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (std::chrono::milliseconds left(0); !isBroken();) {
        read(left);
        client().wl_display_dispatch_queue_pending(display_, queue_);
        left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
        if (isDone() || left.count() <= 0) return;
    }
}

}  // namespace tessera::wayland
