"""Includes point only down the layers."""

import re
import unittest
from collections.abc import Iterator
from pathlib import Path

from scripts.driver import ROOT

# What each layer stands on. It may also use whatever those stand on.
FOUNDATIONS: dict[str, list[str]] = {
    "support": [],
    "ir": ["support"],
    "codegen": ["ir"],
    "shader": ["ir"],
    "languages/glsl": ["shader"],
    "languages/spirv": ["languages/glsl"],
    "languages/arb": ["shader"],
    "pipeline": ["shader"],
    "devices/cpu": ["pipeline", "codegen"],
    "devices/cuda": ["pipeline", "codegen"],
    "gl": ["pipeline", "languages/spirv", "languages/arb"],
    "inspect": ["gl"],
    "winsys": ["inspect", "devices/cpu", "devices/cuda"],
    "fronts": ["winsys"],
}
# These reach the driver as any program does.
CLIENTS = ["bench", "examples", "tools", "tests/api", "tests/spirv", "tests/wayland", "tests/winsys"]


def visible_from(layer: str) -> set[str]:
    return {layer}.union(*map(visible_from, FOUNDATIONS[layer]))


def includes(folder: Path) -> Iterator[tuple[Path, str]]:
    for file in folder.rglob("*"):
        if file.suffix in (".cpp", ".cu", ".h", ".def"):
            for header in re.findall(r'^#include [<"](.+)[>"]', file.read_text(), re.MULTILINE):
                yield file.relative_to(ROOT), header


def layer_of(path: str) -> str | None:
    return next((layer for layer in FOUNDATIONS if path.startswith(layer + "/")), None)


def headers_from(folder: str, prefix: str) -> set[str]:
    return {header for _, header in includes(ROOT / "src" / folder) if header.startswith(prefix)}


class Layering(unittest.TestCase):
    def test_every_source_is_in_a_known_layer(self) -> None:
        sources = [file.relative_to(ROOT / "src") for file in (ROOT / "src").glob("*/**/*.*")]
        self.assertEqual({layer_of(str(source)) for source in sources}, set(FOUNDATIONS))

    def test_layers_include_only_lower_ones(self) -> None:
        for layer in FOUNDATIONS:
            allowed = {None, *visible_from(layer)}
            found = [(file, header) for file, header in includes(ROOT / "src" / layer)
                     if header.startswith("..") or layer_of(header) not in allowed]
            self.assertEqual(found, [])

    def test_window_systems_see_only_the_embedding_header_of_gl(self) -> None:
        self.assertEqual(headers_from("winsys", "gl/"), {"gl/winsys.h"})

    def test_egl_sees_only_the_interface_of_each_platform(self) -> None:
        self.assertEqual({Path(header).name for header in headers_from("winsys/egl", "winsys/platform/")},
                         {"platform.h"})

    def test_the_debugger_sees_only_the_observer_of_gl(self) -> None:
        self.assertEqual(headers_from("inspect", "gl/"), {"gl/observer.h"})

    def test_devices_know_nothing_of_queue_policy(self) -> None:
        policy = {f"pipeline/commands/{name}.h" for name in ("executor", "hazards", "queue", "recorder", "stream")}
        found = {(str(file), header) for file, header in includes(ROOT / "src/devices") if header in policy}
        # The server stands above its device, and records a client's draws as a context does.
        self.assertEqual(found, {("src/devices/cuda/server/session.cpp", "pipeline/commands/recorder.h")})

    def test_clients_include_nothing_of_the_driver(self) -> None:
        for client in CLIENTS:
            self.assertEqual([item for item in includes(ROOT / client) if (ROOT / "src" / item[1]).exists()], [])
