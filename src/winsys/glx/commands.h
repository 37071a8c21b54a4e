// GLX's commands, named without their prefix. They throw winsys::Error; vendor.cpp wraps them for libglvnd.
#pragma once

#include "winsys/glx/objects.h"

namespace tessera::glx {

// display.cpp
Bool IsScreenSupported(Display* display, int screen);
Bool QueryExtension(Display* display, int* firstError, int* firstEvent);
Bool QueryVersion(Display* display, int* major, int* minor);
const char* GetClientString(Display* display, int name);
const char* QueryServerString(Display* display, int screen, int name);
const char* QueryExtensionsString(Display* display, int screen);
Bool QueryRendererInteger(Display* display, int screen, int renderer, int name, unsigned* values);
Bool QueryCurrentRendererInteger(int name, unsigned* values);
const char* QueryRendererString(Display* display, int screen, int renderer, int name);
const char* QueryCurrentRendererString(int name);

// config.cpp
int GetFBConfigAttrib(Display* display, GLXFBConfig config, int name, int* value);
int GetConfig(Display* display, XVisualInfo* visual, int name, int* value);
GLXFBConfig* GetFBConfigs(Display* display, int screen, int* count);
XVisualInfo* GetVisualFromFBConfig(Display* display, GLXFBConfig config);
GLXFBConfig GetFBConfigFromVisual(Display* display, XVisualInfo* visual);

// choose.cpp
GLXFBConfig* ChooseFBConfig(Display* display, int screen, const int* attributes, int* count);
XVisualInfo* ChooseVisual(Display* display, int screen, int* attributes);

// drawable.cpp
GLXWindow CreateWindow(Display* display, GLXFBConfig config, Window window, const int* attributes);
GLXPixmap CreatePixmap(Display* display, GLXFBConfig config, Pixmap pixmap, const int* attributes);
GLXPixmap CreateGLXPixmap(Display* display, XVisualInfo* visual, Pixmap pixmap);
GLXPixmap CreateGLXPixmapWithConfig(Display* display, GLXFBConfig config, Pixmap pixmap);
GLXPbuffer CreatePbuffer(Display* display, GLXFBConfig config, const int* attributes);
void DestroyWindow(Display* display, GLXWindow window);
void DestroyPixmap(Display* display, GLXPixmap pixmap);
void DestroyPbuffer(Display* display, GLXPbuffer pbuffer);
void QueryDrawable(Display* display, GLXDrawable id, int name, unsigned* value);
void SelectEvent(Display* display, GLXDrawable id, unsigned long mask);
void GetSelectedEvent(Display* display, GLXDrawable id, unsigned long* mask);
void SwapBuffers(Display* display, GLXDrawable id);
void SwapIntervalEXT(Display* display, GLXDrawable id, int interval);
int SwapIntervalSGI(int interval);
int SwapIntervalMESA(unsigned interval);
int GetSwapIntervalMESA();

// context.cpp
GLXContext CreateContext(Display* display, XVisualInfo* visual, GLXContext share, Bool direct);
GLXContext CreateNewContext(Display* display, GLXFBConfig config, int renderType, GLXContext share, Bool direct);
GLXContext CreateContextAttribs(Display* display, GLXFBConfig config, GLXContext share, Bool direct,
                                const int* attributes);
void DestroyContext(Display* display, GLXContext context);
void CopyContext(Display* display, GLXContext source, GLXContext destination, unsigned long mask);
Bool IsDirect(Display* display, GLXContext context);
int QueryContext(Display* display, GLXContext context, int name, int* value);
GLXContext GetCurrentContext();
Display* GetCurrentDisplay();
GLXDrawable GetCurrentDrawable();
GLXDrawable GetCurrentReadDrawable();
Bool MakeCurrent(Display* display, GLXDrawable drawable, GLXContext context);
Bool MakeContextCurrent(Display* display, GLXDrawable draw, GLXDrawable read, GLXContext context);

// font.cpp
void UseXFont(Font font, int first, int count, int listBase);

}  // namespace tessera::glx
