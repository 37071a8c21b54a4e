"""The generated sources."""

from collections.abc import Iterator

from .families import forward_of, guard_of, prototype_of
from .registry import Api, Command, Registry
from .traits import FAILURE_RESULTS, element_count, gate_mask, is_listed

OPEN = "namespace tessera::gl {"


def _wrapper(command: Command) -> str:
    if not command.apis:
        return f"intptr_t gl{command.name}() {{ return refuse(Command::{command.name}); }}"
    parameters = ", ".join(f"{parameter.type} {parameter.name}" for parameter in command.parameters)
    arguments = ", ".join([f"Command::{command.name}", command.name, *(p.name for p in command.parameters)])
    return f"{command.result} gl{command.name}({parameters}) {{ return enter<{guard_of(command)}>({arguments}); }}"


def entry_points(registry: Registry) -> Iterator[str]:
    yield f'#include "gl/dispatch/enter.h"\n{OPEN}\nnamespace {{'
    yield from map(_wrapper, registry.commands)
    yield "const NamedEntryPoint kEntryPoints[] = {"
    names = sorted((name, command.name) for command in registry.commands for name in command.exported_names)
    yield from (f'    {{"{name}", reinterpret_cast<EntryPoint>(gl{target})}},' for name, target in names)
    yield "};\n}\nstd::span<const NamedEntryPoint> entryPoints() { return kEntryPoints; }\n}"


def families(registry: Registry) -> Iterator[str]:
    yield f'#include "gl/dispatch/families.h"\n{OPEN}'
    for command in registry.commands:
        if command.apis and (forward := forward_of(command)):
            yield f"{prototype_of(command)} {{ {forward.body}; }}"
    yield "}"


def fallbacks(registry: Registry) -> Iterator[str]:
    """Weak definitions, so that advertising an extension links at once and its missing commands say so."""
    yield f'#include "gl/dispatch/tables.h"\n#include "gl/value.h"\n{OPEN}'
    yield '#pragma GCC diagnostic ignored "-Wunused-parameter"'
    prototypes = {}
    for command in registry.commands:
        forward = forward_of(command)
        prototype = forward.declaration if forward else prototype_of(command)
        if command.apis and prototype:
            prototypes[prototype.split("(")[0]] = prototype.rstrip(";")
    yield from (f"[[gnu::weak]] {prototype} {{ failUnbuilt(); }}" for prototype in prototypes.values())
    yield "}"


def _client_data(command: Command) -> list[str]:
    sizes = []
    for index, parameter in enumerate(command.parameters):
        if parameter.type.endswith("*") and (count := element_count(command, parameter)):
            element = parameter.type.removesuffix("*").replace("void", "char")
            sizes.append(f"ClientData{{{index}, {count} * sizeof({element})}}")
    return sizes


def listed_calls(registry: Registry) -> Iterator[str]:
    listed = [command for command in registry.commands if is_listed(command)]
    yield f'#include "gl/dispatch/tables.h"\n{OPEN}'
    yield "void invoke(Context& context, const Call& call) {\n    switch (call.command) {"
    for command in listed:
        arguments = "".join(f", call.arguments[{i}].as<{p.type}>()" for i, p in enumerate(command.parameters))
        yield f"    case Command::{command.name}: return {command.name}(context{arguments});"
    yield "    default: return;\n    }\n}"
    yield "std::vector<ClientData> clientData(const Call& call) {\n    switch (call.command) {"
    for command in listed:
        if sizes := _client_data(command):
            yield f"    case Command::{command.name}: return {{{', '.join(sizes)}}};"
    yield "    default: return {};\n    }\n}\n}"


def _enumerant_rows(registry: Registry) -> Iterator[str]:
    names: dict[int, str] = {}
    apis: dict[int, Api] = {}
    for enumerant in registry.enumerants:
        if enumerant.value <= 0xFFFF and "_BIT" not in enumerant.name.replace("_BITS", "").replace("_BITMAP", ""):
            names.setdefault(enumerant.value, enumerant.name)
            apis[enumerant.value] = apis.get(enumerant.value, Api.NONE) | enumerant.apis
    yield from (f'    {{{value:#x}, {apis[value].value}, "{names[value]}"}},' for value in sorted(names))


def tables(registry: Registry) -> Iterator[str]:
    yield f'#include "gl/context.h"\n#include "gl/dispatch/tables.h"\n{OPEN}\nusing namespace gate;'
    yield "const CommandInfo kCommands[] = {"
    for command in registry.commands:
        yield f'    {{"gl{command.name}", {FAILURE_RESULTS.get(command.name, "0")}, {gate_mask(command)}}},'
    yield "};\nconst EnumerantInfo kEnumerants[] = {"
    yield from _enumerant_rows(registry)
    yield "};\nconst ExtensionInfo kExtensions[] = {"
    yield from (f'    {{"{name}", {apis.value}}},' for name, apis in sorted(registry.extensions.items()))
    yield "};\nstd::span<const EnumerantInfo> enumerants() { return kEnumerants; }"
    yield "std::span<const ExtensionInfo> extensions() { return kExtensions; }\n}"
