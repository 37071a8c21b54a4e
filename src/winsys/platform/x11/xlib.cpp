#include <memory>

#include "support/tasks/fork.h"
#include "winsys/handles.h"
#include "winsys/platform/x11/connection.h"
// Last, for its macros.
#include "winsys/platform/x11/xlib.h"

namespace tessera::x11 {
namespace {

struct XlibXcb : SharedLibrary {
    XlibXcb() : SharedLibrary("libX11-xcb.so.1") {}

    TESSERA_IMPORT(XGetXCBConnection);
};

winsys::Handles<Connection>& borrowedConnections() { return winsys::lasting<winsys::Handles<Connection>>(); }

int forgetDisplay(Display* display, XExtCodes*) {
    const ForkGuard noFork;
    if (const auto connection = borrowedConnections().remove(display)) connection->markClosed();
    return 0;
}

// What the program sends after a swap must find the picture there: it may read it back, or draw over it.
void beforeRequests(Display* display, XExtCodes*, const char*, long) {
    const ForkGuard noFork;
    if (const auto connection = borrowedConnections().find(display)) connection->finishPresents();
}

}  // namespace

const Xlib& xlib() { return winsys::lasting<Xlib>(); }

int onClose(Display* display, int (*handler)(Display*, XExtCodes*)) {
    const XExtCodes* codes = xlib().XAddExtension(display);
    if (!codes) throw std::bad_alloc();
    xlib().XESetCloseDisplay(display, codes->extension, handler);
    return codes->extension;
}

std::shared_ptr<Connection> Connection::ofDisplay(void* xlibDisplay) {
    const XlibXcb& bridge = winsys::lasting<XlibXcb>();
    if (!xlib() || !xcb() || !bridge) return nullptr;
    auto* display = static_cast<Display*>(xlibDisplay);
    return borrowedConnections().findOrAdd(display, [&] {
        xlib().XESetBeforeFlush(display, onClose(display, forgetDisplay), beforeRequests);
        auto connection =
            std::make_shared<Connection>(bridge.XGetXCBConnection(display), DefaultScreen(display), false);
        if (threadCount() > 1) connection->openSecond(DisplayString(display));
        return connection;
    });
}

}  // namespace tessera::x11
