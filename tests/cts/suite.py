"""Finds the program and the must-pass lists in a build of VK-GL-CTS."""

import re
from dataclasses import dataclass
from pathlib import Path

# By package, under the suite's folder of must-pass lists.
LISTS = {
    "dEQP-GLES2": "gles/aosp_mustpass/main/gles2-main.txt",
    "dEQP-GLES3": "gles/aosp_mustpass/main/gles3-main.txt",
    "dEQP-GLES31": "gles/aosp_mustpass/main/gles31-main.txt",
    "KHR-GLES2": "gles/khronos_mustpass/main/gles2-khr-main.txt",
    "KHR-GLES3": "gles/khronos_mustpass/main/gles3-khr-main.txt",
    "KHR-GLES31": "gles/khronos_mustpass/main/gles31-khr-main.txt",
    "KHR-GLES32": "gles/khronos_mustpass/main/gles32-khr-main.txt",
    "KHR-GL33": "gl/khronos_mustpass/main/gl33-main.txt",
    "KHR-GL43": "gl/khronos_mustpass/main/gl43-main.txt",
    "KHR-GL46": "gl/khronos_mustpass/main/gl46-main.txt",
    "dEQP-EGL": "egl/aosp_mustpass/main/egl-main.txt",
}

# These groups came from a fuzzer.
LEFT_OUT = re.compile(r"\.(graphicsfuzz|metamorphic)\.")


@dataclass(frozen=True)
class Suite:
    program: Path  # glcts, which holds every package, and finds its data in its own folder

    @staticmethod
    def find(build: Path) -> "Suite":
        program = build.resolve() / "external/openglcts/modules/glcts"
        if not program.is_file():
            raise SystemExit(f"{build} is not a build of VK-GL-CTS with the target glcts: {program} is missing")
        return Suite(program)

    def cases(self, package: str) -> list[str]:
        names = (self.program.parent / "gl_cts/data/mustpass" / LISTS[package]).read_text().split()
        return [name for name in names if not LEFT_OUT.search(name)]
