"""Replays the recorded gallery and the random scenes under each setting, and compares their hashes with hashes.txt."""

import argparse
import itertools
import lzma
import os
import re
import subprocess
import sys
from pathlib import Path

from scripts.driver import BUILD

from .frames import frame_scene
from .record import GALLERY
from .scenes import mixed_scenes, scenes
from .sequences import sequences

HASHES = Path(__file__).with_name("hashes.txt")
EMULATOR = re.findall(r"^CMAKE_CROSSCOMPILING_EMULATOR:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
REPLAY = [*(EMULATOR[0].split(";") if EMULATOR else []), BUILD / "bin/replay"]
THREADS = ("1", "2", "7")
BATCH = 25


def streams():
    """Each scene's calls, by its name."""
    recorded = re.split(r"^(?=scene )", lzma.decompress(GALLERY.read_bytes()).decode(), flags=re.MULTILINE)[1:]
    return {stream.split(maxsplit=2)[1]: stream for stream in recorded} | scenes()


def replay(stream, settings, *arguments):
    """The renderer's name, and each scene's hash."""
    output = subprocess.run([*REPLAY, *arguments], input=stream, env=os.environ | settings, stdout=subprocess.PIPE,
                            text=True, check=True).stdout
    renderer, *lines = output.splitlines()
    assert renderer.startswith("Tessera"), renderer
    assert settings.get("TESSERA_ISA", "") in renderer, renderer
    assert "TESSERA_THREADS" not in settings or f" {settings['TESSERA_THREADS']} thread" in renderer, renderer
    return renderer, dict(map(str.split, lines))


def instruction_sets():
    """The driver lists those that this processor runs when it is given an unknown one."""
    complaint = subprocess.run(REPLAY, input="scene none core 1 1 0\n", env=os.environ | {"TESSERA_ISA": "list"},
                               capture_output=True, text=True).stderr
    return re.search("this processor runs (.*)", complaint)[1].split(", ")


def setting(isa, threads, flag):
    return {"TESSERA_ISA": isa, "TESSERA_THREADS": threads, "TESSERA_DEBUG": flag}


def runs(extent, count):
    """Each run's settings, and the numbers of its scenes."""
    everything = range(count)
    if extent == "once":
        return [({}, everything)]
    sets = instruction_sets()
    combinations = list(itertools.product(THREADS, ("", "nofast"))) + [("2", "spill")]
    if extent == "all":
        return [(setting(isa, *rest), everything) for isa in sets for rest in combinations]
    # Every target draws every scene, and the other settings take turns.
    return [(setting(isa, *rest), everything[(turn + shift) % len(combinations)::len(combinations)])
            for shift, isa in enumerate(sets) for turn, rest in enumerate(combinations)]


def compare_mixed(count):
    """These have no stored hashes: the plainest way to draw them is the reference."""
    everything = mixed_scenes(count)
    stream = "".join(everything.values())
    _, expected = replay(stream, {"TESSERA_THREADS": "1", "TESSERA_DEBUG": "nofast"})
    failures = 0
    for threads in ("1", "7"):
        renderer, hashes = replay(stream, {"TESSERA_THREADS": threads})
        different = [name for name in everything if hashes[name] != expected[name]]
        print(f"{renderer}: {len(different)} of {count} differ from nofast", *different, flush=True)
        failures += len(different)
    return 1 if failures else 0


def hashes_or_crashes(batch, settings, *arguments):
    """A scene that stops the replayer has no hash. Replaying the scenes singly finds which it is."""
    try:
        return replay("".join(batch.values()), settings, *arguments)[1]
    except subprocess.CalledProcessError as error:
        print(f"replay ended with {error.returncode} in", *list(batch)[::max(1, len(batch) - 1)], flush=True)
        if len(batch) == 1:
            return {}
    return {name: digest for name, stream in batch.items()
            for digest in hashes_or_crashes({name: stream}, settings, *arguments).values()}


def compare_frames(count, pattern, extent, dump):
    """Each batch is drawn with nofast, on one thread, and under the next of the other settings."""
    names = [name for name in (f"frames-{number}" for number in range(count)) if re.search(pattern, name)]
    sets = instruction_sets()
    # The interpreter would take most of the time.
    sets = sets if extent == "all" else [isa for isa in sets if isa != "interp"] or sets
    others = [setting(isa, threads, "") for threads in reversed(THREADS) for isa in sets]
    failures = set()
    for turn, start in enumerate(range(0, len(names), BATCH)):
        batch = {name: frame_scene(name) for name in names[start:start + BATCH]}

        def run(settings):
            if not dump:
                return hashes_or_crashes(batch, settings)
            folder = Path(dump, "-".join(filter(None, settings.values())))
            folder.mkdir(parents=True, exist_ok=True)
            for name, stream in batch.items():
                Path(dump, f"{name}.txt").write_text(stream)
            return hashes_or_crashes(batch, settings, folder)

        expected = run({"TESSERA_THREADS": "1", "TESSERA_DEBUG": "nofast"})
        rest = {"all": others, "once": []}.get(extent, [others[turn % len(others)]])
        for settings in [{} if extent == "once" else {"TESSERA_THREADS": "1"}, *rest]:
            hashes = run(settings)
            different = [name for name in batch if name not in hashes or hashes[name] != expected.get(name)]
            if different:
                print(*(f"{name}={value}" for name, value in settings.items()), "differ:", *different, flush=True)
            failures.update(different)
    print(f"{len(failures)} of {len(names)} differ from nofast")
    return 1 if failures or not names else 0


def compare_sequences(count):
    """The reference finishes after every step, and so needs none of the rules that order commands."""
    _, expected = replay("".join(sequences(count, finishes=True).values()), {"TESSERA_THREADS": "1"})
    stream = "".join(sequences(count, finishes=False).values())
    failures = 0
    for threads, flag in (("1", ""), ("2", "inline"), ("2", ""), ("7", "")):
        renderer, hashes = replay(stream, {"TESSERA_THREADS": threads, "TESSERA_DEBUG": flag})
        different = [name for name in expected if hashes[name] != expected[name]]
        print(f"{renderer} {flag}: {len(different)} of {count} differ", *different, flush=True)
        failures += len(different)
    return 1 if failures else 0


def main():
    parser = argparse.ArgumentParser(prog="python3 -m tests.same_bits", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="take only the scenes whose names match")
    parser.add_argument("--all", dest="extent", action="store_const", const="all",
                        help="draw every scene under every combination of target, threads and flags")
    parser.add_argument("--once", dest="extent", action="store_const", const="once",
                        help="draw every scene once, with the settings in the environment")
    parser.add_argument("--update", action="store_true", help="as --once, but write the hashes to hashes.txt")
    parser.add_argument("--dump", metavar="FOLDER", help="as --once, and write what each scene reads back")
    parser.add_argument("--mixed", type=int, metavar="COUNT",
                        help="draw that many scenes that mix all features, with and without shortcuts and threads")
    parser.add_argument("--sequences", type=int, metavar="COUNT",
                        help="run that many random sequences of commands on the inline and the threaded executor")
    parser.add_argument("--frames", type=int, metavar="COUNT",
                        help="draw that many scenes of meshes and shadow maps over several frames, with and without "
                             "shortcuts. The pattern, --all, --once and --dump apply")
    options = parser.parse_args()
    if options.frames:
        sys.exit(compare_frames(options.frames, options.pattern, options.extent, options.dump))
    if options.sequences:
        sys.exit(compare_sequences(options.sequences))
    if options.mixed:
        sys.exit(compare_mixed(options.mixed))

    everything = streams()
    chosen = [name for name in everything if re.search(options.pattern, name)]
    if not chosen:
        parser.error("no scene matches")
    expected = dict(map(str.split, HASHES.read_text().splitlines()))
    extent = "once" if options.update or options.dump else options.extent
    failures = 0
    for settings, numbers in runs(extent, len(chosen)):
        names = [chosen[number] for number in numbers]
        if not names:
            continue
        renderer, hashes = replay("".join(map(everything.get, names)), settings, *filter(None, [options.dump]))
        different = [name for name in names if hashes[name] != expected.get(name)]
        print(f"{renderer} {settings.get('TESSERA_DEBUG', '')}: {len(different)} of {len(names)} differ", *different,
              flush=True)
        failures += len(different)

    if options.update:
        expected |= hashes
        HASHES.write_text("".join(f"{name} {expected[name]}\n" for name in everything if name in expected))
    elif failures:
        sys.exit("If the pixels were meant to change, run `make hashes`.")


main()
