"""Choosing a device, among emulated GPUs."""

import os
import subprocess
import sys
import tempfile
import unittest

from scripts.driver import BUILD

TESSERA = str(BUILD / "bin/tessera")


def run(*command: str, gpus: int, **variables: str) -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items() if "DEVICE" not in name}
    environment |= {"LD_LIBRARY_PATH": str(BUILD / "lib/emulator"), "TESSERA_EMULATOR_GPUS": str(gpus)}
    # So that it meets no server that has other GPUs.
    with tempfile.TemporaryDirectory() as environment["XDG_RUNTIME_DIR"]:
        return subprocess.run([TESSERA, *command], env=environment | variables, capture_output=True, text=True)


def devices(gpus: int, **variables: str) -> str:
    listing = run("run", "--", sys.executable, "-B", "-m", "tests.cuda.list_devices", gpus=gpus, **variables)
    return " ".join(listing.stdout.split())


class Selection(unittest.TestCase):
    def test_the_default_is_the_cpu_and_info_names_the_gpus(self) -> None:
        info = run("info", gpus=2).stdout
        for text in ("Tessera (CPU", "cuda:0 (emulated GPU 0)", "cuda:1 (emulated GPU 1)"):
            self.assertIn(text, info)

    def test_info_shows_a_server_that_runs_and_starts_none(self) -> None:
        shown = run("info", "--device", "cuda", gpus=1).stdout
        self.assertRegex(shown, r"Server +cuda:0: .* 1 client .*\n +process \d+")
        self.assertNotIn("Server", run("info", gpus=1).stdout)

    def test_listing_devices_does_not_start_cuda(self) -> None:
        listing = run("run", "--", sys.executable, "-B", "-m", "tests.cuda.list_devices", "--state", gpus=2)
        self.assertEqual(listing.stdout.split(), ["cpu", "0", "1", "untouched"])

    def test_the_renderer_names_the_chosen_gpu(self) -> None:
        self.assertIn("Tessera (CUDA, emulated GPU 0)", run("info", "--device", "cuda", gpus=2).stdout)
        self.assertIn("Tessera (CUDA, emulated GPU 1)", run("info", gpus=2, TESSERA_DEVICE="cuda:1").stdout)

    def test_a_missing_device_is_an_error_that_says_why(self) -> None:
        cases = [("cuda", 0, "no CUDA-capable device"), ("cuda:2", 2, "no GPU 2"), ("gpu", 1, "use cpu, cuda or")]
        for name, gpus, reason in cases:
            with self.subTest(name):
                result = run("info", gpus=gpus, TESSERA_DEVICE=name)
                self.assertEqual(result.returncode, 1)
                self.assertIn(reason, result.stderr)
                self.assertNotIn("Renderer", result.stdout)
        self.assertIn("cuda:x is no device", run("run", "--device", "cuda:x", "--", "true", gpus=1).stderr)

    def test_egl_lists_what_the_setting_allows(self) -> None:
        self.assertEqual(devices(0), "cpu")
        self.assertEqual(devices(2), "cpu 0 1")
        self.assertEqual(devices(2, TESSERA_DEVICE="cpu"), "cpu")
        self.assertEqual(devices(2, TESSERA_DEVICE="cuda"), "0 1")
        self.assertEqual(devices(2, TESSERA_DEVICE="cuda:1"), "1")

    def test_a_number_from_cuda_visible_devices_is_an_index(self) -> None:
        self.assertEqual(devices(1, TESSERA_DEVICE="cuda", CUDA_VISIBLE_DEVICES="2"), "0 0 0")
        self.assertEqual(devices(2, TESSERA_DEVICE="cuda", CUDA_VISIBLE_DEVICES="3,1"), "0 1 0 0")
        self.assertEqual(devices(1, CUDA_VISIBLE_DEVICES="1"), "cpu cpu 0")
        self.assertEqual(devices(2, TESSERA_DEVICE="cuda", CUDA_VISIBLE_DEVICES="GPU-8f,GPU-3a"), "0 1")
