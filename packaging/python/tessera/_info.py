"""Says which driver is drawing."""

import ctypes
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from ._libraries import FRONTS, loaded

_GL_VENDOR, _GL_RENDERER, _GL_VERSION = 0x1F00, 0x1F01, 0x1F02


@dataclass(frozen=True)
class Info:
    """OpenGL's own strings, which are empty if no driver can make a context."""

    vendor: str = ""
    renderer: str = ""
    version: str = ""

    @property
    def is_tessera(self) -> bool:
        return self.renderer.startswith("Tessera")


def info() -> Info:
    """Describes this thread's current context. Without one, it describes the context that EGL would give."""
    for name in FRONTS:
        library = loaded(name)
        if library and (strings := _current_strings(library)):
            return Info(*strings)
    # In another process, since loading a driver here would settle the choice.
    probe = subprocess.run([sys.executable, "-I", Path(__file__).with_name("_probe.py")], capture_output=True)
    return Info(*json.loads(probe.stdout)) if probe.returncode == 0 else Info()


def _current_strings(library: ctypes.CDLL) -> list[str]:
    if hasattr(library, "glGetString"):
        address = ctypes.cast(library.glGetString, ctypes.c_void_p).value
    else:
        library.eglGetCurrentContext.restype = library.eglGetProcAddress.restype = ctypes.c_void_p
        address = library.eglGetCurrentContext() and library.eglGetProcAddress(b"glGetString")
    if not address:
        return []
    get_string = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_uint)(address)
    strings = [get_string(name) for name in (_GL_VENDOR, _GL_RENDERER, _GL_VERSION)]
    return [string.decode() for string in strings] if all(strings) else []
