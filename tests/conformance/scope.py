"""Which of piglit's tests apply: those of our versions, of the extensions that we advertise, and the general ones."""

import re
from dataclasses import dataclass

from .catalogue import Test

GL_VERSION, ES_VERSION = 4.6, 3.2
MAX_SAMPLES = 16

GENERAL_GROUPS = {
    "asmparsertest",
    "egl 1.4",
    "egl_khr_gl_image",
    "fast_color_clear",
    "glslparsertest",
    "glx",
    "hiz",
    "object namespace pollution",
    "scope_limits_in_loop",
    "security",
    "shaders",
}

VERSION_GROUP = re.compile(r"(?:!opengl|glsl|gl)[ -](?P<es>es[ -])?(?P<version>\d\.\d+)(?:-compat)?")
EXTENSION = re.compile(r"\b(?:GL_|GLX_|EGL_)?((?:[A-Z]{2,8}|3DFX)_\w*[a-z]\w*)")
REQUIRED_VERSION = re.compile(r"(?:Open)?GL(?:SL)? ?(?P<es>ES)?(?: version)?[ >=]*(?P<version>\d\.\d+)", re.IGNORECASE)


def _samples(test: Test) -> int:
    """The count that a test of multisampling asks for. Piglit tries each of these."""
    has_count = re.search("multisample|sample_shading|samples=", test.name)
    match = re.search(r"[ @=](2|4|6|8|16|32)\b", test.name) if has_count else None
    return int(match[1]) if match else 0


def _has_version(version: float, is_es: bool) -> bool:
    return version <= (ES_VERSION if is_es else GL_VERSION)


@dataclass(frozen=True)
class Scope:
    extensions: frozenset[str]  # of GL, EGL and GLX, with their prefixes

    def _has_extension(self, name: str) -> bool:
        return any(prefix + name in self.extensions for prefix in ("", "GL_", "EGL_", "GLX_"))

    def groups(self) -> set[str]:
        return GENERAL_GROUPS | {name.lower().removeprefix("gl_") for name in self.extensions}

    def select(self, tests: list[Test]) -> list[Test]:
        groups = self.groups()
        in_groups = (test for test in tests if test.group in groups or self._is_our_version(test.group))
        return list(filter(self._suits, in_groups))

    @staticmethod
    def _is_our_version(group: str) -> bool:
        match = VERSION_GROUP.fullmatch(group)
        return match is not None and _has_version(float(match["version"]), bool(match["es"]))

    def _suits(self, test: Test) -> bool:
        return (
            _samples(test) <= MAX_SAMPLES
            and _has_version(max(test.api_version, test.shader_version), test.api.startswith("gles"))
            and all(name.startswith("!") != (name.removeprefix("!") in self.extensions) for name in test.extensions)
        )

    def excuses_skip(self, output: str) -> bool:
        """Whether a skipped test names an extension, version or limit that we lack. Any other skip hides a fault."""
        if "requires vertex attribs >=" in output:
            return True
        return any(not self._has_extension(name) for name in EXTENSION.findall(output)) or any(
            not _has_version(float(match["version"]), bool(match["es"])) for match in REQUIRED_VERSION.finditer(output)
        )
