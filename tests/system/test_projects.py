"""Projects as they are written: includes, Shadertoy's tabs and exports, and glslViewer's passes."""

import json
import subprocess

from tests.system.test_workbench import BACKGROUND, BLUE, GREEN, RED, TESSERA, Rendering

MAIN = "\nvoid main() { gl_FragColor = vec4(tint(), 1); }"
COUNTER = "void mainImage(out vec4 c, vec2 p) { c = texelFetch(iChannel0, ivec2(p), 0) + STEP; }"
COPY = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / iResolution.xy); }"


class Includes(Rendering):
    def check(self, *arguments):
        return subprocess.run([TESSERA, "check", *arguments], cwd=self.folder, capture_output=True, text=True)

    def test_nested_relative_searched_and_defined(self):
        self.write("lib/color/tint.glsl", '#include "../base.glsl"\nvec3 tint() { return base() * LEVEL(ON); }')
        self.write("lib/base.glsl", "vec3 base() { return vec3(0, 1, 0); }")
        shader = self.write("src/a.frag", '#include <color/tint.glsl>\n#pragma include "..\\lib\\base.glsl"' + MAIN)
        options = ["-I", "lib", "-DON", "-D", "LEVEL(x)=float(x)"]
        self.assertEqual(self.pixel(*options, shader), GREEN)
        self.assertEqual(self.check(*options, shader).stdout, "")

    def test_conditions_decide_what_is_included(self):
        self.write("tint.glsl", "vec3 tint() { return vec3(1, 0, 0); }")
        self.write("other.glsl", '#include "tint.glsl"')
        shader = self.write("a.frag", """/*\n#include "gone"\n*/\n#ifdef NEVER\n#include "gone"\n#endif
            #ifdef EARLY\n#include "other.glsl"\n#endif\n#include "tint.glsl" """ + MAIN)
        self.assertEqual([self.pixel(shader), self.pixel(shader, "-DEARLY")], [RED, RED])

    def test_a_file_can_be_repeated_on_purpose(self):
        self.write("twice.glsl", "T twice(T x) { return 2.0 * x; }\n#undef T")
        self.write("step.glsl", "sum += 0.25;")
        shader = self.write("a.frag", """#define T float\n#include "twice.glsl"\n#define T vec3\n#include "twice.glsl"
            vec3 tint() { float sum = 0.0;\n#include "step.glsl"\nreturn twice(vec3(0, 0, twice(sum))); }""" + MAIN)
        self.assertEqual(self.pixel(shader), BLUE)

    def test_errors_name_the_real_line_in_every_version(self):
        self.write("lib/é.glsl", "\ufeff// one\r\n/* two\r\n three */\r\nfloat f() { return inner; }")
        self.write("empty.glsl", "\n\n\n")
        for version in ("", "#version 100", "#version 150", "#version 300 es", "#version 460"):
            self.write("a.vert", f"""{version}\n#if 0\n#include "empty.glsl"\n#else\n#include "lib/é.glsl"
                #endif\nvoid main() {{ outer; }}""")
            self.assertRegex(self.check("a.vert").stdout,
                             r"(?s)^lib/é.glsl:4:20: error.*return inner.*\na.vert:7:15: error.*outer", version)

    def test_a_story_names_the_real_file(self):
        self.write("tint.glsl", "vec3 tint() {\nvec3 red = gl_FragCoord.xyz; return red; }")
        story = self.render(self.write("a.frag", '#include "tint.glsl"' + MAIN), "--pixel", "0,0").stderr.decode()
        self.assertRegex(story, r"(?s) tint.glsl:\n +2 \| vec3 red.* a.frag:\n +2 \| void main")

    def test_a_missing_file_and_a_cycle_show_the_chain(self):
        shader = self.write("a.frag", '\n#include "b.glsl"' + MAIN)
        self.write("b.glsl", '\n\n#include "c.glsl"')
        self.write("c.glsl", '#include "d.glsl"')
        chain = ".*\n +included from b.glsl:3\n +included from a.frag:2\n"
        self.assertRegex(self.refusal(shader), "c.glsl:1:2: error: cannot find 'd.glsl'" + chain)
        self.write("c.glsl", '#include "b.glsl"')
        self.assertRegex(self.refusal(shader), "c.glsl:1:2: error: the includes form a cycle: b.glsl" + chain)
        self.write("b.glsl", '#pragma once\n#include "c.glsl"\nvec3 tint() { return vec3(1, 0, 0); }')
        self.assertEqual(self.pixel(shader), RED)

    def test_includes_that_double_are_refused_by_the_limit(self):
        for level in range(40):
            self.write(f"{level}.glsl", f'#include "{level + 1}.glsl"\n' * 3 + "// " + "x" * 2000)
        self.assertIn("at most 8 MiB", self.refusal(self.write("a.frag", '#include "0.glsl"')))


class Shadertoy(Rendering):
    def toy(self, body, *arguments, before=""):
        return self.pixel(self.write("a.frag", before + "\nvoid mainImage(out vec4 O, vec2 p) { " + body + " }"),
                          *arguments)

    def test_our_code_clashes_with_no_name(self):
        self.assertEqual(self.toy("float main = c; O = vec4(0, main, 0, 0);", before="#define c 1."), GREEN)
        self.assertEqual(self.toy("O = V(iFrameRate / 30., 0, 0, 1);",
                                  before="uniform float iFrameRate;\n#define V vec4\n#define xy yx"), RED)
        self.assertEqual(self.pixel(self.write("a.frag", "#define mainImage(o, u) o.b = 1.")), BLUE)

    def test_every_uniform(self):
        holds = ("iFrameRate == 4. && iTimeDelta == .25 && iChannelTime[2] == iTime && iDate.w == 2.25 && iFrame == 1"
                 " && iSampleRate == 44100. && HW_PERFORMANCE == 0 && iChannelResolution[1] == vec3(256, 3, 1)")
        self.assertEqual(self.toy(f"O.g = float({holds}) + texture(iChannel1, p).g;", "--time", "2", "--fps", "4",
                                  "--warm-up", "1", "--texture", "iChannel1=keyboard"), GREEN)

    def test_the_keyboard(self):
        rows = "for (int y = 0; y < 3; ++y) O[y] = texelFetch(iChannel0, ivec2(37, y), 0).r;"
        keys = ["--texture", "iChannel0=keyboard", "--key", "left"]
        self.assertEqual(self.toy(rows, *keys), (255, 255, 255))
        self.assertEqual(self.toy(rows, *keys, "--warm-up", "1"), (255, 0, 255))

    def test_a_channel_that_is_read_as_a_cube_is_one(self):
        self.toy("O = texture(iChannel1, vec3(0, 1, 0));")
        result = self.render("a.frag", "--check=fail", "--size", "1x1")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn(b"iChannel1 reads a stand-in", result.stderr)

    def counting_folder(self):
        self.write("toy/Common.glsl", "const vec4 STEP = vec4(0.2, 0, 0, 0);")
        self.write("toy/Buffer A.glsl", COUNTER)
        return self.write("toy/Image.glsl", COPY)

    def test_a_folder_with_feedback(self):
        image = self.counting_folder()
        self.assertEqual(self.pixels("1x1", "toy", "--frames", "3"), [(51, 0, 0), (102, 0, 0), (153, 0, 0)])
        self.assertEqual(self.pixel(image, "--warm-up", "4"), RED)
        self.write("toy/Common.glsl", "\nconst vec4 STEP = oops;")
        checked = subprocess.run([TESSERA, "check", *(self.folder / "toy").iterdir()], capture_output=True, text=True)
        self.assertEqual(checked.stdout.count("Common.glsl:2:19: error"), 1, checked.stdout)

    def test_shards_of_a_project_with_feedback_give_the_frames_of_one_run(self):
        self.counting_folder()
        common = ["toy", "--frames", "5", "--size", "2x2"]
        self.render(*common, "-o", "whole/f.png")
        for shard in ("0/2", "1/2"):
            self.render(*common, "--shard", shard, "-o", "parts/f.png")
        whole, parts = ({f.name: f.read_bytes() for f in (self.folder / name).iterdir()} for name in ("whole", "parts"))
        self.assertEqual((len(set(whole.values())), whole), (5, parts))

    def test_a_later_buffer_is_a_frame_behind_and_a_readme_gives_the_inputs(self):
        self.write("toy/buffer_a.frag", COPY)
        self.write("toy/BufB.glsl", "void mainImage(out vec4 c, vec2 p) { c = vec4(0, 0, iFrame + 1, 1) / 5.; }")
        self.write("toy/image.glsl", COPY)
        self.write("toy/README.md", "### Buffer A\r\n * **iChannel0**: Buffer B _(nearest, clamp, vflipped)_\r\n"
                                    "### Image\r\n * **iChannel0**: Buffer A _(mipmap, repeat)_\r\n")
        self.assertEqual(self.pixels("1x1", "toy", "--frames", "2"), [(0, 0, 0), (0, 0, 51)])
        self.assertEqual(self.pixel("toy", "--texture", "image:iChannel0=B"), (0, 0, 51))
        self.assertEqual(self.pixel("toy", "--pass", "B"), (0, 0, 51))

    def test_the_cube_map_pass(self):
        self.write("toy/Cube A.glsl", "void mainCubemap(out vec4 c, vec2 p, vec3 o, vec3 d) { c.rgb = abs(d) * d; }")
        self.write("toy/Image.glsl", """void mainImage(out vec4 c, vec2 p) {
            vec3 d = normalize(vec3(ivec3(p.x) / ivec3(1, 2, 4) & 1) - .5 + vec3(p.y == .5, p.y == 1.5, p.y == 2.5) *
                               (vec3(ivec3(p.x) / ivec3(1, 2, 4) & 1) - .5));
            c.g = float(distance(texture(iChannel0, d).rgb, abs(d) * d) < .01); }""")
        self.assertEqual(set(self.pixels("8x3", "toy")), {GREEN})

    def exported(self, inputs):
        return {"info": {}, "renderpass": [
            {"type": "image", "name": "Image", "code": COPY, "outputs": [], "inputs": inputs},
            {"type": "common", "name": "Common", "code": "#define STEP vec4(0, 0.2, 0, 0)", "inputs": []},
            {"type": "buffer", "name": "Buf B", "code": COUNTER, "outputs": [{"id": "Xs", "channel": 0}],
             "inputs": [{"channel": 0, "type": "buffer", "id": "Xs", "filepath": "/media/previz/buffer01.png"}]}]}

    def test_exported_json_in_each_wrapping(self):
        shader = self.exported([{"channel": 0, "ctype": "buffer", "id": 258, "src": "/media/previz/buffer01.png"}])
        for document in (shader, [shader], {"Shader": shader}, {"shaders": [shader, shader]}):
            self.write("toy.json", "\ufeff" + json.dumps(document, indent=1).replace("\n", "\r\n"))
            self.assertEqual(self.pixel("toy.json", "--warm-up", "4"), GREEN)

    def test_media_are_found_beside_the_project_or_have_a_stand_in(self):
        sampler = {"filter": "nearest", "wrap": "clamp", "vflip": "false", "srgb": "false"}
        texture = {"channel": 0, "type": "texture", "filepath": "/media/a/rows.png", "sampler": sampler}
        self.write("toy.json", json.dumps(self.exported([texture])))
        self.assertIn("/media/a/rows.png is not here, so iChannel0 reads a stand-in", self.notes("toy.json"))
        (self.folder / "rows.png").write_bytes(b"P6 1 2 255\n" + bytes(RED + BLUE))
        self.assertEqual(self.pixels("1x4", "toy.json"), [BLUE, BLUE, RED, RED])

    def test_a_broken_project_is_named(self):
        for text in ("", "{", "[]", "7", '{"renderpass": 1}', '{"renderpass": [{"type": "image"}]}', "[" * 100000,
                     json.dumps(self.exported([{"channel": 9}]))):
            self.assertIn("toy.json is not a Shadertoy project: ", self.refusal(self.write("toy.json", text)))
        self.write("empty/notes.txt", "")
        self.assertIn("empty is a folder, but has no Image.glsl", self.refusal("empty"))


class GlslViewer(Rendering):
    def test_buffers_and_double_buffers(self):
        shader = self.write("a.frag", """uniform sampler2D u_doubleBuffer0;
            uniform sampler2D u_buffer0;  // 5x1
            uniform vec2 u_resolution;
            void main() {
            #if defined(BUFFER_0)
                gl_FragColor = vec4(1.0 / u_resolution.x);
            #elif defined(DOUBLE_BUFFER_0)
                gl_FragColor = texture2D(u_doubleBuffer0, vec2(0.5)) + texture2D(u_buffer0, vec2(0.5));
            #else
                gl_FragColor = texture2D(u_doubleBuffer0, vec2(0.5)) * vec4(0, 0, 1, 1);
            #endif
            }""")
        self.assertEqual(self.pixels("1x1", shader, "--frames", "2"), [(0, 0, 51), (0, 0, 102)])
        self.assertEqual(subprocess.check_output([TESSERA, "check", shader], cwd=self.folder), b"")

    def test_post_processing_reads_the_model(self):
        shader = self.write("a.frag", """uniform sampler2D u_scene, u_sceneDepth, u_sceneNormal;
            uniform vec2 u_resolution;
            void main() {
                vec2 place = gl_FragCoord.xy / u_resolution;
            #ifdef POSTPROCESSING
                gl_FragColor = vec4(texture2D(u_scene, place).g, texture2D(u_sceneDepth, place).r < 1.0,
                                    texture2D(u_sceneNormal, place).z, 1);
            #elif defined(BACKGROUND)
                gl_FragColor = vec4(0, 1, 0, 1);
            #else
                gl_FragColor = vec4(0);
            #endif
            }""")
        picture = self.pixels("9x9", shader, "--model", "cube", "--camera", "0,0,5")
        self.assertEqual((picture[0], picture[40]), (RED, (0, 255, 255)))

    def test_a_model_casts_a_shadow_on_the_floor(self):
        shader = self.write("a.frag", """uniform sampler2D u_lightShadowMap; varying vec4 v_lightCoord;
            uniform vec3 u_light;
            void main() {
            #ifdef FLOOR
                bool lit = texture2D(LIGHT_SHADOWMAP, v_lightCoord.xy).r > v_lightCoord.z;
                gl_FragColor = vec4(!lit, lit, u_light.z, 1);
            #else
                gl_FragColor = vec4(0, 0, 1, 1);
            #endif
            }""")
        row = self.pixels("9x9", shader, "--model", "sphere", "--camera", "0,9,0", "--set", "u_light=-2,1,0")[36:45]
        self.assertEqual((row[1], row[4], row[7]), (GREEN, BLUE, RED))

    def test_a_macro_that_a_file_switches_itself_is_no_pass(self):
        shader = self.write("a.frag", "// #define FLOOR\n#ifdef FLOOR\n#error\n#endif\nvoid main() { discard; }")
        self.assertEqual(set(self.pixels("4x4", shader, "--model", "cube")), {BACKGROUND})

    def test_a_pyramid_fills_holes(self):
        shader = self.write("a.frag", """uniform sampler2D u_pyramid0;
            void main() {
            #ifdef PYRAMID_0
                gl_FragColor = gl_FragCoord.x < 2.0 ? vec4(0, 1, 0, 1) : vec4(0);
            #else
                vec4 filled = texture2D(u_pyramid0, vec2(1));
                gl_FragColor = filled / filled.a;
            #endif
            }""")
        self.assertEqual(set(self.pixels("8x8", shader)), {GREEN})

    def test_saved_controls_annotations_and_set(self):
        shader = self.write("a.frag", """uniform vec3 sky;  // color = #0000ff
            void main() { gl_FragColor = vec4(sky, 1); }""")
        self.assertEqual(self.pixel(shader), BLUE)
        self.write("a.controls.json", '{"sky": {"value": [0, 1, 0]}}')
        self.assertEqual([self.pixel(shader), self.pixel(shader, "--set", "sky=1,0,0")], [GREEN, RED])
        self.write("a.controls.json", '{"sky": 1')
        self.assertIn("a.controls.json does not hold controls", self.refusal(shader))
