"""Runs a batch of cases in one process, and goes on in a new one after a case that crashes or hangs."""

import re
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .suite import Suite

BEGINNING = re.compile(r"Test case '(.+)'\.\.")
ANSWER = re.compile(r'#sessionInfo renderer "Tessera|<Text>Tessera')
CPU_ANSWER = '#sessionInfo renderer "Tessera (CPU'
VERDICT = re.compile(r"  (Pass|Fail|NotSupported|Waiver|Crash|Timeout|DeviceLost|\w+Warning|\w+Error) \((.*)")


@dataclass(frozen=True)
class Result:
    name: str
    status: str  # the suite's own word, or Crash, Timeout or Missing
    detail: str


@dataclass(frozen=True)
class Runner:
    suite: Suite
    options: list[str]
    environment: dict[str, str]
    timeout: float  # for each case

    def _start(self, names: list[str], folder: Path) -> subprocess.Popen[str]:
        (folder / "cases.txt").write_text("".join(f"{name}\n" for name in names))
        files = [f"--deqp-caselist-file={folder / 'cases.txt'}", f"--deqp-log-filename={folder / 'log.qpa'}"]
        return subprocess.Popen(
            [self.suite.program, *files, *self.options],
            cwd=self.suite.program.parent,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )

    def _run_until_it_ends(self, names: list[str], folder: Path) -> Iterator[Result]:
        running, last_line = "", ""
        timed_out = threading.Event()
        with self._start(names, folder) as process:

            def start_clock() -> threading.Timer:
                clock = threading.Timer(self.timeout, lambda: (timed_out.set(), process.kill()))
                clock.start()
                return clock

            assert process.stdout
            clock = start_clock()
            for line in process.stdout:
                last_line = line.strip() or last_line
                if beginning := BEGINNING.match(line):
                    running = beginning[1]
                    clock.cancel()
                    clock = start_clock()
                elif running and (verdict := VERDICT.match(line)):
                    yield Result(running, verdict[1], verdict[2].removesuffix(")"))
                    running = ""
            clock.cancel()
        if running:
            yield Result(running, "Timeout" if timed_out.is_set() else "Crash", last_line)

    def run(self, names: list[str]) -> list[Result]:
        results: dict[str, Result] = {}
        with tempfile.TemporaryDirectory() as folder:
            while waiting := [name for name in names if name not in results]:
                found = list(self._run_until_it_ends(waiting, Path(folder)))
                found = found or [Result(name, "Missing", "the suite did not run it") for name in waiting]
                results.update((result.name, result) for result in found)
        return list(results.values())

    def require_tessera(self, name: str) -> None:
        """libglvnd falls back to another driver in silence. The log of a run of this case says who answers."""
        with tempfile.TemporaryDirectory() as folder:
            with self._start([name], Path(folder)) as process:
                output, _ = process.communicate()
            log = Path(folder) / "log.qpa"
            text = log.read_text(errors="replace") if log.exists() else ""
            if not ANSWER.search(text):
                raise SystemExit(f"{name} does not run on Tessera:\n{output}")
            if self.environment.get("TESSERA_DEVICE", "").startswith("cuda") and CPU_ANSWER in text:
                raise SystemExit(f"{name} does not run on the CUDA device:\n{output}")
