"""Times one scene. The clock starts when standard input ends, so that several processes can start together."""

import argparse
import importlib
import os
import sys
import time

from . import Scene

ON_EGL = {
    "MUJOCO_GL": "egl",
    "PYOPENGL_PLATFORM": "egl",
    "VTK_DEFAULT_OPENGL_WINDOW": "vtkEGLRenderWindow",
}
WARM_UP_FRAMES = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("client", choices=["moderngl", "mujoco", "pyrender", "vtk"])
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--picture", help="also save the last frame to this PNG")
    arguments = parser.parse_args()

    os.environ.update(ON_EGL)
    os.environ.pop("DISPLAY", None)
    scene: Scene = importlib.import_module(f".{arguments.client}", __package__).create()
    for _ in range(WARM_UP_FRAMES):
        scene.render()
    print("ready", flush=True)
    if not sys.stdin.isatty():
        sys.stdin.read()

    frames, elapsed, start = 0, 0.0, time.perf_counter()
    while frames == 0 or elapsed < arguments.seconds:
        picture = scene.render()
        frames, elapsed = frames + 1, time.perf_counter() - start
    print(f"{arguments.client} on {scene.renderer}: {1000 * elapsed / frames:.3f} ms per frame")
    if arguments.picture:
        importlib.import_module("PIL.Image").fromarray(picture).save(arguments.picture)


if __name__ == "__main__":
    main()
