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
    "pipeline": ["ir"],
    "cpu": ["pipeline", "codegen"],
    "cuda": ["cpu"],
    "glsl": ["pipeline"],
    "arb": ["pipeline"],
    "gl": ["glsl", "arb"],
    "inspect": ["gl"],
    "winsys": ["inspect", "cuda"],
    "fronts": ["winsys"],
}
# These reach the driver as any program does.
CLIENTS = ["bench", "examples", "tools", "tests/api", "tests/winsys"]


def visible_from(layer: str) -> set[str]:
    return {layer}.union(*map(visible_from, FOUNDATIONS[layer]))


def includes(folder: Path) -> Iterator[tuple[Path, str]]:
    for file in folder.rglob("*"):
        if file.suffix in (".cpp", ".h", ".def"):
            for header in re.findall(r'^#include [<"](.+)[>"]', file.read_text(), re.MULTILINE):
                yield file.relative_to(ROOT), header


class Layering(unittest.TestCase):
    def test_every_folder_is_a_known_layer(self) -> None:
        self.assertCountEqual([path.name for path in (ROOT / "src").iterdir() if path.is_dir()], FOUNDATIONS)

    def test_layers_include_only_lower_ones(self) -> None:
        for layer in FOUNDATIONS:
            forbidden = {"..", *FOUNDATIONS} - visible_from(layer)
            found = [item for item in includes(ROOT / "src" / layer) if item[1].partition("/")[0] in forbidden]
            self.assertEqual(found, [])

    def test_window_systems_see_only_the_embedding_header_of_gl(self) -> None:
        headers = {header for _, header in includes(ROOT / "src/winsys") if header.startswith("gl/")}
        self.assertEqual(headers, {"gl/winsys.h"})

    def test_clients_include_nothing_of_the_driver(self) -> None:
        for client in CLIENTS:
            self.assertEqual([item for item in includes(ROOT / client) if (ROOT / "src" / item[1]).exists()], [])
