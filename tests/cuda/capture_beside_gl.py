"""PyTorch captures graphs while another thread renders to a device pointer. Both must succeed."""

import ctypes
import threading

from examples.frame_to_tensor import GL, SIZE, bind_frame_tensor, start_gl, torch

stop = threading.Event()
frames = []


def render():
    start_gl()
    print(GL.glGetString(GL.GL_RENDERER).decode())
    while not stop.is_set():
        # New memory, pointers and kernels are what a capture is most likely to mind.
        GL.glBindBuffer(GL.GL_PIXEL_PACK_BUFFER, buffer := GL.glGenBuffers(1))
        GL.glBufferData(GL.GL_PIXEL_PACK_BUFFER, SIZE * SIZE * 4, None, GL.GL_STREAM_COPY)
        GL.glGetBufferParameteri64v(GL.GL_PIXEL_PACK_BUFFER, 0x8F1D, pointer := (ctypes.c_int64 * 1)())
        GL.glLogicOp(GL.GL_CLEAR + len(frames) % 16)
        GL.glEnable(GL.GL_COLOR_LOGIC_OP)
        GL.glRectf(-1, -1, 1, 1)
        GL.glDisable(GL.GL_COLOR_LOGIC_OP)
        GL.glRectf(-1, -1, 1, 1)
        GL.glReadPixels(0, 0, SIZE, SIZE, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, ctypes.c_void_p(0))
        last = GL.glGetBufferSubData(GL.GL_PIXEL_PACK_BUFFER, SIZE * SIZE * 4 - 4, 4)
        frames.append(pointer[0] != 0 and bytes(last) == b"\xff" * 4)
        GL.glDeleteBuffers(1, [buffer])
    frames.append(bind_frame_tensor().is_cuda)


def main():
    numbers = torch.ones(1000, device="cuda")
    renderer = threading.Thread(target=render)
    renderer.start()
    captures = 0
    try:
        while len(frames) < 40 and renderer.is_alive():
            with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
                doubled = numbers * 2
                stop.wait(0.02)
            graph.replay()
            assert doubled.sum().item() == 2000
            captures += 1
    finally:
        stop.set()
        renderer.join()
    print(f"{captures} captures, and {sum(frames)} right frames of {len(frames)}")
    assert len(frames) > 40 and all(frames)


if __name__ == "__main__":
    main()
