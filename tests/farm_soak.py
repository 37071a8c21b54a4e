"""Many processes draw small frames while some are stopped, killed and restarted. Every frame must be the CPU's."""

import argparse
import os
import random
import selectors
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack

from scripts import gpu_memory
from scripts.driver import BUILD, driver_environment

SCENES, PHASES = 6, 4
SECONDS_FOR_MEMORY_TO_RETURN = 15


class Failure(Exception):
    pass


def command(scene: int, size: int, *frames: int) -> list[str]:
    return [str(BUILD / "bin/bench_soak"), *map(str, (scene, size, *frames))]


def right_frames(scene: int, size: int, environment: dict[str, str]) -> list[bytes]:
    """The lines that a client prints for them."""
    output = subprocess.check_output(command(scene, size, PHASES), stdin=subprocess.DEVNULL,
                                     env=environment | {"TESSERA_DEVICE": "cpu"})
    renderer, *frames = output.splitlines()
    if not renderer.startswith(b"Tessera (CPU") or len({frame.split()[1] for frame in frames}) != PHASES:
        raise Failure(f"the CPU device gave no {PHASES} different frames of scene {scene}: {output!r}")
    return frames


class Client:
    def __init__(self, scene: int, farm: "Farm", *frames: int) -> None:
        self.process = subprocess.Popen(command(scene, farm.size, *frames), env=farm.environment, bufsize=0,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdout
        self.output, self.name = self.process.stdout, f"process {self.process.pid} (scene {scene})"
        self.frames, self.last_progress = 0, time.monotonic()
        self.stopped_until: float | None = None
        self._right, self._renderer, self._unread = farm.right[scene], farm.renderer, b""
        self._is_named = False

    def read(self) -> int:
        """Returns how many more frames it has drawn."""
        if not (data := os.read(self.output.fileno(), 1 << 16)):
            raise Failure(f"{self.name} ended by itself, with status {self.process.wait()}")
        *lines, self._unread = (self._unread + data).split(b"\n")
        if lines and not self._is_named:
            renderer, self._is_named = lines.pop(0), True
            if not renderer.startswith(self._renderer):
                raise Failure(f"{self.name} draws on {renderer.decode()}")
        for line in lines:
            if line != (right := self._right[self.frames % PHASES]):
                raise Failure(f"frame {self.frames} of {self.name} is wrong: {line.decode()}, not {right.decode()}")
            self.frames += 1
        self.last_progress = time.monotonic()
        return len(lines)

    def kill(self) -> None:
        with self.process:
            self.process.kill()


class Farm:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.size: int = arguments.size
        self.environment = driver_environment(BUILD / "bin/tessera") | {"TESSERA_DEVICE": arguments.device}
        self.renderer = f"Tessera ({arguments.device.partition(':')[0].upper()}".encode()
        self.right = [right_frames(scene, self.size, self.environment) for scene in range(SCENES)]
        self.tally = Counter[str]()
        self._arguments, self._chance = arguments, random.Random(arguments.seed)
        self._clients: list[Client] = []
        self._outputs = selectors.DefaultSelector()

    def _start(self, *frames: int) -> Client:
        client = Client(self.tally["started"] % SCENES, self, *frames)
        self.tally["started"] += 1
        self._clients.append(client)
        self._outputs.register(client.output, selectors.EVENT_READ, client)
        return client

    def _release(self, client: Client) -> None:
        self._outputs.unregister(client.output)
        self._clients.remove(client)

    def _replace(self, client: Client) -> None:
        if client.process.poll() is not None:
            raise Failure(f"{client.name} ended by itself, with status {client.process.returncode}")
        self._release(client)
        client.kill()
        self.tally["killed"] += 1
        self._start()

    def _watch(self) -> None:
        time.sleep(0.01)  # so that lines come in batches, and the processors are left to the clients
        for key, _ in self._outputs.select(0):
            self.tally["frames"] += key.data.read()
        now = time.monotonic()
        for client in list(self._clients):
            if client.stopped_until is None and now - client.last_progress > self._arguments.patience:
                raise Failure(f"{client.name} drew nothing for {self._arguments.patience:g} s")
            if client.stopped_until is not None and now > client.stopped_until:
                self._end_stop(client)

    def _end_stop(self, client: Client) -> None:
        if self._chance.random() < 0.7:
            return self._replace(client)
        client.process.send_signal(signal.SIGCONT)
        client.stopped_until, client.last_progress = None, time.monotonic()

    def _disturb(self) -> None:
        """Those that have long been silent are spared, or a hang could be killed before it shows."""
        recently = time.monotonic() - self._arguments.patience / 10
        victims = [each for each in self._clients if each.stopped_until is None and each.last_progress > recently]
        if not victims:
            return
        victim = self._chance.choice(victims)
        if self._chance.random() < 0.7:
            return self._replace(victim)
        victim.process.send_signal(signal.SIGSTOP)
        victim.stopped_until = time.monotonic() + self._chance.uniform(0.1, 2)
        self.tally["stopped"] += 1

    def _watch_until_all_have_drawn(self) -> None:
        before = {client: client.frames for client in self._clients}
        while any(client.frames == before.get(client, 0) for client in self._clients):
            self._watch()

    def start_idle_client(self) -> Client:
        """It has drawn a frame, and keeps its context."""
        client = self._start(1)
        self._watch_until_all_have_drawn()
        self._release(client)
        return client

    def run(self) -> None:
        for _ in range(self._arguments.processes):
            self._start()
        self._watch_until_all_have_drawn()
        disturbed = start = time.monotonic()
        while (now := time.monotonic()) < start + self._arguments.seconds:
            self._watch()
            if now > disturbed + self._arguments.interval:
                disturbed = now
                self._disturb()
        self._watch_until_all_have_drawn()

    def kill_all(self) -> None:
        for client in self._clients:
            client.process.kill()
        for client in list(self._clients):
            self._release(client)
            client.kill()


def show_memory(when: str, mebibytes: int | None) -> int | None:
    if mebibytes is not None:
        print(f"GPU memory {when}: {mebibytes} MiB", flush=True)
    return mebibytes


def memory_stays(when: str, level: int | None) -> list[str]:
    now = show_memory(when, gpu_memory.used_once_down_to(level, SECONDS_FOR_MEMORY_TO_RETURN))
    stays = now is not None and level is not None and now > level + gpu_memory.TOLERANCE
    return [f"{now} MiB of GPU memory are taken {when}, and not {level}"] if stays else []


def soak(arguments: argparse.Namespace) -> None:
    farm = Farm(arguments)
    at_first = show_memory("at first", gpu_memory.used())
    with ExitStack() as cleanup:
        cleanup.callback(farm.kill_all)
        idle = farm.start_idle_client()
        cleanup.callback(idle.kill)
        before = show_memory("before the farm, with an idle client", gpu_memory.used())
        with gpu_memory.Peak(min(1, arguments.seconds / 4)) as peak:
            farm.run()
        farm.kill_all()
        print(", ".join(f"{count} {kind}" for kind, count in farm.tally.items()), flush=True)
        show_memory("at the peak", peak.highest)
        allowed = before and before + arguments.slack * arguments.processes
        leaks = memory_stays("after the farm, with the idle client", allowed)
        if idle.process.poll() is not None:
            raise Failure(f"the idle client ended by itself, with status {idle.process.returncode}")
    if leaks := leaks + memory_stays("after all have gone", at_first):
        raise Failure("; ".join(leaks))


def main() -> int:
    parser = argparse.ArgumentParser(prog="farm_soak", description=__doc__)
    parser.add_argument("--processes", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=120, help="from when all have drawn a frame")
    parser.add_argument("--device", default="cuda", help="default: cuda")
    parser.add_argument("--size", type=int, default=96, help="of a frame's side; 8 suits the emulator")
    parser.add_argument("--interval", type=float, default=0.2, metavar="SECONDS", help="between two victims")
    parser.add_argument("--patience", type=float, default=20, metavar="SECONDS", help="for a client's next frame")
    parser.add_argument("--slack", type=int, default=3, metavar="MIB", help="that may stay for each process at once")
    parser.add_argument("--seed", type=int, default=0)
    try:
        soak(parser.parse_args())
    except Failure as failure:
        print(f"farm_soak failed: {failure}", file=sys.stderr)
        return 1
    print("farm_soak passed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
