"""The memory in use on NVIDIA's GPUs, in MiB, as nvidia-smi gives it."""

import shutil
import subprocess
import threading
import time

# The driver's own use varies by this much.
TOLERANCE = 32


def used() -> int | None:
    """None if nvidia-smi is missing or cannot tell."""
    if not shutil.which("nvidia-smi"):
        return None
    command = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    figures = subprocess.run(command, capture_output=True, text=True).stdout.split()
    return sum(map(int, figures)) if figures and all(map(str.isdigit, figures)) else None


def used_once_down_to(level: int | None, seconds: float) -> int | None:
    """Waits that long at most, since memory is freed some time after its process has ended."""
    deadline = time.monotonic() + seconds
    while (now := used()) and level is not None and now > level + TOLERANCE and time.monotonic() < deadline:
        time.sleep(0.1)
    return now


class Peak:
    """Watches for as long as its `with` block runs."""

    def __init__(self, interval: float) -> None:
        self.highest: int | None = None
        self._interval, self._ended = interval, threading.Event()
        self._thread = threading.Thread(target=self._watch)

    def _watch(self) -> None:
        while not self._ended.wait(self._interval) and (now := used()) is not None:
            self.highest = max(self.highest or 0, now)

    def __enter__(self) -> "Peak":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()
