"""Times the CUDA device beside NVIDIA's own OpenGL and the CPU device, in alternation, through the same GL calls."""

import argparse
import json
import os
import sys
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median

from scripts import gpu_memory
from scripts.driver import BUILD

from . import drivers, report
from .compare import median_ratio
from .drivers import Driver
from .process import Client, ClientError
from .workloads import Measure, Measurement, Setting, Workload, frame_time, native_client, python_scene


def heavy(name: str) -> Measure:
    def measure(setting: Setting, driver: Driver, cores: list[int]) -> Measurement:
        command = [str(setting.build / "bin/bench_heavy"), name, str(setting.seconds)]
        return frame_time(Client(command, driver, cores, {}).finish())

    return measure


def gallery(scene: str, size: str, frames_a_second: int) -> Measure:
    def measure(setting: Setting, driver: Driver, cores: list[int]) -> Measurement:
        frames = max(round(frames_a_second * setting.seconds), 1)
        command = [str(setting.build / "bin/gallery"), scene, "--size", size, "--frames", str(frames)]
        return frame_time(Client(command, driver, cores, {}).finish())

    return measure


def farm(scene: str, *options: str) -> Measure:
    def measure(setting: Setting, driver: Driver, cores: list[int]) -> Measurement:
        command = [str(setting.python), "-B", "-m", "bench.scenes.farm", scene, *options]
        command += ["--seconds", str(setting.seconds), "--cache", str(setting.scratch)]
        return frame_time(Client(command, driver, cores, {"TESSERA_THREADS": "0"}).finish())  # as if it were unset

    return measure


@dataclass(frozen=True)
class Farm(Workload):
    needs: str = "python"
    cpu_goal: float = 0
    most_gibibytes: float = 0  # of the GPU's memory, which is measured only if this is given
    at_least: str = ""  # a farm that it should be as fast as, on the CUDA device


# Goals are multiples of the speed of NVIDIA's OpenGL. Those without one show where another choice is better.
FRAMES: list[Workload] = [
    Workload("ray-march", "A ray march at 1080p", 8, heavy("ray-march")),
    Workload("triangles", "1M lit, textured triangles", 6, heavy("triangles")),
    Workload("layers", "20 blended, textured layers", 6, heavy("layers")),
    Workload("deferred", "Deferred shading, 1,000 lights", 5, gallery("deferred", "1920x1080", 100)),
    Workload("mujoco", "MuJoCo at 256x256, read back", 3, python_scene("mujoco"), "python"),
    Workload("draws", "5,000 small draws", 1, heavy("draws")),
    Workload("tiny", "One object at 64x64", 0, gallery("toon", "64x64", 500)),
    Workload("first-pixel", "Loading libEGL to first pixel", 0, native_client("first-pixel")),
]
FARMS: list[Workload] = [
    Farm("arms", "Two arms, one process", 3.5, farm("arms")),
    Farm("arms-processes", "Two arms, 16 processes", 8, farm("arms", "--processes=16"), cpu_goal=1.5, most_gibibytes=3),
    Farm("arms-threads", "Two arms, 16 threads", 0, farm("arms", "--threads=16"), at_least="arms-processes"),
    Farm("humanoid-processes", "Humanoid, 16 processes", 20, farm("humanoid", "--processes=16"), cpu_goal=4),
    Farm("plain-humanoid-processes", "Humanoid without shadows, 16 processes", 3,
         farm("plain-humanoid", "--processes=16")),
    Farm("humanoid-views", "Humanoid, 256 views", 10, farm("humanoid", "--views=256")),
    Farm("small-arms-views", "Small arms, 256 views", 1, farm("small-arms", "--views=256")),
]
WORKLOADS = [*FRAMES, *FARMS]

CUDA, NVIDIA, CPU = "CUDA device", "NVIDIA's GL", "CPU device"
FRAME_HEADER = ["Workload", f"{CUDA}, ms", f"{NVIDIA}, ms", f"{CPU}, ms", f"Times {NVIDIA}", "Goal"]
FARM_HEADER = ["Pictures a second", CUDA, NVIDIA, CPU, f"CUDA, times {NVIDIA}", "Goal", f"CPU, times {NVIDIA}", "Goal"]
SECONDS_FOR_MEMORY_TO_RETURN = 10


def contenders(scratch: Path) -> list[Driver]:
    tessera = drivers.tessera(BUILD / "bin/tessera")
    manifest = scratch / "nvidia.json"
    manifest.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_nvidia.so.0"}}))
    return [
        Driver(CUDA, r"Tessera \(CUDA", tessera.selection | {"TESSERA_DEVICE": "cuda"}),
        Driver(NVIDIA, "NVIDIA", {**os.environ, "__EGL_VENDOR_LIBRARY_FILENAMES": str(manifest)}),
        replace(tessera, name=CPU, renderer=r"Tessera \(CPU"),
    ]


@dataclass
class Runs:
    """By driver, and then by round."""

    milliseconds: dict[str, list[float]] = field(default_factory=dict)
    gibibytes: dict[str, list[float]] = field(default_factory=dict)

    def times_nvidia(self, driver: str) -> float:
        return median_ratio(self.milliseconds[NVIDIA], self.milliseconds[driver])


class Bench:
    def __init__(self, setting: Setting, rounds: int) -> None:
        self._setting, self._rounds = setting, rounds
        self._drivers, self._cores = contenders(setting.scratch), sorted(os.sched_getaffinity(0))
        self._idle_memory = gpu_memory.used()
        self.renderers: dict[str, str] = {}

    def _measure_with_memory(self, workload: Workload, driver: Driver, runs: Runs) -> Measurement:
        """The server of an earlier run must have ended, or its memory would not be counted."""
        before = gpu_memory.used_once_down_to(self._idle_memory, SECONDS_FOR_MEMORY_TO_RETURN)
        with gpu_memory.Peak(0.2) as peak:
            measurement = workload.measure(self._setting, driver, self._cores)
        if before is not None and peak.highest is not None:
            lowest = min(before, self._idle_memory if self._idle_memory is not None else before)
            runs.gibibytes.setdefault(driver.name, []).append((peak.highest - lowest) / 1024)
        return measurement

    def measure(self, workload: Workload) -> Runs:
        runs = Runs({driver.name: [] for driver in self._drivers})
        for index in range(self._rounds):
            for driver in self._drivers[:: -1 if index % 2 else 1]:
                if isinstance(workload, Farm) and workload.most_gibibytes and driver.name != CPU:
                    measurement = self._measure_with_memory(workload, driver, runs)
                else:
                    measurement = workload.measure(self._setting, driver, self._cores)
                runs.milliseconds[driver.name].append(measurement.milliseconds[""])
                self.renderers[driver.name] = measurement.renderer
        return runs


def against(ratio: float, goal: float) -> list[str]:
    return [f"{ratio:.2f}", f"{'' if ratio >= goal else 'missed '}{goal:g}" if goal else ""]


def row_of(workload: Workload, runs: Runs) -> list[str]:
    times = [median(each) for each in runs.milliseconds.values()]
    ours = against(runs.times_nvidia(CUDA), workload.goal)
    if not isinstance(workload, Farm):
        return [workload.title, *(f"{time:.3f}" for time in times), *ours]
    rates = (f"{1000 / time:,.0f}" for time in times)
    return [workload.title, *rates, *ours, *against(runs.times_nvidia(CPU), workload.cpu_goal)]


def remarks_on(workload: Workload, finished: dict[str, Runs]) -> list[str]:
    remarks, runs = [], finished[workload.name]
    if isinstance(workload, Farm) and {CUDA, NVIDIA} <= set(runs.gibibytes):
        ours, theirs = median(runs.gibibytes[CUDA]), median(runs.gibibytes[NVIDIA])
        goal = f"{'' if ours <= workload.most_gibibytes else 'missed '}at most {workload.most_gibibytes:g}"
        remarks.append(f"{ours:.2f} GiB of GPU memory on the {CUDA} (goal: {goal}), and {theirs:.2f} on {NVIDIA}")
    if isinstance(workload, Farm) and workload.at_least in finished:
        ratio, goal = against(median_ratio(finished[workload.at_least].milliseconds[CUDA], runs.milliseconds[CUDA]), 1)
        remarks.append(f"{ratio} times the speed of {workload.at_least} on the {CUDA} (goal: {goal})")
    return [f"{workload.title}: {remark}.\n" for remark in remarks]


def run(arguments: argparse.Namespace) -> int:
    chosen = [workload for workload in WORKLOADS if not arguments.workloads or workload.name in arguments.workloads]
    finished: dict[str, Runs] = {}
    remarks, failures = [], []
    with tempfile.TemporaryDirectory() as scratch:
        python = arguments.clients / "bin/python"
        setting = Setting(BUILD, python, Path(scratch), "", arguments.seconds, arguments.brief)
        bench = Bench(setting, arguments.rounds)
        for workload in chosen:
            if obstacle := workload.obstacle(setting):
                failures.append(f"{workload.title} was not run: {obstacle}.\n")
                continue
            try:
                finished[workload.name] = bench.measure(workload)
            except ClientError as error:
                print(f"{workload.title}: {error}", file=sys.stderr)
                failures.append(f"{workload.title} failed.\n")
                continue
            row, latest = row_of(workload, finished[workload.name]), remarks_on(workload, finished)
            print(" | ".join(row), "".join(latest), sep="\n", end="", file=sys.stderr)
            remarks += latest

    sections = ["".join(f"- {name}: {renderer}\n" for name, renderer in bench.renderers.items())]
    for header, workloads in (FRAME_HEADER, FRAMES), (FARM_HEADER, FARMS):
        rows = [row_of(workload, finished[workload.name]) for workload in workloads if workload.name in finished]
        sections += [report.table(header, rows)] if rows else []
    text = "\n".join([*sections, "".join(remarks + failures)])
    print(text)
    arguments.output.mkdir(parents=True, exist_ok=True)
    (arguments.output / "cuda.md").write_text(text)
    return 1 if failures else 0
