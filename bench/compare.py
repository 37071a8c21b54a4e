"""Runs a workload on each driver in turn, round after round, and takes medians of the rounds' ratios."""

from dataclasses import dataclass, replace
from statistics import geometric_mean, median

from .drivers import Driver
from .workloads import Measurement, Setting, Workload


@dataclass(frozen=True)
class Row:
    title: str
    milliseconds: float
    baseline_milliseconds: float
    baseline: str
    ratio: float
    goal: float
    megabytes: float
    baseline_megabytes: float


@dataclass(frozen=True)
class Comparison:
    rows: list[Row]  # for the headline table
    parts: list[Row]  # if there are several
    renderers: dict[str, str]


def _times(rounds: list[Measurement], part: str) -> list[float]:
    return [measurement.milliseconds[part] for measurement in rounds]


def median_ratio(slower: list[float], faster: list[float]) -> float:
    return median(a / b for a, b in zip(slower, faster))


def _peak(rounds: list[Measurement]) -> float:
    return median(measurement.peak_megabytes for measurement in rounds)


def _compare_part(part: str, goal: float, ours: list[Measurement], theirs: dict[str, list[Measurement]]) -> Row:
    """Against whichever llvmpipe is faster on this part, and whichever is smaller."""
    fastest = min(theirs, key=lambda name: median(_times(theirs[name], part)))
    our_times, their_times = _times(ours, part), _times(theirs[fastest], part)
    ratio = median_ratio(their_times, our_times)
    smallest = min(map(_peak, theirs.values()))
    return Row(part, median(our_times), median(their_times), fastest, ratio, goal, _peak(ours), smallest)


def summarize(workload: Workload, ours: list[Measurement], theirs: dict[str, list[Measurement]]) -> Comparison:
    renderers = {"Tessera": ours[0].renderer} | {name: rounds[0].renderer for name, rounds in theirs.items()}
    parts = [_compare_part(part, workload.worst_goal, ours, theirs) for part in ours[0].milliseconds]
    if len(parts) == 1:
        return Comparison([replace(parts[0], title=workload.title, goal=workload.goal)], [], renderers)
    mean = replace(
        parts[0],
        title=f"{workload.title}, geometric mean",
        milliseconds=geometric_mean(row.milliseconds for row in parts),
        baseline_milliseconds=geometric_mean(row.baseline_milliseconds for row in parts),
        baseline=" and ".join(sorted({row.baseline for row in parts})),
        ratio=geometric_mean(row.ratio for row in parts),
        goal=workload.goal,
    )
    worst = replace(min(parts, key=lambda row: row.ratio), title=f"{workload.title}, worst scene")
    return Comparison([mean, worst], parts, renderers)


def compare(workload: Workload, setting: Setting, drivers: list[Driver], cores: list[int], rounds: int) -> Comparison:
    """Tessera comes first in `drivers`. The order turns round each time, so that drift favours nobody."""
    cores = cores[:1] if workload.one_core else cores
    results: dict[str, list[Measurement]] = {driver.name: [] for driver in drivers}
    for index in range(rounds):
        for driver in drivers[:: -1 if index % 2 else 1]:
            results[driver.name].append(workload.measure(setting, driver, cores))
    return summarize(workload, results.pop(drivers[0].name), results)
