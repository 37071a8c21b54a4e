"""Looks at the GL libraries that a process has, without loading any."""

import ctypes
import os

# libglvnd's own libraries only pass calls on, to a vendor that is chosen when they are first used.
FRONTS = ("libEGL.so.1", "libGL.so.1", "libOpenGL.so.0", "libGLESv2.so.2", "libOSMesa.so.8", "libOSMesa.so.6")
VENDORS = tuple(f"lib{api}_{vendor}.so.0" for api in ("EGL", "GLX") for vendor in ("mesa", "nvidia", "amd"))


def loaded(name: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(name, os.RTLD_NOLOAD)
    except OSError:
        return None


def other_drivers() -> list[str]:
    """A symbol is found in a library's dependencies too, which tells our fronts and libglvnd's from the rest."""
    def is_other(name: str) -> bool:
        library = loaded(name)
        return library is not None and not any(hasattr(library, symbol)
                                               for symbol in ("tesseraFindFunction", "__glDispatchInit"))
    return [name for name in VENDORS + FRONTS if is_other(name)]
