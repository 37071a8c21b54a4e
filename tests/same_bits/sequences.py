"""Random sequences of commands that pass their results to one another, through every kind of storage."""

from .stream import Scene

SIDE, TEXTURES = 40, range(1, 6)
VERTICES, UNIFORMS, PIXELS = BUFFERS = range(1, 4)
# Small buffers move to a copy when they are written, and large ones wait.
SIZES = [4 * SIDE * SIDE, 300_000]


def area(scene):
    """Often one of a grid, as the views of an atlas are."""
    if scene.chance():
        return [SIDE // 2 * scene.below(2), SIDE // 2 * scene.below(2), SIDE // 2, SIDE // 2]
    return [0, 0, SIDE, SIDE] if scene.chance() else [scene.below(20), scene.below(20), 1 + scene.below(20), 9]


def define_texture(scene, texture):
    scene.BindTexture("TEXTURE_2D", texture)
    scene.TexImage2D("TEXTURE_2D", 0, "RGBA8", SIDE, SIDE, 0, "RGBA", "UNSIGNED_BYTE", 0)
    scene.TexParameteri("TEXTURE_2D", "TEXTURE_MIN_FILTER", "LINEAR")


def define_buffer(scene, buffer=None):
    scene.BindBuffer("COPY_WRITE_BUFFER", buffer or scene.one_of(BUFFERS))
    scene.BufferData("COPY_WRITE_BUFFER", scene.one_of(SIZES), 0, "DYNAMIC_DRAW")


def aim(scene):
    scene.target = scene.one_of(TEXTURES)
    scene.BindFramebuffer("FRAMEBUFFER", scene.target)


def bind_other_texture(scene):
    scene.BindTexture("TEXTURE_2D", scene.one_of([texture for texture in TEXTURES if texture != scene.target]))


def scissor(scene):
    scene.maybe_enable("SCISSOR_TEST")
    scene.Scissor(*area(scene))


def clear(scene):
    scene.ColorMask(*(scene.chance(0.95) for _ in range(4)))
    scene.ClearColor(*scene.reals(4))
    scene.Clear("COLOR_BUFFER_BIT")


def draw(scene):
    bind_other_texture(scene)
    scene.maybe_enable("BLEND")
    scene.BindBufferRange("UNIFORM_BUFFER", 0, scene.one_of([UNIFORMS] * 3 + [PIXELS]), 256 * scene.below(2), 16)
    scene.DrawArrays("TRIANGLES", 3 * scene.below(8), 9)


def capture(scene):
    scene.BindBufferRange("TRANSFORM_FEEDBACK_BUFFER", 0, UNIFORMS, 256 * scene.below(2), 96)
    scene.BindBufferRange("UNIFORM_BUFFER", 0, PIXELS, 0, 16)
    bind_other_texture(scene)
    scene.BeginTransformFeedback("TRIANGLES")
    scene.DrawArrays("TRIANGLES", 0, 6)
    scene.EndTransformFeedback()


def count(scene):
    scene.BeginQuery("SAMPLES_PASSED", 1 + scene.below(2))
    draw(scene)
    scene.EndQuery("SAMPLES_PASSED")


def write_buffer(scene):
    scene.BindBuffer("COPY_WRITE_BUFFER", scene.one_of([VERTICES, VERTICES, UNIFORMS]))
    scene.BufferSubData("COPY_WRITE_BUFFER", scene.one_of([0, 256, scene.below(120)]), 37, scene.noise(37))


def copy_buffer(scene):
    scene.BindBuffer("COPY_READ_BUFFER", PIXELS)
    scene.BindBuffer("COPY_WRITE_BUFFER", scene.one_of([VERTICES, UNIFORMS]))
    scene.CopyBufferSubData("COPY_READ_BUFFER", "COPY_WRITE_BUFFER", 4 * scene.below(999), 0, 300)


def upload(scene):
    from_buffer, box = scene.chance(0.3), area(scene)
    scene.BindTexture("TEXTURE_2D", scene.one_of(TEXTURES))
    scene.BindBuffer("PIXEL_UNPACK_BUFFER", PIXELS * from_buffer)
    texels = 0 if from_buffer else scene.noise(4) * (box[2] * box[3])
    scene.TexSubImage2D("TEXTURE_2D", 0, *box, "RGBA", "UNSIGNED_BYTE", texels)
    scene.BindBuffer("PIXEL_UNPACK_BUFFER", 0)


def copy_texture(scene):
    bind_other_texture(scene)
    box = area(scene)
    scene.CopyTexSubImage2D("TEXTURE_2D", 0, *box[:2], 0, 0, *box[2:])


def read_into_buffer(scene):
    scene.BindBuffer("PIXEL_PACK_BUFFER", scene.one_of([PIXELS, PIXELS, VERTICES]))
    scene.ReadPixels(*area(scene), scene.one_of("RGBA BGR"), "UNSIGNED_BYTE", 0)
    scene.BindBuffer("PIXEL_PACK_BUFFER", 0)


def read(scene):
    scene.ReadPixels(0, 0, SIDE, SIDE, "RGBA", "UNSIGNED_BYTE", f"@{4 * SIDE * SIDE}")


def redefine_texture(scene):
    define_texture(scene, scene.one_of(TEXTURES))


def flush(scene):
    scene.one_of([scene.Flush, lambda: scene.FenceSync("SYNC_GPU_COMMANDS_COMPLETE", 0)])()


STEPS = [draw] * 10 + [aim, clear, scissor, write_buffer] * 4 + [upload, read_into_buffer, copy_texture] * 2
STEPS += [capture, count, copy_buffer, read, redefine_texture, define_buffer, flush]


def set_up(scene):
    scene.CreateProgram()
    sources = {"VERTEX": """layout(location = 0) in vec4 bytes; out vec4 place;
                   void main() {
                       place = fract(bytes + sin(gl_VertexID * vec4(2, 3, 5, 7)));
                       gl_Position = vec4(3 * place.xy - 1.5, 0, 1);
                   }""",
               "FRAGMENT": """in vec4 place; uniform sampler2D image; uniform Block { uvec4 words; }; out vec4 color;
                   void main() { color = fract(texture(image, place.zw) + place + vec4(words % 251u) / 251); }"""}
    for shader, (stage, source) in enumerate(sources.items(), 2):
        scene.CreateShader(f"{stage}_SHADER")
        scene.ShaderSource(shader, 1, b"#version 330\n" + source.encode(), 0)
        scene.CompileShader(shader)
        scene.AttachShader(1, shader)
    scene.TransformFeedbackVaryings(1, 1, b"place", "INTERLEAVED_ATTRIBS")
    scene.LinkProgram(1)
    scene.UseProgram(1)
    scene.BlendFunc("SRC_ALPHA", "ONE_MINUS_SRC_ALPHA")
    scene.Viewport(0, 0, SIDE, SIDE)
    for buffer in BUFFERS:
        define_buffer(scene, buffer)
    scene.BindBuffer("ARRAY_BUFFER", VERTICES)
    scene.VertexAttribPointer(0, 4, "UNSIGNED_BYTE", True, 0, 0)
    scene.EnableVertexAttribArray(0)
    for texture in TEXTURES:
        define_texture(scene, texture)
        scene.GenFramebuffers(1, bytes(4))
        scene.BindFramebuffer("FRAMEBUFFER", texture)
        scene.FramebufferTexture2D("FRAMEBUFFER", "COLOR_ATTACHMENT0", "TEXTURE_2D", texture, 0)
    aim(scene)
    for query in (1, 2):
        scene.BeginQuery("SAMPLES_PASSED", query)
        scene.EndQuery("SAMPLES_PASSED")


def sequence(number, finishes):
    scene = Scene(f"sequence-{number}")
    set_up(scene)
    for _ in range(120):
        scene.one_of(STEPS)(scene)
        if finishes:
            scene.Finish()
    for texture in TEXTURES:
        scene.BindFramebuffer("FRAMEBUFFER", texture)
        read(scene)
    for buffer in BUFFERS:
        scene.BindBuffer("COPY_READ_BUFFER", buffer)
        scene.GetBufferSubData("COPY_READ_BUFFER", 0, min(SIZES), f"@{min(SIZES)}")
    for query in (1, 2):
        scene.GetQueryObjectuiv(query, "QUERY_RESULT", "@4")
    return scene.name, "\n".join(scene.lines) + "\n"


def sequences(total, finishes):
    return dict(sequence(number, finishes) for number in range(total))
