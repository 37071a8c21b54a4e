// A queue of our own on the program's connection, so that neither of us runs the other's listeners.
#pragma once

#include <chrono>

#include "support/function_ref.h"
#include "winsys/platform/wayland/library.h"

namespace tessera::wayland {

// It must outlive the objects whose events it gets.
class EventQueue {
public:
    explicit EventQueue(wl_display* display)
        : display_(display), queue_(allocated(client().wl_display_create_queue(display))) {}
    ~EventQueue() { client().wl_event_queue_destroy(queue_); }
    EventQueue(const EventQueue&) = delete;
    EventQueue& operator=(const EventQueue&) = delete;

    Wrapper wrap(void* object) const;

    // Whether the compositor has gone, or has ended the connection for an error. Nothing waits after that.
    bool isBroken() const { return client().wl_display_get_error(display_) != 0; }
    void flush() const { client().wl_display_flush(display_); }
    // Handles the events that have come, and then more until `isDone` or the time is up.
    void dispatchUntil(FunctionRef<bool()> isDone, std::chrono::milliseconds patience) const;
    // Handles all that the compositor has to say to the requests so far.
    void roundTrip() const { client().wl_display_roundtrip_queue(display_, queue_); }

private:
    void read(std::chrono::milliseconds patience) const;

    wl_display* display_;
    wl_event_queue* queue_;
};

}  // namespace tessera::wayland
