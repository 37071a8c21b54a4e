#include <memory>

#include "winsys/handles.h"
#include "winsys/x11/connection.h"
// Last, for its macros.
#include "winsys/x11/xlib.h"

namespace tessera::x11 {
namespace {

struct XlibXcb : SharedLibrary {
    XlibXcb() : SharedLibrary("libX11-xcb.so.1") {}

    TESSERA_IMPORT(XGetXCBConnection);
};

winsys::Handles<Connection>& borrowedConnections() { return winsys::lasting<winsys::Handles<Connection>>(); }

int forgetDisplay(Display* display, XExtCodes*) {
    if (const auto connection = borrowedConnections().remove(display)) connection->markClosed();
    return 0;
}

}  // namespace

const Xlib& xlib() { return winsys::lasting<Xlib>(); }

void onClose(Display* display, int (*handler)(Display*, XExtCodes*)) {
    const XExtCodes* codes = xlib().XAddExtension(display);
    if (!codes) throw std::bad_alloc();
    xlib().XESetCloseDisplay(display, codes->extension, handler);
}

std::shared_ptr<Connection> Connection::ofDisplay(void* xlibDisplay) {
    const XlibXcb& bridge = winsys::lasting<XlibXcb>();
    if (!xlib() || !xcb() || !bridge) return nullptr;
    auto* display = static_cast<Display*>(xlibDisplay);
    return borrowedConnections().findOrAdd(display, [&] {
        onClose(display, forgetDisplay);
        return std::make_shared<Connection>(bridge.XGetXCBConnection(display), DefaultScreen(display), false);
    });
}

}  // namespace tessera::x11
