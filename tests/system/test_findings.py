"""What --check takes for a fault, how findings are ignored, and their forms for other programs."""

import json
import re

from tests.system.test_inspect import Inspecting

TWO_ROOTS = """uniform float spare;
void main() {
    float low = sqrt(gl_FragCoord.x - 1.0);
    float high = sqrt(3.0 - gl_FragCoord.x);
    gl_FragColor = vec4(low + high + spare);
}"""


def names(result, severity):
    return re.findall(rf"\[{severity}: ([a-z-]+)\]", result.stderr)


class Faults(Inspecting):
    def assert_faults(self, scenes, faults, hint=None):
        result = self.planted("--check=fail", *scenes.split())
        self.assertEqual((names(result, "fault"), result.returncode), (faults, 1 if faults else 0), result.stderr)
        if hint:
            self.assertIn(hint, names(result, "hint"))

    def test_hints_do_not_fail(self):
        self.assert_faults("locations", [], "missing-uniform")
        self.assert_faults("nothing", [], "empty-draw")
        result = self.render("uniform vec4 tint; void main() { gl_FragColor = tint; }", "--check=fail")
        self.assertEqual((names(result, "hint"), result.returncode), (["unset-uniform"], 0))

    def test_each_kind_has_its_name(self):
        self.assert_faults("error", ["gl-error", "compile-error", "compile-error", "gl-error"])
        self.assert_faults("textures", ["incomplete-texture"] * 3)
        self.assert_faults("vertices", ["index-out-of-range"])
        self.assert_faults("unset", ["unbound-block"], "unset-uniform")
        self.assert_faults("outside", ["access-out-of-range"] * 4, "undefined-operation")

    def test_a_nan_is_a_fault_only_where_it_is_seen(self):
        for scene in ("nan_behind_a_wall", "nan_painted_over", "nan_masked"):
            self.assert_faults(scene, [], "non-finite-output")
        for scene in ("nan_partly_painted_over", "nan_behind_glass", "nan_that_comes_into_view"):
            self.assert_faults(scene, ["nan-pixel"])

    def test_a_nan_is_found_after_an_infinity_from_the_same_place(self):
        result = self.render("void main() { gl_FragColor = vec4((gl_FragCoord.x - 2.5) / floor(gl_FragCoord.y)); }",
                             "--check=fail")
        self.assertEqual((names(result, "fault"), result.returncode), (["nan-pixel"], 1))
        self.assertIn("pixel 2,0", result.stderr)

    def test_an_incomplete_texture_that_changes_no_pixel_is_a_hint(self):
        self.assert_faults("texture_without_weight", [], "unseen-texture")

    def test_enabling_what_is_always_on_is_a_hint(self):
        self.assert_faults("sprites_in_a_core_context", [], "needless-enable")

    def test_a_debug_group_ignores_only_what_is_inside_it(self):
        self.assert_faults("probing_for_a_feature", [])
        self.assertIn("gl-error", names(self.planted("--check", "probing_for_a_feature", "error"), "fault"))


class Ignoring(Inspecting):
    def test_one_place_leaves_the_others(self):
        result = self.render(TWO_ROOTS, "--check=fail --ignore nan-pixel:a.frag:3")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"a.frag:4:\d+: NaN reaches.*\n.*\n.*\n.*fault: nan-pixel")
        both = self.render(TWO_ROOTS, "--check=fail --ignore nan-pixel:a.frag:3 --ignore nan-pixel:a.frag:4")
        self.assertEqual(both.returncode, 0, both.stderr)

    def test_by_name_by_word_and_by_comment(self):
        marked = TWO_ROOTS.replace("1.0);", "1.0);  // tessera ignore nan-pixel, undefined-operation")
        marked = marked.replace("3.0 - ", "4.0 - ")
        self.assertEqual(self.render(marked, "--check=strict --ignore unset-uniform:spare").returncode, 0)
        self.assertEqual(self.render(marked, "--check=strict --ignore unset-uniform:spar").returncode, 1)
        self.assertEqual(self.render(TWO_ROOTS, "--check=fail --ignore nan-pixel").returncode, 0)

    def test_a_misspelt_name_lists_the_names(self):
        self.assert_says(self.render(TWO_ROOTS, "--check --ignore nan").stderr, "no finding is called", "nan-pixel")


class Files(Inspecting):
    def test_json(self):
        for _ in range(2):
            self.assertEqual(self.render(TWO_ROOTS, "--findings found.json").returncode, 0)
        found = json.loads((self.folder / "found.json").read_text())
        self.assertIn({"name": "nan-pixel", "severity": "fault", "file": "a.frag", "line": 3, "column": 17,
                       "message": "NaN reaches the output 'gl_FragColor', and comes from this 'sqrt'",
                       "when": "frame 0, draw 0, pixel 0,0"}, found)

    def test_sarif_names_the_included_file(self):
        self.write("my lib/root.glsl", "\nfloat root(float x) { return sqrt(x); }")
        shader = '#include "my lib/root.glsl"\nvoid main() { gl_FragColor = vec4(root(-gl_FragCoord.x)); }'
        self.assertEqual(self.render(shader, "--check=fail --findings found.sarif").returncode, 1)
        run, = json.loads((self.folder / "found.sarif").read_text())["runs"]
        fault, = (each for each in run["results"] if each["level"] == "error")
        self.assertIn({"id": fault["ruleId"]}, run["tool"]["driver"]["rules"])
        self.assertEqual(fault["locations"], [{"physicalLocation": {
            "artifactLocation": {"uri": "my%20lib/root.glsl"}, "region": {"startLine": 2, "startColumn": 30}}}])

    def test_check_prints_sarif(self):
        result = self.tessera("check", "--sarif", self.write("a.frag", "void main() { oops; }"))
        self.assertEqual(json.loads(result.stdout)["runs"][0]["results"][0]["ruleId"], "compile-error")

    def test_another_json_file_is_not_replaced(self):
        self.write("package.json", '{"name": "mine"}')
        self.assertIn("holds something else", self.render(TWO_ROOTS, "--findings package.json").stderr)
        self.assertEqual((self.folder / "package.json").read_text(), '{"name": "mine"}')
