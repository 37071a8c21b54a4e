// A connection to an X server. Every request is checked, so no error of ours reaches the program's handler.
#pragma once

#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "support/tasks/scheduler.h"
#include "winsys/platform/pixels.h"
#include "winsys/platform/x11/libraries.h"
#include "winsys/surface.h"

namespace tessera::x11 {

// A TrueColor visual with 16 or 32 bits to a pixel.
struct Visual : winsys::PixelLayout {
    uint32_t id = 0;
    int screen = 0;
    uint8_t depth = 0;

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

class Connection : public std::enable_shared_from_this<Connection> {
public:
    // Both are null if a library or the server is missing.
    static std::shared_ptr<Connection> openDefault() { return open(std::getenv("DISPLAY")); }
    static std::shared_ptr<Connection> ofDisplay(void* xlibDisplay);

    Connection(xcb_connection_t* handle, int defaultScreen, bool owned);
    ~Connection();
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;

    // Null once the program has closed its display. Surfaces may outlive that, and then show nothing.
    xcb_connection_t* handle() const { return handle_; }
    void markClosed();

    // The connection through which a worker thread may present now. Null if there is none, and the caller has to.
    std::shared_ptr<Connection> forWorkers();
    // For a display of Xlib, whose own connection no other thread may use.
    void openSecond(const char* displayName);
    // The task presents through forWorkers().
    void notePresent(std::shared_ptr<Task> task);
    // Waits until the server has the pictures of all such tasks, and so before anything that is sent from now on.
    void finishPresents();

    int defaultScreen() const { return defaultScreen_; }
    // The root window's comes first.
    std::vector<Visual> visuals(int screen) const;
    // Empty if there is no such window or pixmap. One round trip.
    std::optional<NativeDrawable> describe(uint32_t drawable) const;
    // The answer also shows that the server has done all earlier requests. It is empty if the drawable is gone.
    xcb_get_geometry_cookie_t requestSize(uint32_t drawable) const;
    std::optional<winsys::Size> receiveSize(xcb_get_geometry_cookie_t cookie) const;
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
    static std::shared_ptr<Connection> open(const char* name);
    void addVisuals(const xcb_setup_t& setup, const xcb_screen_t& screen);
    bool askForSharedMemory() const;
    bool answersSoon() const;
    void dropSecond();

    std::atomic<xcb_connection_t*> handle_;
    int defaultScreen_;
    bool owned_;
    std::vector<xcb_window_t> roots_;
    std::vector<Visual> visuals_;
    std::once_flag sharedMemoryAsked_;
    bool offersSharedMemory_ = false;

    std::mutex presentsMutex_;  // for these four
    std::shared_ptr<Connection> second_;
    bool wantsSecond_ = true;
    TaskList presents_;  // since the last finishPresents(), as far as they may be unfinished
    bool hasPresented_ = false;
};

}  // namespace tessera::x11
