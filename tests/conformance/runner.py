"""Runs one piglit test and reads its verdict."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .catalogue import Test


@dataclass(frozen=True)
class Result:
    test: Test
    status: str  # pass, skip, warn, fail, crash, timeout or absent
    output: str


def _reports(output: str) -> list[dict[str, object]]:
    reports = []
    for line in output.splitlines():
        if line.startswith("PIGLIT: "):
            try:
                reports.append(json.loads(line.removeprefix("PIGLIT: ")))
            except json.JSONDecodeError:
                pass  # the names of some subtests are not escaped
    return reports


def _status(exit_code: int, output: str) -> str:
    if exit_code < 0:
        return "crash"
    status = "fail"
    for report in _reports(output):
        subtests = report.get("subtest")
        if isinstance(subtests, dict) and "fail" in subtests.values():
            return "fail"
        status = str(report.get("result", status))
    return status if exit_code == 0 else "fail"


def run_test(test: Test, piglit: Path, environment: dict[str, str], timeout: float) -> Result:
    if not Path(test.command[0]).exists():
        return Result(test, "absent", "")
    try:
        process = subprocess.run(
            test.command,
            cwd=piglit,
            env=environment,
            timeout=timeout,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except subprocess.TimeoutExpired:
        return Result(test, "timeout", "")
    output = process.stdout.decode(errors="replace")
    return Result(test, _status(process.returncode, output), output)
