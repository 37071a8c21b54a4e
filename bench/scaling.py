"""Tessera against itself: on more threads, with narrower vectors, and with ten times the work."""

import re
from dataclasses import replace
from statistics import median

from .compare import median_ratio
from .drivers import Driver
from .process import Client
from .report import table
from .workloads import Measurement, Setting, Workload, frame_time

GROWTH = 10


def _with(driver: Driver, **variables: str) -> Driver:
    return replace(driver, selection=driver.selection | variables)


def _times(rounds: list[Measurement]) -> list[float]:
    return [measurement.milliseconds[""] for measurement in rounds]


def on_threads(workload: Workload, setting: Setting, driver: Driver, cores: list[int], rounds: int) -> dict[str, str]:
    """One line of the table, by its headings."""
    runs = {"one": (_with(driver, TESSERA_DEBUG="serial"), 1), "null": (_with(driver, TESSERA_DEBUG="null"), 1)}
    runs |= {f"{count} threads": (driver, count) for count in (2, len(cores))}
    runs |= {"avx2": (_with(driver, TESSERA_ISA="avx2"), len(cores))} if setting.has_avx512 else {}
    results: dict[str, list[Measurement]] = {name: [] for name in runs}
    for _ in range(rounds):
        for name, (variant, count) in runs.items():
            results[name].append(workload.measure(setting, variant, cores[:count]))

    one, everything = _times(results["one"]), _times(results[f"{len(cores)} threads"])
    line = {"Workload": workload.title}
    line |= {name: f"{median_ratio(one, _times(results[name])):.2f}" for name in runs if name.endswith("threads")}
    # The first report covers the client's start.
    shares = [re.findall(r"([\d.]+)% of .* serial", each.output)[1:] for each in results["one"]]
    line["Serial share"] = f"{median(float(share) for each in shares for share in each):.1f}%" if any(shares) else ""
    line["Without drawing"] = f"{median_ratio(_times(results['null']), one):.1%}"
    if setting.has_avx512:
        line["AVX-512 over AVX2"] = f"{median_ratio(_times(results['avx2']), everything):.2f}"
    return line


def growth(setting: Setting, driver: Driver, cores: list[int], rounds: int) -> str:
    def measure(what: str, factor: int) -> Measurement:
        command = [str(setting.build / "bin/bench_growth"), what, str(factor), str(setting.seconds / 2)]
        return frame_time(Client(command, driver, cores, {}).finish())

    lines = []
    for what in ("triangles", "draws", "pixels"):
        pairs = [(measure(what, GROWTH), measure(what, 1)) for _ in range(rounds)]
        time = median(more.milliseconds[""] / less.milliseconds[""] for more, less in pairs)
        memory = median(more.peak_megabytes / less.peak_megabytes for more, less in pairs)
        lines.append([what.capitalize(), f"{time:.1f}", f"{memory:.1f}"])
    idle = measure("idle", 1).milliseconds[""]
    summary = table([f"{GROWTH} times the", "Times the time", "Times the memory"], lines)
    return f"{summary}\nWhile idle, Tessera used {idle:.2f} ms of processor time a second.\n"
