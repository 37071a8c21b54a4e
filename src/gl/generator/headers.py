"""The generated headers."""

from collections.abc import Iterator

from .families import forward_of, prototype_of
from .registry import Registry

TYPES = """\
using GLenum = unsigned int;
using GLboolean = unsigned char;
using GLbitfield = unsigned int;
using GLbyte = int8_t;
using GLubyte = uint8_t;
using GLshort = int16_t;
using GLushort = uint16_t;
using GLint = int;
using GLuint = unsigned int;
using GLsizei = int;
using GLfixed = int32_t;
using GLclampx = int32_t;
using GLint64 = int64_t;
using GLuint64 = uint64_t;
using GLintptr = intptr_t;
using GLsizeiptr = intptr_t;
using GLfloat = float;
using GLclampf = float;
using GLdouble = double;
using GLchar = char;
using GLcharARB = char;
using GLhandleARB = unsigned int;
using GLeglImageOES = void*;
using GLsync = struct __GLsync*;
using GLDEBUGPROC = void (*)(GLenum, GLenum, GLuint, GLenum, GLsizei, const GLchar*, const void*);"""


def enums(registry: Registry) -> Iterator[str]:
    yield "#pragma once\n#include <cstdint>"
    yield TYPES
    yield from (f"#define {enumerant.name} {enumerant.literal}" for enumerant in registry.enumerants)


def api(registry: Registry) -> Iterator[str]:
    yield '#pragma once\n#include "gl/enums.h"\nnamespace tessera::gl {'
    yield "struct Context;\nstruct UniformData;\nclass Parameter;\nclass Value;"
    prototypes = [(f"{prototype_of(command)};", forward_of(command)) for command in registry.commands if command.apis]
    yield "\n// ---- Written by hand: one function for each family"
    families = {forward.declaration.split("(")[0]: forward.declaration for _, forward in prototypes if forward}
    yield from sorted(filter(None, families.values()))
    yield "\n// ---- Written by hand"
    yield from (prototype for prototype, forward in prototypes if not forward)
    yield "\n// ---- Generated"
    yield from (prototype for prototype, forward in prototypes if forward)
    yield "}"


def commands(registry: Registry) -> Iterator[str]:
    yield "#pragma once\n#include <cstdint>\nnamespace tessera::gl {\nenum class Command : uint16_t {"
    yield from (f"    {command.name}," for command in registry.commands)
    yield "};\n}"


def entry_point_list(registry: Registry) -> Iterator[str]:
    for command in registry.commands:
        parameters = ", ".join(f"{parameter.type} {parameter.name}" for parameter in command.parameters)
        arguments = ", ".join(parameter.name for parameter in command.parameters)
        for name in sorted(command.exported_names) if command.apis else []:
            yield f"TESSERA_ENTRY_POINT({command.result}, {name}, ({parameters}), ({arguments}))"


def absent_entry_point_list(registry: Registry) -> Iterator[str]:
    yield from (f"TESSERA_ABSENT_ENTRY_POINT({name})" for name in registry.absent_commands)


def glx_function_list(registry: Registry) -> Iterator[str]:
    yield from (f"TESSERA_WINDOW_SYSTEM_FUNCTION({name})" for name in registry.glx_commands)


def enum_groups(registry: Registry) -> Iterator[str]:
    """The values that the registry suggests for each parameter, so that the fuzzer gets past validation."""
    members: dict[str, set[int]] = {}
    for enumerant in registry.enumerants:
        for group in filter(None, enumerant.groups if enumerant.apis and enumerant.value < 1 << 32 else []):
            members.setdefault(group, set()).add(enumerant.value)
    for group, values in sorted(members.items()):
        yield f"TESSERA_ENUM_GROUP({group}, {', '.join(map(hex, sorted(values)))})"
    for command in registry.commands:
        for parameter in command.parameters:
            if command.apis and parameter.group in members and "*" not in parameter.type:
                yield f"TESSERA_ENUM_PARAMETER(gl{command.name}, {parameter.name}, {parameter.group})"
