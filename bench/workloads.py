"""What is measured. Each workload gives milliseconds for each of its parts; most have one part."""

import shutil
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from .browser import THREE
from .drivers import Driver
from .process import Client, ClientError, Report

FRAME_TIME = r": ([\d.]+) ms per \w+$"
# Debian's, since conda-forge builds Open3D without Filament.
SYSTEM_PYTHON, OPEN3D = "/usr/bin/python3", Path("/usr/lib/python3/dist-packages/open3d")


@dataclass(frozen=True)
class Setting:
    build: Path
    python: Path  # of the environment that has the Python clients
    scratch: Path
    display: str
    seconds: float  # for each scene that runs against the clock
    is_brief: bool
    blender: str = "blender"

    @property
    def has_avx512(self) -> bool:
        return "avx512vl" in Path("/proc/cpuinfo").read_text()


@dataclass(frozen=True)
class Measurement:
    milliseconds: dict[str, float]
    renderer: str
    peak_megabytes: float
    output: str = ""


Measure = Callable[[Setting, Driver, list[int]], Measurement]


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    goal: float  # times llvmpipe's speed
    measure: Measure
    needs: str = ""  # a program, "python" or "open3d"
    one_core: bool = False
    is_heavy: bool = False  # and so should scale with threads
    worst_goal: float = 0  # for the slowest of several parts

    def obstacle(self, setting: Setting) -> str:
        if self.needs == "python":
            return "" if setting.python.exists() else f"there is no {setting.python}"
        if self.needs == "chromium" and not THREE.exists():
            return f"there is no {THREE}, which `make bench` installs"
        if self.needs == "open3d":
            return "" if OPEN3D.exists() else "Debian's python3-open3d is not installed"
        program = setting.blender if self.needs == "blender" else self.needs
        return f"{program} is not installed" if program and not _find_program(program) else ""


def _find_program(name: str) -> str | None:
    return shutil.which(name) or shutil.which(name, path="/usr/games")


def frame_time(report: Report) -> Measurement:
    milliseconds = float(report.find(FRAME_TIME)[0][1])
    return Measurement({"": milliseconds}, report.renderer, report.peak_megabytes, report.output)


def glmark2(setting: Setting, driver: Driver, cores: list[int]) -> Measurement:
    command = ["glmark2", "--off-screen", "--frame-end", "finish", "-s", "1920x1080"]
    command += ["-b", f":duration={setting.seconds}"]
    report = Client(command, driver, cores, {"DISPLAY": setting.display}).finish()
    scenes = {match[1]: float(match[2]) for match in report.find(r"^(\[.*): FPS: \d+ FrameTime: ([\d.]+) ms")}
    if len(scenes) != len(report.find(r"^\[\w+\] ")):
        raise ClientError(f"a scene did not run on {driver.name}:\n{report.output}")
    return Measurement(scenes, report.renderer, report.peak_megabytes)


def python_scene(*arguments: str, processes: int = 1, on_each_core: bool = False) -> Measure:
    """With several processes, the time is that between frames from any of them, and the memory is their sum."""

    def measure(setting: Setting, driver: Driver, cores: list[int]) -> Measurement:
        command = [str(setting.python), "-B", "-m", "bench.scenes", *arguments, "--seconds", str(setting.seconds)]
        shares = [[core] for core in cores] if on_each_core else [cores] * processes
        clients = [Client(command, driver, share, {}) for share in shares]
        for client in clients:
            client.wait_until_ready()
        for client in clients:
            client.start_clock()
        results = [frame_time(client.finish()) for client in clients]
        rate = sum(1 / result.milliseconds[""] for result in results)
        megabytes = sum(result.peak_megabytes for result in results)
        return replace(results[0], milliseconds={"": 1 / rate}, peak_megabytes=megabytes)

    return measure


def robots(name: str) -> Measure:
    return python_scene(name, on_each_core=True)


def filament(setting: Setting, driver: Driver, cores: list[int]) -> Measurement:
    command = [SYSTEM_PYTHON, "-B", "-m", "bench.scenes", "filament", "--seconds", str(setting.seconds)]
    return frame_time(Client(command, driver, cores, {"DISPLAY": setting.display}).finish())


def eevee(setting: Setting, driver: Driver, cores: list[int]) -> Measurement:
    script = "import sys; sys.path.append('.'); sys.dont_write_bytecode = True\n"
    script += f"from bench.scenes.__main__ import main; main(['eevee', '--seconds', '{setting.seconds}'])"
    command = [setting.blender, "-b", "--factory-startup", "--python-exit-code", "1", "--python-expr", script]
    return frame_time(Client(command, driver, cores, {"DISPLAY": setting.display}).finish())


def three_js(setting: Setting, driver: Driver, cores: list[int]) -> Measurement:
    command = [sys.executable, "-B", "-m", "bench.browser", "--seconds", str(setting.seconds)]
    report = Client(command, driver, cores, {"DISPLAY": setting.display}).finish()
    return replace(frame_time(report), peak_megabytes=int(report.find(r"process took (\d+) kB")[0][1]) / 1024)


def _write_short_demo(home: Path) -> None:
    """The first twentieth of OpenArena's own timedemo, the whole of which keeps llvmpipe busy for many minutes."""
    with zipfile.ZipFile("/usr/share/games/openarena/baseoa/pak6-patch088.pk3") as archive:
        demo = archive.read("demos/demo088-test1.dm_71")
    (home / "baseoa/demos").mkdir(parents=True, exist_ok=True)
    (home / "baseoa/demos/short.dm_71").write_bytes(demo[: len(demo) // 20])


def openarena(setting: Setting, driver: Driver, cores: list[int]) -> Measurement:
    variables = {"r_mode": -1, "r_customwidth": 1280, "r_customheight": 720, "r_fullscreen": 0, "r_swapInterval": 0}
    variables |= {"s_initsound": 0, "net_enabled": 0, "cl_motd": 0, "timedemo": 1, "com_hunkMegs": 256}
    command = [str(_find_program("openarena")), "+set", "fs_homepath", str(setting.scratch), "+set", "nextdemo", "quit"]
    command += [word for name, value in variables.items() for word in ("+set", name, str(value))]
    command += ["+demo", "short"]
    _write_short_demo(setting.scratch)
    report = Client(command, driver, cores, {"DISPLAY": setting.display, "HOME": str(setting.scratch)}).finish()
    frames, seconds = report.find(r"^(\d+) frames ([\d.]+) seconds")[0].groups()
    return Measurement({"": 1000 * float(seconds) / int(frames)}, report.renderer, report.peak_megabytes)


def deferred(setting: Setting, driver: Driver, cores: list[int]) -> Measurement:
    frames = "2" if setting.is_brief else "10"
    command = [str(setting.build / "bin/gallery"), "deferred", "--size", "1280x720", "--frames", frames]
    return frame_time(Client(command, driver, cores, {}).finish())


def native_client(name: str, program: str = "bench_client") -> Measure:
    def measure(setting: Setting, driver: Driver, cores: list[int]) -> Measurement:
        command = [str(setting.build / "bin" / program), name, str(setting.seconds)]
        return frame_time(Client(command, driver, cores, {"MESA_SHADER_CACHE_DISABLE": "true"}).finish())

    return measure


def cliffs(setting: Setting, driver: Driver, cores: list[int]) -> Measurement:
    command = [str(setting.build / "bin/bench_cliffs"), "all", str(setting.seconds / 4)]
    report = Client(command, driver, cores, {}).finish()
    parts = {match[1]: float(match[2]) for match in report.find(r"^(\S+) on .*" + FRAME_TIME)}
    return Measurement(parts, report.renderer, report.peak_megabytes)


def late_read_back() -> Measure:
    """The client computes for as long as the first driver, which is Tessera, takes to draw a frame on one thread."""
    work: list[float] = []

    def measure(setting: Setting, driver: Driver, cores: list[int]) -> Measurement:
        command = [str(setting.build / "bin/bench_client"), "late-read-back", str(setting.seconds)]
        if not work:
            work.append(frame_time(Client(command, driver, cores[:1], {}).finish()).milliseconds[""])
        return frame_time(Client([*command, str(work[0])], driver, cores, {}).finish())

    return measure


WORKLOADS = [
    Workload("humanoid", "Humanoid at 84x84", 20, robots("humanoid"), "python"),
    Workload("arms", "Two arms at 640x480", 10, robots("arms"), "python"),
    Workload("small-arms", "Two arms at 128x128, no shadows", 10, robots("small-arms"), "python"),
    Workload("reset", "New context, uploads and first picture", 3, robots("reset"), "python"),
    Workload("glmark2", "glmark2 at 1080p", 6, glmark2, "glmark2", worst_goal=2.5),
    Workload("mujoco", "MuJoCo", 12, python_scene("mujoco"), "python", is_heavy=True),
    Workload("mujoco-one-core", "MuJoCo, one core", 4, python_scene("mujoco"), "python", one_core=True),
    Workload("mujoco-eight", "MuJoCo, eight processes", 4, python_scene("mujoco", processes=8), "python"),
    Workload("vtk", "VTK", 8, python_scene("vtk"), "python", is_heavy=True),
    Workload("volume", "Shaded volume in PyVista", 4, python_scene("volume"), "python"),
    Workload("threejs", "three.js in Chromium, by processor time", 7, three_js, "chromium"),
    Workload("pyrender", "pyrender", 8, python_scene("pyrender"), "python", is_heavy=True),
    Workload("moderngl", "moderngl ray march", 1.5, python_scene("moderngl"), "python", is_heavy=True),
    Workload("openarena", "OpenArena timedemo", 2, openarena, "openarena"),
    Workload("deferred", "Deferred shading, 1,000 lights", 2, deferred, is_heavy=True),
    Workload("reduction", "Compute reduction in shared memory", 3, native_client("reduction", "bench_gl43")),
    Workload("image-filter", "Compute blur at 1080p", 3, native_client("image-filter", "bench_gl43")),
    Workload("terrain", "Tessellated terrain", 3, native_client("terrain", "bench_gl43")),
    Workload("filament", "Filament, through Open3D", 3, filament, "open3d"),
    Workload("eevee", "Blender's Eevee", 3, eevee, "blender"),
    Workload("small-draws", "10,000 small draws", 3, native_client("small-draws")),
    Workload("late-read-back", "Computing while drawing, read a frame late", 1.5, late_read_back()),
    Workload("cliffs", "Unusual uses, by processor time", 1, cliffs, worst_goal=1),
    Workload("first-pixel", "Loading libEGL to first pixel", 10, native_client("first-pixel")),
    Workload("programs", "100 programs, each drawn once", 10, native_client("programs")),
]
