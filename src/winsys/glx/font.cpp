// glXUseXFont: the server draws each glyph into a bitmap, and a display list keeps it (GLX 1.4, section 3.3.11).
#include <algorithm>
#include <vector>

#include "winsys/gl_calls.h"
#include "winsys/glx/commands.h"

namespace tessera::glx {
namespace {

using x11::xlib;

XCharStruct metricsOf(XFontStruct& font, XChar2b glyph) {
    int direction = 0, ascent = 0, descent = 0;
    XCharStruct metrics = {};
    xlib().XTextExtents16(&font, &glyph, 1, &direction, &ascent, &descent, &metrics);
    return metrics;
}

// Rows from the bottom, each a whole number of bytes, with the leftmost pixel in the highest bit.
std::vector<GLubyte> drawGlyph(Display* display, Font font, XChar2b glyph, const XCharStruct& metrics) {
    const int width = metrics.rbearing - metrics.lbearing, height = metrics.ascent + metrics.descent;
    if (width <= 0 || height <= 0) return {};
    const size_t stride = (width + 7) / 8;
    std::vector<GLubyte> bits(stride * height);

    const Pixmap pixmap = xlib().XCreatePixmap(display, DefaultRootWindow(display), width, height, 1);
    GC graphics = xlib().XCreateGC(display, pixmap, 0, nullptr);
    xlib().XFillRectangle(display, pixmap, graphics, 0, 0, width, height);
    xlib().XSetForeground(display, graphics, 1);
    xlib().XSetFont(display, graphics, font);
    xlib().XDrawString16(display, pixmap, graphics, -metrics.lbearing, metrics.ascent, &glyph, 1);
    XImage* image = xlib().XGetImage(display, pixmap, 0, 0, width, height, 1, XYPixmap);
    xlib().XFreeGC(display, graphics);
    xlib().XFreePixmap(display, pixmap);
    if (!image) return bits;

    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            if (XGetPixel(image, x, height - 1 - y) != 0) bits[y * stride + x / 8] |= 0x80 >> x % 8;
        }
    }
    XDestroyImage(image);
    return bits;
}

void compileGlyph(GLuint list, const XCharStruct& metrics, const std::vector<GLubyte>& bits) {
    const int width = bits.empty() ? 0 : metrics.rbearing - metrics.lbearing;
    const int height = bits.empty() ? 0 : metrics.ascent + metrics.descent;
    TESSERA_GL(glNewList)(list, GL_COMPILE);
    TESSERA_GL(glBitmap)
    (width, height, static_cast<float>(-metrics.lbearing), metrics.descent, metrics.width, 0, bits.data());
    TESSERA_GL(glEndList)();
}

// Tightly packed client memory while this lives, whatever the program had set.
class PlainUnpacking {
public:
    PlainUnpacking() {
        TESSERA_GL(glPushClientAttrib)(GL_CLIENT_PIXEL_STORE_BIT);
        for (const GLenum name :
             {GL_UNPACK_LSB_FIRST, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS}) {
            TESSERA_GL(glPixelStorei)(name, 0);
        }
        TESSERA_GL(glPixelStorei)(GL_UNPACK_ALIGNMENT, 1);
        TESSERA_GL(glBindBuffer)(GL_PIXEL_UNPACK_BUFFER, 0);
    }
    ~PlainUnpacking() { TESSERA_GL(glPopClientAttrib)(); }
    PlainUnpacking(const PlainUnpacking&) = delete;
    PlainUnpacking& operator=(const PlainUnpacking&) = delete;
};

}  // namespace

void UseXFont(Font font, int first, int count, int listBase) {
    constexpr int kGlyphCount = 1 << 16;
    Display* display = GetCurrentDisplay();
    if (!display) return;
    const auto freeFont = [](XFontStruct* description) { xlib().XFreeFontInfo(nullptr, description, 1); };
    const std::unique_ptr<XFontStruct, decltype(freeFont)> description(xlib().XQueryFont(display, font), freeFont);
    require(description != nullptr, BadFont, "{:#x} is not a font", font);

    const PlainUnpacking unpacking;
    for (int i = 0; i < std::min(count, kGlyphCount); ++i) {
        const unsigned code = static_cast<unsigned>(first) + i;
        const XChar2b glyph = {static_cast<unsigned char>(code >> 8), static_cast<unsigned char>(code)};
        const XCharStruct metrics = metricsOf(*description, glyph);
        compileGlyph(static_cast<GLuint>(listBase) + i, metrics, drawGlyph(display, font, glyph, metrics));
    }
}

}  // namespace tessera::glx
