"""tessera check, on files as people save them."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from scripts.driver import BUILD

VERTEX = "#version 330\nin vec4 p;\nout vec2 uv;\nvoid main() { gl_Position = p; uv = p.xy; }\n"
FRAGMENT = "#version 330\nin vec2 uv;\nout vec4 color;\nvoid main() { color = uv.xyxy; }\n"


def check(files: dict[str, str], *arguments: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_bytes(text.encode())
        command = [str(BUILD / "bin/tessera"), "check", *files, *arguments]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)


class Check(unittest.TestCase):
    def test_a_clean_program_prints_nothing(self) -> None:
        done = check({"a.vert": VERTEX, "b.frag.glsl": FRAGMENT})
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))

    def test_a_shadertoy_file_gets_no_warning_for_what_is_added_to_it(self) -> None:
        done = check({"toy.glsl": "\ufeffuniform int spare;\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(iTime); }"})
        self.assertEqual((done.returncode, done.stdout.splitlines()[::3]),
                         (0, ["toy.glsl:1:13: warning: the uniform 'spare' is never used"]))

    def test_errors_have_a_place_an_excerpt_and_a_suggestion(self) -> None:
        text = "\ufeffuniform vec4 tint;\r\nvoid main() {\r\n\t/* é */ gl_FragColor = tnit;\r\n  int i = 1.0;\r\n}"
        done = check({"my café.frag": text})
        self.assertEqual(done.returncode, 1)
        self.assertEqual(done.stdout.splitlines()[3:], [
            "my café.frag:3:26: error: 'tnit' is not declared; did you mean 'tint'?",
            "    \t/* é */ gl_FragColor = tnit;",
            "    \t                       ^",
            "my café.frag:4:11: error: the initializer needs int, not float",
            "      int i = 1.0;",
            "              ^",
        ])

    def test_no_break_spaces_and_an_ending_in_capitals_change_nothing(self) -> None:
        done = check({"a.vert": VERTEX, "a.FRAG": FRAGMENT.replace(" ", "\u00a0")})
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))

    def test_link_errors_name_the_file(self) -> None:
        done = check({"a.vert": VERTEX, "a.frag": FRAGMENT.replace("vec2", "vec3")})
        self.assertEqual(done.returncode, 1)
        self.assertIn("a.frag:2:9: error: 'uv' is vec2 in the vertex shader, but vec3", done.stdout)

    def test_warnings_as_json_leave_the_status_alone(self) -> None:
        done = check({"a.frag": FRAGMENT + "uniform float gain;\n", "a.vert": VERTEX}, "--json")
        self.assertEqual(done.returncode, 0)
        self.assertEqual(json.loads(done.stdout), [
            {"file": "a.frag", "line": 5, "column": 15, "severity": "warning",
             "message": "the uniform 'gain' is never used"},
        ])

    def test_es_applies_to_files_without_a_version(self) -> None:
        text = "precision mediump float;\nvarying vec4 c;\nvoid main() { gl_FragColor = c; }"
        self.assertEqual(check({"a.frag": text}).returncode, 1)
        self.assertEqual(check({"a.frag": text}, "--es").stdout, "")
        self.assertEqual(check({"a.frag": "#version 100\n" + text}).stdout, "")

    def test_many_files_are_linked_by_name_unless_together(self) -> None:
        files = {"a.vert": VERTEX, "a.frag": FRAGMENT, "b.frag": FRAGMENT}
        self.assertEqual(check(files).returncode, 0)
        self.assertIn("two shaders define 'main'", check(files, "--together").stdout)

    def test_tessellation_stages_are_linked_and_a_compute_shader_is_apart(self) -> None:
        files = {
            "a.vert": VERTEX.replace("330", "430"),
            "a.tesc": "#version 430\nlayout(vertices = 1) out; in vec2 uv[]; out vec2 st[];\n"
                      "void main() { st[gl_InvocationID] = uv[0]; gl_TessLevelOuter = float[](1, 1, 1, 1); }",
            "a.tese": "#version 430\nlayout(isolines) in; in vec2 st[]; out vec2 uv;\n"
                      "void main() { uv = st[0]; gl_Position = vec4(gl_TessCoord, 1); }",
            "a.frag": FRAGMENT.replace("330", "430"),
            "a.comp": "#version 310 es\nlayout(local_size_x = 8) in; buffer B { uint n; };\nvoid main() { ++n; }"}
        done = check(files)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))
        broken = {"a.tese": files["a.tese"].replace("vec2 st", "vec2 ts"), "a.comp": "#version 430\nvoid main() {}"}
        done = check(files | broken)
        self.assertRegex(done.stdout, r"(?s)a.tese:3:\d+: error: 'st' is not declared.*a.comp.*error")

    def test_mistakes_name_the_file(self) -> None:
        self.assertIn("gone.frag: No such file", check({}, "gone.frag").stderr)
        self.assertIn("a.txt: its ending must tell the stage", check({"a.txt": ""}).stderr)
