"""A buffer, and every way in which its bytes can change."""

from ..stream import floats

TARGET = "COPY_WRITE_BUFFER"
STAGING = 1
PERSISTENT = "MAP_WRITE_BIT|MAP_PERSISTENT_BIT|MAP_COHERENT_BIT"


class Buffer:
    """`contents()` gives one of several versions, all of one size. `unit` is the size of a vertex or an index."""

    def __init__(self, scene, contents, unit, holds_floats=False):
        self.scene, self.contents, self.unit, self.holds_floats = scene, contents, unit, holds_floats
        self.name = scene.new_name()
        self.create()

    def create(self):
        scene, data = self.scene, self.contents()
        self.size, self.is_persistent = len(data), scene.chance(0.06)
        scene.BindBuffer(TARGET, self.name)
        if self.is_persistent:
            scene.BufferStorage(TARGET, self.size, data, PERSISTENT + "|DYNAMIC_STORAGE_BIT")
            scene.MapBufferRange(TARGET, 0, self.size, PERSISTENT)
        else:
            scene.BufferData(TARGET, self.size, data, scene.one_of("STATIC_DRAW STATIC_DRAW DYNAMIC_DRAW"))

    def replace(self):
        """Another object takes the same name, and perhaps the same memory. The owner must bind it again."""
        self.scene.DeleteBuffers(1, self.name.to_bytes(4, "little"))
        self.create()

    def change(self):
        scene, units = self.scene, self.size // self.unit
        count = scene.one_of([1, units, 1 + scene.below(units), 1 + scene.below(units)])
        offset = self.unit * scene.below(units - count + 1)
        ways = [self.write, self.copy, self.clear]
        ways += [self.store] * 6 if self.is_persistent else [self.map, self.map, self.redefine]
        ways += [self.capture, self.read_into] * self.holds_floats
        scene.BindBuffer(TARGET, self.name)
        scene.one_of(ways)(offset, self.contents()[offset:offset + count * self.unit])

    def write(self, offset, data):
        self.scene.BufferSubData(TARGET, offset, len(data), data)

    def redefine(self, offset, data):
        self.scene.BufferData(TARGET, self.size, self.contents(), "STATIC_DRAW")

    def copy(self, offset, data):
        self.scene.BindBuffer("COPY_READ_BUFFER", STAGING)
        self.scene.BufferData("COPY_READ_BUFFER", len(data), data, "STREAM_COPY")
        self.scene.CopyBufferSubData("COPY_READ_BUFFER", TARGET, 0, offset, len(data))

    def clear(self, offset, data):
        """Repeats the first unit, or else writes zeros."""
        formats = {2: ("R16UI", "RED_INTEGER", "UNSIGNED_SHORT"), 4: ("R32UI", "RED_INTEGER", "UNSIGNED_INT"),
                   8: ("RG32UI", "RG_INTEGER", "UNSIGNED_INT"), 16: ("RGBA32UI", "RGBA_INTEGER", "UNSIGNED_INT")}
        internal, layout, kind = formats.get(self.unit, ("R8UI", "RED_INTEGER", "UNSIGNED_BYTE"))
        value = data[:self.unit] if self.unit in formats else 0
        self.scene.ClearBufferSubData(TARGET, internal, offset, min(len(data), 12 * self.unit), layout, kind, value)

    def map(self, offset, data):
        scene = self.scene
        extra = scene.one_of(["", "|MAP_READ_BIT", "|MAP_INVALIDATE_RANGE_BIT", "|MAP_FLUSH_EXPLICIT_BIT",
                              "|MAP_UNSYNCHRONIZED_BIT", "|MAP_INVALIDATE_BUFFER_BIT"])
        if "UNSYNCHRONIZED" in extra:
            self.wait()
        if "INVALIDATE_BUFFER" in extra:
            offset, data = 0, self.contents()
        scene.MapBufferRange(TARGET, offset, len(data), "MAP_WRITE_BIT" + extra)
        scene.store(TARGET, 0, data)
        if "FLUSH" in extra:
            scene.FlushMappedBufferRange(TARGET, 0, len(data))
        scene.UnmapBuffer(TARGET)

    def store(self, offset, data):
        self.wait()
        self.scene.store(TARGET, offset, data)

    def wait(self):
        """After this, GL lets the program overwrite all that earlier commands read."""
        if self.scene.chance():
            self.scene.Finish()
        else:
            self.scene.FenceSync("SYNC_GPU_COMMANDS_COMPLETE", 0)
            self.scene.ClientWaitSync("last", "SYNC_FLUSH_COMMANDS_BIT", 10**12)

    def capture(self, offset, data):
        scene, count = self.scene, min(len(data) // 16, 40)
        scene.use("void main() { gl_Position = vec4(sin(gl_VertexID * gl_Fog.color.xyz), 1); }", captured="gl_Position")
        scene.Fogfv("FOG_COLOR", floats(*scene.reals(4)))
        scene.BindVertexArray(0)
        scene.BindBufferRange("TRANSFORM_FEEDBACK_BUFFER", 0, self.name, offset, 16 * count)
        scene.Enable("RASTERIZER_DISCARD")
        scene.BeginTransformFeedback("POINTS")
        scene.DrawArrays("POINTS", 0, count)
        scene.EndTransformFeedback()
        scene.Disable("RASTERIZER_DISCARD")

    def read_into(self, offset, data):
        scene = self.scene
        scene.BindFramebuffer("READ_FRAMEBUFFER", scene.picture.resolved)
        scene.BindBuffer("PIXEL_PACK_BUFFER", self.name)
        scene.ReadPixels(0, scene.picture.height // 2, min(len(data) // 16, 20), 1, "RGBA", "FLOAT", offset)
        scene.BindBuffer("PIXEL_PACK_BUFFER", 0)
