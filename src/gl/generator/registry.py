"""Reads gl.xml, and works out which API has each command and enumerant."""

import enum
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element


class Api(enum.IntFlag):
    """The bits are those of gl::gate."""

    NONE = 0
    COMPAT = 1
    CORE = 2
    ES = 4
    ES1 = 8


# The registry's name for each API, its profile, and the version that is built.
TARGETS = {
    Api.COMPAT: ("gl", "compatibility", 4.6),
    Api.CORE: ("gl", "core", 4.6),
    Api.ES: ("gles2", "", 3.2),
    Api.ES1: ("gles1", "common", 1.1),
}

VENDOR_SUFFIX = re.compile(r"(ARB|EXT|KHR|NV|OES|SGIS)$")
# An extension's command stands for the unsuffixed one with the same parameters. These only look as if they did.
NOT_ALIASES = {
    "glBindFramebufferEXT",
    "glBindRenderbufferEXT",
    "glGetObjectLabelEXT",
    "glGetProgramivARB",
    "glIsProgramARB",
}
# ARB_viewport_array lists these, and the registry does not say what they stand for.
MORE_ALIASES = {"glDepthRangeArraydvNV": "glDepthRangeArrayv", "glDepthRangeIndexeddNV": "glDepthRangeIndexed"}
# OpenGL 4.5 and ARB_robustness list these for the sake of the imaging subset, which is not offered.
WITHOUT_PREREQUISITE = re.compile(r"Getn(ColorTable|ConvolutionFilter|Histogram|Minmax|SeparableFilter)")


@dataclass(frozen=True)
class Parameter:
    type: str
    name: str
    length: str
    group: str  # of the enumerants that it takes


@dataclass
class Command:
    name: str  # without "gl"
    result: str
    parameters: list[Parameter]
    apis: Api = Api.NONE  # none for a command of the imaging subset, which only reports an error
    exported_names: set[str] = field(default_factory=set)


@dataclass
class Enumerant:
    name: str
    literal: str
    groups: list[str]
    apis: Api = Api.NONE

    @property
    def value(self) -> int:
        return int(self.literal.rstrip("ul"), 0)


@dataclass
class Registry:
    commands: list[Command]
    enumerants: list[Enumerant]  # the oldest name of a value comes first
    extensions: dict[str, Api]
    absent_commands: list[str]  # every name in the registry that no context has
    glx_commands: list[str]


def read_extensions(path: Path) -> dict[str, Api]:
    rows = (line.split() for line in path.read_text().splitlines() if line and not line.startswith("#"))
    return {name: Api(sum(Api[api.upper()] for api in apis)) for name, *apis in rows}


def read_unregistered() -> set[str]:
    lines = Path(__file__).parent.with_name("unregistered.txt").read_text().splitlines()
    return {name for line in lines if not line.startswith("#") for name in line.split()}


def _declared_type(element: Element) -> str:
    name = element.findtext("name", "")
    return "".join(element.itertext()).removesuffix(name).strip().replace(" *", "*")


def _read_command(element: Element) -> Command:
    prototype = element[0]
    parameters = [
        Parameter(_declared_type(item), item.findtext("name", ""), item.get("len", ""), item.get("group", ""))
        for item in element.iter("param")
    ]
    return Command(prototype.findtext("name", "").removeprefix("gl"), _declared_type(prototype), parameters)


def _signature(command: Command) -> list[str]:
    return [parameter.type.replace("GLenum", "GLint").replace("*const*", "**") for parameter in command.parameters]


def _canonical_name(name: str, alias: Element | None, commands: dict[str, Command]) -> str:
    if alias is not None:
        return alias.attrib["name"]
    plain = MORE_ALIASES.get(name) or VENDOR_SUFFIX.sub("", name)
    is_same = plain in commands and _signature(commands[plain]) == _signature(commands[name])
    return plain if is_same and name not in NOT_ALIASES else name


def _listed_names(owner: Element, tag: str, api: Api) -> Iterator[str]:
    registry_api, profile, _ = TARGETS[api]
    for block in owner.iter(tag):
        if block.get("api", registry_api) == registry_api and block.get("profile", profile) == profile:
            yield from (item.attrib["name"] for item in block if item.tag != "type")


def _names_in(root: Element, api: Api, extensions: dict[str, Api]) -> set[str]:
    registry_api, _, version = TARGETS[api]
    names: set[str] = set()
    for feature in root.iter("feature"):
        if feature.attrib["api"] == registry_api and float(feature.attrib["number"]) <= version:
            names.update(_listed_names(feature, "require", api))
            names.difference_update(_listed_names(feature, "remove", api))
    for extension in root.iter("extension"):
        if api & extensions.get(extension.attrib["name"], Api.NONE):
            names.update(_listed_names(extension, "require", api))
    return names


def _available_names(root: Element, extensions: dict[str, Api]) -> dict[str, Api]:
    """The names of every version and of the advertised extensions, oldest first, with the APIs that have each."""
    available = {
        item.attrib["name"]: Api.NONE
        for feature in root.iter("feature")
        if feature.attrib["api"] in ("gl", "gles1", "gles2")
        for block in feature.iter("require")
        for item in block
    }
    for api in TARGETS:
        for name in sorted(_names_in(root, api, extensions)):
            available[name] = available.get(name, Api.NONE) | api
    return available


def read_registry(xml: Path, extensions: dict[str, Api]) -> Registry:
    root = ElementTree.parse(xml).getroot()
    elements = {element[0].findtext("name", ""): element for element in root.iterfind("commands/command")}
    commands = {name: _read_command(element) for name, element in elements.items()}
    values = {element.attrib["name"]: element for element in root.iterfind("enums/enum")}

    enumerants = []
    for name, apis in _available_names(root, extensions).items():
        if name in values:
            literal = values[name].attrib["value"] + values[name].get("type", "")
            enumerants.append(Enumerant(name, literal, values[name].get("group", "").split(","), apis))
        elif name in commands:
            command = commands[_canonical_name(name, elements[name].find("alias"), commands)]
            command.apis |= Api.NONE if WITHOUT_PREREQUISITE.fullmatch(command.name) else apis
            command.exported_names.add(name)
    exported = [command for _, command in sorted(commands.items()) if command.exported_names]
    present = {name for command in exported if command.apis for name in command.exported_names}
    glx = {item.text or "" for item in ElementTree.parse(xml.with_name("glx.xml")).iterfind("commands/*/proto/name")}
    others = read_unregistered()
    glx |= {name for name in others if name.startswith("glX")}
    return Registry(exported, enumerants, extensions, sorted({*commands, *others} - glx - present), sorted(glx))
