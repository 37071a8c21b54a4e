"""A scene that keeps account of its objects' names, its programs and its queries."""

import collections
import contextlib

from ..stream import Scene, word


class Stage(Scene):
    def __init__(self, name):
        super().__init__(name)
        self.counts, self.switches, self.linked, self.queries = collections.Counter(), {}, {}, []
        self.program, self.last_name = 0, 10
        # A picture so much smaller than its shadow maps that those are drawn on demand.
        self.is_sparse = self.chance(0.6)

    def new_name(self):
        """For buffers, textures and renderbuffers, which need no glGen."""
        self.last_name += 1
        return self.last_name

    def generate(self, kind):
        getattr(self, f"Gen{kind}")(1, bytes(4))
        self.counts[kind] += 1
        return self.counts[kind]

    def store(self, target, offset, data):
        self.lines.append(" ".join(["store", *map(word, (target, offset, data))]))

    def switch(self, capability, is_on):
        if self.switches.get(capability, False) != bool(is_on):
            self.switches[capability] = bool(is_on)
            (self.Enable if is_on else self.Disable)(capability)

    def use(self, vertex=None, fragment=None, captured=None):
        """Links the program at its first use. With no sources, it is fixed function."""
        sources = {stage: source for stage, source in (("vertex", vertex), ("fragment", fragment)) if source}
        if sources and (vertex, fragment) not in self.linked:
            self.use_program(**sources)
            self.linked[vertex, fragment] = self.program
            if captured:
                self.TransformFeedbackVaryings(self.program, 1, captured.encode(), "INTERLEAVED_ATTRIBS")
                self.LinkProgram(self.program)
        elif self.program != self.linked.get((vertex, fragment), 0):
            self.program = self.linked.get((vertex, fragment), 0)
            self.UseProgram(self.program)

    def set_uniform(self, command, name, *arguments):
        self.GetUniformLocation(self.program, name.encode())
        getattr(self, f"Uniform{command}")("last", *arguments)

    def set_faces(self, culled, offset):
        self.switch("CULL_FACE", culled)
        self.switch("POLYGON_OFFSET_FILL", offset)
        if culled:
            self.CullFace(culled)
        if offset:
            self.PolygonOffset(*offset)

    def attach_renderbuffer(self, attachment, internal_format, size, samples=0):
        name = self.new_name()
        self.BindRenderbufferEXT("RENDERBUFFER", name)
        self.RenderbufferStorageMultisample("RENDERBUFFER", samples, internal_format, *size)
        self.FramebufferRenderbuffer("FRAMEBUFFER", attachment, "RENDERBUFFER", name)

    def box(self, size):
        """A rectangle that holds the centre."""
        x, y = (self.below(side // 2) for side in size)
        return x, y, size[0] // 2, size[1] // 2

    @contextlib.contextmanager
    def maybe_query(self, probability):
        if not self.chance(probability):
            yield
            return
        target = self.one_of("SAMPLES_PASSED SAMPLES_PASSED ANY_SAMPLES_PASSED PRIMITIVES_GENERATED")
        self.queries.append((target, self.generate("Queries")))
        self.BeginQuery(*self.queries[-1])
        yield
        self.EndQuery(target)

    def read_queries(self):
        for _, query in self.queries:
            self.GetQueryObjectuiv(query, "QUERY_RESULT", "@4")
        self.queries.clear()
