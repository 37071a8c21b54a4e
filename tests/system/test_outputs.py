"""What the commands write never replaces an input, and a failed write is an error that names the file."""

import os
import resource
import subprocess

from .test_workbench import TESSERA, InFolder

SHADER = "void main() { gl_FragColor = vec4(fract(sin(gl_FragCoord.xyxy) * 999.)); }"


class Outputs(InFolder):
    def setUp(self):
        super().setUp()
        self.write("a.frag", SHADER)

    def tessera(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE} | options
        return subprocess.run([TESSERA, *arguments], cwd=self.folder, stderr=subprocess.PIPE, text=True, **options)

    def assert_fails(self, words, *arguments, **options):
        result = self.tessera(*arguments, **options)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn(words, result.stderr)

    def contents(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def test_no_output_replaces_a_shader_or_an_input(self):
        self.write("b.frag", SHADER)
        self.write("game.py", "print()")
        self.write("page.html", "<p>")
        self.assertEqual(self.tessera("render", "a.frag", "-o", "skin-0001.png").returncode, 0)
        (self.folder / "link.png").symlink_to("b.frag")
        os.link(self.folder / "a.frag", self.folder / "twin.html")
        before = self.contents()
        texture = ["--texture", "image=skin-0001.png"]
        for words, *arguments in [
            ("b.frag would replace a shader", "render", "--report", "b.frag", "a.frag"),
            ("would replace the input a.frag", "render", "--report", "twin.html", "a.frag"),
            ("link.png would replace a shader", "render", "a.frag", "-o", "link.png"),
            ("would replace the input skin-0001.png", "render", "a.frag", *texture, "-o", "./skin-0001.png"),
            ("would replace the input skin-0001.png", "render", "a.frag", *texture, "--frames", "2", "-o", "skin.png"),
            ("both name", "render", "a.frag", "-o", "new.png", "--report", "new.png"),
            ("not a page", "run", "--report", "game.py", "true"),
            ("would replace the input page.html", "run", "--report", "page.html", "--", "cat", "page.html"),
        ]:
            with self.subTest(arguments):
                self.assert_fails(words, *arguments)
                self.assertEqual(self.contents(), before)

    def test_a_full_disk_is_an_error(self):
        (self.folder / "full.png").symlink_to("/dev/full")
        (self.folder / "full.html").symlink_to("/dev/full")
        self.assert_fails("full.png: No space", "render", "a.frag", "--size", "4x4", "-o", "full.png")
        self.assert_fails("full.html: No space", "render", "a.frag", "--size", "4x4", "--report", "full.html")
        self.assert_fails("full.html: No space", "run", "--report", "full.html", "--",
                          TESSERA, "render", "a.frag", "--size", "4x4", "-o", "fine.png")
        with open("/dev/full", "w") as full:
            for command in (["check", "--json", "a.frag"], ["env"], ["info"], ["--version"]):
                self.assert_fails("standard output", *command, stdout=full)

    def test_a_closed_pipe_is_an_error(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for command in (["check", "--json", "a.frag"], ["render", "a.frag", "-o", "-"]):
            self.assert_fails("standard output: Broken pipe", *command, stdout=writer)

    def test_a_failed_write_keeps_the_older_picture(self):
        self.tessera("render", "a.frag", "--size", "4x4", "-o", "a.png")
        before = self.contents()
        self.assert_fails("a.png: File too large", "render", "a.frag", "-o", "a.png",
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
        self.assertEqual(self.contents(), before)

    def test_a_file_without_an_end_is_refused_by_the_limit(self):
        (self.folder / "endless.frag").symlink_to("/dev/zero")
        self.assert_fails("endless.frag: a shader may have at most 8 MiB", "check", "endless.frag", timeout=60,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)))
