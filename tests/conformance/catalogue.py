"""Reads the lists of tests that come with piglit."""

import ast
import gzip
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

PROFILES = ("quick_gl", "quick_shader", "glslparser")


@dataclass(frozen=True)
class Test:
    name: str
    command: list[str]
    # What the test declares that it needs. Compiled tests declare nothing, and say so only when they run.
    api: str
    api_version: float
    shader_version: float
    extensions: frozenset[str]

    @property
    def group(self) -> str:
        """A version, an extension, or one of piglit's general groups."""
        return self.name.removeprefix("spec@").partition("@")[0]


def find_piglit() -> Path:
    for folder in sorted(Path("/usr/lib").glob("*/piglit")):
        return folder
    raise SystemExit("piglit is not installed: it is Debian's package piglit")


def _command(kind: str, options: dict[str, Any]) -> list[str]:
    if kind == "asm_parser":
        return ["asmparsertest", options["type_"], options["filename"]]
    program, *arguments = options["command"]
    if kind == "gl_builtin":
        return [program, f"tests/{arguments[0]}", *arguments[1:]]
    if kind == "glsl_parser":
        return [program, *arguments]
    return [program, *arguments, "-auto", *(["-fbo"] if options["run_concurrent"] else [])]


def read_tests(piglit: Path) -> Iterator[Test]:
    for profile in PROFILES:
        with gzip.open(piglit / "tests" / f"{profile}.xml.gz") as file:
            elements = ElementTree.parse(file).getroot()
        for element in elements:
            options = {item.attrib["name"]: ast.literal_eval(item.attrib["value"]) for item in element.iter("option")}
            program, *arguments = _command(element.attrib["type"], options)
            unwanted = [argument for argument in arguments if argument.startswith("!GL_")]
            yield Test(
                name=element.attrib["name"],
                command=[str(piglit / "bin" / program), *arguments],
                api=options.get("api") or "",
                api_version=options.get("api_version") or 0,
                shader_version=options.get("shader_version") or 0,
                extensions=frozenset([*(options.get("extensions") or ()), *unwanted]),
            )
