"""tessera view, in a window on a virtual display."""

import json
import os
import subprocess
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scripts.xvfb import virtual_display
from tests.system.test_workbench import BLUE, GREEN, RED, TESSERA, Color, InFolder


def first_pixel(png: Path) -> Color:
    """Of a PNG with one data chunk. No filter changes the first pixel of the first row."""
    data = png.read_bytes()
    return tuple(zlib.decompressobj().decompress(data[data.index(b"IDAT") + 4:])[1:4])


class View(InFolder):
    @contextmanager
    def viewing(self, *arguments: str) -> Iterator[None]:
        with virtual_display() as display:
            self.environment = os.environ | {"DISPLAY": display}
            with subprocess.Popen([TESSERA, "view", "--size", "640x480", *arguments], cwd=self.folder, text=True,
                                  env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as viewer:
                assert viewer.stdout
                self.lines = viewer.stdout
                watchdog = threading.Timer(120, viewer.kill)
                watchdog.start()
                try:
                    self.wait_for("loaded")
                    self.act("search --name tessera windowfocus --sync mousemove 600 400")
                    yield
                    self.act("key ctrl+q")
                    self.assertEqual(viewer.wait(), 0)
                finally:
                    watchdog.cancel()
                    viewer.kill()

    def act(self, actions: str) -> None:
        subprocess.run(["xdotool", *actions.split()], env=self.environment, check=True)

    def wait_for(self, text: str) -> str:
        for line in self.lines:
            if text in line:
                return line.strip()
        self.fail(f"the viewer ended without printing {text}")

    def drag(self, x: int, y: int, to: int) -> None:
        steps = (f"mousemove {x} {y}", "mousedown 1", f"mousemove {to} {y}", "mouseup 1", "mousemove 600 400")
        self.act(" sleep 0.3 ".join(steps))

    def screenshot(self) -> Path:
        self.act("key ctrl+s")
        return self.folder / self.wait_for("wrote").removeprefix("wrote ")

    def test_reloading_keeps_the_last_good_picture(self) -> None:
        shader = self.write("a.frag", "void main() { gl_FragColor = vec4(1, 0, 0, 1); }")
        with self.viewing(shader):
            self.write(shader, "void main() { gl_FragColor = oops; }")
            self.wait_for("a.frag:1:30: error")
            self.assertEqual(first_pixel(self.screenshot()), RED)
            self.write(shader, "void main() { gl_FragColor = vec4(0, 0, 1, 1); }")
            self.wait_for("loaded")
            self.assertEqual(first_pixel(self.screenshot()), BLUE)
            self.assertEqual(first_pixel(self.folder / "screenshot.png"), RED)

    def test_a_control_changes_its_uniform_and_outlives_a_reload(self) -> None:
        shader = self.write("a.frag", "uniform bool on; void main() { gl_FragColor = vec4(!on, on, 0, 1); }")
        with self.viewing(shader):
            self.act("mousemove 26 92 sleep 0.3 click 1 sleep 0.3")
            self.assertEqual(first_pixel(self.screenshot()), GREEN)
            self.write(shader, "uniform bool on; void main() { gl_FragColor = vec4(!on, 0, on, 1.0); }")
            self.wait_for("loaded")
            self.assertEqual(first_pixel(self.screenshot()), BLUE)

    def test_a_click_tells_the_story_of_a_paused_pixel(self) -> None:
        shader = self.write("a.frag", """uniform float u_time;
            void main() { gl_FragColor = vec4(gl_FragCoord.xy, sqrt(-1.0 - u_time), 1); }""")
        with self.viewing(shader):
            self.act("key space")
            headings = []
            for _ in range(2):
                self.act("click 1")
                headings.append(self.wait_for("pixel 600"))
                self.assertIn("is undefined", self.wait_for("! sqrt"))
                self.assertEqual(self.wait_for("out colour"), "out colour = (600.5, 79.5, NaN, 1)")
            self.assertIn("pixel 600,79", headings[0])
            self.assertEqual(headings[0], headings[1])

    def test_dragging_orbits_the_camera(self) -> None:
        shader = self.write("a.frag", "varying vec3 v_normal; void main() { gl_FragColor = vec4(v_normal, 1); }")
        with self.viewing(shader, "--model", "cube"):
            self.act("mousemove 300 280 click 1")
            self.wait_for("triangle ")
            self.assertIn("colour (0, 0, 1, 1)", self.wait_for("in the end"))
            self.act("mousemove 600 400 sleep 0.3 mousedown 1 sleep 0.3 mousemove 470 400 sleep 0.3 mouseup 1")
            self.act("sleep 0.3 mousemove 300 280 click 1")
            self.assertIn("colour (1, 0, 0, 1)", self.wait_for("in the end"))

    def test_saving_an_included_file_reloads(self):
        shader = self.write("a.frag", '#include "lib/tint.glsl"\nvoid main() { gl_FragColor = TINT; }')
        self.write("lib/tint.glsl", "#define TINT vec4(1, 0, 0, 1)")
        with self.viewing(shader):
            self.write("lib/tint.glsl", '#include "later.glsl"')
            self.wait_for("lib/tint.glsl:1:2: error: cannot find 'later.glsl'")
            self.write("lib/later.glsl", "#define TINT vec4(0, 0, 1, 1)")
            self.wait_for("loaded")
            self.assertEqual(first_pixel(self.screenshot()), BLUE)

    def test_a_slider_keeps_to_its_range_and_is_saved_for_render(self):
        shader = self.write("a.frag", """uniform float level;  // 0..0.2 = 0
            void main() { gl_FragColor = vec4(level, 0, 0, 1); }""")
        with self.viewing(shader):
            self.drag(60, 92, 500)
            self.act("key w")
            self.wait_for("saved a.controls.json")
        self.assertAlmostEqual(json.loads((self.folder / "a.controls.json").read_text())["level"]["value"][0], 0.2)
        picture = subprocess.check_output([TESSERA, "render", shader, "--size", "1x1", "-o", "-"], cwd=self.folder)
        self.assertEqual(tuple(picture), (51, 0, 0))

    def test_the_time_slider(self):
        shader = self.write("a.frag", "uniform float u_time; void main() { gl_FragColor = vec4(0, 0, u_time, 1); }")
        with self.viewing(shader):
            self.act("key space")
            self.drag(100, 69, 500)
            self.assertEqual(first_pixel(self.screenshot()), BLUE)
            self.drag(100, 69, 2)
            self.assertEqual(first_pixel(self.screenshot()), (0, 0, 0))

    def test_each_buffer_can_be_seen_and_a_story_does_not_advance_it(self):
        self.write("toy/Buffer A.glsl", """void mainImage(out vec4 c, vec2 p) {
            c = vec4(0, 1, 0, texelFetch(iChannel0, ivec2(p), 0).a + 1.); }""")
        self.write("toy/Image.glsl", "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p).gbbb; }")
        with self.viewing("toy"):
            self.act("key space")
            self.assertEqual(first_pixel(self.screenshot()), RED)
            self.act("key b")
            self.assertEqual(first_pixel(self.screenshot()), GREEN)
            counts = []
            for _ in range(2):
                self.act("click 1")
                self.wait_for("(Buffer A)")
                counts.append(self.wait_for("out colour"))
                self.wait_for("in the end")
            self.assertEqual(counts[0], counts[1])

    def test_keys_go_to_a_shader_that_reads_them(self):
        shader = self.write("a.frag", """void mainImage(out vec4 c, vec2 p) {
            c = vec4(0, texelFetch(iChannel0, ivec2(81, 2), 0).r, 0, 1); }""")
        with self.viewing(shader, "--texture", "iChannel0=keyboard"):
            self.act("key q")
            self.assertEqual(first_pixel(self.screenshot()), GREEN)
