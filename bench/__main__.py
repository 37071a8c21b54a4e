"""Times Tessera and llvmpipe in alternation, on the same cores with the same number of threads."""

import argparse
import os
import platform
import re
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from scripts.driver import BUILD
from scripts.xvfb import virtual_display

from . import cuda, drivers, report, scaling
from .compare import Contenders, Row, compare
from .process import ClientError
from .workloads import WORKLOADS, Setting

SETUP = """
conda-forge has the newer llvmpipe and the Python clients:
  micromamba create -y -p ~/envs/mesa -c conda-forge mesalib
  micromamba create -y -p ~/envs/clients -c conda-forge python=3.12 mujoco-python moderngl pyopengl pyrender pyvista
"""


@dataclass
class Results:
    rows: list[Row] = field(default_factory=list)
    parts: list[Row] = field(default_factory=list)
    scaling: list[dict[str, str]] = field(default_factory=list)
    growth: str = ""
    renderers: dict[str, str] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    names = [*(workload.name for workload in WORKLOADS), "growth"]
    parser = argparse.ArgumentParser("bench", description=__doc__, epilog=SETUP)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"all by default: {', '.join(names)}")
    parser.add_argument("--rounds", type=positive, default=3, help="runs on each driver (default: 3)")
    parser.add_argument("--seconds", type=float, default=1, help="for each scene of each run (default: 1)")
    parser.add_argument("--brief", action="store_true", help="one short round without thread scaling, for a first look")
    parser.add_argument("--no-avx2", action="store_true", help="on a processor with AVX-512, leave out the AVX2 runs")
    parser.add_argument("--threads", type=positive, help="use only this many cores")
    parser.add_argument("--mesa", type=Path, default=Path.home() / "envs/mesa", help="conda-forge's Mesa")
    parser.add_argument("--against", type=Path, metavar="TESSERA", help="another build's command, in llvmpipe's place")
    parser.add_argument("--clients", type=Path, default=Path.home() / "envs/clients", help="the Python clients")
    parser.add_argument("--blender", default="blender", help="the command of Blender, 4.2 or later")
    parser.add_argument("--output", type=Path, default=BUILD / "bench", help="the folder for the table and the chart")
    cuda_names = [workload.name for workload in cuda.WORKLOADS]
    parser.add_argument("--cuda", action="store_true", help=f"a GPU against NVIDIA's GL: {', '.join(cuda_names)}")
    arguments = parser.parse_args()
    names = cuda_names if arguments.cuda else names
    for name in set(arguments.workloads) - set(names):
        parser.error(f"there is no workload {name}: choose from {', '.join(names)}")
    if arguments.brief:
        arguments.rounds, arguments.seconds = 1, 0.3
    return arguments


def choose_contenders(arguments: argparse.Namespace, setting: Setting) -> Contenders:
    tessera = drivers.tessera(BUILD / "bin/tessera")
    if arguments.against:
        return Contenders(tessera, None, [drivers.tessera(arguments.against, "other build")])
    baselines = drivers.baselines(arguments.mesa, setting.scratch)
    if not baselines:
        raise SystemExit(f"there is no llvmpipe to compare with: install Debian's libegl-mesa0, or see below.{SETUP}")
    wants_avx2 = setting.has_avx512 and not arguments.no_avx2
    return Contenders(tessera, drivers.with_avx2(tessera) if wants_avx2 else None, baselines)


def run(arguments: argparse.Namespace, setting: Setting, cores: list[int]) -> Results:
    contenders = choose_contenders(arguments, setting)
    results = Results()
    for workload in WORKLOADS:
        if arguments.workloads and workload.name not in arguments.workloads:
            continue
        if obstacle := workload.obstacle(setting):
            results.skipped.append(f"{workload.title} was not run: {obstacle}.")
            continue
        try:
            comparison = compare(workload, setting, contenders, cores, arguments.rounds)
            if workload.is_heavy and len(cores) > 1 and not arguments.brief and not arguments.against:
                line = scaling.on_threads(workload, setting, contenders.tessera, cores, arguments.rounds)
                results.scaling.append(line)
        except ClientError as error:
            print(f"{workload.title}: {error}", file=sys.stderr)
            results.failed.append(f"{workload.title} failed.")
            continue
        print(f"{workload.title}: {comparison.rows[0].ratio:.2f} times the baseline's speed", file=sys.stderr)
        results.rows += comparison.rows
        results.parts += comparison.parts
        results.renderers = comparison.renderers | results.renderers
    if not arguments.workloads or "growth" in arguments.workloads:
        results.growth = scaling.growth(setting, contenders.tessera, cores, arguments.rounds)
    return results


def describe(results: Results, cores: list[int], rounds: int) -> str:
    processor = [*re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()), platform.machine()][0]
    sections = [
        f"{processor}; cores: {len(cores)}; rounds: {rounds}. A ratio is the median of the rounds' ratios.\n",
        "".join(f"- {name}: {renderer}\n" for name, renderer in results.renderers.items()),
        report.speed_table(results.parts) if results.parts else "",
        report.speed_table(results.rows) if results.rows else "",
        report.table_of(results.scaling) if results.scaling else "",
        results.growth,
        "".join(f"{note}\n" for note in results.skipped + results.failed),
    ]
    return "\n".join(filter(None, sections))


def main() -> int:
    arguments = parse_arguments()
    if arguments.cuda:
        return cuda.run(arguments)
    cores = sorted(os.sched_getaffinity(0))[: arguments.threads]
    with tempfile.TemporaryDirectory() as scratch, virtual_display() as display:
        python = arguments.clients / "bin/python"
        setting = Setting(BUILD, python, Path(scratch), display, arguments.seconds, arguments.brief, arguments.blender)
        results = run(arguments, setting, cores)

    text = describe(results, cores, arguments.rounds)
    print(text + (SETUP if results.skipped else ""))
    if results.rows:
        arguments.output.mkdir(parents=True, exist_ok=True)
        (arguments.output / "results.md").write_text(text)
        (arguments.output / "speed.svg").write_text(report.chart(results.rows), encoding="utf-8")
        print(f"Wrote results.md and speed.svg in {arguments.output}")
    return 1 if results.failed or not (results.rows or results.growth) else 0


if __name__ == "__main__":
    sys.exit(main())
