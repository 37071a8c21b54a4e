"""Runs a workload on each driver in turn, round after round, and takes medians of the rounds' ratios."""

from dataclasses import dataclass, replace
from statistics import geometric_mean, median

from .drivers import Driver
from .workloads import Measurement, Setting, Workload

# A baseline that takes this many times as long as another, on every part, will not be the faster in later rounds.
OUTCLASSED = 1.3


@dataclass(frozen=True)
class Row:
    title: str
    milliseconds: float
    baseline_milliseconds: float
    baseline: str
    ratio: float
    avx2_ratio: float | None  # against the same runs of the baseline
    goal: float
    megabytes: float
    baseline_megabytes: float


@dataclass(frozen=True)
class Contenders:
    tessera: Driver
    avx2: Driver | None  # if Tessera would use AVX-512
    baselines: list[Driver]


@dataclass(frozen=True)
class Runs:
    ours: list[Measurement]
    avx2: list[Measurement]
    theirs: dict[str, list[Measurement]]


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


def _compare_part(part: str, goal: float, runs: Runs) -> Row:
    """Against whichever llvmpipe is faster on this part, and whichever is smaller."""
    finishers = [name for name, rounds in runs.theirs.items() if len(rounds) == len(runs.ours)]
    fastest = min(finishers, key=lambda name: median(_times(runs.theirs[name], part)))
    ours, theirs = _times(runs.ours, part), _times(runs.theirs[fastest], part)
    ratios = median_ratio(theirs, ours), median_ratio(theirs, _times(runs.avx2, part)) if runs.avx2 else None
    smallest = min(map(_peak, runs.theirs.values()))
    return Row(part, median(ours), median(theirs), fastest, *ratios, goal, _peak(runs.ours), smallest)


def summarize(workload: Workload, runs: Runs) -> Comparison:
    everyone = {"Tessera": runs.ours, "Tessera with AVX2": runs.avx2} | runs.theirs
    renderers = {name: rounds[0].renderer for name, rounds in everyone.items() if rounds}
    parts = [_compare_part(part, workload.worst_goal, runs) for part in runs.ours[0].milliseconds]
    if len(parts) == 1:
        return Comparison([replace(parts[0], title=workload.title, goal=workload.goal)], [], renderers)
    avx2_ratios = [row.avx2_ratio for row in parts if row.avx2_ratio]
    mean = replace(
        parts[0],
        title=f"{workload.title}, geometric mean",
        milliseconds=geometric_mean(row.milliseconds for row in parts),
        baseline_milliseconds=geometric_mean(row.baseline_milliseconds for row in parts),
        baseline=" and ".join(sorted({row.baseline for row in parts})),
        ratio=geometric_mean(row.ratio for row in parts),
        avx2_ratio=geometric_mean(avx2_ratios) if avx2_ratios else None,
        goal=workload.goal,
    )
    # With AVX2, another scene may be the worst.
    worst = replace(min(parts, key=lambda row: row.ratio), title=f"{workload.title}, worst scene",
                    avx2_ratio=min(avx2_ratios, default=None))
    return Comparison([mean, worst], parts, renderers)


def _is_outclassed(own: Measurement, rivals: list[Measurement]) -> bool:
    return all(time > OUTCLASSED * min(rival.milliseconds[part] for rival in rivals)
               for part, time in own.milliseconds.items())


def compare(workload: Workload, setting: Setting, contenders: Contenders, cores: list[int], rounds: int) -> Comparison:
    """The order turns round each time, so that drift favours nobody."""
    cores = cores[:1] if workload.one_core else cores
    baselines = contenders.baselines
    runs = Runs([], [], {driver.name: [] for driver in baselines})
    for index in range(rounds):
        turns = [(contenders.tessera, runs.ours), *((driver, runs.theirs[driver.name]) for driver in baselines)]
        turns += [(contenders.avx2, runs.avx2)] if contenders.avx2 else []
        for driver, results in turns[:: -1 if index % 2 else 1]:
            results.append(workload.measure(setting, driver, cores))
        latest = [runs.theirs[driver.name][-1] for driver in baselines]
        baselines = [driver for driver, own in zip(baselines, latest) if not _is_outclassed(own, latest)]
    return summarize(workload, runs)
