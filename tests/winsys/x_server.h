// A connection to the tests' X server, and the windows and pixmaps on it. Include this last, for Xlib's macros.
#pragma once

#include <X11/Xlib.h>
#include <X11/Xutil.h>

#include <stdexcept>
#include <utility>

#include "api/harness.h"

namespace tessera::test {

class XServer {
public:
    XServer() : display_(XOpenDisplay(nullptr)) {
        if (!display_) throw std::runtime_error("these tests need an X server: run them with python3 -m scripts.xvfb");
        XSetErrorHandler([](Display*, XErrorEvent* event) -> int { return lastError_ = event->error_code; });
    }
    ~XServer() {
        EXPECT_EQ(takeError(), Success);
        XCloseDisplay(display_);
    }
    XServer(const XServer&) = delete;
    XServer& operator=(const XServer&) = delete;

    Display* display() const { return display_; }

    int takeError() const {
        XSync(display_, False);
        return std::exchange(lastError_, Success);
    }

    Window createWindow(VisualID visual) const {
        XVisualInfo wanted = {.visualid = visual};
        int count = 0;
        XVisualInfo* info = XGetVisualInfo(display_, VisualIDMask, &wanted, &count);
        const Window root = DefaultRootWindow(display_);
        XSetWindowAttributes attributes = {.colormap = XCreateColormap(display_, root, info->visual, AllocNone)};
        const Window window = XCreateWindow(display_, root, 0, 0, kSize, kSize, 0, info->depth, InputOutput,
                                            info->visual, CWColormap | CWBorderPixel | CWBackPixel, &attributes);
        XFree(info);
        XMapWindow(display_, window);
        return window;
    }

    Pixmap createPixmap(Color color) const {
        const Pixmap pixmap =
            XCreatePixmap(display_, DefaultRootWindow(display_), kSize, kSize, DefaultDepth(display_, 0));
        fill(pixmap, color);
        return pixmap;
    }

    // Colours here and below have each channel fully on or off, so that they suit a screen of any depth.
    void fill(Drawable drawable, Color color) const {
        const Visual& visual = *DefaultVisual(display_, 0);
        XGCValues values = {.foreground = (color.red ? visual.red_mask : 0) | (color.green ? visual.green_mask : 0) |
                                          (color.blue ? visual.blue_mask : 0)};
        GC graphics = XCreateGC(display_, drawable, GCForeground, &values);
        XFillRectangle(display_, drawable, graphics, 0, 0, kSize, kSize);
        XFreeGC(display_, graphics);
    }

    // As X counts rows: from the top.
    Color shownAt(Drawable drawable, int x, int y) const {
        const Visual& visual = *DefaultVisual(display_, 0);
        XImage* image = XGetImage(display_, drawable, x, y, 1, 1, AllPlanes, ZPixmap);
        const unsigned long pixel = XGetPixel(image, 0, 0);
        XDestroyImage(image);
        const auto channel = [&](unsigned long mask) { return static_cast<uint8_t>((pixel & mask) * 255 / mask); };
        return {channel(visual.red_mask), channel(visual.green_mask), channel(visual.blue_mask)};
    }

private:
    static inline int lastError_ = Success;
    Display* display_;
};

}  // namespace tessera::test
