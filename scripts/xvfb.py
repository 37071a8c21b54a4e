"""An X server of one's own. As a program, runs a command on one: python3 -m scripts.xvfb COMMAND..."""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def virtual_display(depth: int = 24, without: str = "") -> Iterator[str]:
    """Gives the value for DISPLAY. The server picks a free number, and does not reset between clients."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"1920x1200x{depth}", "-noreset", "-nolisten", "tcp"]
    command += ["-extension", without] if without else []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            number = server.stdout.readline().strip()
            if not number:
                raise SystemExit(f"{' '.join(command)} did not start")
            yield f":{number}"
        finally:
            server.terminate()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--depth", type=int, default=24)
    parser.add_argument("--without", default="", metavar="EXTENSION")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    with virtual_display(arguments.depth, arguments.without) as display:
        return subprocess.run(arguments.command, env={**os.environ, "DISPLAY": display}).returncode


if __name__ == "__main__":
    sys.exit(main())
