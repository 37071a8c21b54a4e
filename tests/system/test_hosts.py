"""The command on machines that lack something, or that are set up for another driver."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from scripts.xvfb import virtual_display

from .test_command import EGL_RENDERER, TESSERA, run

# Runs its arguments under a seccomp filter in which memfd_create fails with ENOSYS.
WITHOUT_MEMFD = """
import ctypes, os, platform, struct, sys
number = {"x86_64": 319, "aarch64": 279}[platform.machine()]
rules = [(0x20, 0, 0, 0), (0x15, 0, 1, number), (6, 0, 0, 0x50000 | 38), (6, 0, 0, 0x7fff0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
libc = ctypes.CDLL(None)
libc.prctl(38, 1, 0, 0, 0)
assert libc.prctl(22, 2, struct.pack("HP", len(rules), ctypes.addressof(code))) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""
WITHOUT_PROC = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs none /proc && exec "$@"', "sh"]


class Hosts(unittest.TestCase):
    def assert_checks_shaders(self, *prefix):
        with tempfile.TemporaryDirectory() as folder:
            for color, status in (("1.", 0), ("sqrt(-gl_FragCoord.x)", 1)):
                shader = Path(folder, "a.frag")
                shader.write_text(f"void main() {{ gl_FragColor = vec4({color}); }}")
                result = run(*prefix, TESSERA, "render", "--check=fail", "--size", "4x4", shader)
                self.assertEqual((result.returncode, "NaN" in result.stderr), (status, status == 1), result.stderr)

    def test_without_memfd_create(self):
        self.assert_checks_shaders(sys.executable, "-c", WITHOUT_MEMFD)

    def test_without_proc(self):
        if subprocess.run([*WITHOUT_PROC, "true"]).returncode != 0:
            self.skipTest("this user may not make a mount namespace")
        self.assertIn("Tessera (CPU", run(*WITHOUT_PROC, TESSERA, "info").stdout)
        self.assert_checks_shaders(*WITHOUT_PROC)

    def test_the_default_display_works_whatever_platform_is_named(self):
        for platform in ("surfaceless", "device", "drm", "gbm", "wayland", "android", "0x31DD", "nonsense"):
            for options in ([], ["--standalone"]):
                with self.subTest(platform=platform, options=options):
                    result = run(TESSERA, "run", *options, "--", sys.executable, "-c", EGL_RENDERER, "libEGL.so.1",
                                 "libGL.so.1", EGL_PLATFORM=platform)
                    self.assertRegex(result.stdout, "^Tessera", result.stderr)

    def test_an_x_server_without_glx(self):
        with virtual_display(without="GLX") as display:
            result = run(TESSERA, "run", "--", "glmark2", "-b", "build:duration=0.1", DISPLAY=display)
        self.assertRegex(result.stdout, r"(?s)GL_RENDERER: +Tessera.*glmark2 Score")
