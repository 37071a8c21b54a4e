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
# The module and the function that make each scene.
SCENES = {name: (name, "create") for name in ("eevee", "filament", "moderngl", "mujoco", "pyrender", "volume", "vtk")}
SCENES |= {name: ("robots", name.replace("-", "_")) for name in ("humanoid", "arms", "small-arms", "reset")}
WARM_UP_SECONDS = 0.2


def draw_for(scene: Scene, seconds: float) -> tuple[float, object]:
    """The milliseconds of a frame, and the last picture."""
    frames, elapsed, start = 0, 0.0, time.perf_counter()
    while frames == 0 or elapsed < seconds:
        picture = scene.render()
        frames, elapsed = frames + 1, time.perf_counter() - start
    return 1000 * elapsed / frames, picture


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", choices=SCENES)
    parser.add_argument("factors", nargs="*", metavar="NAME=N", help="humanoid: views. arms: triangles, pixels")
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--picture", help="also save the last frame to this PNG")
    arguments = parser.parse_args(words)

    os.environ.update(ON_EGL)
    if arguments.scene != "filament":
        os.environ.pop("DISPLAY", None)
    module, function = SCENES[arguments.scene]
    factors = {name: int(value) for name, value in (factor.split("=") for factor in arguments.factors)}
    scene: Scene = getattr(importlib.import_module(f".{module}", __package__), function)(**factors)
    scene.render()
    draw_for(scene, WARM_UP_SECONDS)
    print("ready", flush=True)
    if not sys.stdin.isatty():
        sys.stdin.read()

    milliseconds, picture = draw_for(scene, arguments.seconds)
    print(f"{arguments.scene} on {scene.renderer}: {milliseconds:.3f} ms per frame")
    if arguments.picture:
        importlib.import_module("PIL.Image").fromarray(picture).save(arguments.picture)


if __name__ == "__main__":
    main()
