"""Makes this process and its children use the driver."""

import ctypes
import os
import shlex
import subprocess
import sys
from pathlib import Path

from ._libraries import other_drivers

_PACKAGE = Path(__file__).resolve().parent
COMMAND = _PACKAGE / "bin/tessera"

# Each reads its variable once, as it is imported.
_EARLY_CHOOSERS = {"mujoco": "MUJOCO_GL", "dm_control._render": "MUJOCO_GL", "OpenGL.platform": "PYOPENGL_PLATFORM"}


class ActivationError(RuntimeError):
    """Tessera would not be the driver that draws."""


def activate(threads: int | None = None, device: str | None = None) -> None:
    """Does for this process, and for those that it starts, what `tessera run` does, and points GL clients at EGL.

    `device` is "cpu", "cuda" or "cuda:N". A variable that is set already keeps its value, unless an argument is for it.
    """
    _require_in_time()
    variables = _driver_variables(threads, device)
    os.environ.update(variables)
    # The loader read its own variables when Python started, so what it would have preloaded is loaded by path.
    for library in sorted(_PACKAGE.glob("lib/**/libtessera_*.so")):
        if library.name in variables["LD_PRELOAD"]:
            ctypes.CDLL(str(library))
    for name, value in _client_variables().items():
        os.environ.setdefault(name, value)


def _is_headless() -> bool:
    return not os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY")


def _require_in_time() -> None:
    advice = "Call tessera.activate() before importing any GL client, or start Python with `tessera run -- python`."
    if others := other_drivers():
        raise ActivationError(f"Another OpenGL driver is loaded already, and would draw: {', '.join(others)}. {advice}")
    for module, variable in _EARLY_CHOOSERS.items():
        if module in sys.modules and variable not in os.environ and _is_headless():
            raise ActivationError(f"{module} is loaded already, and has chosen an OpenGL that needs X. {advice}")


def _driver_variables(threads: int | None, device: str | None) -> dict[str, str]:
    options = [f"--{name}={value}" for name, value in (("threads", threads), ("device", device)) if value is not None]
    result = subprocess.run([COMMAND, "env", *options], capture_output=True)
    if result.returncode != 0:
        raise ActivationError(os.fsdecode(result.stderr).partition("\n")[0])
    return dict(word.split("=", 1) for word in shlex.split(os.fsdecode(result.stdout)) if "=" in word)


def _client_variables() -> dict[str, str]:
    """With a display, programs that open windows must keep their toolkit's way of making contexts."""
    platform = os.environ.get("PYOPENGL_PLATFORM") or os.environ.get("MUJOCO_GL") or "egl"
    platform = platform.lower()
    if platform not in ("egl", "osmesa"):
        return {}
    variables = {"MUJOCO_GL": platform}
    if _is_headless():
        folder = _PACKAGE / "lib/tessera"
        variables |= {
            "PYOPENGL_PLATFORM": platform,
            "VTK_DEFAULT_OPENGL_WINDOW": "vtkEGLRenderWindow",
            "PYVISTA_OFF_SCREEN": "true",
            # vispy has no public variable for its back end, and asks ldconfig for libraries, which has none of ours.
            "_VISPY_TESTING_APP": platform,
            "EGL_LIBRARY": "libEGL.so.1",
            "OSMESA_LIBRARY": str(folder / "libOSMesa.so.8"),
            "VISPY_GL_LIB": str(folder / "standalone/libGL.so.1"),
        }
    return variables
