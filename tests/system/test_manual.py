"""The manual's links lead somewhere, and the shader guide's commands print what it quotes."""

import re
import unittest

from scripts.driver import ROOT
from tests.system.test_inspect import Inspecting

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def links(page):
    for address in re.findall(r"\]\((?!https:)(.*?)\)", re.sub(r"`.*?`", "", prose(page))):
        path, _, anchor = address.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


class Links(unittest.TestCase):
    def test_each_leads_somewhere(self):
        for page in PAGES:
            for target, anchor in links(page):
                with self.subTest(page=page.name, target=target.name):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_each_file_of_the_manual_has_one(self):
        reached = {target for page in PAGES for target, _ in links(page) if target != page}
        self.assertEqual({path for path in ROOT.glob("docs/**/*.*") if path not in reached}, set())


class ShaderGuide(Inspecting):
    def test_its_commands_print_what_it_quotes(self):
        page = (ROOT / "docs/guides/shaders.md").read_text()
        steps = re.findall(r"Save this as\s`(.*?)`|```glsl\n(.*?)```|^\$ (.*?)\n(.*?)(?=^\$ |^```)", page,
                           re.DOTALL | re.MULTILINE)
        self.assertGreater(len(steps), 15)
        path = result = None
        for name, shader, command, quoted in steps:
            if name:
                path = name
            elif shader:
                self.write(path, shader)
            elif command == "echo $?":
                self.assertEqual(result.returncode, int(quoted))
            else:
                result = self.tessera(*command.split()[1:])
                lines = [line for line in quoted.splitlines() if line.strip() != "..."]
                self.assert_says(result.stdout + result.stderr, *lines)
                self.assertTrue(lines or result.returncode == 0, result.stderr)


if __name__ == "__main__":
    unittest.main()
