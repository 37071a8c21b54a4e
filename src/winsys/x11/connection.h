// A connection to an X server. Every request is checked, so no error of ours reaches the program's handler.
#pragma once

#include <array>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "winsys/surface.h"
#include "winsys/x11/libraries.h"

namespace tessera::x11 {

// A TrueColor visual with 16 or 32 bits to a pixel.
struct Visual {
    uint32_t id = 0;
    int screen = 0;
    uint8_t depth = 0, bytesPerPixel = 0;
    bool bigEndian = false;
    std::array<uint32_t, 4> masks = {};  // red, green, blue and alpha

    bool hasAlpha() const { return masks[3] != 0; }
    bool operator==(const Visual&) const = default;
};

struct NativeDrawable {
    uint32_t id = 0;
    bool isWindow = false;
    winsys::Size size;
    std::optional<Visual> visual;  // a window's own, or one of a pixmap's depth. Empty if we cannot draw there
};

struct FreeReply {
    void operator()(void* reply) const { std::free(reply); }
};
template <class T>
using Reply = std::unique_ptr<T, FreeReply>;

class Connection {
public:
    // Both are null if a library or the server is missing.
    static std::shared_ptr<Connection> openDefault();
    static std::shared_ptr<Connection> ofDisplay(void* xlibDisplay);

    Connection(xcb_connection_t* handle, int defaultScreen, bool owned);
    ~Connection();
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;

    // Null once the program has closed its display. Surfaces may outlive that, and then show nothing.
    xcb_connection_t* handle() const { return handle_; }
    void markClosed() { handle_ = nullptr; }

    int defaultScreen() const { return defaultScreen_; }
    // The root window's comes first.
    std::vector<Visual> visuals(int screen) const;
    // Empty if there is no such window or pixmap. One round trip.
    std::optional<NativeDrawable> describe(uint32_t drawable) const;
    // Whether it is worth offering the server a file of shared memory.
    bool offersSharedMemory();

    // Waits for a reply. Null if the request failed.
    template <class T, class Cookie>
    Reply<T> await(T* (*receive)(xcb_connection_t*, Cookie, xcb_generic_error_t**), Cookie cookie) const {
        xcb_generic_error_t* error = nullptr;
        Reply<T> reply(receive(handle_, cookie, &error));
        std::free(error);
        return reply;
    }
    void ignoreOutcome(xcb_void_cookie_t cookie) const { xcb().xcb_discard_reply(handle_, cookie.sequence); }

private:
    void addVisuals(const xcb_setup_t& setup, const xcb_screen_t& screen);
    bool askForSharedMemory() const;

    std::atomic<xcb_connection_t*> handle_;
    int defaultScreen_;
    bool owned_;
    std::vector<xcb_window_t> roots_;
    std::vector<Visual> visuals_;
    std::once_flag sharedMemoryAsked_;
    bool offersSharedMemory_ = false;
};

}  // namespace tessera::x11
