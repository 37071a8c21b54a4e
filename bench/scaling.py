"""Tessera against itself: on more threads, and with ten times the work."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import median

from .compare import median_ratio
from .drivers import Driver
from .process import Client
from .report import table
from .workloads import Measurement, Setting, Workload, frame_time, python_scene

GROWTH = 10
# For each line of the table: the scene, what grows, and how much of it there is at first.
ROBOT_GROWTH = {
    "Triangles of the two arms": ("arms", "triangles", 1),
    "Views of the humanoid": ("humanoid", "views", 2),
    "Pixels of the two arms": ("arms", "pixels", 1),
}


def _with(driver: Driver, **variables: str) -> Driver:
    return replace(driver, selection=driver.selection | variables)


def _times(rounds: list[Measurement]) -> list[float]:
    return [measurement.milliseconds[""] for measurement in rounds]


def on_threads(workload: Workload, setting: Setting, driver: Driver, cores: list[int], rounds: int) -> dict[str, str]:
    """One line of the table, by its headings."""
    runs = {"one": (_with(driver, TESSERA_DEBUG="serial"), 1), "null": (_with(driver, TESSERA_DEBUG="null"), 1)}
    runs |= {f"{count} threads": (driver, count) for count in (2, len(cores))}
    results: dict[str, list[Measurement]] = {name: [] for name in runs}
    for _ in range(rounds):
        for name, (variant, count) in runs.items():
            results[name].append(workload.measure(setting, variant, cores[:count]))

    one = _times(results["one"])
    line = {"Workload": workload.title}
    line |= {name: f"{median_ratio(one, _times(results[name])):.2f}" for name in runs if name.endswith("threads")}
    # The first report covers the client's start.
    shares = [re.findall(r"([\d.]+)% of .* serial", each.output)[1:] for each in results["one"]]
    line["Serial share"] = f"{median(float(share) for each in shares for share in each):.1f}%" if any(shares) else ""
    line["Without drawing"] = f"{median_ratio(_times(results['null']), one):.1%}"
    return line


def growth(setting: Setting, driver: Driver, cores: list[int], rounds: int) -> str:
    setting = replace(setting, seconds=setting.seconds / 2)

    def native(what: str, factor: int) -> Measurement:
        command = [str(setting.build / "bin/bench_growth"), what, str(factor), str(setting.seconds)]
        return frame_time(Client(command, driver, cores, {}).finish())

    def robot(scene: str, what: str, start: int, factor: int) -> Measurement:
        return python_scene(scene, f"{what}={start * factor}")(setting, driver, cores[:1])

    def line(title: str, measure: Callable[[int], Measurement]) -> list[str]:
        pairs = [(measure(GROWTH), measure(1)) for _ in range(rounds)]
        time = median(more.milliseconds[""] / less.milliseconds[""] for more, less in pairs)
        memory = median(more.peak_megabytes / less.peak_megabytes for more, less in pairs)
        return [title, f"{time:.1f}", f"{memory:.1f}"]

    lines = [line(what.capitalize(), partial(native, what)) for what in ("triangles", "draws", "views", "pixels")]
    if setting.python.exists():
        lines += [line(title, partial(robot, *arguments)) for title, arguments in ROBOT_GROWTH.items()]
    idle = native("idle", 1).milliseconds[""]
    summary = table([f"{GROWTH} times the", "Times the time", "Times the memory"], lines)
    return f"{summary}\nWhile idle, Tessera used {idle:.2f} ms of processor time a second.\n"
