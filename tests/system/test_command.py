"""tessera run, env and info, from the build tree and from an installation that has been moved."""

import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from scripts.driver import BUILD, ROOT

TESSERA = BUILD / "bin/tessera"

# As PyOpenGL does it: the unversioned name first, and the GL functions from the same library.
OSMESA_RENDERER = """
import ctypes
library = ctypes.CDLL("libOSMesa.so")
library.OSMesaCreateContext.restype = ctypes.c_void_p
library.glGetString.restype = ctypes.c_char_p
context, pixels = ctypes.c_void_p(library.OSMesaCreateContext(0x1908, None)), ctypes.create_string_buffer(4)
library.OSMesaMakeCurrent(context, pixels, 0x1401, 1, 1)
print(library.glGetString(0x1F01).decode())
"""

EGL_RENDERER = """
import ctypes, sys
egl, gl = map(ctypes.CDLL, sys.argv[1:])
egl.eglGetDisplay.restype = egl.eglCreateContext.restype = ctypes.c_void_p
gl.glGetString.restype = ctypes.c_char_p
display = ctypes.c_void_p(egl.eglGetDisplay(None))
egl.eglInitialize(display, None, None)
egl.eglBindAPI(0x30A2)
egl.eglMakeCurrent(display, None, None, ctypes.c_void_p(egl.eglCreateContext(display, None, None, None)))
print(gl.glGetString(0x1F01).decode(), "helped" if "libGLdispatch" in open("/proc/self/maps").read() else "alone")
"""


def run(*command: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"} | variables
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


class Run(unittest.TestCase):
    def test_passes_on_the_exit_status_and_signals(self) -> None:
        self.assertEqual(run(TESSERA, "run", "--", "sh", "-c", "exit 42").returncode, 42)
        self.assertEqual(run(TESSERA, "run", "--", "sh", "-c", "kill -TERM $$").returncode, -signal.SIGTERM)

    def test_passes_on_arguments_untouched(self) -> None:
        arguments = ["--threads", "", "[a,b]", "two words", "--", "info", "--help"]
        self.assertEqual(run(TESSERA, "run", "--", "printf", r"%s\n", *arguments).stdout.splitlines(), arguments)

    def test_the_separator_may_be_left_out(self) -> None:
        self.assertEqual(run(TESSERA, "run", "--threads", "3", "printenv", "TESSERA_THREADS").stdout, "3\n")

    def test_mistakes_are_named(self) -> None:
        cases: list[tuple[list[str], str]] = [
            (["run", "--", "no-such-program"], "no-such-program"),
            (["run", "--", "/"], "Permission denied"),
            (["run"], "name a program"),
            (["run", "--threads", "many", "--", "true"], "many"),
            (["run", "--thread", "2", "--", "true"], "--thread"),
            (["walk"], "walk"),
            ([], "Usage"),
        ]
        for arguments, message in cases:
            with self.subTest(arguments):
                result = run(TESSERA, *arguments)
                self.assertNotEqual(result.returncode, 0)
                self.assertIn(message, result.stderr)
        self.assertEqual(run(TESSERA, "run", "--", "no-such-program").returncode, 127)

    def test_keeps_the_callers_search_path_and_nests(self) -> None:
        result = run(TESSERA, "run", "--", TESSERA, "run", "--", "printenv", "LD_LIBRARY_PATH", LD_LIBRARY_PATH="/mine")
        self.assertEqual(result.stdout, f"{(BUILD / 'lib/tessera').resolve()}:/mine\n")

    def test_selects_our_osmesa_when_another_comes_first_in_the_search(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(BUILD / "lib/tessera/libEGL_tessera.so.0", Path(folder, "libOSMesa.so"))
            client = ["env", f"LD_LIBRARY_PATH={folder}", sys.executable, "-c", OSMESA_RENDERER]
            result = run(TESSERA, "run", "--", *client)
        self.assertRegex(result.stdout, "^Tessera", result.stderr)


class WithoutLibglvnd(unittest.TestCase):
    def test_our_libraries_answer_to_its_names(self) -> None:
        for names in ("libEGL.so libOpenGL.so", "libEGL.so.1 libGL.so.1", "libEGL.so.1 libGLESv2.so.2"):
            with self.subTest(names):
                result = run(TESSERA, "run", "--standalone", "--", sys.executable, "-c", EGL_RENDERER, *names.split())
                self.assertRegex(result.stdout, "^Tessera.* alone", result.stderr)

    def test_they_are_chosen_when_its_libegl_does_not_load(self) -> None:
        self.assertNotIn("standalone", run(TESSERA, "env").stdout)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "libEGL.so.1").write_text("This is not a library.")
            self.assertIn("standalone", run(TESSERA, "env", LD_LIBRARY_PATH=folder).stdout)
            self.assertRegex(run(TESSERA, "info", LD_LIBRARY_PATH=folder).stdout, "Renderer +Tessera")


class Help(unittest.TestCase):
    def test_the_manual_names_every_subcommand(self) -> None:
        subcommands = re.findall(r"^  (\w+) ", run(TESSERA, "--help").stdout.partition("Subcommands:")[2], re.MULTILINE)
        manual = re.findall(r"^\.SS (\w+)$", (ROOT / "packaging/tessera.1").read_text(), re.MULTILINE)
        self.assertCountEqual(manual, subcommands)

    def test_the_shell_completes_subcommands_options_and_programs(self) -> None:
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _tessera; echo "${COMPREPLY[*]}"'
        for typed, offered in {"in": "info", "info --e": "--extensions", "run -- printen": "printenv"}.items():
            result = run("bash", "-c", script, ROOT / "packaging/completion.bash", TESSERA, *typed.split())
            self.assertEqual(set(result.stdout.split()), {offered})


class Info(unittest.TestCase):
    def test_reports_each_api(self) -> None:
        result = run(TESSERA, "info", "--threads", "3", "--extensions")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        for row in (r"Renderer +Tessera.* 3 threads", r"OpenGL +4\.6", r"OpenGL core +4\.6", r"OpenGL ES .* 3\.2"):
            self.assertRegex(result.stdout, row)
        for text in ("GL_KHR_debug", "EGL_KHR_surfaceless_context", "DISPLAY is not set", "libOSMesa.so.8"):
            self.assertIn(text, result.stdout)

    def test_says_why_it_is_slow(self) -> None:
        self.assertRegex(run(TESSERA, "info", TESSERA_ISA="interp").stdout, "Slow +.*TESSERA_ISA")
        if platform.machine() == "x86_64":
            result = run("qemu-x86_64", "-cpu", "Nehalem", TESSERA, "info")
            self.assertRegex(result.stdout, "Renderer +Tessera.*interp.*\nSlow +.*lacks AVX2")

    def test_a_bad_setting_lists_the_good_values(self) -> None:
        cases = {"ISA": "interp", "DEBUG": "nofast", "THREADS": "256"}
        for name, good_value in cases.items():
            with self.subTest(name):
                result = run(TESSERA, "info", **{f"TESSERA_{name}": "wrong"})
                self.assertEqual(result.returncode, 0)
                self.assertIn(good_value, result.stderr)


class Installation(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.assertEqual(run("cmake", "--install", BUILD, "--prefix", Path(folder.name, "first")).returncode, 0)
        self.prefix = Path(folder.name, "first").rename(Path(folder.name, "it's moved"))
        self.tessera = Path(folder.name, "link")
        self.tessera.symlink_to(self.prefix / "bin/tessera")

    def test_works_after_a_move_and_through_a_link(self) -> None:
        self.assertRegex(run(self.tessera, "info").stdout, "Renderer +Tessera")
        maps = run(self.tessera, "run", "--", "cat", "/proc/self/maps").stdout
        self.assertIn(f"{self.prefix}/lib/tessera/libtessera.so.0", maps)
        self.assertNotIn(str(BUILD), maps)

    def test_env_does_for_a_shell_what_run_does(self) -> None:
        result = run("sh", "-c", 'eval "$("$0" env)" && "$1" -c "$2"', self.tessera, sys.executable, OSMESA_RENDERER)
        self.assertRegex(result.stdout, "^Tessera")
        self.assertEqual(result.stderr, "")

    def test_the_python_package_activates_it_in_a_running_process(self) -> None:
        """A wheel is this package, with an installation inside it."""
        package = self.prefix.rename(self.prefix.with_name("tessera"))
        shutil.copytree(ROOT / "packaging/python/tessera", package, dirs_exist_ok=True)
        for client in (OSMESA_RENDERER, EGL_RENDERER):
            program = "import tessera; tessera.activate()" + client
            result = run(sys.executable, "-c", program, "libEGL.so.1", "libGL.so.1", PYTHONPATH=str(package.parent))
            self.assertRegex(result.stdout, "^Tessera", result.stderr)

    def test_leaves_the_systems_driver_alone(self) -> None:
        folders = {str(path.parent.relative_to(self.prefix)) for path in self.prefix.rglob("*") if path.is_file()}
        self.assertEqual([name for name in folders if not re.match("bin$|lib/tessera|share/(doc|man|bash)", name)], [])

    def test_says_when_the_libraries_are_missing(self) -> None:
        shutil.rmtree(self.prefix / "lib")
        result = run(self.tessera, "run", "--", "true")
        self.assertEqual(result.returncode, 1)
        self.assertIn("libraries are not in", result.stderr)
