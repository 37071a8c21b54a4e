"""Times a farm of robot cameras, in processes or threads that each have a context. They all start together."""

import argparse
import multiprocessing
import os
import threading
import time
import traceback
from pathlib import Path
from typing import Any

from .__main__ import ON_EGL

# The model, the size of a view and whether it has shadows.
FARMS = {
    "arms": ("arms", 640, 480, True),
    "small-arms": ("arms", 128, 128, False),
    "humanoid": ("humanoid", 84, 84, True),
    "plain-humanoid": ("humanoid", 84, 84, False),
}
# They are worked out beforehand. Then a thread needs Python's lock only between two calls that draw or read back.
POSES = 17
LONGEST_WAIT_SECONDS = 120


def load_model(name: str, cache: Path | None) -> Any:
    import mujoco

    from . import robots, two_arms

    if name == "humanoid":
        return mujoco.MjModel.from_xml_path(str(robots.HUMANOID))
    if cache and (cache / "arms.mjb").exists():
        return mujoco.MjModel.from_binary_path(str(cache / "arms.mjb"))
    model = mujoco.MjModel.from_xml_string(two_arms.model_text())
    if cache:
        mujoco.mj_saveModel(model, str(cache / "arms.mjb"), None)
    return model


class Farm:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self._model = load_model(FARMS[arguments.scene][0], arguments.cache)
        self._forking = multiprocessing.get_context("fork")
        self._together = self._forking.Barrier(arguments.processes * arguments.threads, timeout=LONGEST_WAIT_SECONDS)
        self._results = self._forking.SimpleQueue()
        self._starting = threading.Lock()  # MuJoCo opens its display without one
        self._cameras: list[object] = []  # kept, since the process's end frees them soonest

    def _draw(self) -> None:
        from . import current_renderer, robots

        _, width, height, shadows = FARMS[self._arguments.scene]
        views = self._arguments.views
        with self._starting:
            camera = robots.Camera(self._model, width, height, views, shadows, POSES)
        picture: Any = camera.render()
        self._together.wait()
        if views == 1:  # or else the first frame has warmed up enough
            camera.render()
        frames, elapsed, start = 0, 0.0, time.perf_counter()
        while frames == 0 or elapsed < self._arguments.seconds:
            picture = camera.render()
            frames, elapsed = frames + 1, time.perf_counter() - start
        self._together.wait()  # since ending a context disturbs those who still draw
        self._results.put((frames * views / elapsed, current_renderer(), bool(picture.min() != picture.max())))
        self._cameras.append(camera)

    def _draw_or_fail(self) -> None:
        try:
            self._draw()
        except BaseException:
            traceback.print_exc()
            os._exit(1)

    def _run_threads(self) -> None:
        threads = [threading.Thread(target=self._draw_or_fail) for _ in range(self._arguments.threads)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def run(self) -> list[tuple[float, str, bool]]:
        """For each camera: its pictures a second, its renderer, and whether its last picture shows anything."""
        processes = [self._forking.Process(target=self._run_threads, daemon=True)
                     for _ in range(self._arguments.processes)]
        for process in processes:
            process.start()
        results: list[tuple[float, str, bool]] = []
        while len(results) < self._together.parties:
            if not self._results.empty():
                results.append(self._results.get())
            elif any(process.exitcode for process in processes):
                raise SystemExit("a process of the farm failed")
            else:
                time.sleep(0.02)
        for process in processes:
            process.join()
        return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", choices=FARMS)
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1, help="in each process")
    parser.add_argument("--views", type=int, default=1, help="that a camera draws before it reads them back")
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--cache", type=Path, help="a folder that keeps compiled models between runs")
    arguments = parser.parse_args()

    os.environ.update(ON_EGL, OPENBLAS_NUM_THREADS="1")
    os.environ.pop("DISPLAY", None)
    from . import robots  # noqa: F401 (once, and not in every child)

    rates, renderers, drawn = zip(*Farm(arguments).run())
    if len(set(renderers)) != 1:
        raise SystemExit(f"the cameras have different renderers: {set(renderers)}")
    if not all(drawn):
        raise SystemExit("a picture is blank")
    print(f"{arguments.scene} on {renderers[0]}: {1000 / sum(rates):.6f} ms per picture")


if __name__ == "__main__":
    main()
