"""A mesh in buffers, and perhaps in a display list: how it is drawn, and how it changes."""

import struct

from ..stream import floats
from . import shapes
from .buffers import Buffer

MODES = "TRIANGLES TRIANGLES TRIANGLES TRIANGLE_STRIP TRIANGLE_STRIP TRIANGLE_FAN QUADS QUAD_STRIP"
# From 50 to 3,042 triangles, and mostly few.
SIDES = [6, 6, 7, 9, 9, 9, 12, 12, 15, 15, 21, 40]
WILD = [float("nan"), float("inf"), float("-inf"), 3e38, -1e20, 1e6]
PER_INSTANCE = 6


class Mesh:
    def __init__(self, scene, kind):
        self.scene, self.kind, self.side, self.mode = scene, kind, scene.one_of(SIDES), scene.one_of(MODES)
        self.format = scene.one_of(shapes.POSITION_FORMATS)
        self.stride = struct.calcsize("<" + self.format[3])
        self.is_indexed = self.side > 15 or scene.chance(0.7)
        self.is_listed = scene.chance(0.3)
        self.restarts = self.is_indexed and scene.chance(0.9 if self.mode == "TRIANGLE_FAN" else 0.3)
        self.is_wild = self.format[0] == "FLOAT" and scene.chance(0.1)
        self.order = shapes.indices(*self.topology(scene.chance(0.15)))
        # Unused vertices at the start, which a base vertex, the first vertex or the arrays' offsets must skip.
        self.spare = scene.one_of([0, 0, 1, 5])
        self.first = self.spare * scene.chance()
        self.instances = 1 if self.is_listed else scene.one_of([1, 1, 1, 1, 2, 4])
        self.divisor = scene.one_of([1, 1, 2])
        self.array = scene.generate("VertexArrays")
        positions = Buffer(scene, self.positions, self.stride, holds_floats=self.format[3] in ("3f4x", "4f"))
        details = Buffer(scene, lambda: self.arranged(shapes.detail_records(self.shape())), 8)
        offsets = Buffer(scene, lambda: floats(*scene.reals(24, -1, 1)), 16, holds_floats=True)
        self.buffers = [positions, details, offsets]
        if self.is_indexed:
            self.index_type = scene.one_of(list(shapes.INDEX_CODES)[self.side > 15:])
            self.index_size = struct.calcsize(shapes.INDEX_CODES[self.index_type])
            self.buffers.append(Buffer(scene, self.indices, self.index_size))
        self.attach()
        if self.is_listed:
            self.compile()

    def shape(self):
        return self.kind, self.side, self.scene.below(3)

    def topology(self, is_shuffled):
        return self.side, self.mode, self.restarts, is_shuffled

    def indices(self):
        return shapes.index_bytes(self.topology(self.scene.chance(0.3)), self.index_type)

    def arranged(self, records):
        return b"".join(records[:self.spare] + (records if self.is_indexed else [records[i] for i in self.order]))

    def positions(self):
        scene, records = self.scene, list(shapes.position_records(self.shape(), self.format))
        for _ in range(3 * self.is_wild):
            position = [scene.one_of(WILD) if scene.chance(0.6) else 0.5 for _ in range(3)]
            records[scene.below(len(records))] = shapes.encode(position, self.format)
        return self.arranged(records)

    def attach(self):
        scene, (kind, components, is_normalised, _) = self.scene, self.format
        skipped = self.spare - self.first
        scene.BindVertexArray(self.array)
        scene.BindBuffer("ARRAY_BUFFER", self.buffers[0].name)
        if is_normalised or kind == "FIXED":
            scene.VertexAttribPointer(0, components, kind, is_normalised, self.stride, skipped * self.stride)
            scene.EnableVertexAttribArray(0)
        else:
            scene.VertexPointer(components, kind, self.stride, skipped * self.stride)
            scene.EnableClientState("VERTEX_ARRAY")
        scene.BindBuffer("ARRAY_BUFFER", self.buffers[1].name)
        scene.NormalPointer("BYTE", 8, 8 * skipped)
        scene.ColorPointer("BGRA" if self.side == 7 else 4, "UNSIGNED_BYTE", 8, 8 * skipped + 4)
        scene.EnableClientState("NORMAL_ARRAY")
        scene.EnableClientState("COLOR_ARRAY")
        if not self.is_listed:
            scene.BindBuffer("ARRAY_BUFFER", self.buffers[2].name)
            scene.VertexAttribPointer(PER_INSTANCE, 4, "FLOAT", False, 0, 0)
            scene.VertexAttribDivisor(PER_INSTANCE, self.divisor)
            scene.EnableVertexAttribArray(PER_INSTANCE)
        if self.is_indexed:
            scene.BindBuffer("ELEMENT_ARRAY_BUFFER", self.buffers[3].name)

    def bind(self):
        self.scene.BindVertexArray(self.array)
        self.scene.switch("PRIMITIVE_RESTART", self.restarts)
        if self.restarts:
            self.scene.PrimitiveRestartIndex(256**self.index_size - 1)

    def compile(self):
        scene = self.scene
        self.bind()
        scene.NewList(self.array, "COMPILE")
        self.submit(0, len(self.order))
        if scene.chance(0.3):
            self.immediate_cone()
        scene.EndList()

    def immediate_cone(self):
        scene, rim = self.scene, shapes.vertices("sphere", 40, self.scene.below(3))[800:840]
        scene.Begin("TRIANGLE_FAN")
        scene.Vertex3f(0, 0, 1.5)
        for position, normal, _ in rim:
            scene.Normal3fv(floats(*normal))
            scene.Vertex3fv(floats(*position))
        scene.End()

    def submit(self, start, count):
        scene = self.scene
        if self.is_indexed:
            arguments = (self.mode, count, self.index_type, start * self.index_size)
            if self.instances > 1:
                scene.DrawElementsInstancedBaseVertexBaseInstance(*arguments, self.instances, self.first, self.side % 2)
            else:
                scene.DrawElementsBaseVertex(*arguments, self.first)
        elif self.instances > 1:
            scene.DrawArraysInstanced(self.mode, self.first + start, count, self.instances)
        else:
            scene.DrawArrays(self.mode, self.first + start, count)

    def draw(self, part):
        """Parts 1 and 2 are overlapping ranges of the same buffers, and part 0 is the whole."""
        if self.is_listed:
            self.scene.switch("PRIMITIVE_RESTART", False)
            self.scene.CallList(self.array)
            return
        self.bind()
        third = len(self.order) // 36 * 12
        self.submit(third * (part == 2), len(self.order) - third * (part > 0))

    def change(self):
        scene = self.scene
        buffer = scene.one_of(self.buffers + self.buffers[:1] * 2 + self.buffers[3:])
        if scene.chance(0.15):
            buffer.replace()
            self.attach()
        else:
            buffer.change()
        if self.is_listed and scene.chance(0.4):
            scene.DeleteLists(self.array, 1)
        if self.is_listed and scene.chance(0.85):
            self.compile()
