"""glmark2, as Debian ships it, checks its own pictures: through GLX with OpenGL, and through EGL with OpenGL ES."""

import subprocess
import unittest

from scripts.driver import BUILD, driver_environment
from scripts.xvfb import virtual_display


class Glmark2(unittest.TestCase):
    def test_every_scene_that_can_be_validated_is(self) -> None:
        with virtual_display() as display:
            environment = driver_environment(BUILD / "bin/tessera") | {"DISPLAY": display}
            for program in ("glmark2", "glmark2-es2"):
                with self.subTest(program):
                    report = subprocess.check_output([program, "--validate"], env=environment, text=True)
                    self.assertRegex(report, "GL_RENDERER: +Tessera")
                    self.assertNotRegex(report, "Failure|Unsupported|Error")
                    self.assertGreaterEqual(report.count("Validation: Success"), 27)
