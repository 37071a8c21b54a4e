"""Runs a client on chosen cores, and makes sure of who rendered."""

import re
import subprocess
from dataclasses import dataclass

from scripts.driver import ROOT

from .drivers import Driver


class ClientError(Exception):
    pass


@dataclass(frozen=True)
class Report:
    output: str
    renderer: str
    peak_megabytes: float

    def find(self, pattern: str) -> list[re.Match[str]]:
        matches = list(re.finditer(pattern, self.output, re.MULTILINE))
        if not matches:
            raise ClientError(f"no result in:\n{self.output[-1000:]}")
        return matches


class Client:
    def __init__(self, command: list[str], driver: Driver, cores: list[int], variables: dict[str, str]) -> None:
        self._driver = driver
        # GNU time measures, because a child of this process would inherit its peak memory.
        pinned = ["taskset", "--cpu-list", ",".join(map(str, cores)), "time", "--format", r"\npeak %M kB", *command]
        self._process = subprocess.Popen(
            pinned,
            cwd=ROOT,
            env=driver.environment(len(cores)) | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )

    def wait_until_ready(self) -> None:
        """For a scene of ours, which then starts its clock when its input ends."""
        assert self._process.stdout
        while self._process.stdout.readline() not in ("ready\n", ""):
            pass

    def start_clock(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def finish(self) -> Report:
        assert self._process.stdout
        self.start_clock()
        output = self._process.stdout.read()
        if self._process.wait() != 0:
            raise ClientError(f"it failed on {self._driver.name}:\n{output[-1000:]}")
        renderer = re.search(rf"(?:GL_RENDERER:| on) +({self._driver.renderer}[^:\n]*)", output)
        if not renderer:
            raise ClientError(f"{self._driver.renderer} did not render:\n{output[:1000]}")
        return Report(output, renderer[1], int(re.findall(r"^peak (\d+) kB", output, re.MULTILINE)[-1]) / 1024)
