"""Runs must-pass lists of Khronos's conformance suite. Fails on any result that expected.txt does not foresee."""

import argparse
import os
import re
import sys
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scripts.driver import BUILD, driver_environment
from tests.conformance.expectations import Expectation, read_expectations

from .runner import Result, Runner
from .suite import LISTS, Suite

EXPECTED = Path(__file__).with_name("expected.txt")
CASES_IN_A_BATCH = 400
PASSES = ("Pass", "QualityWarning", "CompatibilityWarning")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="cts", description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of a build of VK-GL-CTS")
    parser.add_argument("-l", "--list", action="append", choices=LISTS, help="default: all but dEQP-EGL")
    parser.add_argument("--tessera", type=Path, default=BUILD / "bin/tessera", help="the tessera command")
    parser.add_argument("--config", default="rgba8888d24s8ms0", help="the suite's name for a config")
    parser.add_argument("-t", "--match", default="", metavar="REGEX", help="only the cases whose names match")
    parser.add_argument("--sample", type=int, default=1, metavar="N", help="one case in N, always the same ones")
    parser.add_argument("--count", type=int, metavar="N", help="N cases of each list, always the same ones")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--timeout", type=float, default=300, metavar="SECONDS", help="for each case")
    parser.add_argument("--results", type=Path, default=os.devnull, metavar="FILE", help="gets a line for each case")
    return parser.parse_args()


def judge(result: Result, expectations: list[Expectation]) -> str:
    if result.status == "NotSupported":
        return "not supported"
    is_expected = any(expectation.covers(result.name) for expectation in expectations)
    if result.status in PASSES:
        return "unexpected" if is_expected else "passed"
    return "expected" if is_expected and result.status not in ("Crash", "Timeout", "Missing") else "unexpected"


def main() -> int:
    arguments = parse_arguments()
    suite = Suite.find(arguments.build)
    options = [f"--deqp-gl-config-name={arguments.config}", "--deqp-surface-type=pbuffer"]
    options += ["--deqp-surface-width=256", "--deqp-surface-height=256"]
    options += ["--deqp-log-images=disable", "--deqp-log-shader-sources=disable", "--deqp-log-flush=disable"]
    runner = Runner(suite, options, driver_environment(arguments.tessera), arguments.timeout)
    expectations = read_expectations(EXPECTED)

    totals = Counter[str]()
    with ThreadPoolExecutor(arguments.jobs) as pool, arguments.results.open("w", buffering=1) as record:
        for package in arguments.list or [name for name in LISTS if name != "dEQP-EGL"]:
            names = [name for name in suite.cases(package) if re.search(arguments.match, name)]
            names = [name for name in names if zlib.crc32(name.encode()) % arguments.sample == 0]
            drawn = set(sorted(names, key=lambda name: zlib.crc32(name.encode()))[:arguments.count])
            names = [name for name in names if name in drawn]
            if not names:
                continue
            runner.require_tessera("dEQP-EGL.info.vendor" if package == "dEQP-EGL" else names[0])
            size = min(CASES_IN_A_BATCH, -(-len(names) // (4 * arguments.jobs)))
            batches = (names[first:first + size] for first in range(0, len(names), size))
            verdicts = Counter[str]()
            for result in (result for batch in pool.map(runner.run, batches) for result in batch):
                verdict = judge(result, expectations)
                verdicts[verdict] += 1
                print(result.name, result.status, result.detail, sep="\t", file=record)
                if verdict == "unexpected":
                    print(f"unexpected {result.status}: {result.name} ({result.detail})", flush=True)
            print(f"{package}:", ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()), flush=True)
            totals += verdicts

    print(f"cts: {totals['passed']} passed, {totals['unexpected']} failed")
    return 1 if totals["unexpected"] or not totals["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
