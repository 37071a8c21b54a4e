#include "winsys/platform/x11/connection.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <span>
#include <string>
#include <tuple>
#include <utility>

#include "support/tasks/fork.h"
#include "support/tasks/thread.h"

namespace tessera::x11 {
namespace {

// Zero if we cannot write pixels of that depth.
uint8_t bytesPerPixel(const xcb_setup_t& setup, uint8_t depth) {
    for (const xcb_format_t& format : std::span(xcb().xcb_setup_pixmap_formats(&setup), setup.pixmap_formats_len)) {
        const bool isWritable =
            (format.bits_per_pixel == 16 || format.bits_per_pixel == 32) && format.scanline_pad == 32;
        if (format.depth == depth && isWritable) return format.bits_per_pixel / 8;
    }
    return 0;
}

bool isLocalSocket(int descriptor) {
    sockaddr_storage address = {};
    socklen_t length = sizeof address;
    return getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &length) == 0 && address.ss_family == AF_UNIX;
}

}  // namespace

std::shared_ptr<Connection> Connection::open(const char* name) {
    if (!name || !*name || !xcb()) return nullptr;
    int screen = 0;
    xcb_connection_t* handle = xcb().xcb_connect(name, &screen);
    if (xcb().xcb_connection_has_error(handle) == 0) return std::make_shared<Connection>(handle, screen, true);
    xcb().xcb_disconnect(handle);
    return nullptr;
}

Connection::Connection(xcb_connection_t* handle, int defaultScreen, bool owned)
    : handle_(handle), defaultScreen_(defaultScreen), owned_(owned) {
    const xcb_setup_t* setup = xcb().xcb_get_setup(handle);
    if (!setup) return;
    for (auto screen = xcb().xcb_setup_roots_iterator(setup); screen.rem != 0; xcb().xcb_screen_next(&screen)) {
        addVisuals(*setup, *screen.data);
        roots_.push_back(screen.data->root);
    }
}

Connection::~Connection() {
    if (owned_ && handle_) xcb().xcb_disconnect(handle_);
}

void Connection::markClosed() {
    finishPresents();
    const std::lock_guard lock(presentsMutex_);
    if (second_) second_->markClosed();
    dropSecond();
    xcb_connection_t* const handle = handle_.exchange(nullptr);
    if (owned_ && handle) xcb().xcb_disconnect(handle);
}

// While the program has grabbed the server, that ignores every other connection, even one that is being opened. So
// nothing here waits for the second for long, and one that does not answer is given up.
void Connection::openSecond(const char* displayName) {
    struct Request {
        std::weak_ptr<Connection> first;
        std::string name;
    };
    const auto connect = [](void* argument) {
        const std::unique_ptr<Request> request(static_cast<Request*>(argument));
        try {
            const std::shared_ptr<Connection> second = open(request->name.c_str());
            const ForkGuard noFork;
            const std::shared_ptr<Connection> first = request->first.lock();
            if (!first) return;
            const std::lock_guard lock(first->presentsMutex_);
            if (first->wantsSecond_) first->second_ = second;
        } catch (const std::bad_alloc&) {
            return;  // swaps then present by themselves
        }
    };
    auto request = std::make_unique<Request>(Request{weak_from_this(), displayName});
    if (startThread(connect, request.get())) std::ignore = request.release();
}

void Connection::dropSecond() {
    second_ = nullptr;
    wantsSecond_ = false;
}

bool Connection::answersSoon() const {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    const xcb_get_geometry_cookie_t cookie = requestSize(roots_.front());
    do {
        void* reply = nullptr;
        if (xcb().xcb_poll_for_reply(handle(), cookie.sequence, &reply, nullptr) != 0)
            return Reply<void>(reply) != nullptr;
        pollfd socket = {.fd = xcb().xcb_get_file_descriptor(handle()), .events = POLLIN};
        poll(&socket, 1, 1);  // briefly, since another thread may read the answer
    } while (std::chrono::steady_clock::now() < deadline);
    xcb().xcb_discard_reply(handle(), cookie.sequence);
    return false;
}

// Without shared memory, a worker might block on a full socket.
std::shared_ptr<Connection> Connection::forWorkers() {
    if (owned_) return shared_from_this();
    if (!offersSharedMemory()) return nullptr;
    const std::lock_guard lock(presentsMutex_);
    if (second_ && !second_->answersSoon()) dropSecond();
    return second_;
}

void Connection::notePresent(std::shared_ptr<Task> task) {
    const std::lock_guard lock(presentsMutex_);
    std::erase_if(presents_, [](const std::shared_ptr<Task>& each) { return each->isDone(); });
    presents_.push_back(std::move(task));
    hasPresented_ = true;
}

void Connection::finishPresents() {
    const std::lock_guard lock(presentsMutex_);
    if (!std::exchange(hasPresented_, false)) return;
    for (const std::shared_ptr<Task>& present : presents_) waitFor(*present);
    presents_.clear();
    if (owned_) receiveSize(requestSize(roots_.front()));
    if (second_ && !second_->answersSoon()) dropSecond();
}

xcb_get_geometry_cookie_t Connection::requestSize(uint32_t drawable) const {
    const xcb_get_geometry_cookie_t cookie = xcb().xcb_get_geometry(handle(), drawable);
    xcb().xcb_flush(handle());
    return cookie;
}

std::optional<winsys::Size> Connection::receiveSize(xcb_get_geometry_cookie_t cookie) const {
    const auto geometry = await(xcb().xcb_get_geometry_reply, cookie);
    return geometry ? std::optional(winsys::Size{geometry->width, geometry->height}) : std::nullopt;
}

void Connection::addVisuals(const xcb_setup_t& setup, const xcb_screen_t& screen) {
    const auto first = static_cast<ptrdiff_t>(visuals_.size());
    for (auto depth = xcb().xcb_screen_allowed_depths_iterator(&screen); depth.rem != 0; xcb().xcb_depth_next(&depth)) {
        const uint8_t bytes = bytesPerPixel(setup, depth.data->depth);
        for (const xcb_visualtype_t& type : std::span(xcb().xcb_depth_visuals(depth.data), depth.data->visuals_len)) {
            if (bytes == 0 || type._class != XCB_VISUAL_CLASS_TRUE_COLOR) continue;
            const uint32_t alphaMask =
                depth.data->depth == 32 ? ~(type.red_mask | type.green_mask | type.blue_mask) : 0;
            const winsys::PixelLayout layout = {.bytesPerPixel = bytes,
                                                .bigEndian = setup.image_byte_order == XCB_IMAGE_ORDER_MSB_FIRST,
                                                .masks = {type.red_mask, type.green_mask, type.blue_mask, alphaMask}};
            const Visual visual = {layout, type.visual_id, static_cast<int>(roots_.size()), depth.data->depth};
            visuals_.insert(visual.id == screen.root_visual ? visuals_.begin() + first : visuals_.end(), visual);
        }
    }
}

std::vector<Visual> Connection::visuals(int screen) const {
    std::vector<Visual> visuals = visuals_;
    std::erase_if(visuals, [&](const Visual& visual) { return visual.screen != screen; });
    return visuals;
}

std::optional<NativeDrawable> Connection::describe(uint32_t drawable) const {
    if (!handle()) return std::nullopt;
    const auto geometryCookie = xcb().xcb_get_geometry(handle(), drawable);
    const auto windowCookie = xcb().xcb_get_window_attributes(handle(), drawable);
    const auto geometry = await(xcb().xcb_get_geometry_reply, geometryCookie);
    const auto window = await(xcb().xcb_get_window_attributes_reply, windowCookie);
    if (!geometry) return std::nullopt;

    const auto visual = std::ranges::find_if(visuals_, [&](const Visual& candidate) {
        if (window) return candidate.id == window->visual;
        return roots_[candidate.screen] == geometry->root && candidate.depth == geometry->depth;
    });
    return NativeDrawable{.id = drawable,
                          .isWindow = window != nullptr,
                          .size = {geometry->width, geometry->height},
                          .visual = visual == visuals_.end() ? std::nullopt : std::optional(*visual)};
}

// Passing a file is safe where a System V key is not: in a container, that may name another process's memory.
bool Connection::askForSharedMemory() const {
    if (!isLocalSocket(xcb().xcb_get_file_descriptor(handle())) || !xcbShm()) return false;
    const xcb_query_extension_reply_t* extension = xcb().xcb_get_extension_data(handle(), xcbShm().xcb_shm_id);
    if (!extension || !extension->present) return false;
    const auto version = await(xcbShm().xcb_shm_query_version_reply, xcbShm().xcb_shm_query_version(handle()));
    return version && (version->major_version > 1 || version->minor_version >= 2);
}

bool Connection::offersSharedMemory() {
    std::call_once(sharedMemoryAsked_, [&] { offersSharedMemory_ = askForSharedMemory(); });
    return offersSharedMemory_;
}

}  // namespace tessera::x11
