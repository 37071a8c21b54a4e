"""Times the CUDA device beside NVIDIA's own OpenGL and the CPU device, in alternation, through the same GL calls."""

import argparse
import json
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

from scripts.driver import BUILD

from . import drivers, report
from .drivers import Driver
from .process import Client, ClientError
from .workloads import Measure, Measurement, Setting, Workload, frame_time, native_client, python_scene


def heavy(name: str) -> Measure:
    def measure(setting: Setting, driver: Driver, cores: list[int]) -> Measurement:
        command = [str(setting.build / "bin/bench_heavy"), name, str(setting.seconds)]
        return frame_time(Client(command, driver, cores, {}).finish())

    return measure


def gallery(scene: str, size: str, frames: int) -> Measure:
    def measure(setting: Setting, driver: Driver, cores: list[int]) -> Measurement:
        command = [str(setting.build / "bin/gallery"), scene, "--size", size, "--frames", str(frames)]
        return frame_time(Client(command, driver, cores, {}).finish())

    return measure


# Goals are multiples of the speed of NVIDIA's OpenGL. Those without one show where another choice is better.
WORKLOADS = [
    Workload("ray-march", "A ray march at 1080p", 8, heavy("ray-march")),
    Workload("triangles", "1M lit, textured triangles", 6, heavy("triangles")),
    Workload("layers", "20 blended, textured layers", 6, heavy("layers")),
    Workload("deferred", "Deferred shading, 1,000 lights", 5, gallery("deferred", "1920x1080", 100)),
    Workload("mujoco", "MuJoCo at 256x256, read back", 3, python_scene("mujoco"), "python"),
    Workload("draws", "5,000 small draws", 1, heavy("draws")),
    Workload("tiny", "One object at 64x64", 0, gallery("toon", "64x64", 500)),
    Workload("first-pixel", "Loading libEGL to first pixel", 0, native_client("first-pixel")),
]


def contenders(scratch: Path) -> list[Driver]:
    tessera = drivers.tessera(BUILD / "bin/tessera")
    manifest = scratch / "nvidia.json"
    manifest.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_nvidia.so.0"}}))
    return [
        Driver("CUDA device", r"Tessera \(CUDA", tessera.selection | {"TESSERA_DEVICE": "cuda"}),
        Driver("NVIDIA's GL", "NVIDIA", {**os.environ, "__EGL_VENDOR_LIBRARY_FILENAMES": str(manifest)}),
        replace(tessera, name="CPU device", renderer=r"Tessera \(CPU"),
    ]


def measure_row(workload: Workload, setting: Setting, rounds: int, renderers: dict[str, str]) -> list[str]:
    everyone, cores = contenders(setting.scratch), sorted(os.sched_getaffinity(0))
    times: dict[str, list[float]] = {driver.name: [] for driver in everyone}
    for index in range(rounds):
        for driver in everyone[:: -1 if index % 2 else 1]:
            measurement = workload.measure(setting, driver, cores)
            times[driver.name].append(measurement.milliseconds[""])
            renderers[driver.name] = measurement.renderer
    ours, theirs, _ = times.values()
    ratio = median(b / a for a, b in zip(ours, theirs))
    goal = f"{'' if ratio >= workload.goal else 'missed '}{workload.goal:g}" if workload.goal else ""
    return [workload.title, *(f"{median(each):.3f}" for each in times.values()), f"{ratio:.2f}", goal]


def run(arguments: argparse.Namespace) -> int:
    chosen = [workload for workload in WORKLOADS if not arguments.workloads or workload.name in arguments.workloads]
    renderers: dict[str, str] = {}
    rows, notes = [], []
    with tempfile.TemporaryDirectory() as scratch:
        python = arguments.clients / "bin/python"
        setting = Setting(BUILD, python, Path(scratch), "", arguments.seconds, arguments.brief)
        for workload in chosen:
            if obstacle := workload.obstacle(setting):
                notes.append(f"{workload.title} was not run: {obstacle}.\n")
                continue
            try:
                rows.append(measure_row(workload, setting, arguments.rounds, renderers))
            except ClientError as error:
                print(f"{workload.title}: {error}", file=sys.stderr)
                notes.append(f"{workload.title} failed.\n")

    header = ["Workload", "CUDA device, ms", "NVIDIA's GL, ms", "CPU device, ms", "Times NVIDIA's GL", "Goal"]
    text = "".join(f"- {name}: {renderer}\n" for name, renderer in renderers.items())
    text = "\n".join([text, report.table(header, rows), "".join(notes)])
    print(text)
    arguments.output.mkdir(parents=True, exist_ok=True)
    (arguments.output / "cuda.md").write_text(text)
    return 1 if notes else 0
