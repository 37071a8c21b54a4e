"""What tessera render reads besides shaders, its other stages, and the files that it writes."""

import base64
import json
import os
import struct
import subprocess
import zlib

from tests.system.test_workbench import BACKGROUND, BLUE, GREEN, MODELS, RED, TESSERA, Rendering

FACES = [RED, GREEN, BLUE, (255, 255, 0), (0, 255, 255), (255, 0, 255)]
EACH_FACE = """#version 330
uniform samplerCube sky; out vec4 color;
void main() {
    int face = int(gl_FragCoord.x);
    color = textureLod(sky, mat3(face % 2 == 0 ? 1 : -1)[face / 2], 0.0);
}"""


class Assets(Rendering):
    def picture(self, name, *rows):
        (self.folder / name).parent.mkdir(exist_ok=True)
        texels = bytes(level for row in rows for color in row for level in color)
        (self.folder / name).write_bytes(b"P6 %d %d 255\n" % (len(rows[0]), len(rows)) + texels)
        return name

    def shader(self, uniforms, color):
        return self.write("a.frag", f"#version 330\n{uniforms}\nout vec4 color; void main() {{ color = {color}; }}")


class Textures(Assets):
    def test_cube_maps_in_each_form(self):
        shader, black = self.write("a.frag", EACH_FACE), (0, 0, 0)
        right, left, top, bottom, front, back = FACES
        self.picture("strip.png", FACES)
        self.picture("cross.png", [black, top, black, black], [left, front, right, back], [black, bottom, black, black])
        for index, (name, color) in enumerate(zip(("px", "nx", "py", "ny", "pz", "nz"), FACES)):
            self.picture(f"faces/{name}.png", [color])
            self.picture(f"toy_{index}.png" if index else "toy.png", [color])
        for source in ("strip.png", "cross.png", "faces", "toy.png"):
            self.assertEqual(self.pixels("6x1", shader, "--texture", f"sky={source}"), FACES, source)

    def test_a_radiance_panorama_surrounds_and_lights(self):
        above, below = bytes([0, 0, 128, 131]), bytes([128, 0, 0, 127])  # a blue of 4, and a red of a quarter
        (self.folder / "sky.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16 +X 32\n" + above * 256
                                              + below * 256)
        shader = self.shader("uniform samplerCube u_cubeMap; uniform vec3 u_SH[9];",
                             "vec4(0, texture(SCENE_CUBEMAP, vec3(0, 1, 0)).b == 4.0 && u_SH[1].b < 0.0, 0, 1)")
        self.assertEqual(self.pixel(shader, "--environment", "sky.hdr"), GREEN)
        self.assertEqual(self.pixels("9x9", "--model", "cube", "--environment", "sky.hdr")[-1][1:], (0, 0))

    def test_volumes(self):
        shader = self.shader("uniform sampler3D fog;", "texelFetch(fog, ivec3(0, 0, gl_FragCoord.x), 0)")
        self.picture("row.png", [RED, GREEN, BLUE])
        self.picture("column.png", [RED], [GREEN], [BLUE])
        (self.folder / "toy.bin").write_bytes(b"BIN\n" + struct.pack("<3I2BH9B", 1, 1, 3, 3, 0, 0, *RED, *GREEN, *BLUE))
        for source in ("row.png", "column.png", "toy.bin"):
            self.assertEqual(self.pixels("3x1", shader, "--texture", f"fog={source}"), [RED, GREEN, BLUE], source)
        (self.folder / "toy.bin").write_bytes(b"BIN\n" + struct.pack("<3I2BH", 9, 9, 9, 4, 0, 10))
        self.assertIn("toy.bin: it is shorter", self.refusal(shader, "--texture", "fog=toy.bin"))

    def test_settings(self):
        shader = self.shader("uniform sampler2D u_tex0;", "texture(u_tex0, vec2(0, 1.25))")
        rows = self.picture("a,b.png", [(188, 0, 0)], [BLUE])
        for settings, color in (("", BLUE), (",clamp", (188, 0, 0)), (",noflip,nearest,srgb", (128, 0, 0))):
            self.assertEqual(self.pixel(shader, "--texture", f"u_tex0={rows}{settings}"), color, settings)
        self.assertEqual(self.pixel(shader, rows), BLUE)

    def test_a_missing_or_broken_texture_is_named(self):
        shader = self.shader("uniform sampler2D skin;", "texture(skin, vec2(0))")
        self.assertIn("gone.png: No such file", self.refusal(shader, "--texture", "skin=gone.png"))
        for name, text in (("a.png", "not a picture"), ("a.exr", "v/1\x01oops"), ("huge.ppm", "P6 99999 9 255\n")):
            self.assertIn(f"cannot read {name}", self.refusal(shader, "--texture", f"skin={self.write(name, text)}"))


class Materials(Assets):
    def test_each_mesh_of_an_obj_file_has_its_own(self):
        self.picture("maps/skin one.png", [BLUE])
        self.write("a.mtl", "newmtl skin\nKd 1 1 1\nmap_Kd maps\\skin one.png\nnewmtl plain\nKd 0 1 0\n")
        corners = "".join(f"v {x} {y} 0\n" for x in (-1, 0, 1) for y in (-1, 1))
        self.write("a.obj", f"mtllib a.mtl\n{corners}vt 0 0\nusemtl skin\nf 1/1 3/1 4/1 2/1\nusemtl plain\nf 3 5 6 4\n")
        shader = self.shader("uniform sampler2D diffuseMap; uniform vec4 baseColor; in vec2 v_texcoord;",
                             "baseColor * texture(diffuseMap, v_texcoord)")
        row = self.pixels("9x9", shader, "a.obj", "--camera", "0,0,3")[36:45]
        self.assertEqual((row[2], row[6]), (BLUE, GREEN))
        (self.folder / "maps/skin one.png").unlink()
        self.assertIn("a.obj needs the texture maps/skin one.png", self.notes(shader, "a.obj"))

    def test_a_gltf_file_gives_glslviewers_macros(self):
        self.render(self.shader("", "vec4(0, 0, 1, 1)"), "--size", "1x1", "-o", "blue.png")
        model = json.loads(MODELS["a.gltf"])
        png = base64.b64encode((self.folder / "blue.png").read_bytes()).decode()
        model |= {"images": [{"uri": "data:image/png;base64," + png}], "textures": [{"source": 0}]}
        model["materials"][0]["pbrMetallicRoughness"] = {"baseColorTexture": {"index": 0}, "roughnessFactor": 0.2}
        shader = self.shader("uniform sampler2D MATERIAL_BASECOLORMAP;",
                             "texture(MATERIAL_BASECOLORMAP, vec2(0)) + vec4(MATERIAL_ROUGHNESS, 0, 0, 0)")
        self.assertEqual(self.pixels("9x9", shader, self.write("a.gltf", json.dumps(model)))[40], (51, 0, 255))


class Stages(Assets):
    def test_tessellation_of_triangles_and_of_quads(self):
        fragment = self.shader("", "vec4(0, 1, 0, 1)")
        for domain, corners in (("triangles", 3), ("quads", 4)):
            stages = [self.write("a.tesc", f"""#version 400
                layout(vertices = {corners}) out;
                void main() {{ gl_TessLevelOuter = float[](2, 2, 2, 2); gl_TessLevelInner = float[](2, 2); }}"""),
                      self.write("a.tese", f"""#version 400
                layout({domain}) in;
                void main() {{ gl_Position = vec4(2.0 * gl_TessCoord.xy - 1.0, 0, 1); }}""")]
            picture = self.pixels("4x4", fragment, *stages, "--model", "square")
            self.assertEqual((picture[3], picture[12]), (GREEN if corners == 4 else BACKGROUND, GREEN))

    def test_a_compute_shader_keeps_its_image(self):
        compute = self.write("a.comp", """#version 430
            layout(local_size_x = 8, local_size_y = 8) in;
            layout(rgba16f) uniform image2D trail;
            void main() {
                ivec2 place = ivec2(gl_GlobalInvocationID);
                imageStore(trail, place, imageLoad(trail, place) + vec4(0.5, 0, 0, 0));
            }""")
        self.assertEqual(set(self.pixels("9x9", compute, "--warm-up", "1")), {RED})
        fragment = self.shader("uniform sampler2D trail;", "texture(trail, vec2(0.5)).gbra")
        self.assertEqual(self.pixel(compute, fragment, "--warm-up", "1"), BLUE)

    def test_points_from_a_storage_buffer(self):
        block = "#version 430\nstruct Dot { vec4 place, speed; }; layout(std430) buffer Dots { Dot dots[]; };\n"
        compute = self.write("a.comp", block + """layout(local_size_x = 1) in;
            void main() { dots[gl_GlobalInvocationID.x].place = vec4(gl_GlobalInvocationID.x - 0.75, 0, 0, 1); }""")
        vertex = self.write("a.vert", block + """
            void main() { gl_Position = dots[gl_VertexID].place; gl_PointSize = float(dots.length() - 1); }""")
        picture = self.pixels("4x1", compute, vertex, self.shader("", "vec4(1, 0, 0, 1)"), "--model", "points",
                              "--count", "2", "--samples", "1")
        self.assertEqual(picture, [RED, BACKGROUND, RED, BACKGROUND])


class Files(Assets):
    def test_a_png_with_16_bits(self):
        self.render(self.shader("", "vec4(1000.0 / 65535.0, 2, -1, 1)"), "--size=1x1", "--depth=16", "-o", "a.png")
        data = (self.folder / "a.png").read_bytes()
        row = zlib.decompressobj().decompress(data[data.index(b"IDAT") + 4:])
        self.assertEqual(struct.unpack(">3H", row[1:]), (1000, 65535, 0))
        reader = self.shader("uniform sampler2D u_tex0;",
                             "vec4(0, round(texture(u_tex0, vec2(0)).r * 65535.0) - 999.0, 0, 1)")
        self.assertEqual(self.pixel(reader, "a.png"), GREEN)

    def test_exr_keeps_every_bit(self):
        values = "vec4(1e20, -0.1, gl_FragCoord.xy)"
        self.render(self.shader("", values), "--size", "3x2", "-o", "a.exr")
        reader = self.shader("uniform sampler2D u_tex0;",
                             f"vec4(0, texelFetch(u_tex0, ivec2(gl_FragCoord), 0) == {values}, 0, 1)")
        self.assertEqual(set(self.pixels("3x2", reader, "a.exr")), {GREEN})

    def test_video(self):
        shader = self.shader("uniform int u_frame;", "vec4(u_frame == 0, 0, u_frame == 2, 1)")
        for name in ("-a; $(b):c.mp4", "a.gif"):
            result = self.render(shader, "--size", "33x17", "--frames", "3", f"--output={name}")
            self.assertEqual(result.returncode, 0, result.stderr)
            frames = subprocess.check_output(["ffmpeg", "-v", "8", "-i", f"file:{name}", "-vf", "crop=2:2,scale=1:1",
                                              "-f", "rawvideo", "-pix_fmt", "rgb24", "-"], cwd=self.folder)
            self.assertEqual([level > 127 for level in frames], [True] + [False] * 7 + [True], name)
        self.assertEqual(len(os.listdir(self.folder)), 3)

    def test_without_ffmpeg_the_older_video_stays(self):
        self.write("a.mp4", "older")
        result = subprocess.run([TESSERA, "render", self.shader("", "vec4(1)"), "-o", "a.mp4"], cwd=self.folder,
                                env={"PATH": str(self.folder)}, capture_output=True, text=True)
        self.assertIn("needs the program ffmpeg", result.stderr)
        self.assertEqual((result.returncode, (self.folder / "a.mp4").read_text()), (1, "older"))

    def test_a_terminal_shows_progress(self):
        terminal, other_end = os.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, other_end)
        subprocess.run([TESSERA, "render", self.shader("", "vec4(1)"), "--size", "1x1", "--frames", "3", "-o", "a.png"],
                       cwd=self.folder, stderr=other_end, check=True)
        self.assertIn(b"3/3 frames, 0:00 left", os.read(terminal, 4096))
