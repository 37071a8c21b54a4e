"""Each package is installed into an empty folder, with no display and nothing of the build in its environment."""

import os
import shutil
import subprocess
import textwrap

from scripts.driver import BUILD, ROOT
from tests.system.test_workbench import MODELS, InFolder

PORTABLE = ROOT / "build-portable"
TOOLCHAIN = PORTABLE / "toolchain"


class Installed(InFolder):
    def run_here(self, *command, succeeds=True, **variables):
        environment = {name: os.environ[name] for name in ("PATH", "HOME")} | variables
        result = subprocess.run(command, cwd=self.folder, env=environment, text=True, errors="replace",
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(result.returncode == 0, succeeds, result.stdout)
        return result.stdout

    def assert_command_works(self, tessera):
        for name, text in MODELS.items():
            self.write(name, text)
        self.write("a.frag", "varying vec4 v_color; void main() { gl_FragColor = v_color; }")
        self.assertRegex(self.run_here(tessera, "info"), "Renderer +Tessera")
        self.assertEqual(self.run_here(tessera, "check", "a.frag"), "")
        self.run_here(tessera, "render", "a.frag", "a.gltf", "--size", "9x9", "-o", "a.exr")
        self.write("b.frag", "uniform sampler2D u_tex0; void main() { gl_FragColor = texture2D(u_tex0, vec2(0.5)); }")
        self.run_here("sh", "-c", '"$0" render b.frag a.exr --size 1x1 -o - >pixel', tessera)
        self.assertEqual(tuple((self.folder / "pixel").read_bytes()), (0, 255, 0))

    def assert_needs_only_libc(self, library):
        """So it runs where there is no Mesa, libglvnd or X."""
        for line in self.run_here("ldd", library / "tessera-render").splitlines():
            self.assertRegex(line, rf"=> {library}/|^\t(lib(c|m|dl|rt|pthread)\.so|linux-vdso|/lib.*/ld-linux)")


class Archives(Installed):
    def test_the_tarball(self):
        self.run_here("tar", "xf", *PORTABLE.glob("*.tar.gz"), "--strip-components=1")
        self.assert_command_works(self.folder / "bin/tessera")
        self.assert_needs_only_libc(self.folder / "lib/tessera")
        self.assertIn("libassimp", (self.folder / "lib/tessera/bundled/NOTICE").read_text())

    def test_the_debian_package(self):
        package, = BUILD.glob("*.deb")
        self.run_here("dpkg-deb", "--extract", package, ".")
        self.assert_command_works(self.folder / "usr/bin/tessera")
        depends = self.run_here("dpkg-deb", "--field", package, "Depends")
        self.assertIn("libassimp", depends)
        self.assertNotRegex(depends, "libgl|libegl|libopengl|libx11|mesa")


class Wheel(Installed):
    def setUp(self):
        super().setUp()
        self.run_here(TOOLCHAIN / "bin/python", "-m", "venv", "--system-site-packages", "--without-pip", "venv")
        self.python = self.folder / "venv/bin/python"
        self.run_here(self.python, "-m", "pip", "install", "--no-index", *PORTABLE.glob("tessera_gl-*.whl"))

    def script(self, text, **options):
        return self.run_here(self.python, "-c", "import ctypes, os, tessera\n" + textwrap.dedent(text), **options)

    def test_the_command(self):
        self.assert_command_works(self.folder / "venv/bin/tessera")
        package, = self.folder.glob("venv/lib/*/site-packages/tessera")
        self.assert_needs_only_libc(package / "lib/tessera")
        self.assertTrue((package / "py.typed").exists())

    def test_activate_draws_here_and_in_a_forked_worker(self):
        output = self.script("""
            import multiprocessing, runpy
            tessera.activate(threads=3, device="cpu")
            tessera.activate()
            def work():
                runpy.run_module("tessera._probe", run_name="__main__")
                os.environ["TESSERA_THREADS"] = "5"
                print(tessera.info().renderer, flush=True)
            worker = multiprocessing.get_context("fork").Process(target=work)
            worker.start()
            worker.join()
            print(tessera.info().is_tessera, os.environ["MUJOCO_GL"], os.environ["PYOPENGL_PLATFORM"])""")
        self.assertRegex(output, r"\nTessera \(CPU, \w+, 3 threads\)\nTrue egl egl\n$")

    def test_the_users_settings_stay(self):
        show = """tessera.activate()
names = "MUJOCO_GL", "PYOPENGL_PLATFORM", "VTK_DEFAULT_OPENGL_WINDOW", "TESSERA_THREADS"
print(*map(os.environ.get, names))"""
        self.assertEqual(self.script(show, MUJOCO_GL="osmesa", VTK_DEFAULT_OPENGL_WINDOW="mine", TESSERA_THREADS="7"),
                         "osmesa osmesa mine 7\n")
        self.assertEqual(self.script(show, DISPLAY="none"), "egl None None None\n")

    def test_too_late_and_bad_arguments_are_errors(self):
        mesa = 'ctypes.CDLL("libEGL.so.1").eglGetDisplay(None)\n'
        self.assertRegex(self.script(mesa + "tessera.activate()", succeeds=False),
                         "ActivationError: Another OpenGL driver is loaded already.*libEGL_mesa")
        self.assertIn("gpu is no device", self.script('tessera.activate(device="gpu")', succeeds=False))
        unused = 'ctypes.CDLL("libGL.so.1")\nassert not tessera.info().is_tessera\n'
        self.script(unused + "tessera.activate()\nassert tessera.info().is_tessera")

    def test_the_fixture_stores_compares_and_shows_the_difference(self):
        self.write("test_a.py", textwrap.dedent("""
            import os, numpy, pytest
            @pytest.mark.parametrize("view", ["../top"])
            def test_it(assert_picture, view):
                picture = numpy.zeros((4, 5, 3))
                picture[1, 2] = float(os.environ.get("LEVEL", 0))
                assert_picture(picture, tolerance=3)"""))
        pytest = [self.python, "-m", "pytest"]
        self.assertIn("There is no stored picture", self.run_here(*pytest, succeeds=False))
        self.run_here(*pytest, "--update-pictures")
        self.run_here(*pytest, LEVEL="0.01")
        stored, = (self.folder / "pictures/test_a").iterdir()
        self.assertIn("1 of 20 pixels differ", self.run_here(*pytest, succeeds=False, LEVEL="1"))
        pixel = f"from PIL import Image; print(Image.open('{stored.with_suffix('.diff.png')}').getpixel((2, 1)))"
        self.assertEqual(self.script(pixel), "(255, 0, 0)\n")
        self.assertIn("scale it", self.run_here(*pytest, succeeds=False, LEVEL="2"))


class Npm(Installed):
    def setUp(self):
        super().setUp()
        self.write("package.json", "{}")
        self.run_here("npm", "install", "--offline", "--no-audit", *PORTABLE.glob("tessera-gl-*.tgz"))
        for name in ("@playwright", "puppeteer-core", "three"):
            (self.folder / "node_modules" / name).symlink_to(ROOT / "node_modules" / name)
        shutil.copytree(ROOT / "tests/packages/browser", self.folder, dirs_exist_ok=True)
        self.chromium = {"CHROMIUM": shutil.which("chromium")}

    def test_the_command(self):
        self.assert_command_works(self.folder / "node_modules/.bin/tessera")
        self.assert_needs_only_libc(self.folder / "node_modules/tessera-gl/packaging/npm/dist/lib/tessera")

    def test_playwright_gives_the_same_screenshot_on_one_thread_and_on_two(self):
        self.run_here("node", "node_modules/@playwright/test/cli.js", "test", **self.chromium)
        one, two = ((self.folder / name).read_bytes() for name in ("1.png", "2.png"))
        self.assertGreater(len(one), 10000, "the picture is plain")
        self.assertEqual(one, two)

    def test_puppeteer_and_a_browser_that_fell_back(self):
        self.assertRegex(self.run_here("node", "puppeteer.mjs", **self.chromium),
                         r"^ANGLE \(Tessera.*\nError: .*Launch Chromium with")
