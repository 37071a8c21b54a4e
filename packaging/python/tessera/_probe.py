"""A script that makes a context through EGL, and prints its vendor, renderer and version as JSON."""

import ctypes
import json

SURFACELESS_PLATFORM, OPENGL_API, GL_VENDOR = 0x31DD, 0x30A2, 0x1F00


def main() -> None:
    egl = ctypes.CDLL("libEGL.so.1")
    for function in (egl.eglGetPlatformDisplay, egl.eglCreateContext, egl.eglGetProcAddress):
        function.restype = ctypes.c_void_p
    display = ctypes.c_void_p(egl.eglGetPlatformDisplay(SURFACELESS_PLATFORM, None, None))
    egl.eglInitialize(display, None, None)
    egl.eglBindAPI(OPENGL_API)
    context = ctypes.c_void_p(egl.eglCreateContext(display, None, None, None))
    if not context or not egl.eglMakeCurrent(display, None, None, context):
        raise SystemExit("EGL makes no context")
    get_string = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_uint)(egl.eglGetProcAddress(b"glGetString"))
    print(json.dumps([get_string(GL_VENDOR + index).decode() for index in range(3)]))


if __name__ == "__main__":
    main()
