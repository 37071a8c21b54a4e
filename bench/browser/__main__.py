"""Shows scene.html in headless Chromium, on whichever driver GLX selects, and prints the processor time of a frame.

The page comes from a server on the loopback address. It posts to it before and after the frames that count.
"""

import argparse
import os
import queue
import re
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from . import THREE

FLAGS = """--headless --ozone-platform=x11 --use-gl=angle --enable-unsafe-swiftshader --ignore-gpu-blocklist
    --enable-gpu --window-size=1280,860 --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync""".split()
FLAGS += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--log-level=3"]
FLAGS += ["--webgl-msaa-sample-count=4"]  # all that llvmpipe has
PATIENCE = 120  # seconds


@dataclass(frozen=True)
class Message:
    subject: str
    body: bytes


MESSAGES: "queue.Queue[Message]" = queue.Queue()


class Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path: str) -> str:
        return str(THREE / Path(path).name if path.startswith("/three/") else Path(__file__).with_name("scene.html"))

    def do_POST(self) -> None:
        MESSAGES.put(Message(self.path[1:], self.rfile.read(int(self.headers["Content-Length"]))))
        # The page waits while the clocks are read.
        MESSAGES.join()
        self.send_response(204)
        self.end_headers()

    def log_message(self, format: str, *arguments: object) -> None:
        pass


@contextmanager
def message(subject: str, seconds: float = 0) -> Iterator[bytes]:
    try:
        received = MESSAGES.get(timeout=PATIENCE + seconds)
    except queue.Empty:
        raise SystemExit(f"the page never sent its {subject}") from None
    if received.subject != subject:
        raise SystemExit(f"the page failed: {received.body.decode()}")
    yield received.body
    MESSAGES.task_done()


def processes(session: int) -> Iterator[tuple[Path, list[str]]]:
    """The folder in /proc of each of the browser's processes, and the fields that follow the name in its `stat`."""
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            fields = (folder / "stat").read_text().rpartition(")")[2].split()
            if int(fields[3]) == session:
                yield folder, fields


def processor_seconds(session: int) -> float:
    """In user and kernel mode, with the children that have ended."""
    return sum(int(ticks) for _, fields in processes(session) for ticks in fields[11:15]) / os.sysconf("SC_CLK_TCK")


def peak_kilobytes(session: int) -> int:
    """Of the process that holds the driver."""
    return max(int(re.findall(r"VmHWM:\s*(\d+)", (folder / "status").read_text())[0])
               for folder, _ in processes(session) if b"--type=gpu-process" in (folder / "cmdline").read_bytes())


@contextmanager
def chromium(address: str, angle: str) -> Iterator[int]:
    """Gives the number of its session."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = ["chromium", *FLAGS, *["--no-sandbox"] * (os.geteuid() == 0), f"--use-angle={angle}",
                   f"--user-data-dir={profile}", address]
        variables = os.environ | {"TMPDIR": profile}  # a killed browser leaves its files behind
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, env=variables, start_new_session=True) as browser:
            try:
                yield browser.pid
            finally:
                os.killpg(browser.pid, signal.SIGKILL)


def main() -> None:
    parser = argparse.ArgumentParser("bench.browser", description=__doc__)
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--picture", type=Path, help="also save the last frame to this PNG")
    # Through GLX by default, since ANGLE gets no context from the EGL of conda-forge's Mesa, which lacks OpenGL ES.
    parser.add_argument("--angle", choices=("gl", "gles-egl", "swiftshader"), default="gl", help="ANGLE's back end")
    arguments = parser.parse_args()

    if "DISPLAY" not in os.environ:
        parser.error("it needs an X server: run it under `python3 -m scripts.xvfb`")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    query = f"seconds={arguments.seconds}" + "&picture" * bool(arguments.picture)
    with chromium(f"http://127.0.0.1:{server.server_port}/?{query}", arguments.angle) as session:
        with message("start") as body:
            # ANGLE gives its name, and in brackets the vendor, the renderer and the version.
            renderer, start = body.decode().partition(", ")[2].rpartition(", ")[0], processor_seconds(session)
        with message("stop", arguments.seconds) as body:
            milliseconds = 1000 * (processor_seconds(session) - start) / int(body)
            print(f"three.js on {renderer}: {milliseconds:.3f} ms per frame")
            print(f"The driver's process took {peak_kilobytes(session)} kB")
        if arguments.picture:
            with message("picture") as body:
                arguments.picture.write_bytes(body)


if __name__ == "__main__":
    main()
