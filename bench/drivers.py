"""The drivers to compare, and the environment that selects each."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path

from scripts.driver import driver_environment


@dataclass(frozen=True)
class Driver:
    name: str
    renderer: str  # what GL_RENDERER must begin with
    selection: dict[str, str]

    def environment(self, threads: int) -> dict[str, str]:
        """On one core llvmpipe is faster with no worker, and by default has none."""
        return self.selection | {"TESSERA_THREADS": str(threads), "LP_NUM_THREADS": str(threads if threads > 1 else 0)}


def tessera(command: Path, name: str = "Tessera") -> Driver:
    environment = driver_environment(command)
    del environment["LD_PRELOAD"]  # or the driver would be loaded before the first pixel's clock starts
    return Driver(name, "Tessera", environment)


def with_avx2(driver: Driver) -> Driver:
    """ANGLE takes the commas out of the renderer's name."""
    selection = driver.selection | {"TESSERA_ISA": "avx2"}
    return replace(driver, name=f"{driver.name} with AVX2", renderer=r"Tessera \(CPU,? avx2", selection=selection)


def _llvmpipe(name: str, library: Path, scratch: Path, **variables: str) -> Driver:
    """EGL is given the library's path, since a conda environment would find its own Mesa under the bare name."""
    manifest = scratch / f"{name}.json"
    manifest.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": {"library_path": str(library)}}))
    selection = {
        "__EGL_VENDOR_LIBRARY_FILENAMES": str(manifest),
        "__GLX_VENDOR_LIBRARY_NAME": "mesa",
        "LIBGL_ALWAYS_SOFTWARE": "1",
        "GALLIUM_DRIVER": "llvmpipe",
        "MESA_SHADER_CACHE_DIR": str(scratch),
    }
    return Driver(name, "llvmpipe", {**os.environ, **selection, **variables})


def baselines(conda_mesa: Path, scratch: Path) -> list[Driver]:
    """The system's llvmpipe and conda-forge's, as far as they are there."""
    found = [_llvmpipe("system", path, scratch) for path in sorted(Path("/usr/lib").glob("*64*/libEGL_mesa.so.0"))]
    library = conda_mesa / "lib/libEGL_mesa.so.0"
    if library.exists():
        found.append(_llvmpipe("conda-forge", library, scratch, LD_LIBRARY_PATH=str(library.parent)))
    return found
