"""Writes a scene as the lines that replay.cpp reads. Its random choices are the same in every version of Python."""

import random
import re
import struct

from scripts.driver import BUILD

ENUMS = {name: int(value.rstrip("ul"), 0) for name, value in
         re.findall(r"#define GL_(\w+) (\w+)", (BUILD / "generated/gl/enums.h").read_text())}
# Odd, and a little more than one tile each way.
WIDTH, HEIGHT = 71, 67


def floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


def word(argument):
    """A string names an enumerant, or several joined by `|`, unless it is one of the stream's own words."""
    if isinstance(argument, bytes):
        return "#" + argument.hex()
    if isinstance(argument, str) and argument != "last" and argument[0] != "@":
        return str(sum(ENUMS[name] for name in argument.split("|")))
    return str(int(argument) if isinstance(argument, bool) else argument)


class Scene:
    """`scene.Enable("BLEND")` records glEnable(GL_BLEND). Objects are numbered from 1, as the driver does."""

    def __init__(self, name, samples=0):
        self.name = name
        self.lines = [f"scene {name} compatibility {WIDTH} {HEIGHT} {samples}"]
        self.random = random.Random(name).random
        self.programs = self.framebuffers = 0

    def __getattr__(self, command):
        return lambda *arguments: self.lines.append(" ".join([f"gl{command}", *map(word, arguments)]))

    def real(self, low=0.0, high=1.0):
        return low + (high - low) * self.random()

    def reals(self, count, low=0.0, high=1.0):
        return [self.real(low, high) for _ in range(count)]

    def below(self, end):
        return int(end * self.random())

    def chance(self, probability=0.5):
        return self.random() < probability

    def one_of(self, choices):
        choices = choices.split() if isinstance(choices, str) else choices
        return choices[self.below(len(choices))]

    def noise(self, size):
        return bytes(self.below(256) for _ in range(size))

    def maybe_enable(self, capabilities, probability=0.5):
        for capability in capabilities.split():
            (self.Enable if self.chance(probability) else self.Disable)(capability)

    def use_program(self, version=330, **stages):
        """Shaders and programs share their names."""
        self.programs += len(stages) + 1
        self.program = self.programs - len(stages)
        self.CreateProgram()
        for shader, (stage, source) in enumerate(stages.items(), self.program + 1):
            self.CreateShader(f"{stage.upper()}_SHADER")
            self.ShaderSource(shader, 1, f"#version {version} compatibility\n{source}".encode(), 0)
            self.CompileShader(shader)
            self.AttachShader(self.program, shader)
        self.LinkProgram(self.program)
        self.UseProgram(self.program)

    def uniform(self, name, *values):
        self.GetUniformLocation(self.program, name.encode())
        getattr(self, f"Uniform{len(values)}f")("last", *values)

    def resolve(self, **formats):
        """Reads all of the first framebuffer, through one with a single sample."""
        self.Disable("SCISSOR_TEST")
        self.new_framebuffer(**formats)
        self.BindFramebuffer("READ_FRAMEBUFFER", 1)
        buffers = "COLOR_BUFFER_BIT|DEPTH_BUFFER_BIT|STENCIL_BUFFER_BIT"
        self.BlitFramebuffer(*[0, 0, WIDTH, HEIGHT] * 2, buffers, "NEAREST")
        self.BindFramebuffer("READ_FRAMEBUFFER", self.framebuffers)
        self.read()
        self.read_depth_and_stencil()

    def new_framebuffer(self, samples=0, **attachments):
        self.framebuffers += 1
        self.GenFramebuffers(1, bytes(4))
        self.BindFramebuffer("FRAMEBUFFER", self.framebuffers)
        for number, (attachment, internal_format) in enumerate(attachments.items(), 100 * self.framebuffers):
            self.BindRenderbufferEXT("RENDERBUFFER", number)
            self.RenderbufferStorageMultisample("RENDERBUFFER", samples, internal_format, WIDTH, HEIGHT)
            self.FramebufferRenderbuffer("FRAMEBUFFER", attachment, "RENDERBUFFER", number)

    def primitives(self, mode="TRIANGLES", vertices=18, reach=1.3):
        """In perspective, with a few vertices outside each clipping plane."""
        self.Begin(mode)
        for _ in range(vertices):
            w = self.real(0.3, 2)
            self.Color4f(*self.reals(4, -0.1, 1.1))
            self.Normal3f(*self.reals(3, -1, 1))
            for unit in ("TEXTURE0", "TEXTURE1"):
                self.MultiTexCoord4f(unit, *self.reals(3, -1.5, 2.5), self.real(0.5, 1.5))
            self.Vertex4f(*(w * value for value in self.reals(3, -reach, reach)), w)
        self.End()

    def read(self, layout="RGBA", kind="FLOAT", size=16):
        self.ReadPixels(0, 0, WIDTH, HEIGHT, layout, kind, f"@{WIDTH * HEIGHT * size}")

    def read_depth_and_stencil(self):
        self.read("DEPTH_STENCIL", "FLOAT_32_UNSIGNED_INT_24_8_REV", 8)
