"""How each command behaves between glBegin and glEnd and in display lists, which the registry does not say."""

import re

from .families import sets_attribute
from .registry import Api, Command, Parameter

# Immediate mode batches and compiles these itself, and checks those that may not follow glBegin.
IMMEDIATE = re.compile(r"Begin|End|Material[fi]v?|ArrayElement|Rect[sifd]v?|PrimitiveRestartNV")
# These are recorded like any other command, but may follow glBegin and leave batched vertices waiting.
ALLOWED_INSIDE_BEGIN = re.compile(r"CallLists?|EvalCoord[12][fd]v?|EvalPoint[12]")

# Section 5.4.1 of the compatibility profile, and the extensions' own lists.
NEVER_LISTED = re.compile(
    "|".join(
        [
            r"(Get|Is|Gen|Delete|Create|Are|Check).*",
            r"NewList|EndList|FeedbackBuffer|SelectBuffer|RenderMode|Finish|Flush",
            r".*(Pointer|Client|VertexArray|VertexAttribArray|VertexBuffer|VertexBinding).*",
            r"InterleavedArrays|PrimitiveRestartIndex|VertexAttrib([IL]?Format|Binding)|(Lock|Unlock)ArraysEXT",
            r"PixelStore[fi]|Readn?Pixels|TexBuffer(Range)?|TexStorage.*|TexImage[23]DMultisample|EGLImage.*",
            r"(Compressed|Copy)?Texture.*|BindTextureUnit|ClearTex.*|CopyImageSubData|Invalidate.*",
            r"BindBuffer.*|.*Buffer(Sub)?Data|BufferStorage|.*[Mm]ap.*Buffer.*|.*Named.*",
            r".*(Framebuffer|Renderbuffer).*|TransformFeedback.*|FenceSync",
            r"(Attach|Detach|Compile)Shader|Shader(Source|Binary)|(Link|Validate)Program|Program(Binary|Parameteri)",
            r"Bind(Attrib|FragData)Location.*|ReleaseShaderCompiler|MaxShaderCompilerThreads.*",
            r"Debug.*|(Push|Pop)DebugGroup|Object(Ptr)?Label|LabelObjectEXT",
            r"(Bind|Validate)ProgramPipeline|MemoryBarrier(ByRegion)?|SpecializeShader|CompileShaderIncludeARB",
            r"Bind(Textures|Samplers|ImageTextures)",
        ]
    )
)

ALLOWED_AFTER_RESET = {"GetError", "GetGraphicsResetStatus"}

FAILURE_RESULTS = {
    "ClientWaitSync": "GL_WAIT_FAILED",
    "GetAttribLocation": "-1",
    "GetFragDataIndex": "-1",
    "GetFragDataLocation": "-1",
    "GetProgramResourceIndex": "-1",
    "GetProgramResourceLocation": "-1",
    "GetProgramResourceLocationIndex": "-1",
    "GetSubroutineIndex": "-1",
    "GetSubroutineUniformLocation": "-1",
    "GetUniformBlockIndex": "-1",
    "GetUniformLocation": "-1",
}


def _is_immediate(command: Command) -> bool:
    return sets_attribute(command) or bool(IMMEDIATE.fullmatch(command.name))


def is_listed(command: Command) -> bool:
    return bool(command.apis & Api.COMPAT) and not _is_immediate(command) and not NEVER_LISTED.fullmatch(command.name)


def gate_mask(command: Command) -> str:
    """The bits of gl::gate that take the command off its fast path."""
    names = {Api.COMPAT: "kCompatibility", Api.CORE: "kCore", Api.ES: "kEs", Api.ES1: "kEs1"}
    bits = [name for api, name in names.items() if not api & command.apis]
    if not _is_immediate(command) and not ALLOWED_INSIDE_BEGIN.fullmatch(command.name):
        bits += ["kInsideBegin", "kPendingVertices"]
    if is_listed(command):
        bits.append("kCompiling")
    if command.name not in ALLOWED_AFTER_RESET:
        bits.append("kReset")
    return " | ".join(bits) or "0"


def element_count(command: Command, parameter: Parameter) -> str | None:
    """How many elements a pointer argument has, as C++ over `call`; None if the registry does not say."""
    types = {other.name: (index, other.type) for index, other in enumerate(command.parameters)}

    def argument(name: str) -> str:
        return "call.arguments[{}].as<{}>()".format(*types[name])

    if match := re.fullmatch(r"(Viewport|Scissor|DepthRange)Arrayv", command.name):
        return f"atLeastZero({argument('count')}) * {2 if match[1] == 'DepthRange' else 4}"
    if match := re.fullmatch(r"COMPSIZE\((pname|buffer)\)", parameter.length):
        return f"parameterCount({argument(match[1])})"
    if parameter.length.isdigit():
        return parameter.length
    if match := re.fullmatch(r"(\w+)(?:\*(\d+))?", parameter.length):
        return f"atLeastZero({argument(match[1])}) * {match[2] or 1}"
    return None
