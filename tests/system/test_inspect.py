"""--check, --pixel, --report and debugPrintfEXT, on planted faults and on real programs."""

import html
import importlib.util
import json
import os
import re
import signal
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

from scripts.driver import BUILD, ROOT
from scripts.xvfb import virtual_display
from tests.system.planted import MARKUP
from tests.system.test_workbench import TESSERA, InFolder

Result = subprocess.CompletedProcess[str]

# Opens the report in a frame, and prints what the browser has made of it.
EXAMINER = """<!DOCTYPE html><pre id=facts></pre><iframe src="report é.html" width=1200 onload="
    const page = contentDocument, all = (selector, part) => [...page.querySelectorAll(selector)].map(part);
    all('details', details => details.open = true);
    facts.textContent = JSON.stringify({
        title: page.title, text: page.body.innerText, foreign: all('script, #injected', node => node.tagName),
        images: all('img', image => [image.alt, image.naturalWidth]),
        rows: all('summary', row => [...row.children].map(cell => cell.textContent)),
    })"></iframe>"""


class Inspecting(InFolder):
    def tessera(self, *arguments: str | Path, **variables: str) -> Result:
        environment = os.environ | {"PYTHONPATH": str(ROOT)} | variables
        return subprocess.run([TESSERA, *arguments], cwd=self.folder, env=environment, capture_output=True, text=True)

    def planted(self, options: str, *scenes: str) -> Result:
        return self.tessera("run", *options.split(), "--", sys.executable, "-B", "-m", "tests.system.planted", *scenes)

    def render(self, shader: str, options: str, **variables: str) -> Result:
        return self.tessera("render", self.write("a.frag", shader), "--size", "4x2", *options.split(), **variables)

    def assert_says(self, output: str, *phrases: str) -> None:
        """In this order."""
        rest = output
        for phrase in phrases:
            self.assertIn(phrase, rest, output)
            rest = rest[rest.index(phrase) + len(phrase):]


class Check(Inspecting):
    def assert_finds(self, result: Result, *findings: str) -> None:
        """Each of these, once, and nothing else."""
        self.assert_says(result.stderr, *findings, f"tessera: {len(findings)} finding")
        self.assertEqual(result.returncode, 1 if findings else 0, result.stderr)

    def assert_scene_has(self, scene: str, *findings: str) -> None:
        self.assert_finds(self.planted("--check=strict", scene), *findings)

    def test_errors(self) -> None:
        self.assert_scene_has("error", "GL_INVALID_ENUM in glEnable: GL_RGBA is not a valid capability",
                              "'oops' is not declared", "has not been compiled", "GL_INVALID_OPERATION in glUseProgram")

    def test_missing_locations(self) -> None:
        self.assert_scene_has("locations", "-1 for 'tnit': program 1 never declares it; did you mean 'tint'?",
                              "-1 for 'spare': it is declared, but was removed as unused")

    def test_unset_uniforms(self) -> None:
        self.assert_scene_has("unset", ":3:22: the uniform 'forgotten' is used but was never set",
                              "the uniform block 'Block' is used, but no buffer is bound")

    def test_incomplete_textures(self) -> None:
        lack = "texture 1 on unit 0 is incomplete: its minifying filter needs mipmaps, and level 1 has no image"
        self.assert_scene_has("textures", f"texturing is off, since {lack}",
                              f":2:30: 'photo' reads black, since {lack}", "face -Z of level 0 has no image")

    def test_indices_beyond_a_buffer(self) -> None:
        self.assert_scene_has("vertices", "the index 3 is out of range: the buffer of attribute 'corner' holds 3")

    def test_faults_before_the_rasteriser(self) -> None:
        self.assert_scene_has("stages", ":2:33: NaN reaches the output 'level', and comes from the uniform 'scale'",
                              ":6:76: the index 3 is out of range: 'level' has elements 0 to 2",
                              ":2:10: NaN reaches the output 'color', and comes from the input 'shade'")

    def test_accesses_outside_buffers_and_images(self) -> None:
        result = self.planted("--check=fail", "outside")
        self.assert_says(result.stderr, "tessera: 5 findings")
        for line, finding, invocation in (
                (11, "a write to the storage block 'Data' is dropped: byte 40 lies outside the 40 bytes", "9,1,0"),
                (12, "a write to the image 'picture' is dropped: (8, 0) lies outside its 8x8 texels", "8,0,0"),
                (12, "sqrt(-1) is undefined", "11,0,0"),
                (13, "a read of the storage block 'Unbound' gives zero, since no buffer is bound", "2,3,0"),
                (13, "a read of the image 'missing' gives zero, since its image unit has no texture", "2,3,0")):
            self.assertRegex(result.stderr, rf":{line}:\d+: {re.escape(finding)}.*\n.*\n.*\n"
                                            rf" +at frame 0, dispatch 0, invocation {invocation}")

    def test_faults_in_tessellation(self) -> None:
        self.assert_says(self.planted("--check", "patches").stderr,
                         "infinity reaches the output 'shade', and comes from this division",
                         "draw 0, invocation 0 of patch 0 of instance 0", "sqrt(-0.25) is undefined",
                         "gl_TessCoord 0,1 of patch 0 of instance 1", "tessellation discarded every patch")

    def test_each_program_of_a_pipeline(self) -> None:
        self.assert_says(self.planted("--check", "pipeline").stderr, "vertex shader of program", ":4:", "sqrt(-4) is",
                         "fragment shader of program", ":4:", "the storage block 'Data' gives zero", "pixel 0,0: 0.8")
        self.assert_says(self.planted("--pixel 1,1 --report a.html", "pipeline").stderr, " and program ",
                         "in shade = 0.2", "! a read of the storage block", "color = (0, 0.2, 0.6, 1)")

    def test_shaders_that_only_store_have_an_effect(self) -> None:
        self.assert_scene_has("effects")

    def test_each_stage_that_can_reject_a_draw(self) -> None:
        self.assert_scene_has("nothing", "GL_VERTEX_ARRAY is not enabled", "primitive assembly", "clipping rejected",
                              "rasterisation found no pixel", "face culling (GL_BACK", "the scissor test (0x0",
                              "the alpha test", "the stencil test", "the depth test (GL_GREATER)", "the write masks",
                              "the fragment shader's discard")

    def test_what_only_looks_like_a_fault(self) -> None:
        self.assert_scene_has("innocent")

    def test_objects_out_of_sight_get_a_note(self) -> None:
        result = self.planted("--check=strict", "layers")
        self.assert_finds(result)
        self.assertRegex(result.stderr, "note: .* the depth test .*\n +at frame 1, draw 1;")

    def test_undefined_operations_are_found_once(self) -> None:
        result = self.render("""void main() {
            float x = gl_FragCoord.x - 2.5, list[2] = float[](1.0, 2.0);
            vec4 sum = vec4(pow(x, 1.5), sqrt(x), log(x + 2.0), normalize(vec2(x)).x);
            gl_FragColor = clamp(sum, 0.0, 1.0) + list[int(x + 2.0)];
        }""", "--check=fail --frames 3")
        self.assert_finds(result, "a.frag:3:29: pow(-2, 1.5) is undefined", "a.frag:3:42: sqrt(-2) is undefined",
                          "a.frag:3:51: log(0) is undefined", "a.frag:3:65: normalize() is undefined",
                          "a.frag:4:55: the index 2 is out of range")

    def test_the_operation_that_made_an_infinity_in_a_file_as_people_save_it(self) -> None:
        name = self.write("mon été.frag", "\ufeff" + """// café
            float harmless(float x) { return min(1.0 / x, 1.0); }
            void main() {
                float sum = harmless(gl_FragCoord.x - 3.5), parts[4];
                for (int i = 0; i < int(gl_FragCoord.x); ++i) parts[i] = 1.0 / float(2 - i);
                for (int i = 0; i < int(gl_FragCoord.x); ++i) sum += parts[i];
                gl_FragColor = vec4(sum * 2.0);
            }""".replace("\n", "\r\n"))
        result = self.tessera("render", name, "--size", "4x1", "--check=strict", "-o", "out.png")
        self.assert_finds(result, "mon été.frag:5:78: infinity reaches the output 'gl_FragColor', and comes from this "
                          "division\n    for (int i = 0; i < int(gl_FragCoord.x); ++i) parts[i] = 1.0 / float(2 - i);\n"
                          + " " * 65 + "^\n    at frame 0, draw 0, pixel 3,0")
        self.assertTrue((self.folder / "out.png").exists())

    def test_the_gallery_has_no_finding_and_keeps_its_pictures(self) -> None:
        self.assert_finds(self.tessera("run", "--check=strict", "--", BUILD / "bin/gallery", "--renderer", "Tessera",
                                       "--check-pictures", ROOT / "docs/gallery"))

    def test_exit_statuses(self) -> None:
        faulty = f"{sys.executable} -B -m tests.system.planted error"
        for option, script, status in (("--check", faulty, 0), ("--check=fail", f"{faulty}; true", 1),
                                       ("--check=fail", f"{faulty}; exit 7", 7), ("--check=fail", "true", 0),
                                       ("--check=fail", "kill $$", -signal.SIGTERM)):
            self.assertEqual(self.tessera("run", option, "--", "sh", "-c", script).returncode, status, script)

    def test_bad_options_name_their_cause(self) -> None:
        for option, cause in (("--check=maybe", "--check=fail"), ("--pixel=1", "write X,Y"), ("--pixel=-1,2", "X,Y"),
                              ("--frame=1", "needs --pixel"), ("--report=no/a.html", "no/a.html: No such file")):
            result = self.tessera("run", option, "--", "true")
            self.assertEqual(result.returncode, 1)
            self.assertIn(cause, result.stderr)


class Pixel(Inspecting):
    def test_every_fragment_and_its_fate(self) -> None:
        self.assert_says(
            self.planted("--pixel 1,2 --frame 1", "layers").stderr, "pixel 1,2 of frame 1", "after a clear",
            "draw 0", "quad 0", "in gl_FragCoord = (1.5, 2.5, 0.5, 1)", "in colour = (1, 0, 0, 1)", "kept",
            "draw 1", "rejected by the depth test (GL_LESS)", "draw 2", "rejected by face culling",
            "draw 4", "3 | float blue = 0.0;", "blue = 0\n", "blue = 0.5\n", "blue = 1\n",
            "gl_FragColor = (0, 0, 1, 0.2)", "blended as new * new.a + old * (1 - new.a)",
            "now holds colour (0.8, 0, 0.2, 0.839216), depth 0.25",
            "1 draw missed", "in the end it holds colour (0.8, 0, 0.2, 0.839216)")
        self.assert_says(self.planted("--pixel 6,2 --frame 1", "layers").stderr,
                         "5 | if (gl_FragCoord.x > 4.0) discard;", "discards",
                         "rejected by the fragment shader's discard", "in the end it holds colour (1, 0, 0, 1)")

    def test_instances_geometry_shaders_and_samples(self) -> None:
        story = self.planted("--pixel 3,4", "instances").stderr
        self.assertEqual(re.findall(r"in tag = (\d+)", story), ["0", "1", "10", "11"])
        self.assertEqual(re.findall(r"holds colour \((0\.\d),", story), ["0.2", "0.4", "0.6", "0.8", "0.8"])
        self.assert_says(story, "triangle 0 of instance 1, over 2 of 4 samples", "color.a = 10")

    def test_looking_changes_no_pixel(self) -> None:
        watched = self.planted("--check --pixel 1,2 --report a.html --frame 1", "layers")
        self.assertEqual(watched.stdout, self.planted("", "layers").stdout)
        self.assertIn("cc0033d6", watched.stdout)

    def test_looking_repeats_no_side_effect(self) -> None:
        plain = self.planted("", "effects").stdout
        self.assertEqual(plain.splitlines(), ["128 7 0 0", "64", "99" * 256])
        self.assertEqual(self.planted("--check --pixel 1,2 --report a.html", "effects").stdout, plain)

    def test_what_dispatches_store_to_the_pixel(self) -> None:
        self.assert_says(
            self.planted("--pixel 5,6", "effects").stderr, "in the image 'picture', 8x8",
            "dispatch 0: 2x2x1 work groups", "invocation 5,6,0", "at = (5, 6)", "brighter = (0.2, 0.2, 0.2, 0.2)",
            "prints: last 7", "stores (0.2, 0.2, 0.2, 0.2) to the image 'picture'", "dispatch 1", "stores (0.4,",
            "draw 0", "color = (0.6, 0.6, 0.6, 0.6)", "in the end it holds colour (0.6,")

    def test_patches_and_framebuffer_fetch(self) -> None:
        self.assert_says(self.planted("--pixel 6,6", "patches").stderr, "6 vertices as patches",
                         "patch 1 of instance 0", "in tone = 1\n", "patch 1 of instance 1", "in tone = 0.333333")
        self.assert_says(self.planted("--pixel 1,1", "fetch").stderr, "out colour = (0.2,", "out colour = (0.4,")

    def test_a_long_loop_is_cut_short(self) -> None:
        story = self.render("uniform float time; void main() { float sum = 0.0; for (int i = 0; i < 1000; ++i) "
                            "sum += time; gl_FragColor = vec4(sum); }",
                            "--pixel 0,0 --frames 3 --fps 1 --frame 2").stderr
        self.assert_says(story, "sum = 2\n", "steps left out", "sum = 2000\n", "out colour = (2000, 2000, 2000, 2000)")
        self.assertLess(story.count("\n"), 200)

    def test_a_pixel_or_frame_that_is_not_there(self) -> None:
        self.assertIn("it lies outside the default framebuffer, 8x8", self.planted("--pixel 8,0", "layers").stderr)
        self.assertIn("no frame 2: the program drew 2 frames", self.planted("--pixel 0,0 --frame 2", "layers").stderr)


class Print(Inspecting):
    def test_every_version(self) -> None:
        for version in ("100", "110", "120", "130", "140", "150", "300 es", "330", "430"):
            output = "gl_FragColor" if version < "130" else "color"
            result = self.render(f"""#version {version}
                #extension GL_EXT_debug_printf : require
                {"" if version < "130" else "out lowp vec4 color;"}
                void main() {{
                    if (gl_FragCoord.x > 3.0)
                        debugPrintfEXT("%.1v2f |%-3d|%#x 100%% \\"//\\"\\n", gl_FragCoord.xy, -7, 255);
                    {output} = vec4(1);
                }}""", "-o out.png")
            self.assertEqual(result.stderr.splitlines(), [
                f'tessera: a.frag:6: frame 0, draw 0, pixel 3,{y}: 3.5, {y}.5 |-7 |0xff 100% "//"' for y in range(2)])

    def test_a_vertex_shader_prints_what_nothing_else_uses(self) -> None:
        vertex = self.write("a.vert", """attribute vec3 normal;
            void main() { gl_Position = gl_Vertex; if (normal.y > 0.9) debugPrintfEXT("%v3g", abs(normal)); }""")
        result = self.render("void main() { gl_FragColor = vec4(1); }", f"{vertex} --model cube -o out.png")
        self.assertEqual(len(re.findall(r"a.vert:2: frame 0, draw 0, vertex \d+: 0, 1, 0\n", result.stderr)), 4)

    def test_tessellation_and_compute_shaders_print_in_order(self) -> None:
        def messages(scene: str) -> list[str]:
            return re.findall(r"frame 0, (.*)", self.planted("", scene).stderr)
        self.assertEqual(messages("patches"), ["draw 0, invocation 2 of patch 1 of instance 1: level 2",
                                               "draw 0, gl_TessCoord 0.5,0.5 of patch 1 of instance 1: middle"])
        self.assertEqual(messages("effects"), [f"dispatch {number}, invocation {x},6,0: last {x + 2}"
                                               for number in range(2) for x in (1, 5)])
        self.assertEqual(messages("crowd"), [f"dispatch 0, invocation {x},0,0: {x}" for x in range(64)])

    def test_output_is_bounded(self) -> None:
        shader = 'void main() { for (int i = 0; i < 1000; ++i) debugPrintfEXT("%d", i); gl_FragColor = vec4(1); }'
        for limit, variables in ((64, {}), (3, {"TESSERA_PRINTS": "3"})):
            lines = self.render(shader, "--frames 3 -o out.png", **variables).stderr.splitlines()
            self.assertEqual([int(line.split()[-1]) for line in lines[:-1]], list(range(limit)))
            self.assertIn("prints no more", lines[-1])

    def test_a_format_that_does_not_fit_is_an_error(self) -> None:
        for arguments, cause in (('"%d", 1.0', "'%d' cannot print float; use %f"), ('"%f", vec3(1)', "use %v3f"),
                                 ('"%s", 1', "'%s' is not a conversion"), ('"100%"', "'%' is not a conversion"),
                                 ('"%d"', "has no argument"), ('"", 1', "fewer conversions"), ('"open', "quotes")):
            self.write("a.frag", f"void main() {{ debugPrintfEXT({arguments}); }}")
            self.assertIn(cause, self.tessera("check", "a.frag").stdout)


class Report(Inspecting):
    def browse(self, options: str, *command: str, **variables: str) -> tuple[str, Any]:
        """The driver's output, and the facts of its report."""
        result = self.tessera("run", "--report", "report é.html", *options.split(), "--", *command, **variables)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotRegex((self.folder / "report é.html").read_text(), r"""(src|href)=["']?(http|file|/)""")
        examiner = self.folder / self.write("examiner.html", "\ufeff" + EXAMINER)
        browser = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
                   "--allow-file-access-from-files", f"--user-data-dir={self.folder}/profile"]
        dump = subprocess.run([*browser, "--dump-dom", examiner.as_uri()], capture_output=True, text=True).stdout
        facts = json.loads(html.unescape(dump.partition('<pre id="facts">')[2].partition("</pre>")[0]))
        self.assertIn("Tessera (", facts["text"])
        self.assertTrue(all(width > 0 for _, width in facts["images"]))
        self.assertLessEqual({"Colour", "Depth", "Overdraw", "After this draw"}, {name for name, _ in facts["images"]})
        return result.stderr, facts

    def test_counts_and_markup(self) -> None:
        _, facts = self.browse("--frame 1", sys.executable, "-B", "-m", "tests.system.planted", "layers")
        # Vertices, primitives, clipped, culled, fragments, discarded, stencil and depth rejected, written.
        self.assertEqual([" ".join(row[1:-1]) for row in facts["rows"]], [
            "4 2 0 0 64 0 0 0 64", "4 2 0 0 64 0 0 64 0", "4 2 0 2 0 0 0 0 0", "4 2 2 0 0 0 0 0 0",
            "4 2 0 0 64 32 0 0 32"])
        self.assertEqual(facts["foreign"], [])
        self.assertRegex(facts["title"], "^Frame 1 of python")
        self.assert_says(facts["text"], "up to 3 fragments a pixel", f"draw 4 ({MARKUP})", f"program 1 ({MARKUP})",
                         "float alpha\t0.2", f"uniform float alpha; // {MARKUP}")

    def test_dispatches_and_patches(self) -> None:
        _, facts = self.browse("", sys.executable, "-B", "-m", "tests.system.planted", "effects", "patches")
        self.assertEqual([row[1] for row in facts["rows"][:2]], ["2x2x1 work groups of 4x4x1: 64 invocations"] * 2)
        self.assertEqual(facts["rows"][3][1:3], ["12", "24"])
        self.assertIn("After this dispatch", {name for name, _ in facts["images"]})
        self.assert_says(facts["text"], "2 dispatches", "level 0 of texture 1 on image unit 0, as GL_RGBA8",
                         "buffer Counts\t16 bytes from offset 0", "2 patches of 3 vertices, as triangles")

    def test_glmark2(self) -> None:
        with virtual_display() as display:
            story, facts = self.browse("--pixel 80,60 --frame 1", "glmark2", "--size", "160x120", "--benchmark",
                                       "shading:shading=phong:nframes=3:duration=1000", DISPLAY=display)
        self.assert_says(story, "of frame 1", "triangle ", "in vertex_normal = (", "diffuseTerm = ", "kept")
        self.assertEqual([row[1] for row in facts["rows"]], ["43,044"])
        self.assert_says(facts["text"], "mat4 ModelViewProjectionMatrix", "compute_color")

    @unittest.skipUnless(importlib.util.find_spec("mujoco"), "this Python has no MuJoCo")
    def test_mujoco(self) -> None:
        script = """from bench.scenes import mujoco
with open('rgb', 'w') as file: print(*mujoco.create().render()[255 - 100, 128], file=file)"""
        story, facts = self.browse("--pixel 128,100", sys.executable, "-B", "-c", script, MUJOCO_GL="egl")
        self.assert_says(story, "fixed function", "blended as new + old", "rejected by the depth test", "after a blit")
        told = re.findall(r"in the end it holds colour \((.*?), 1\)", story)[0].split(", ")
        self.assertEqual([str(round(255 * float(level))) for level in told], (self.folder / "rgb").read_text().split())
        self.assertIn("4096x4096", facts["text"])


if __name__ == "__main__":
    unittest.main()
