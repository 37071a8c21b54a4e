"""A rendered frame becomes a PyTorch tensor without leaving the GPU. Needs PyOpenGL and PyTorch.

    tessera run --device cuda -- python3 examples/frame_to_tensor.py
"""

import ctypes
import os
from types import SimpleNamespace

os.environ["PYOPENGL_PLATFORM"] = "egl"

import torch  # noqa: E402
from OpenGL import EGL, GL  # noqa: E402

SIZE = 256
GL_BUFFER_DEVICE_POINTER_TESSERA = 0x8F1D


def start_gl() -> None:
    display, config = EGL.eglGetDisplay(EGL.EGL_DEFAULT_DISPLAY), EGL.EGLConfig()
    EGL.eglInitialize(display, None, None)
    EGL.eglBindAPI(EGL.EGL_OPENGL_API)
    wanted = [EGL.EGL_SURFACE_TYPE, EGL.EGL_PBUFFER_BIT, EGL.EGL_ALPHA_SIZE, 8, EGL.EGL_NONE]
    EGL.eglChooseConfig(display, wanted, ctypes.pointer(config), 1, ctypes.pointer(EGL.EGLint()))
    surface = EGL.eglCreatePbufferSurface(display, config, [EGL.EGL_WIDTH, SIZE, EGL.EGL_HEIGHT, SIZE, EGL.EGL_NONE])
    EGL.eglMakeCurrent(display, surface, surface, EGL.eglCreateContext(display, config, EGL.EGL_NO_CONTEXT, None))


def bind_frame_tensor() -> torch.Tensor:
    """A new pixel pack buffer, and a tensor that shares its memory."""
    GL.glBindBuffer(GL.GL_PIXEL_PACK_BUFFER, GL.glGenBuffers(1))
    GL.glBufferData(GL.GL_PIXEL_PACK_BUFFER, SIZE * SIZE * 4, None, GL.GL_STREAM_COPY)
    pointer = (ctypes.c_int64 * 1)()
    GL.glGetBufferParameteri64v(GL.GL_PIXEL_PACK_BUFFER, GL_BUFFER_DEVICE_POINTER_TESSERA, pointer)
    if not pointer[0]:
        raise SystemExit("the buffer is not on a GPU: run this with tessera run --device cuda")
    layout = {"shape": (SIZE, SIZE, 4), "typestr": "|u1", "data": (pointer[0], False), "version": 2}
    return torch.as_tensor(SimpleNamespace(__cuda_array_interface__=layout))


def main() -> None:
    start_gl()
    frame = bind_frame_tensor()
    print(f"{GL.glGetString(GL.GL_RENDERER).decode()} renders to a tensor on {frame.device}")
    for width in (0.5, 1.0, 2.0):
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        GL.glRectf(-1, -1, width - 1, 1)
        torch.cuda.synchronize()  # PyTorch has finished with the last frame
        GL.glReadPixels(0, 0, SIZE, SIZE, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, ctypes.c_void_p(0))
        GL.glFinish()  # and the new one is there
        print(f"{frame.float().mean() / 255:.0%} of the frame is white")


if __name__ == "__main__":
    main()
