"""Where Tessera is built, and the environment in which programs use it."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("TESSERA_BUILD", ROOT / "build"))


def driver_environment(tessera: Path) -> dict[str, str]:
    """This process's environment, as `tessera run` changes it."""
    listing = subprocess.check_output([tessera, "run", "--", "env", "-0"], text=True)
    return {name: value for name, _, value in (entry.partition("=") for entry in listing.split("\0") if entry)}
