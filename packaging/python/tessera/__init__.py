"""Tessera, an OpenGL driver for machines without graphics hardware. Call activate() before importing a GL client."""

import ctypes
import os
import shlex
import subprocess
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
COMMAND = _PACKAGE / "bin/tessera"


def activate(threads: int | None = None) -> None:
    """Does for this process, and for those that it starts, what `tessera run` does. It also points MuJoCo at EGL."""
    options = [] if threads is None else ["--threads", str(threads)]
    for word in shlex.split(subprocess.check_output([str(COMMAND), "env", *options], text=True)):
        name, is_assignment, value = word.partition("=")
        if is_assignment:
            os.environ[name] = value
    # The loader read its own variables when Python started, so what it would have preloaded is loaded by path.
    for library in sorted(_PACKAGE.glob("lib/**/libtessera_*.so")):
        if library.name in os.environ["LD_PRELOAD"]:
            ctypes.CDLL(str(library))
    os.environ.setdefault("MUJOCO_GL", os.environ.get("PYOPENGL_PLATFORM", "egl"))
