"""The CUDA device draws the CPU device's bits. The emulator is slow, so it gets a few small scenes."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path

from scripts.driver import BUILD, ROOT

TESSERA = str(BUILD / "bin/tessera")
INFO = subprocess.run([TESSERA, "info", "--device", "cuda"], capture_output=True, text=True).stdout
HAS_GPU, IS_EMULATED = "Tessera (CUDA" in INFO, "emulated" in INFO
SMALL_SCENES = ["bump", "fixed-function", "shadow-mapping", "es-box", "--size", "53x41"]
# These are about the host's processes and memory.
HOST_TESTS = "HostProcess.*:HostMemory.*:StreamThreads.*"


def on(device: str, *command: str | Path) -> list[str]:
    return [TESSERA, "run", "--device", device, "--", *map(str, command)]


def gallery(device: str, *arguments: str, wrapper: tuple[str, ...] = ()) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--renderer", f"Tessera ({device.upper()}", "--write-pictures", folder]
        command = on(device, *wrapper, BUILD / "bin/gallery", *arguments, *options)
        result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        assert result.returncode == 0, result.stdout[-3000:]
        return {path.stem: path.read_bytes() for path in Path(folder).iterdir()}


def differing(first: dict[str, bytes], second: dict[str, bytes]) -> list[str]:
    return sorted(name for name in first | second if first.get(name) != second.get(name))


def pixels_of_api_tests(device: str) -> dict[str, bytes]:
    """A hash of what each test has read back."""
    with tempfile.NamedTemporaryFile() as report:
        options = [f"--gtest_filter=-{HOST_TESTS}", f"--gtest_output=json:{report.name}", "--gtest_brief=1"]
        subprocess.run(on(device, BUILD / "bin/api_tests", *options), check=True)
        tests = [test for suite in json.load(report)["testsuites"] for test in suite["testsuite"] if "pixels" in test]
    return {f"{test['classname']}.{test['name']}": test["pixels"].encode() for test in tests}


@unittest.skipUnless(HAS_GPU, "no GPU")
class Pictures(unittest.TestCase):
    def test_the_gallery(self) -> None:
        arguments = SMALL_SCENES if IS_EMULATED else ["--size", "803x601"]
        expected = gallery("cpu", *arguments)
        self.assertGreater(len(set(expected.values())), 3)
        self.assertEqual(differing(gallery("cuda", *arguments), expected), [])


@unittest.skipUnless(HAS_GPU and not IS_EMULATED, "no GPU")
class OnHardware(unittest.TestCase):
    def test_the_api_tests(self) -> None:
        expected = pixels_of_api_tests("cpu")
        self.assertGreater(len(expected), 50)
        self.assertEqual(differing(pixels_of_api_tests("cuda"), expected), [])

    @unittest.skipUnless(shutil.which("compute-sanitizer"), "no compute-sanitizer")
    def test_compute_sanitizer_finds_nothing_in_the_gallery(self) -> None:
        wrapper = ("env", "TESSERA_DEBUG=local", "compute-sanitizer", "--error-exitcode", "1")
        pictures = gallery("cuda", wrapper=wrapper)
        self.assertEqual(differing(pictures, gallery("cpu")), [])

    @unittest.skipUnless(find_spec("torch") and find_spec("OpenGL"), "no PyTorch or no PyOpenGL")
    def test_a_frame_becomes_a_tensor(self) -> None:
        output = subprocess.check_output(on("cuda", sys.executable, ROOT / "examples/frame_to_tensor.py"), text=True)
        self.assertRegex(output, r"Tessera \(CUDA.* on cuda:0")
        self.assertEqual(re.findall(r"(\d+)%", output), ["25", "50", "100"])

    @unittest.skipUnless(find_spec("torch") and find_spec("OpenGL"), "no PyTorch or no PyOpenGL")
    def test_pytorch_captures_graphs_while_a_thread_renders(self) -> None:
        output = subprocess.check_output(on("cuda", sys.executable, "-m", "tests.cuda.capture_beside_gl"), text=True)
        self.assertRegex(output, r"Tessera \(CUDA")
