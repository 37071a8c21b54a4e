"""A picture depends on the GL calls alone. The gallery is drawn under each setting that might change it."""

import hashlib
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from scripts.driver import BUILD, driver_environment

# Odd, so that tiles and quads are cut by both edges.
SIZE = "203x141"


def instruction_sets() -> list[str]:
    """The driver lists those that this processor runs when it is given an unknown one."""
    environment = driver_environment(BUILD / "bin/tessera") | {"TESSERA_ISA": "list"}
    complaint = subprocess.run([BUILD / "bin/tessera", "info"], env=environment, capture_output=True, text=True).stderr
    return complaint.partition("this processor runs ")[2].strip().split(", ")


def render(**settings: str) -> tuple[str, dict[str, str]]:
    """The renderer's name, and a hash of each scene's picture."""
    environment = driver_environment(BUILD / "bin/tessera") | settings
    with tempfile.TemporaryDirectory() as folder:
        command = [str(BUILD / "bin/gallery"), "--renderer", "Tessera", "--size", SIZE, "--write-pictures", folder]
        log = subprocess.check_output(command, env=environment, text=True)
        hashes = {path.stem: hashlib.sha1(path.read_bytes()).hexdigest() for path in Path(folder).iterdir()}
    return re.findall("Tessera.*", log)[0], hashes


class SameBits(unittest.TestCase):
    maxDiff = None
    reference: dict[str, str]

    @classmethod
    def setUpClass(cls) -> None:
        _, cls.reference = render(TESSERA_THREADS="1")

    def assert_same(self, named_in_renderer: str, **settings: str) -> None:
        with self.subTest(**settings):
            renderer, hashes = render(**settings)
            self.assertIn(named_in_renderer, renderer)
            self.assertEqual(hashes, self.reference)

    def test_the_scenes_differ_from_each_other(self) -> None:
        self.assertGreater(len(self.reference), 10)
        self.assertEqual(len(set(self.reference.values())), len(self.reference))

    def test_with_more_threads(self) -> None:
        for threads in ("2", "7"):
            self.assert_same(f"{threads} threads", TESSERA_THREADS=threads)

    def test_with_every_instruction_set(self) -> None:
        names = instruction_sets()
        self.assertIn("interp", names)
        for name in names:
            self.assert_same(name, TESSERA_ISA=name)

    def test_without_fast_paths_and_with_few_registers(self) -> None:
        for flag in ("nofast", "spill"):
            self.assert_same("Tessera", TESSERA_DEBUG=flag)
