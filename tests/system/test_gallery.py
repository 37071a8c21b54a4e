"""The gallery's pictures, and what its controls do."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from scripts.driver import BUILD, ROOT
from scripts.xvfb import virtual_display

GALLERY: list[str | Path] = [BUILD / "bin/tessera", "run", "--", BUILD / "bin/gallery", "--renderer", "Tessera"]


def run(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([*GALLERY, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def keeps_its_picture(scene: str, *controls: str) -> bool:
    result = run(scene, *controls, "--check-pictures", ROOT / "docs/gallery")
    assert "of the pixels differ" in result.stdout, result.stdout
    return result.returncode == 0


class Gallery(unittest.TestCase):
    def test_every_scene_draws_its_picture(self) -> None:
        result = run("--check-pictures", ROOT / "docs/gallery")
        self.assertEqual(result.returncode, 0, result.stdout)
        self.assertEqual(result.stdout.count(": ok"), len(list((ROOT / "examples/scenes").iterdir())))

    def test_controls_that_must_not_change_the_picture(self) -> None:
        self.assertTrue(keeps_its_picture("phong", "--keys", "wn"))
        self.assertTrue(keeps_its_picture("deferred", "--keys", "cs"))
        self.assertTrue(keeps_its_picture("brightness", "--drag", "0.8", "0.3"))

    def test_each_switch_of_phong_changes_the_picture(self) -> None:
        choices = ["", "a", "d", "s", "v", "b", "l", "ll", "q", "qn"]
        pictures = set()
        with tempfile.TemporaryDirectory() as folder:
            for keys in choices:
                run("phong", "--keys", keys + " ", "--size", "80x60", "-o", Path(folder, "phong.png"))
                pictures.add(Path(folder, "phong.png").read_bytes())
        self.assertEqual(len(pictures), len(choices))

    def test_benchmark_names_the_renderer(self) -> None:
        output = run("deferred", "--frames", "2", "--size", "64x48").stdout
        self.assertRegex(output, r"^deferred on Tessera.*: [\d.]+ ms per frame\n$")

    def test_a_window_opens_for_each_api_and_escape_closes_it(self) -> None:
        scenes = ["toon", "es-box", "shadow-mapping"]
        with virtual_display() as display:
            environment = os.environ | {"DISPLAY": display}
            command = ["timeout", "120", *GALLERY, "--size", "64x64", *scenes]
            with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as gallery:
                assert gallery.stdout
                for scene in scenes:
                    self.assertTrue(any(line.startswith(f"{scene} on Tessera") for line in gallery.stdout))
                    escape = ["xdotool", "search", "--name", scene, "windowfocus", "--sync", "key", "--window", "0"]
                    subprocess.run([*escape, "Escape"], env=environment, check=True)
                self.assertEqual(gallery.wait(), 0)


if __name__ == "__main__":
    unittest.main()
