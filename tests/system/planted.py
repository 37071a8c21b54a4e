"""Small GL programs with planted faults, for the debugger to find: python3 -m tests.system.planted SCENE..."""

import ctypes
import struct
import sys
from collections.abc import Callable
from typing import Any

SIZE = 8
MARKUP = "</pre></title><img id=injected src=x onerror=\"document.title='owned'\">&amp;"

TRIANGLES, QUADS = 4, 7
GREATER, NEVER, SRC_ALPHA, ONE_MINUS_SRC_ALPHA = 0x204, 0x200, 0x302, 0x303
CULL_FACE, DEPTH_TEST, STENCIL_TEST, ALPHA_TEST, BLEND, SCISSOR_TEST = 0xB44, 0xB71, 0xB90, 0xBC0, 0xBE2, 0xC11
TEXTURE_2D, CUBE_MAP, CUBE_FACE, RGBA, UNSIGNED_BYTE, FLOAT = 0xDE1, 0x8513, 0x8515, 0x1908, 0x1401, 0x1406
VERTEX, GEOMETRY, FRAGMENT, ARRAY_BUFFER, STATIC_DRAW = 0x8B31, 0x8DD9, 0x8B30, 0x8892, 0x88E4
CONTROL, EVALUATION, COMPUTE, PATCHES = 0x8E88, 0x8E87, 0x91B9, 0xE
STORAGE_BUFFER, COUNTER_BUFFER, READ_WRITE, RGBA8 = 0x90D2, 0x92C0, 0x88BA, 0x8058
FRAMEBUFFER, RENDERBUFFER, COLOR_ATTACHMENT, SAMPLES_PASSED = 0x8D40, 0x8D41, 0x8CE0, 0x8914
ALL_BUFFERS, APPLICATION, PROGRAM, RENDERER = 0x4500, 0x824A, 0x82E2, 0x1F01

PLAIN_VERTEX = "void main() { gl_Position = gl_Vertex; }"
SCENES: dict[str, Callable[[], None]] = {}


class Gl:
    """A context on OSMesa. gl.Clear(…) is glClear(…), and takes Python's floats and strings."""

    def start(self) -> None:
        self.library = ctypes.CDLL("libOSMesa.so.8")
        self.library.OSMesaCreateContextExt.restype = self.library.OSMesaGetProcAddress.restype = ctypes.c_void_p
        self.pixels = ctypes.create_string_buffer(4 * SIZE * SIZE)
        context = ctypes.c_void_p(self.library.OSMesaCreateContextExt(RGBA, 24, 8, 0, None))
        assert self.library.OSMesaMakeCurrent(context, self.pixels, UNSIGNED_BYTE, SIZE, SIZE)
        assert self.function("GetString", ctypes.c_char_p)(RENDERER).startswith(b"Tessera")
        self.Clear(ALL_BUFFERS)

    def function(self, name: str, result: Any = ctypes.c_int) -> Any:
        return ctypes.CFUNCTYPE(result)(self.library.OSMesaGetProcAddress(f"gl{name}".encode()))

    def __getattr__(self, name: str) -> Any:
        def convert(value: Any) -> Any:
            if isinstance(value, float):
                return ctypes.c_float(value)
            return value.encode() if isinstance(value, str) else value
        return lambda *arguments: self.function(name)(*map(convert, arguments))


gl = Gl()


def scene(function: Callable[[], None]) -> Callable[[], None]:
    SCENES[function.__name__] = function
    return function


def use(fragment: str, vertex: str = PLAIN_VERTEX, geometry: str = "") -> int:
    return use_stages({VERTEX: vertex, GEOMETRY: geometry, FRAGMENT: fragment})


def use_stages(sources: dict[int, str]) -> int:
    program: int = gl.CreateProgram()
    for stage, source in sources.items():
        if source:
            shader = gl.CreateShader(stage)
            gl.ShaderSource(shader, 1, ctypes.byref(ctypes.c_char_p(source.encode())), None)
            gl.CompileShader(shader)
            gl.AttachShader(program, shader)
    gl.LinkProgram(program)
    gl.UseProgram(program)
    return program


def generate(kind: str) -> int:
    name = ctypes.c_uint()
    getattr(gl, f"Gen{kind}s")(1, ctypes.byref(name))
    return name.value


def square(z: float = 0.0, left: float = -1.0, right: float = 1.0) -> None:
    gl.Begin(QUADS)
    for x, y in ((left, -1.0), (right, -1.0), (right, 1.0), (left, 1.0)):
        gl.Vertex3f(x, y, z)
    gl.End()
    gl.IsEnabled(BLEND)  # or the driver would merge it with the next


def vertex_buffer(*coordinates: float) -> None:
    gl.BindBuffer(ARRAY_BUFFER, generate("Buffer"))
    data = struct.pack(f"{len(coordinates)}f", *coordinates)
    gl.BufferData(ARRAY_BUFFER, ctypes.c_ssize_t(len(data)), data, STATIC_DRAW)
    gl.VertexAttribPointer(0, 2, FLOAT, 0, 0, None)
    gl.EnableVertexAttribArray(0)


def image(target: int = TEXTURE_2D) -> None:
    gl.TexImage2D(target, 0, RGBA, 2, 2, 0, RGBA, UNSIGNED_BYTE, b"\xff" * 16)


def storage(binding: int, words: int, target: int = STORAGE_BUFFER) -> None:
    gl.BindBufferBase(target, binding, generate("Buffer"))
    gl.BufferData(target, ctypes.c_ssize_t(4 * words), bytes(4 * words), STATIC_DRAW)


def print_storage(words: int, target: int = STORAGE_BUFFER) -> None:
    gl.GetBufferSubData(target, None, ctypes.c_ssize_t(4 * words), values := (ctypes.c_uint * words)())
    print(*values)


def storage_image(unit: int) -> int:
    gl.BindTexture(TEXTURE_2D, texture := generate("Texture"))
    gl.TexStorage2D(TEXTURE_2D, 1, RGBA8, SIZE, SIZE)
    gl.BindImageTexture(unit, texture, 0, 0, 0, READ_WRITE, RGBA8)
    return texture


@scene
def error() -> None:
    gl.Enable(RGBA)
    gl.Enable(RGBA)
    use("void main() { oops; }")


@scene
def locations() -> None:
    program = use("uniform vec4 tint, spare;\nvoid main() { gl_FragColor = tint; }")
    for name in ("tnit", "spare", "spare", "tint"):
        gl.GetUniformLocation(program, name)


@scene
def unset() -> None:
    program = use("""#version 140
        uniform float given, preset = 1.0;
        uniform vec4 forgotten;
        uniform Block { vec4 unbound; };
        out vec4 color;
        void main() { color = given * preset * forgotten + unbound; }""")
    gl.Uniform1f(gl.GetUniformLocation(program, "given"), 0.0)
    square()
    square()


@scene
def textures() -> None:
    gl.BindTexture(TEXTURE_2D, generate("Texture"))
    image()
    gl.Enable(TEXTURE_2D)
    square()
    use("uniform sampler2D photo;\nvoid main() { gl_FragColor = texture2D(photo, vec2(0.5)); }")
    square()
    square()
    gl.BindTexture(CUBE_MAP, generate("Texture"))
    for face in range(5):
        image(CUBE_FACE + face)
    use("uniform samplerCube sky;\nvoid main() { gl_FragColor = textureCube(sky, vec3(1)); }")
    square()


NAN = "void main() { gl_FragColor = vec4(sqrt(-gl_FragCoord.x), 0, 0, 1); }"
GREY = "void main() { gl_FragColor = vec4(0.5); }"


@scene
def nan_behind_a_wall() -> None:
    gl.Enable(DEPTH_TEST)
    use(GREY)
    square(right=0.5)
    use(NAN)
    square(z=0.5, right=0.0)


@scene
def nan_painted_over() -> None:
    use(NAN)
    square(right=0.0)
    use(GREY)
    square(right=0.5)


@scene
def nan_partly_painted_over() -> None:
    use(NAN)
    square()
    use(GREY)
    square(right=0.5)


@scene
def nan_behind_glass() -> None:
    use(NAN)
    square()
    gl.Enable(BLEND)
    gl.BlendFunc(SRC_ALPHA, ONE_MINUS_SRC_ALPHA)
    use(GREY)
    square()


@scene
def nan_masked() -> None:
    gl.ColorMask(0, 1, 1, 1)
    use(NAN)
    square()


@scene
def nan_that_comes_into_view() -> None:
    nan_behind_a_wall()
    gl.Finish()
    gl.Clear(ALL_BUFFERS)
    square()


@scene
def texture_without_weight() -> None:
    program = use("""uniform sampler2D photo; uniform float weight;
        void main() { gl_FragColor = mix(vec4(1), texture2D(photo, vec2(0.5)), weight); }""")
    gl.Uniform1f(gl.GetUniformLocation(program, "weight"), 0.0)
    square()


@scene
def sprites_in_a_core_context() -> None:
    profile, core, major, minor, point_sprite = 0x33, 0x34, 0x36, 0x37, 0x8861
    gl.library.OSMesaCreateContextAttribs.restype = ctypes.c_void_p
    context = gl.library.OSMesaCreateContextAttribs((ctypes.c_int * 7)(profile, core, major, 3, minor, 3, 0), None)
    assert gl.library.OSMesaMakeCurrent(ctypes.c_void_p(context), gl.pixels, UNSIGNED_BYTE, SIZE, SIZE)
    gl.Enable(point_sprite)


@scene
def probing_for_a_feature() -> None:
    gl.PushDebugGroup(APPLICATION, 0, -1, "tessera ignore gl-error")
    gl.Enable(RGBA)
    gl.PopDebugGroup()


@scene
def vertices() -> None:
    vertex_buffer(-1, -1, 1, -1, -1, 1)
    use("void main() { gl_FragColor = vec4(1); }", "attribute vec4 corner; void main() { gl_Position = corner; }")
    gl.DrawElements(TRIANGLES, 6, UNSIGNED_BYTE, bytes([0, 1, 2, 0, 1, 3]))


@scene
def stages() -> None:
    """A NaN from a uniform of the vertex shader, and an index out of range in the geometry shader."""
    program = use("#version 150\nin float shade; out vec4 color; void main() { color = vec4(shade); }",
                  """#version 150
                  uniform float scale; in vec4 corner; out float level;
                  void main() { gl_Position = corner; level = gl_VertexID == 2 ? scale : 1.0; }""",
                  """#version 150
                  layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
                  in float level[]; out float shade;
                  void main() {
                      for (int i = 0; i < 3; ++i) {
                          gl_Position = gl_in[i].gl_Position; shade = level[i + 1]; EmitVertex();
                      }
                  }""")
    gl.Uniform1f(gl.GetUniformLocation(program, "scale"), float("nan"))
    vertex_buffer(-1, -1, 1, -1, -1, 1)
    gl.DrawArrays(TRIANGLES, 0, 3)


@scene
def nothing() -> None:
    gl.DrawArrays(TRIANGLES, 0, 3)
    vertex_buffer(-1, -1, 1, -1, -1, 1)
    gl.DrawArrays(TRIANGLES, 0, 2)
    square(z=2.0)
    square(left=0.0, right=0.0)
    gl.Scissor(0, 0, 0, 0)
    gl.AlphaFunc(NEVER, 0.0)
    gl.StencilFunc(NEVER, 0, 255)
    gl.DepthFunc(GREATER)
    for test in (CULL_FACE, SCISSOR_TEST, ALPHA_TEST, STENCIL_TEST, DEPTH_TEST):
        gl.Enable(test)
        square(left=1.0, right=-1.0)
        gl.Disable(test)
    gl.ColorMask(0, 0, 0, 0)
    square()
    gl.ColorMask(1, 1, 1, 1)
    use("void main() { discard; }")
    square()


@scene
def innocent() -> None:
    """What looks like a fault, and is none."""
    program = use("""uniform sampler2D photo, skipped, dropped; uniform bool never; varying vec3 normal;
        void main() {
            float x = gl_FragCoord.x - 4.5;
            vec3 unused = normalize(normal) + texture2D(dropped, vec2(0)).rgb;
            float guarded = x >= 0.0 ? sqrt(x) : 0.0, harmless = min(1.0 / x, 1.0);
            if (never) guarded = texture2D(skipped, vec2(0)).r;
            if (x < 0.0) discard;
            gl_FragColor = texture2D(photo, vec2(0.5)) * guarded * harmless + sqrt(x);
        }""", """attribute vec3 arrow; varying vec3 normal;
        void main() { gl_Position = gl_Vertex; normal = normalize(arrow); }""")
    gl.Uniform1i(gl.GetUniformLocation(program, "skipped"), 1)
    gl.Uniform1i(gl.GetUniformLocation(program, "never"), 0)
    image()
    gl.GenerateMipmap(TEXTURE_2D)
    square()
    gl.BeginQuery(SAMPLES_PASSED, query := generate("Querie"))
    square(z=2.0)
    square()
    gl.EndQuery(SAMPLES_PASSED)
    gl.GetQueryObjectuiv(query, 0x8866, ctypes.byref(samples := ctypes.c_uint()))
    assert samples.value == SIZE * SIZE // 2


@scene
def layers() -> None:
    """Frame 0 is empty. In frame 1, five squares meet five fates."""
    square(left=0.5)
    gl.Finish()
    gl.Clear(ALL_BUFFERS)
    gl.Enable(DEPTH_TEST)
    gl.Enable(CULL_FACE)
    gl.Color3f(1.0, 0.0, 0.0)
    square()
    square(z=0.5)
    square(left=1.0, right=-1.0)
    square(z=2.0)
    gl.PushDebugGroup(APPLICATION, 0, -1, MARKUP)
    program = use(f"""uniform float alpha; // {MARKUP}
        void main() {{
            float blue = 0.0;
            for (int i = 0; i < 2; ++i) blue += 0.5;
            if (gl_FragCoord.x > 4.0) discard;
            gl_FragColor = vec4(0, 0, blue, alpha);
        }}""")
    gl.ObjectLabel(PROGRAM, program, -1, MARKUP)
    gl.Uniform1f(gl.GetUniformLocation(program, "alpha"), 0.2)
    gl.Enable(BLEND)
    gl.BlendFunc(SRC_ALPHA, ONE_MINUS_SRC_ALPHA)
    square(z=-0.5)
    gl.PopDebugGroup()


@scene
def instances() -> None:
    """Two instances, each of which a geometry shader doubles, add up in a multisampled target."""
    gl.BindFramebuffer(FRAMEBUFFER, generate("Framebuffer"))
    gl.BindRenderbuffer(RENDERBUFFER, buffer := generate("Renderbuffer"))
    gl.RenderbufferStorageMultisample(RENDERBUFFER, 4, RGBA, SIZE, SIZE)
    gl.FramebufferRenderbuffer(FRAMEBUFFER, COLOR_ATTACHMENT, RENDERBUFFER, buffer)
    use("#version 150\nflat in int tag; out vec4 color; void main() { color = vec4(0.2); color.a = float(tag); }",
        "#version 150\nin vec4 corner; out int id; void main() { gl_Position = corner; id = gl_InstanceID; }",
        """#version 150
        layout(triangles) in; layout(triangle_strip, max_vertices = 6) out; in int id[]; flat out int tag;
        void main() {
            for (int i = 0; i < 6; ++i) {
                gl_Position = gl_in[i % 3].gl_Position; tag = 10 * id[0] + i / 3; EmitVertex();
                if (i == 2) EndPrimitive();
            }
        }""")
    gl.Enable(BLEND)
    gl.BlendFunc(1, 1)
    vertex_buffer(-1, -1, 1, -1, -1, 1)
    gl.DrawArraysInstanced(TRIANGLES, 0, 3, 2)


@scene
def outside() -> None:
    """A compute shader overruns a buffer and an image, and uses a block and an image that have nothing bound."""
    use_stages({COMPUTE: """#version 430
        layout(local_size_x = 4, local_size_y = 2) in;
        layout(std430, binding = 1) buffer Data { uint first; uint items[]; } data;
        layout(binding = 2) buffer Unbound { uint spare; };
        layout(binding = 1, rgba8) uniform image2D picture;
        layout(binding = 2, rgba8) uniform image2D missing;
        void main() {
            ivec2 at = ivec2(gl_GlobalInvocationID);
            uint guarded = at.x < data.items.length() ? data.items[at.x] : 0u;
            if (at.x < 8) guarded += uint(imageLoad(picture, at).r);
            if (at.y == 1) data.items[at.x] = guarded;
            imageStore(picture, at, vec4(sqrt(10.0 - at.x)));
            if (at == ivec2(2, 3)) data.first = spare + uint(imageLoad(missing, at).r);
        }"""})
    gl.BindBufferBase(STORAGE_BUFFER, 2, 0)
    storage(1, 10)
    storage_image(1)
    gl.DispatchCompute(3, 2, 1)


@scene
def effects() -> None:
    """Every stage counts in memory, and a dispatch brightens the image that the draw then shows."""
    storage(0, 4)
    storage(0, 1, COUNTER_BUFFER)
    storage_image(0)
    shared = "#version 430\nlayout(std430, binding = 0) buffer Counts { uint counts[4]; };\n"
    use_stages({COMPUTE: shared + """layout(local_size_x = 4, local_size_y = 4) in;
        layout(rgba8) uniform image2D picture; shared uint last;
        void main() {
            ivec2 at = ivec2(gl_GlobalInvocationID);
            if (gl_LocalInvocationIndex == 15u) last = uint(at.x);
            barrier();
            atomicAdd(counts[0], 1u);
            vec4 brighter = imageLoad(picture, at) + 0.2;
            if (at.y == 6 && at.x % 4 == 1) debugPrintfEXT("last %u", last);
            imageStore(picture, at, brighter);
        }"""})
    gl.DispatchCompute(2, 2, 1)
    gl.DispatchCompute(2, 2, 1)
    use(shared + """layout(binding = 0) uniform atomic_uint fragments; layout(rgba8) uniform image2D picture;
        out vec4 color;
        void main() {
            ivec2 at = ivec2(gl_FragCoord);
            atomicCounterIncrement(fragments);
            color = imageLoad(picture, at) + 0.2;
            imageStore(picture, at, color);
        }""", shared + "in vec4 corner; void main() { gl_Position = corner; atomicOr(counts[1], 1u << gl_VertexID); }")
    vertex_buffer(-1, -1, 3, -1, -1, 3)
    gl.DrawArrays(TRIANGLES, 0, 3)
    print_storage(4)
    print_storage(1, COUNTER_BUFFER)


@scene
def crowd() -> None:
    """More invocations print than one run can list."""
    use_stages({COMPUTE: """#version 430
        layout(local_size_x = 64) in; void main() { debugPrintfEXT("%u", gl_GlobalInvocationID.x); }"""})
    gl.DispatchCompute(4096, 1, 1)


@scene
def patches() -> None:
    """Two instances of two patches. Each tessellation stage prints once, and has a fault."""
    program = use_stages({
        VERTEX: "#version 400\nin vec4 corner; out int id; void main() { gl_Position = corner; id = gl_InstanceID; }",
        CONTROL: """#version 400
            layout(vertices = 3) out; in int id[]; uniform float level; patch out float shade; patch out int which;
            void main() {
                gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
                gl_TessLevelOuter = float[](level, level, level, level); gl_TessLevelInner[0] = level;
                which = id[0] * 2 + gl_PrimitiveID - 1;
                shade = 1.0 / float(id[0] * 2 + gl_PrimitiveID);
                if (id[0] == 1 && gl_PrimitiveID == 1 && gl_InvocationID == 2) debugPrintfEXT("level %g", level);
            }""",
        EVALUATION: """#version 400
            layout(triangles) in; patch in float shade; patch in int which; out float tone;
            void main() {
                gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord;
                tone = min(shade, 1.0) + 0.0 * min(0.0, sqrt(which == 1 ? 0.75 - gl_TessCoord.y : 0.0));
                if (which == 2 && gl_TessCoord.xy == vec2(0.5)) debugPrintfEXT("middle");
            }""",
        FRAGMENT: "#version 400\nin float tone; out vec4 color; void main() { color = vec4(tone); }"})
    vertex_buffer(-1, -1, 1, -1, -1, 1, 1, 1, -1, 1, 1, -1)
    for level in (2.0, 0.0):
        gl.Uniform1f(gl.GetUniformLocation(program, "level"), level)
        gl.DrawArraysInstanced(PATCHES, 0, 6, 2 if level else 1)


@scene
def pipeline() -> None:
    """Two separate programs, each with uniforms and a fault, whose varyings meet by location."""
    stages = {VERTEX: """uniform float scale; in vec4 corner; out gl_PerVertex { vec4 gl_Position; };
                  layout(location = 3) out float green; layout(location = 1) out float red;
                  void main() { gl_Position = corner; green = 0.2; red = 0.4 + 0.0 * min(0.0, sqrt(scale)); }""",
              FRAGMENT: """uniform float blue; layout(location = 3) in float shade; out vec4 color;
                  layout(std430, binding = 0) buffer Data { float items[]; };
                  void main() { color = vec4(items[1], shade, blue, 1); if (gl_FragCoord.xy == vec2(0.5))
                      debugPrintfEXT("%.1f", shade + blue); }"""}
    gl.BindProgramPipeline(name := generate("ProgramPipeline"))
    for (stage, source), uniform, value, bit in zip(stages.items(), ("scale", "blue"), (-4.0, 0.6), (1, 2)):
        program = gl.CreateShaderProgramv(stage, 1, ctypes.byref(ctypes.c_char_p(f"#version 430\n{source}".encode())))
        gl.UseProgramStages(name, bit, program)
        gl.ProgramUniform1f(program, gl.GetUniformLocation(program, uniform), value)
    storage(0, 1)
    vertex_buffer(-1, -1, 3, -1, -1, 3)
    gl.DrawArrays(TRIANGLES, 0, 3)


@scene
def fetch() -> None:
    """A shader that reads the framebuffer, twice over."""
    use("""#version 330
        #extension GL_EXT_shader_framebuffer_fetch : require
        inout vec4 color; void main() { color = color + 0.2; }""",
        "#version 330\nin vec4 corner; void main() { gl_Position = corner; }")
    vertex_buffer(-1, -1, 3, -1, -1, 3)
    gl.DrawArraysInstanced(TRIANGLES, 0, 3, 2)


if __name__ == "__main__":
    gl.start()
    for name in sys.argv[1:]:
        SCENES[name]()
    gl.Finish()
    print(gl.pixels.raw.hex())
