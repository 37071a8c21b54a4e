"""Writes the generated files, leaving alone those that are up to date so that nothing is rebuilt for them."""

import argparse
from pathlib import Path

from . import headers, sources
from .registry import read_extensions, read_registry

OUTPUTS = {
    "absent_entry_points.def": headers.absent_entry_point_list,
    "api.h": headers.api,
    "commands.h": headers.commands,
    "entry_points.def": headers.entry_point_list,
    "enum_groups.def": headers.enum_groups,
    "enums.h": headers.enums,
    "glx_functions.def": headers.glx_function_list,
    "entry_points.cpp": sources.entry_points,
    "fallbacks.cpp": sources.fallbacks,
    "families.cpp": sources.families,
    "listed_calls.cpp": sources.listed_calls,
    "tables.cpp": sources.tables,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("xml", type=Path, help="Khronos's gl.xml, with glx.xml beside it")
    parser.add_argument("extensions", type=Path, help="the table of advertised extensions")
    parser.add_argument("directory", type=Path, help="where to write")
    arguments = parser.parse_args()

    registry = read_registry(arguments.xml, read_extensions(arguments.extensions))
    arguments.directory.mkdir(parents=True, exist_ok=True)
    for name, generate in OUTPUTS.items():
        path = arguments.directory / name
        content = "\n".join(["// Generated from Khronos's registry by src/gl/generator.", *generate(registry), ""])
        if not path.exists() or path.read_text() != content:
            path.write_text(content)


main()
