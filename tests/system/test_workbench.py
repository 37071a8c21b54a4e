"""tessera render, from files on disk to pixels."""

import base64
import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from scripts.driver import BUILD

TESSERA = BUILD / "bin/tessera"
Color = tuple[int, ...]
RED, GREEN, BLUE, BACKGROUND = (255, 0, 0), (0, 255, 0), (0, 0, 255), (28, 33, 46)

WEBGL_VERTEX = """attribute vec3 aVertexPosition, aVertexNormal;
attribute vec4 aVertexColor;
uniform mat4 uMVMatrix, uPMatrix, uNormalMatrix;
varying lowp vec4 vColor;
void main() {
    gl_Position = uPMatrix * uMVMatrix * vec4(aVertexPosition, 1.0);
    vColor = aVertexColor * step(0.8, (uNormalMatrix * vec4(aVertexNormal, 0.0)).z);
}"""
WEBGL_FRAGMENT = "precision mediump float; varying lowp vec4 vColor; void main() { gl_FragColor = vColor; }"

# One green triangle that faces +z, far from the origin, in each format.
CORNERS = [(900, 0, 0), (1100, 0, 0), (1000, 200, 0)]
CORNER_BYTES = b"".join(struct.pack("<3f", *corner) for corner in CORNERS)
MODELS = {
    "a.mtl": "newmtl green\nKd 0 1 0\n",
    "a.obj": "mtllib a.mtl\nusemtl green\n" + "".join("v %d %d %d\n" % corner for corner in CORNERS) + "f 1 2 3\n",
    "a.ply": "ply\nformat ascii 1.0\nelement vertex 3\n"
    + "".join(f"property float {axis}\n" for axis in "xyz")
    + "".join(f"property uchar {channel}\n" for channel in ("red", "green", "blue"))
    + "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    + "".join("%d %d %d 0 255 0\n" % corner for corner in CORNERS)
    + "3 0 1 2\n",
    "a.stl": "solid a\nfacet normal 0 0 1\nouter loop\n"
    + "".join("vertex %d %d %d\n" % corner for corner in CORNERS)
    + "endloop\nendfacet\nendsolid a\n",
    "a.gltf": json.dumps({
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"name": "green", "pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1]}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": "data:;base64," + base64.b64encode(CORNER_BYTES).decode()}],
    }),
}


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, text: str) -> str:
        """Saves by renaming, as editors do."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / "saving").write_bytes(text.encode())
        (self.folder / "saving").replace(self.folder / name)
        return name


class Rendering(InFolder):
    def render(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
        return subprocess.run([TESSERA, "render", *arguments], cwd=self.folder, env=environment, capture_output=True)

    def pixels(self, size: str, *arguments: str) -> list[Color]:
        """From the top left, frame after frame."""
        result = self.render(*arguments, "--size", size, "-o", "-")
        self.assertEqual(result.returncode, 0, result.stderr.decode())
        return list(struct.iter_unpack("3B", result.stdout))

    def pixel(self, *arguments: str) -> Color:
        return self.pixels("1x1", *arguments)[-1]

    def notes(self, *arguments: str) -> str:
        return self.render(*arguments, "--size", "4x2", "-o", "-").stderr.decode()

    def refusal(self, *arguments: str) -> str:
        result = self.render(*arguments, "-o", "out.png")
        self.assertNotEqual(result.returncode, 0)
        self.assertFalse((self.folder / "out.png").exists())
        return result.stderr.decode()


class Render(Rendering):
    def test_shadertoy_conventions(self) -> None:
        toy = self.write("toy.glsl", """// void main() is not needed
            void mainImage(out vec4 color, in vec2 place) {
                color = vec4(step(0.5, place / iResolution.xy), iTime / 5.0 + 0.2 * float(iFrame), 0);
            }""")
        frames = self.pixels("2x2", toy, "--time", "1", "--frames", "2", "--fps", "1")
        self.assertEqual(frames[:4], [(0, 255, 51), (255, 255, 51), (0, 0, 51), (255, 0, 51)])
        self.assertEqual(frames[4], (0, 255, 153))

    def test_glslviewer_conventions_and_textures(self) -> None:
        (self.folder / "two rows.ppm").write_bytes(b"P6 1 2 255\n" + bytes(RED + BLUE))
        shader = self.write("a.frag", """uniform sampler2D u_tex0; uniform vec2 u_resolution, u_tex0Resolution;
            varying vec2 v_texcoord;
            void main() { gl_FragColor = texture2D(u_tex0, v_texcoord) * float(u_resolution == u_tex0Resolution); }""")
        self.assertEqual(self.pixels("1x2", shader, "--texture", "u_tex0=two rows.ppm"), [RED, BLUE])

    def test_set_takes_every_type(self) -> None:
        shader = self.write("a.frag", """#version 330
            uniform vec4 tint; uniform bool on; uniform uint big; uniform float levels[3]; uniform mat2 turn;
            uniform float u_time;
            out vec4 color;
            void main() { color = on && big == 4000000001u ? tint * (levels[2] + turn[1].x + u_time) : vec4(0); }""")
        settings = ["tint=#00ff00", "on=true", "big=4000000001", "levels[1]=9, 0.25", "turn=0,0,1,0", "u_time=-0.25"]
        self.assertEqual(self.pixels("1x1", shader, *(f"--set={setting}" for setting in settings)), [GREEN])
        self.assertIn("vec4 tint", self.refusal(shader, "--set", "tnit=1"))
        self.assertIn("2 numbers do not fit vec4 tint", self.refusal(shader, "--set", "tint=1,2"))
        self.assertIn("not a value of type uint", self.refusal(shader, "--set", "big=-1"))

    def test_models_are_framed_and_webgl_names_are_fed(self) -> None:
        shaders = [self.write("a.vert", WEBGL_VERTEX), self.write("a.frag", WEBGL_FRAGMENT)]
        for name, text in MODELS.items():
            self.write(name, text)
        for name in ("a.obj", "a.ply", "a.gltf", "a.stl"):
            with self.subTest(name):
                picture = self.pixels("9x9", *shaders, "--es", "--model", name)
                self.assertEqual(picture[4 * 9 + 4], (255, 255, 255) if name == "a.stl" else GREEN)
                self.assertEqual(set(picture[:9] + picture[::9]), {BACKGROUND})
        self.assertIn("--es", self.refusal(*shaders))
        self.assertIn("broken.gltf", self.refusal(*shaders, "--es", "--model", self.write("broken.gltf", "{")))

    def test_built_ins_and_bound_names(self) -> None:
        fragment = self.write("a.frag", "void main() { gl_FragColor = gl_Color; }")
        vertex = self.write("a.vert", """attribute vec3 arrow; uniform mat4 all;
            void main() {
                gl_Position = all * gl_Vertex;
                gl_FrontColor = vec4(0, arrow == gl_Normal && gl_Position == ftransform(), 0, 1);
            }""")
        self.assertIn("--bind arrow=", self.refusal(vertex, fragment))
        bound = ["--bind", "arrow=normal", "--bind", "all=mvp", "--model", "cube"]
        self.assertEqual(self.pixels("9x9", vertex, fragment, *bound)[4 * 9 + 4], GREEN)
        self.assertIn("the choices are position", self.refusal(vertex, fragment, "--bind", "arrow=north"))

    def test_errors_name_the_place_in_a_file_as_people_save_it(self) -> None:
        text = "\ufeff// caf\u00e9\r\nvoid mainImage(out vec4 c, vec2 p) {\r\n\tc = oops;\r\n}"
        shader = self.write("mon \u00e9t\u00e9.frag", text)
        self.assertRegex(self.refusal(shader), shader + ":3:6: error: .*oops.*\n +\tc = oops;\n +\t    \\^\n")
        self.write(shader, text.replace("oops", "vec4(1, 0, 0, 1)"))
        self.assertEqual(self.pixels("1x1", shader), [RED])
        self.assertIn("missing.frag: No such file", self.refusal("missing.frag"))

    def test_a_file_saved_as_utf16(self) -> None:
        (self.folder / "a.frag").write_text("// caf\u00e9\nvoid main() { gl_FragColor = vec4(1, 0, 0, 1); }", "utf-16")
        self.assertEqual(self.pixels("1x1", "a.frag"), [RED])

    def test_a_zero_byte_does_not_cut_a_file_short(self) -> None:
        main = "void main() { gl_FragColor = vec4(1, 0, 0, 1); }"
        self.assertEqual(self.pixels("1x1", self.write("a.frag", main + "\0")), [RED])
        self.assertIn("a.frag: line 2 has a zero byte", self.refusal(self.write("a.frag", main + "\n\0oops")))

    def test_shards_give_the_files_of_one_run(self) -> None:
        shader = self.write("a.frag", "uniform float time; void main() { gl_FragColor = sin(gl_FragCoord * time); }")
        common = [shader, "--frames", "5", "--size", "16x16", "--time", "1"]
        self.render(*common, "-o", "whole/f.png")
        for shard in ("1/3", "2/3", "3/3"):
            self.render(*common, "--shard", shard, "-o", "parts/f.png")
        whole, parts = ({f.name: f.read_bytes() for f in (self.folder / name).iterdir()} for name in ("whole", "parts"))
        self.assertEqual(sorted(whole), [f"f-000{frame}.png" for frame in range(5)])
        self.assertEqual(len(set(whole.values())), 5)
        self.assertEqual(whole, parts)


if __name__ == "__main__":
    unittest.main()
