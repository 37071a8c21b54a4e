"""The `tessera` command of a Python environment."""

import os
import signal
import sys

from . import COMMAND


def main() -> None:
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(COMMAND, ["tessera", *sys.argv[1:]])


if __name__ == "__main__":
    main()
