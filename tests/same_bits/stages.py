"""The seeded scenes of OpenGL 4: its stages, its samples and its arithmetic."""

from .stream import HEIGHT, WIDTH, floats

VERTEX = "out vec4 shade; void main() { gl_Position = gl_Vertex; shade = gl_Color; }"
ADVANCED_EQUATIONS = """MULTIPLY SCREEN OVERLAY DARKEN LIGHTEN COLORDODGE COLORBURN HARDLIGHT SOFTLIGHT DIFFERENCE
    EXCLUSION HSL_HUE HSL_SATURATION HSL_COLOR HSL_LUMINOSITY""".split()

# Of vec4 x and y, and dvec4 p and q.
FUNCTIONS = """
    vec4(p * q + p.yzwx); vec4(p / q); vec4(sqrt(abs(p)) + inversesqrt(abs(q))); vec4(fract(p * 1e9LF));
    vec4(inverse(dmat4(p, q, p.wzxy, q.yxwz)) * p); vec4(ivec4(p * 1e8LF) % 1000); fma(x, y, -x * y);
    ldexp(x, ivec4(y * 40)); vec4(bitfieldReverse(floatBitsToUint(x)) >> 8) + vec4(findMSB(ivec4(y * 1e4)));
    unpackSnorm4x8(packUnorm4x8(x))""".split(";")


def tessellation(scene, case):
    domain = ("triangles", "quads", "isolines")[case % 3]
    spacing = ("equal_spacing", "fractional_even_spacing", "fractional_odd_spacing")[case // 3]
    scene.use_program(430, vertex=VERTEX, tess_control="""layout(vertices = 4) out; in vec4 shade[]; out vec4 tint[];
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            tint[gl_InvocationID] = shade[gl_InvocationID];
            barrier();
            gl_TessLevelOuter[gl_InvocationID] = 9 * tint[3 - gl_InvocationID].r + 1;
            if (gl_InvocationID < 2) gl_TessLevelInner[gl_InvocationID] = 9 * tint[gl_InvocationID].g;
        }""", tess_evaluation=f"""layout({domain}, {spacing}) in; in vec4 tint[]; out vec4 shade;
        vec4 corner(int i) {{ return gl_in[i].gl_Position; }}
        void main() {{
            vec3 at = gl_TessCoord;
            gl_Position = mix(mix(corner(0), corner(1), at.x), mix(corner(2), corner(3), at.x), at.y);
            shade = sin(9 * at.xyzx) * tint[gl_PrimitiveID % 4];
        }}""", fragment="in vec4 shade; out vec4 color; void main() { color = shade; }")
    scene.new_framebuffer(COLOR_ATTACHMENT0="RGBA32F")
    scene.PatchParameteri("PATCH_VERTICES", 4)
    scene.primitives("PATCHES", 16)
    scene.read()


def samples(scene, case):
    count, value = (2, 4, 8, 16)[case % 4], (
        "shade", "shade * gl_SamplePosition.xyxy", "interpolateAtCentroid(shade) * bitCount(gl_SampleMaskIn[0]) / 4",
        "interpolateAtSample(shade, 1) - interpolateAtOffset(shade, shade.xy - 0.5) / 2")[case // 4]
    formats = {"COLOR_ATTACHMENT0": scene.one_of("RGBA8 RGBA16F"), "DEPTH_STENCIL_ATTACHMENT": "DEPTH24_STENCIL8"}
    scene.new_framebuffer(count, **formats)
    scene.use_program(430, vertex=VERTEX, fragment=f"in vec4 shade; out vec4 color; void main() {{ color = {value}; }}")
    scene.Clear("DEPTH_BUFFER_BIT")
    scene.Enable("DEPTH_TEST")
    for primitives in (("TRIANGLES", 18, 1.3), ("TRIANGLE_STRIP", 60, 0.15), ("LINES", 8, 1), ("POINTS", 9, 1)):
        scene.maybe_enable("SAMPLE_ALPHA_TO_COVERAGE SAMPLE_MASK", 0.3)
        scene.SampleMaski(0, scene.below(1 << 16))
        scene.primitives(*primitives)
    scene.resolve(**formats)


def viewports(scene, case):
    scene.use_program(430, vertex=VERTEX, geometry=f"""layout(triangles, invocations = 3) in; in vec4 shade[];
        layout({("triangle_strip", "line_strip", "points")[case]}, max_vertices = 3) out; out vec4 tint;
        void main() {{
            for (int i = 0; i < 3; ++i) {{
                gl_Position = gl_in[i].gl_Position;
                gl_ViewportIndex = (gl_InvocationID + gl_PrimitiveIDIn) % 4;
                tint = shade[i];
                EmitVertex();
            }}
        }}""", fragment="in vec4 tint; out vec4 color; void main() { color = tint * gl_FragCoord.z; }")
    scene.new_framebuffer(COLOR_ATTACHMENT0="RGBA32F")
    scene.Enable("DEPTH_CLAMP")
    for index in range(4):
        scene.ViewportIndexedf(index, *scene.reals(2, -5, 30), *scene.reals(2, 20, 50))
        scene.DepthRangeIndexed(index, *scene.reals(2))
    scene.primitives()
    scene.read()


def advanced_blending(scene, name):
    scene.new_framebuffer(COLOR_ATTACHMENT0=scene.one_of("RGBA8 RGBA16F"))
    scene.primitives()
    scene.use_program(430, vertex=VERTEX, fragment="""#extension GL_KHR_blend_equation_advanced : require
        layout(blend_support_all_equations) out; in vec4 shade; out vec4 color;
        void main() { color = clamp(shade, 0, 1); color.rgb *= color.a; }""")
    scene.Enable("BLEND")
    scene.BlendEquation(f"{name}_KHR")
    scene.primitives()
    scene.read()


def compute(scene, case):
    """Neighbours trade their results through shared memory, and write them to an image."""
    scene.BindTexture("TEXTURE_2D", 1)
    scene.TexStorage2D("TEXTURE_2D", 1, "RGBA32F", WIDTH, HEIGHT)
    scene.BindImageTexture(0, 1, 0, False, 0, "READ_WRITE", "RGBA32F")
    scene.BindBufferBase("SHADER_STORAGE_BUFFER", 0, 1)
    scene.BufferData("SHADER_STORAGE_BUFFER", 16 * 97, floats(*scene.reals(4 * 97, -3, 3)), "STATIC_DRAW")
    width, height = scene.one_of([(8, 8), (16, 3), (5, 7)])
    scene.use_program(430, compute=f"""layout(local_size_x = {width}, local_size_y = {height}) in;
        layout(rgba32f) uniform image2D image; buffer Numbers {{ vec4 numbers[]; }};
        shared vec4 traded[{width * height}];
        void main() {{
            ivec2 at = ivec2(gl_GlobalInvocationID);
            vec4 x = numbers[at.x], y = numbers[at.y + 20];
            dvec4 p = dvec4(x) / 3, q = dvec4(y) / 7;
            traded[gl_LocalInvocationIndex] = {FUNCTIONS[case]};
            barrier();
            vec4 result = traded[(gl_LocalInvocationIndex + 1) % traded.length()];
            imageStore(image, at, mix(result, vec4(12345), isnan(result)));
        }}""")
    scene.DispatchCompute(WIDTH // width + 1, HEIGHT // height + 1, 1)
    scene.MemoryBarrier("FRAMEBUFFER_BARRIER_BIT")
    scene.new_framebuffer()
    scene.FramebufferTexture("FRAMEBUFFER", "COLOR_ATTACHMENT0", 1, 0)
    scene.read()


def clamped_offsets(scene, case):
    scene.new_framebuffer(DEPTH_STENCIL_ATTACHMENT=("DEPTH24_STENCIL8", "DEPTH32F_STENCIL8")[case])
    scene.Clear("DEPTH_BUFFER_BIT")
    for capability in ("DEPTH_TEST", "POLYGON_OFFSET_FILL", "POLYGON_OFFSET_LINE"):
        scene.Enable(capability)
    for fill, reach in (("FILL", 1.3), ("FILL", 0.3), ("FILL", 0.3), ("LINE", 1)):
        sign = scene.one_of((-1, 1))
        scene.PolygonMode("FRONT_AND_BACK", fill)
        scene.PolygonOffsetClamp(sign * scene.real(1, 3), scene.real(-99, 99), sign * scene.real(0.02, 0.08))
        scene.primitives(reach=reach)
    scene.read_depth_and_stencil()


def mirror_once(scene, case):
    """The coordinates are vertices of packed floats."""
    scene.BindTexture("TEXTURE_2D", 1)
    scene.TexImage2D("TEXTURE_2D", 0, "RGBA8", 7, 5, 0, "RGBA", "UNSIGNED_BYTE", scene.noise(7 * 5 * 4))
    for name in ("WRAP_S", "WRAP_T"):
        scene.TexParameteri("TEXTURE_2D", f"TEXTURE_{name}", "MIRROR_CLAMP_TO_EDGE")
    for name in ("MIN_FILTER", "MAG_FILTER"):
        scene.TexParameteri("TEXTURE_2D", f"TEXTURE_{name}", "LINEAR" if case else "NEAREST")
    lookup = "textureGather" if case == 2 else "texture"
    scene.use_program(430, vertex="""layout(location = 1) in vec3 floats; out vec2 at;
        void main() { gl_Position = vec4(gl_VertexID % 2 * 2 - 1, gl_VertexID / 2 * 2 - 1, 0, 1);
                      at = gl_Position.xy * floats.xy + floats.z / 8; }""", fragment=f"""uniform sampler2D image;
        in vec2 at; out vec4 color; void main() {{ color = {lookup}(image, at); }}""")
    words = [(0x3c0 + scene.below(96)) | (0x3c0 + scene.below(96)) << 11 | scene.below(0x200) << 22 for _ in range(4)]
    scene.BindBuffer("ARRAY_BUFFER", 1)
    scene.BufferData("ARRAY_BUFFER", 16, b"".join(each.to_bytes(4, "little") for each in words), "STATIC_DRAW")
    scene.VertexAttribPointer(1, 3, "UNSIGNED_INT_10F_11F_11F_REV", False, 0, 0)
    scene.EnableVertexAttribArray(1)
    scene.new_framebuffer(COLOR_ATTACHMENT0="RGBA32F")
    scene.DrawArrays("TRIANGLE_STRIP", 0, 4)
    scene.read()


def stencil_export(scene, count):
    """Its statistics are read too."""
    formats = {"COLOR_ATTACHMENT0": "RGBA8", "DEPTH_STENCIL_ATTACHMENT": "DEPTH24_STENCIL8"}
    scene.new_framebuffer(count, **formats)
    scene.use_program(430, vertex=VERTEX, fragment="""#extension GL_ARB_shader_stencil_export : require
        in vec4 shade; out vec4 color; void main() { color = shade; gl_FragStencilRefARB = int(shade.r * 300); }""")
    scene.Clear("DEPTH_BUFFER_BIT")
    scene.Enable("DEPTH_TEST")
    scene.Enable("STENCIL_TEST")
    scene.StencilFunc("GEQUAL", 0, 0xff)
    scene.StencilOp("DECR", "INVERT", "REPLACE")
    scene.primitives()
    targets = ("FRAGMENT_SHADER_INVOCATIONS", "VERTEX_SHADER_INVOCATIONS", "CLIPPING_OUTPUT_PRIMITIVES")
    for query, target in enumerate(targets, 1):
        scene.BeginQuery(target, query)
    scene.primitives("TRIANGLE_STRIP")
    for query, target in enumerate(targets, 1):
        scene.EndQuery(target)
        scene.GetQueryObjectuiv(query, "QUERY_RESULT", "@4")
    scene.resolve(**formats)


FAMILIES = {tessellation: range(9), samples: range(16), viewports: range(3), advanced_blending: ADVANCED_EQUATIONS,
            compute: range(len(FUNCTIONS)), clamped_offsets: range(2), mirror_once: range(3), stencil_export: (0, 4, 8)}
