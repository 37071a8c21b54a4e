"""Runs the piglit tests that apply to Tessera. Fails on any result that expected.txt does not foresee, even a pass."""

import argparse
import os
import re
import shlex
import subprocess
import sys
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scripts.driver import BUILD, driver_environment
from scripts.xvfb import virtual_display

from .catalogue import find_piglit, read_tests
from .expectations import Expectation, read_expectations
from .runner import Result, run_test
from .scope import Scope

EXPECTED = Path(__file__).with_name("expected.txt")
SHOWN_FAILURES, SHOWN_CHARACTERS = 20, 600


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="conformance", description=__doc__)
    parser.add_argument("--tessera", type=Path, default=BUILD / "bin/tessera", help="the tessera command")
    parser.add_argument("-t", "--match", default="", metavar="REGEX", help="only the tests whose names match")
    parser.add_argument("--sample", type=int, default=1, metavar="N", help="one test in N, always the same ones")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--timeout", type=float, default=120, metavar="SECONDS", help="for each test")
    parser.add_argument("--list", action="store_true", help="print the names, and run nothing")
    parser.add_argument("-v", "--verbose", action="store_true", help="show the output of every unexpected result")
    return parser.parse_args()


def read_scope(tessera: Path, display: str) -> Scope:
    """Also proves that EGL and GLX lead to Tessera: libglvnd falls back to another driver in silence."""
    command = [str(tessera), "info", "--extensions"]
    info = subprocess.run(command, env={**os.environ, "DISPLAY": display}, stdout=subprocess.PIPE, text=True)
    if info.returncode != 0 or "unavailable" in info.stdout:
        raise SystemExit(f"the driver does not start:\n{info.stdout}")
    return Scope(frozenset(re.findall(r"^ +((?:GL|EGL|GLX)_\w+)$", info.stdout, re.MULTILINE)))


def judge(result: Result, scope: Scope, expectations: list[Expectation]) -> str:
    if result.status == "absent" or (result.status == "skip" and scope.excuses_skip(result.output)):
        return "not applicable"
    is_expected = any(expectation.covers(result.test.name) for expectation in expectations)
    if result.status == "pass":
        return "unexpected" if is_expected else "passed"
    return "expected" if is_expected and result.status not in ("crash", "timeout") else "unexpected"


def show(result: Result, with_output: bool) -> None:
    print(f"unexpected {result.status}: {result.test.name}", flush=True)
    if with_output and result.status != "pass":
        print(f"    $ {shlex.join(result.test.command)}")
        print("".join(f"    {line}\n" for line in result.output[-SHOWN_CHARACTERS:].splitlines()), end="")


def run(arguments: argparse.Namespace, display: str) -> int:
    piglit = find_piglit()
    scope = read_scope(arguments.tessera, display)
    expectations = read_expectations(EXPECTED)
    tests = scope.select(list(read_tests(piglit)))
    stale = [item.pattern for item in expectations if not any(item.covers(test.name) for test in tests)]
    for pattern in stale:
        print(f"{EXPECTED.name} names no selected test: {pattern}")

    tests = [test for test in tests if re.search(arguments.match, test.name)]
    tests = [test for test in tests if zlib.crc32(test.name.encode()) % arguments.sample == 0]
    if arguments.list:
        print("\n".join(test.name for test in tests))
        return 0

    environment = driver_environment(arguments.tessera)
    environment.update(DISPLAY=display, PIGLIT_PLATFORM="mixed_glx_egl", PIGLIT_SOURCE_DIR=str(piglit))
    verdicts = Counter[str]()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for result in pool.map(lambda test: run_test(test, piglit, environment, arguments.timeout), tests):
            verdict = judge(result, scope, expectations)
            verdicts[verdict] += 1
            if verdict == "unexpected":
                show(result, arguments.verbose or verdicts[verdict] <= SHOWN_FAILURES)

    print(f"{verdicts['expected']} fail as {EXPECTED.name} says; {verdicts['not applicable']} need what we lack")
    print(f"piglit: {verdicts['passed']} passed, {verdicts['unexpected']} failed")
    return 1 if stale or verdicts["unexpected"] or not verdicts["passed"] else 0


if __name__ == "__main__":
    options = parse_arguments()
    with virtual_display() as name:
        sys.exit(run(options, name))
