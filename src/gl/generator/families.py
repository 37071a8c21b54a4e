"""Commands that differ only in type or count, and the one hand-written function that each family forwards to."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from .registry import Command, Parameter


@dataclass(frozen=True)
class Forward:
    body: str
    declaration: str = ""  # of the function that it calls, unless that is a command or in a hand-written header


SLOTS = {
    "Vertex": "kPosition",
    "Normal": "kNormal",
    "Color": "kColor",
    "SecondaryColor": "kSecondaryColor",
    "FogCoord": "kFog",
    "EdgeFlag": "kEdgeFlag",
    "Index": "kColorIndex",
    "TexCoord": "kTextureCoordinate",
    "MultiTexCoord": "textureSlot({})",
    "VertexAttrib": "genericIndex({})",
}
NORMALIZED_ATTRIBUTES = {"Normal", "Color", "SecondaryColor"}
SETTERS = "TexParameter|TextureParameter|SamplerParameter|Light|LightModel|Material|Fog|TexEnv|TexGen|PointParameter"
GETTERS = (
    "TexParameter|TextureParameter|SamplerParameter|TexLevelParameter|TextureLevelParameter|Light|Material"
    "|TexEnv|TexGen|BufferParameter|NamedBufferParameter|ProgramEnvParameter|ProgramLocalParameter"
)
# The commands of OpenGL ES 1 that end in x, by whether their counterparts end in f.
FIXED_AS_FLOAT = "ClearDepth|DepthRange|Color4|Normal3|MultiTexCoord4|Rotate|Scale|Translate"
FIXED_AS_PLAIN = "AlphaFunc|ClearColor|LineWidth|PointSize|PolygonOffset|SampleCoverage"
PARAMETER_TYPES = {"f": "Float", "d": "Double", "i": "Int", "Ii": "PureInt", "Iui": "PureUint", "x": "Fixed"}
UNIFORM_TYPES = {"f": "Float", "i": "Int", "ui": "Uint", "d": "Double"}
# The member that takes floats, and what its last arguments default to.
FLOAT_MEMBERS = {
    "RasterPos": ("RasterPos4f", ["0", "0", "0", "1"]),
    "WindowPos": ("WindowPos3f", ["0", "0", "0"]),
}


def declare(parameters: list[Parameter]) -> str:
    return ", ".join(["Context& context", *(f"{parameter.type} {parameter.name}" for parameter in parameters)])


def prototype_of(command: Command) -> str:
    return f"{command.result} {command.name}({declare(command.parameters)})"


def _call(function: str, arguments: list[str]) -> str:
    return f"{function}({', '.join(['context', *arguments])})"


def _names(parameters: list[Parameter]) -> list[str]:
    return [parameter.name for parameter in parameters]


def _components(parameters: list[Parameter], vector_size: int) -> list[str]:
    """An expression for each scalar, and for each element of a vector."""
    components: list[str] = []
    for parameter in parameters:
        if parameter.type.endswith("*"):
            components += [f"notNull({parameter.name})[{index}]" for index in range(vector_size)]
        else:
            components.append(parameter.name)
    return components


def _slot_and_values(base: str, command: Command) -> tuple[str, list[Parameter]]:
    slot = SLOTS[base]
    if "{}" in slot:
        return slot.format(command.parameters[0].name), command.parameters[1:]
    return f"pipeline::attribute::{slot}", command.parameters


def _attribute(match: re.Match[str], command: Command) -> Forward:
    base, integer, size, normalized, kind = match.groups("")
    slot, values = _slot_and_values(base, command)
    components = _components(values, int(size or 1))
    if integer:
        signedness = "Uint" if kind.startswith("u") else "Int"
        return Forward(_call("setIntegers", [slot, f"AttributeKind::{signedness}", *components]))
    normalizes = (normalized or base in NORMALIZED_ATTRIBUTES) and kind not in "fd"
    convert = "normalize(context, {})" if normalizes else "toFloat({})"
    return Forward(_call("setFloats", [slot, *map(convert.format, components)]))


def _double_attribute(match: re.Match[str], command: Command) -> Forward:
    components = _components(command.parameters[1:], int(match[1]))
    return Forward(_call("setDoubles", ["genericIndex(index)", *components]))


def _packed_attribute(match: re.Match[str], command: Command) -> Forward:
    base, size = match.groups()
    slot, values = _slot_and_values(base, command)
    normalized = "normalized != 0" if base == "VertexAttrib" else str(base in NORMALIZED_ATTRIBUTES).lower()
    is_generic = str(base == "VertexAttrib").lower()
    return Forward(_call("setPacked", [slot, size, "type", normalized, *_components(values[-1:], 1), is_generic]))


def _through_floats(member: str, defaults: list[str], vector_size: int, command: Command) -> Forward | None:
    if command.name == member:
        return None
    integers = [parameter for parameter in command.parameters if parameter.name in ("target", "index")]
    components = [f"toFloat({value})" for value in _components(command.parameters[len(integers):], vector_size)]
    return Forward(_call(member, [*_names(integers), *components, *defaults[len(components):]]))


def _position(match: re.Match[str], command: Command) -> Forward | None:
    return _through_floats(*FLOAT_MEMBERS[match[1]], int(match[2]), command)


def _same_size(match: re.Match[str], command: Command) -> Forward | None:
    base, size, suffix = match.groups("")
    return _through_floats(f"{base}{size}f{suffix}", [], int(size or 2), command)


def _setter(match: re.Match[str], command: Command) -> Forward:
    base, kind, vector = match.groups()
    *leading, last = command.parameters
    address = f"notNull({last.name})" if vector else f"&{last.name}"
    value = f"Parameter({address}, Parameter::Type::{PARAMETER_TYPES[kind]}, {str(bool(vector)).lower()})"
    return Forward(_call(base, [*_names(leading), value]), f"void {base}({declare(leading)}, Parameter parameter);")


def _returning_value(function: str, store: str, command: Command) -> Forward:
    *leading, last = command.parameters
    body = f"{_call(function, _names(leading))}.{store}({last.name})"
    return Forward(body, f"Value {function}({declare(leading)});")


def _getter(match: re.Match[str], command: Command) -> Forward:
    return _returning_value(match[1], "storeBits" if match[2] else "store", command)


def _state_getter(match: re.Match[str], command: Command) -> Forward:
    return _returning_value("GetIndexedState" if match[1] else "GetState", "store", command)


def _fixed_getter(match: re.Match[str], command: Command) -> Forward:
    return _returning_value(match[1], "storeFixed", command)


def _converted(member: str, vector_size: int, command: Command) -> Forward | None:
    """OpenGL ES 1's forms with fixed-point numbers, or with floats in place of doubles."""
    if command.name == member:
        return None
    arguments: list[str] = []
    for parameter in command.parameters:
        convert = "fromFixed({})" if re.search("GLfixed|GLclampx", parameter.type) else "{}"
        arguments += map(convert.format, _components([parameter], vector_size))
    return Forward(_call(member, arguments))


def _query_result(_: re.Match[str], command: Command) -> Forward:
    return Forward(_call("returnQueryResult", _names(command.parameters)))


def _buffered_query_result(match: re.Match[str], command: Command) -> Forward:
    integer = f"GL{match[1]}int{match[2] or ''}"
    return Forward(_call(f"writeQueryResult<{integer}>", _names(command.parameters)))


def _counted_pointer(match: re.Match[str], command: Command) -> Forward:
    """EXT_vertex_array's count of static elements is only a hint."""
    arguments = [name for name in _names(command.parameters) if name != "count"]
    return Forward(f"requireCount(count), {_call(match[1], arguments)}")


UNIFORM = "void Uniform(Context& context, GLint location, const UniformData& data);"
PROGRAM_UNIFORM = "void ProgramUniform(Context& context, GLuint program, GLint location, const UniformData& data);"


def _uniform_data(of_program: str, data: str) -> Forward:
    if of_program:
        return Forward(_call("ProgramUniform", ["program", "location", f"{{{data}}}"]), PROGRAM_UNIFORM)
    return Forward(_call("Uniform", ["location", f"{{{data}}}"]), UNIFORM)


def _uniform(match: re.Match[str], command: Command) -> Forward:
    of_program, rows, kind, vector = match.groups("")
    scalars = f"std::array{{{', '.join(_names(command.parameters[-int(rows):]))}}}.data(), 1"
    values, scalar = "value, count" if vector else scalars, f"UniformData::Type::{UNIFORM_TYPES[kind]}"
    if of_program or kind == "d":
        return _uniform_data(of_program, f"{values}, {scalar}, 1, {rows}")
    return Forward(_call(f"setVectorUniform<{scalar}, {rows}>", ["location", values]), UNIFORM)


def _uniform_matrix(match: re.Match[str], _: Command) -> Forward:
    of_program, columns, rows, kind = match.groups("")
    scalar = f"UniformData::Type::{UNIFORM_TYPES[kind]}"
    return _uniform_data(of_program, f"value, count, {scalar}, {columns}, {rows or columns}, transpose != 0")


ATTRIBUTE = re.compile(rf"({'|'.join(SLOTS)})(I)?([1-4])?(N)?(u?[bsi]|[fd])?v?")
PACKED_ATTRIBUTE = re.compile(rf"({'|'.join(SLOTS)})P([1-4])uiv?")
DOUBLE_ATTRIBUTE = re.compile(r"VertexAttribL([1-4])dv?")
FAMILIES: list[tuple[re.Pattern[str], Callable[[re.Match[str], Command], Forward | None]]] = [
    (ATTRIBUTE, _attribute),
    (PACKED_ATTRIBUTE, _packed_attribute),
    (DOUBLE_ATTRIBUTE, _double_attribute),
    (re.compile(r"(RasterPos|WindowPos)([2-4])[sifd]v?"), _position),
    (re.compile(r"(Rect|EvalCoord|Program(?:Env|Local)Parameter)([1-4])?[sifd]v?(ARB)?"), _same_size),
    (re.compile(rf"({SETTERS}|PixelStore|PixelTransfer)(Iui|Ii|[fidx])(v?)"), _setter),
    (re.compile(rf"(Get(?:{GETTERS}))(I)?(?:u?i(?:64)?|[fd])v(?:ARB)?"), _getter),
    (re.compile(r"GetQueryObjectu?i(?:64)?v"), _query_result),
    (re.compile(r"GetQueryBufferObject(u?)i(64)?v"), _buffered_query_result),
    (re.compile(r"Get(?:Boolean|Integer|Integer64|Float|Double)(i_)?v"), _state_getter),
    (re.compile(rf"(Get(?:{GETTERS}))xv"), _fixed_getter),
    (re.compile(rf"({FIXED_AS_FLOAT})x"), lambda match, command: _converted(f"{match[1]}f", 0, command)),
    (re.compile(rf"({FIXED_AS_PLAIN})x"), lambda match, command: _converted(match[1], 0, command)),
    (re.compile(r"(Frustum|Ortho)[fx]"), lambda match, command: _converted(match[1], 0, command)),
    (re.compile(r"DrawTex[sifx]v?OES"), lambda _, command: _converted("DrawTexfOES", 5, command)),
    (re.compile(r"(\w+Pointer)EXT"), _counted_pointer),
    (re.compile(r"(Program)?Uniform([1-4])(f|d|i|ui)(v?)"), _uniform),
    (re.compile(r"(Program)?UniformMatrix([2-4])(?:x([2-4]))?([fd])v"), _uniform_matrix),
]


def forward_of(command: Command) -> Forward | None:
    for pattern, make in FAMILIES:
        if match := pattern.fullmatch(command.name):
            return make(match, command)
    return None


def sets_attribute(command: Command) -> bool:
    return any(pattern.fullmatch(command.name) for pattern in (ATTRIBUTE, PACKED_ATTRIBUTE, DOUBLE_ATTRIBUTE))


def guard_of(command: Command) -> str:
    """What enter() holds while the command runs."""
    if sets_attribute(command):
        return "AttributeGuard"
    forward = forward_of(command)
    return "UniformGuard" if forward and forward.declaration in (UNIFORM, PROGRAM_UNIFORM) else "CommandGuard"
