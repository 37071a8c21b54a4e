// Xlib, for the programs that hand us its Display. Include this last: Xlib defines macros such as None and Always.
#pragma once

#include <X11/Xlib-xcb.h>
#include <X11/Xlibint.h>
#include <X11/Xutil.h>

#undef min
#undef max

#include "winsys/platform/x11/libraries.h"

namespace tessera::x11 {

struct Xlib : SharedLibrary {
    Xlib() : SharedLibrary("libX11.so.6") {}

    TESSERA_IMPORT(XAddExtension);
    TESSERA_IMPORT(XCreateGC);
    TESSERA_IMPORT(XCreatePixmap);
    TESSERA_IMPORT(XDrawString16);
    TESSERA_IMPORT(XESetBeforeFlush);
    TESSERA_IMPORT(XESetCloseDisplay);
    TESSERA_IMPORT(XFillRectangle);
    TESSERA_IMPORT(XFreeFontInfo);
    TESSERA_IMPORT(XFreeGC);
    TESSERA_IMPORT(XFreePixmap);
    TESSERA_IMPORT(XGetImage);
    TESSERA_IMPORT(XGetVisualInfo);
    TESSERA_IMPORT(XQueryExtension);
    TESSERA_IMPORT(XQueryFont);
    TESSERA_IMPORT(XSetFont);
    TESSERA_IMPORT(XSetForeground);
    TESSERA_IMPORT(XTextExtents16);
    TESSERA_IMPORT(_XError);
};

const Xlib& xlib();

// Calls `handler` when the program closes the display, while it still works.
// Returns the number under which Xlib keeps the handler.
int onClose(Display* display, int (*handler)(Display*, XExtCodes*));

}  // namespace tessera::x11
