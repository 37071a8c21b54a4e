"""The seeded random scenes. Each takes its seed from its name, so adding one changes no other."""

from . import stages
from .stream import HEIGHT, WIDTH, Scene, floats

COMPARISONS = "LESS LEQUAL GREATER GEQUAL NOTEQUAL ALWAYS"
FILTERS = "NEAREST LINEAR " + " ".join(f"{a}_MIPMAP_{b}" for a in ("NEAREST", "LINEAR") for b in ("NEAREST", "LINEAR"))
WRAPS = "REPEAT MIRRORED_REPEAT CLAMP_TO_EDGE CLAMP_TO_BORDER CLAMP"
EQUATIONS = "FUNC_ADD FUNC_ADD FUNC_SUBTRACT FUNC_REVERSE_SUBTRACT MIN MAX"
FACTORS = ["ZERO", "ONE", "SRC_ALPHA_SATURATE"] + [
    f"{inverse}{source}_{part}" for inverse in ("", "ONE_MINUS_") for source in ("SRC", "DST", "CONSTANT", "SRC1")
    for part in ("COLOR", "ALPHA")]
MODES = "POINTS LINES LINE_STRIP LINE_LOOP TRIANGLES TRIANGLE_STRIP TRIANGLE_FAN QUADS QUAD_STRIP POLYGON"

COLOR_FORMATS = [f"{channels}{size}" for channels in ("R", "RG", "RGB", "RGBA")
                 for size in "8 16 8_SNORM 16_SNORM 16F 32F 8UI 16UI 32UI 8I 16I 32I".split()]
COLOR_FORMATS += [f"{channels}{size}" for channels in ("ALPHA", "LUMINANCE", "INTENSITY")
                  for size in "8 16 8_SNORM 16_SNORM".split()]
COLOR_FORMATS += [f"{channels}{size}" for channels in ("ALPHA", "LUMINANCE", "LUMINANCE_ALPHA", "INTENSITY")
                  for size in "16F_ARB 32F_ARB 8UI_EXT 16UI_EXT 32UI_EXT 8I_EXT 16I_EXT 32I_EXT".split()]
COLOR_FORMATS += """LUMINANCE8_ALPHA8 LUMINANCE16_ALPHA16 LUMINANCE8_ALPHA8_SNORM LUMINANCE16_ALPHA16_SNORM SLUMINANCE8
    SLUMINANCE8_ALPHA8 SRGB8 SRGB8_ALPHA8 RGB565 RGBA4 RGB5_A1 RGB10_A2 RGB10_A2UI R11F_G11F_B10F RGB9_E5 R3_G3_B2
    RGB10""".split()
DEPTH_FORMATS = "DEPTH_COMPONENT16 DEPTH_COMPONENT24 DEPTH_COMPONENT32F DEPTH24_STENCIL8 DEPTH32F_STENCIL8".split()
BLOCK_SIZES = dict.fromkeys("""
    RGB_S3TC_DXT1_EXT RGBA_S3TC_DXT1_EXT SRGB_S3TC_DXT1_EXT SRGB_ALPHA_S3TC_DXT1_EXT RED_RGTC1
    SIGNED_RED_RGTC1 RGB8_ETC2 SRGB8_ETC2 RGB8_PUNCHTHROUGH_ALPHA1_ETC2 SRGB8_PUNCHTHROUGH_ALPHA1_ETC2
    R11_EAC SIGNED_R11_EAC""".split(), 8)
BLOCK_SIZES |= dict.fromkeys("""
    RGBA_S3TC_DXT3_EXT RGBA_S3TC_DXT5_EXT SRGB_ALPHA_S3TC_DXT3_EXT SRGB_ALPHA_S3TC_DXT5_EXT RG_RGTC2
    SIGNED_RG_RGTC2 RGBA8_ETC2_EAC SRGB8_ALPHA8_ETC2_EAC RG11_EAC SIGNED_RG11_EAC""".split(), 16)

# Of vec4 x and y, which cover a wide range. Many arguments lie outside their function's domain.
FUNCTIONS = """
    sin(x); cos(x); tan(x); sin(x * 1e5) + cos(x * 1e9); asin(x); acos(x); atan(x); atan(y, x); sinh(x);
    cosh(x); tanh(x); asinh(x); acosh(x); atanh(x); exp(x * 9); exp2(x * 30); log(x); log2(x); pow(x, y);
    pow(x, vec4(5)); sqrt(x); inversesqrt(x); x / y; mod(x, y); x * y + x.yzwx;
    round(x * 8) + roundEven(y * 8); fract(x) - trunc(y); normalize(x); smoothstep(x, y, x.yzwx);
    refract(normalize(x), normalize(y), x.w); inverse(mat4(x, y, x.wzxy, y.yxwz)) * x;
    dFdx(x * y) + fwidth(y); min(sqrt(x), sqrt(y)); max(sqrt(x), sqrt(y)); clamp(sqrt(x), y, y + 1);
    vec4(ivec4(exp2(x * 9) * y)); vec4(uvec4(exp2(x * 9) * y)); vec4(ivec4(sqrt(x)));
    vec4(ivec4(x * 1e6) / ivec4(y) + ivec4(x * 1e6) % ivec4(y)); vec4(ivec4(x * 1e6) << ivec4(y * 20));
    vec4(unpackHalf2x16(packHalf2x16(exp2(x.xy * 5))), unpackSnorm2x16(packSnorm2x16(y.xy)));
    vec4(sqrt(-1.0), exp2(0.3) + sin(7e4), int(3e10), pow(1.7, 2.3)) + step(x, y)""".split(";")


def sampled(scene, body, sampler="sampler2D", output="vec4"):
    scene.use_program(fragment=f"""uniform {sampler} image; out {output} color;
        void main() {{ vec4 place = gl_TexCoord[0]; color = {output}({body}); }}""")


def random_sampling(scene, target="TEXTURE_2D", filters=FILTERS):
    scene.TexParameteri(target, "TEXTURE_MIN_FILTER", scene.one_of(filters))
    scene.TexParameteri(target, "TEXTURE_MAG_FILTER", scene.one_of(filters.split()[:2]))
    for axis in "STR":
        scene.TexParameteri(target, f"TEXTURE_WRAP_{axis}", scene.one_of(WRAPS))
    scene.TexParameterfv(target, "TEXTURE_BORDER_COLOR", floats(*scene.reals(4)))


def random_texture(scene, internal_format="RGBA8"):
    width, height = scene.one_of([(16, 16), (13, 7), (32, 4)])
    scene.TexImage2D("TEXTURE_2D", 0, internal_format, width, height, 0, "RGBA", "UNSIGNED_BYTE",
                     scene.noise(4 * width * height))
    scene.GenerateMipmap("TEXTURE_2D")
    random_sampling(scene)


def random_blending(scene, factors=tuple(factor for factor in FACTORS if "SRC1" not in factor)):
    scene.Enable("BLEND")
    scene.BlendColor(*scene.reals(4))
    scene.BlendEquationSeparate(scene.one_of(EQUATIONS), scene.one_of(EQUATIONS))
    scene.BlendFuncSeparate(*(scene.one_of(factors) for _ in range(4)))


def color_format(scene, name):
    """Uploaded, mipmapped, sampled, drawn to, blended and read."""
    kind = "u" if "UI" in name else "i" if name.endswith(("I", "I_EXT")) else ""
    if kind:
        scene.TexImage2D("TEXTURE_2D", 0, name, 13, 7, 0, "RGBA_INTEGER", scene.one_of("INT SHORT"), scene.noise(1456))
        random_sampling(scene, filters="NEAREST")
    else:
        texels = floats(*scene.reals(4 * 13 * 7, -0.4, 1.2))
        scene.TexImage2D("TEXTURE_2D", 0, name, 13, 7, 0, "RGBA", "FLOAT", texels)
        scene.GenerateMipmap("TEXTURE_2D")
        random_sampling(scene)
    sampled(scene, "texture(image, place.xy)", f"{kind}sampler2D", f"{kind}vec4")
    scene.Enable("FRAMEBUFFER_SRGB")
    for target in ({"u": "RGBA32UI", "i": "RGBA32I", "": "RGBA32F"}[kind], name):
        scene.new_framebuffer(COLOR_ATTACHMENT0=target)
        scene.primitives(vertices=9)
        if target == name and not kind:
            random_blending(scene)
            scene.primitives(vertices=6)
        scene.read(*({"u": ("RGBA_INTEGER", "UNSIGNED_INT"), "i": ("RGBA_INTEGER", "INT"), "": ()}[kind]))


def compressed_format(scene, name):
    size = 6 * BLOCK_SIZES[name]
    scene.CompressedTexImage2D("TEXTURE_2D", 0, f"COMPRESSED_{name}", 12, 8, 0, size, scene.noise(size))
    random_sampling(scene, filters="NEAREST LINEAR")
    sampled(scene, "texture(image, place.xy)")
    scene.new_framebuffer(COLOR_ATTACHMENT0="RGBA32F")
    scene.primitives()
    scene.read()


def depth_format(scene, name):
    """Drawn to with an offset, then compared with."""
    scene.new_framebuffer(COLOR_ATTACHMENT0="RGBA8")
    scene.BindTexture("TEXTURE_2D", 1)
    scene.TexStorage2D("TEXTURE_2D", 1, name, WIDTH, HEIGHT)
    scene.FramebufferTexture2D("FRAMEBUFFER", "DEPTH_ATTACHMENT", "TEXTURE_2D", 1, 0)
    scene.Clear("DEPTH_BUFFER_BIT")
    scene.maybe_enable("DEPTH_TEST POLYGON_OFFSET_FILL", 1)
    scene.PolygonOffset(scene.real(-2, 2), scene.real(-9, 9))
    scene.primitives(vertices=30)
    scene.read("DEPTH_COMPONENT", "FLOAT", 4)
    scene.new_framebuffer(COLOR_ATTACHMENT0="RGBA32F")
    random_sampling(scene, filters="LINEAR")
    scene.TexParameteri("TEXTURE_2D", "TEXTURE_COMPARE_MODE", "COMPARE_REF_TO_TEXTURE")
    sampled(scene, "texture(image, place.xyz / 2)", "sampler2DShadow")
    scene.primitives()
    scene.read()


def filtering(scene, number):
    target, sampler, address, offset = [
        ("TEXTURE_2D", "2D", "xy", "ivec2(3, -2)"), ("TEXTURE_CUBE_MAP", "Cube", "xyz", ""),
        ("TEXTURE_3D", "3D", "xyz", "ivec3(1)"), ("TEXTURE_2D_ARRAY", "2DArray", "xyz", "ivec2(-1)"),
        ("TEXTURE_1D", "1D", "x", "2"), ("TEXTURE_2D", "2D", "xy", "ivec2(1)")][number % 6]
    name = scene.one_of("RGBA8 RGBA8 RGB8 SRGB8_ALPHA8 RGBA16F")
    side = scene.one_of([8, 11, 16])
    size = {"1D": [side], "3D": [side, 5, 4], "2DArray": [side, 5, 3]}.get(sampler, [side, side])
    faces = [f"{target}_{sign}_{axis}" for sign in ("POSITIVE", "NEGATIVE") for axis in "XYZ"]
    for face in faces if sampler == "Cube" else [target]:
        getattr(scene, f"TexImage{len(size)}D")(face, 0, name, *size, 0, "RGBA", "UNSIGNED_BYTE", scene.noise(1280))
    scene.GenerateMipmap(target)
    random_sampling(scene, target)
    scene.TexParameteri(target, "TEXTURE_MIN_FILTER", FILTERS.split()[number // 6 % 6])
    scene.TexParameterf(target, "TEXTURE_MAX_ANISOTROPY", scene.one_of([1, 1, 3.5, 16]))
    scene.TexParameterf(target, "TEXTURE_LOD_BIAS", scene.real(-1, 2))
    scene.maybe_enable("TEXTURE_CUBE_MAP_SEAMLESS")
    place = f"image, place.{address}"
    slope = "xy" if sampler == "2DArray" else address
    lookups = [f"texture({place})", f"texture({place}, gl_Color.a)", f"textureLod({place}, 3 * gl_Color.a)",
               f"textureGrad({place}, gl_Color.{slope} / 2, place.{slope} / 9)"]
    sampled(scene, scene.one_of(lookups + [f"textureOffset({place}, {offset})"] * bool(offset)), f"sampler{sampler}")
    scene.new_framebuffer(COLOR_ATTACHMENT0=scene.one_of("RGBA8 RGBA32F"))
    scene.primitives()
    scene.read()


def blending(scene, number):
    scene.new_framebuffer(COLOR_ATTACHMENT0=["RGBA8", "RGBA8", "SRGB8_ALPHA8", "RGBA16F", "RGB10_A2"][number % 5])
    scene.Enable("FRAMEBUFFER_SRGB")
    scene.use_program(fragment="""layout(location = 0, index = 0) out vec4 first;
        layout(location = 0, index = 1) out vec4 second;
        void main() { first = gl_Color; second = fract(gl_TexCoord[0]); }""")
    scene.ClearColor(*scene.reals(4))
    scene.Clear("COLOR_BUFFER_BIT")
    for _ in range(4):
        random_blending(scene, FACTORS)
        scene.maybe_enable("COLOR_LOGIC_OP", 0.1)
        scene.LogicOp(0x1500 + scene.below(16))
        scene.ColorMask(*(scene.chance(0.9) for _ in range(4)))
        scene.primitives(vertices=9)
        scene.read()


def random_raster_state(scene):
    scene.maybe_enable("DEPTH_TEST", 0.8)
    scene.maybe_enable("""STENCIL_TEST CULL_FACE DEPTH_CLAMP SCISSOR_TEST ALPHA_TEST LINE_STIPPLE POLYGON_STIPPLE
        LINE_SMOOTH POINT_SMOOTH POLYGON_OFFSET_FILL POLYGON_OFFSET_LINE SAMPLE_ALPHA_TO_COVERAGE SAMPLE_COVERAGE
        CLIP_PLANE0 BLEND""", 0.2)
    scene.BlendFunc("SRC_ALPHA", "ONE_MINUS_SRC_ALPHA")
    scene.DepthFunc(scene.one_of("LESS LEQUAL " + COMPARISONS))
    scene.AlphaFunc("GREATER", scene.real(0, 0.5))
    scene.StencilFunc(scene.one_of(COMPARISONS), scene.below(3), 255)
    scene.StencilOp(*(scene.one_of("KEEP ZERO REPLACE INCR DECR INVERT INCR_WRAP DECR_WRAP") for _ in range(3)))
    scene.Scissor(scene.below(20), scene.below(20), 50, 50)
    scene.LineStipple(1 + scene.below(3), scene.below(65536))
    scene.PolygonStipple(scene.noise(128))
    scene.PolygonOffset(scene.real(-2, 2), scene.real(-9, 9))
    scene.SampleCoverage(scene.real(0.3, 0.8), scene.chance())
    scene.LineWidth(scene.real(0.6, 5))
    scene.PointSize(scene.real(0.6, 9))
    scene.PolygonMode(scene.one_of("FRONT BACK"), scene.one_of("FILL FILL LINE POINT"))
    scene.ShadeModel(scene.one_of("SMOOTH SMOOTH FLAT"))


def rasterising(scene, number):
    """Every primitive, under random tests, and with four samples in the later scenes."""
    formats = {"COLOR_ATTACHMENT0": scene.one_of("RGBA8 RGBA8 RGBA16F"),
               "DEPTH_STENCIL_ATTACHMENT": scene.one_of(DEPTH_FORMATS[3:])}
    scene.new_framebuffer(4 * (number >= 20), **formats)
    scene.Clear("DEPTH_BUFFER_BIT")
    scene.GenQueries(1, bytes(4))
    scene.BeginQuery("SAMPLES_PASSED", 1)
    for mode in (MODES.split()[number % 10], "TRIANGLES", scene.one_of(MODES)):
        random_raster_state(scene)
        scene.primitives(mode, 24, scene.one_of([1.1, 1.3, 1.3, 300]))
    scene.EndQuery("SAMPLES_PASSED")
    scene.GetQueryObjectuiv(1, "QUERY_RESULT", "@4")
    scene.resolve(**formats)


def mixed_program(scene):
    """Thousands of overlapping primitives from one draw, some of them huge, with a random choice of shader features."""
    qualifiers = [scene.one_of(["", "", "centroid", "centroid", "flat", "noperspective", "noperspective centroid"])
                  for _ in range(2)]
    inputs = "".join(f"{qualifier} {{0}} vec4 {name};" for qualifier, name in zip(qualifiers, "ab"))
    statements = [statement for statement in """
        color = texture(image, 3 * a.xy + b.zw) * color;
        color += fwidth(b) * 4;
        if (fract(7 * a.x) < 0.3) discard;
        for (int i = 0; i < int(clamp(4 * b.x, 0, 4)); ++i) color = color.yzwx * 0.9;
        if (b.y > 0.5) color = dFdx(a).wzyx + textureLod(image, b.xy, 1);
        gl_FragDepth = gl_FragCoord.z * (0.9 + 0.1 * a.y);
        color.b = gl_FrontFacing ? fract(0.01 * gl_PrimitiveID) : gl_FragCoord.w;
        """.split("\n") if scene.chance(0.4)]
    scene.use_program(
        vertex=f"""{inputs.format("out")} void main() {{
            vec4 centre = sin(gl_InstanceID * vec4(1.1, 2.3, 3.7, 4.3) + {scene.below(100)});
            vec4 corner = sin(gl_VertexID * vec4(2, 5, 1, 3) + 9 * centre);
            float size = gl_InstanceID % 97 == 0 ? {scene.one_of("1. 3. 5000.")} : {scene.one_of("0.03 0.1 0.3")};
            gl_Position = vec4(centre.xyz + size * corner.xyz, 1) * (1.5 + corner.w);
            gl_PointSize = 4 + 3 * corner.x;
            a = abs(corner);
            b = abs(centre.zwxy + corner) / 2;
        }}""",
        fragment=f"""{inputs.format("in")} uniform sampler2D image; out vec4 color;
            void main() {{ color = mix(a, b, 0.3); {"".join(statements)} }}""")


def mixed(scene, _):
    """All of the above at once, since the shortcuts of the renderer go wrong where features meet."""
    formats = {"COLOR_ATTACHMENT0": scene.one_of("RGBA8 RGBA8 RGB565 SRGB8_ALPHA8 RGBA16F"),
               "DEPTH_STENCIL_ATTACHMENT": scene.one_of(DEPTH_FORMATS[3:])}
    random_texture(scene)
    scene.new_framebuffer(scene.one_of([0, 4]), **formats)
    scene.Clear("DEPTH_BUFFER_BIT")
    scene.GenQueries(1, bytes(4))
    for _ in range(3):
        random_blending(scene)
        random_raster_state(scene)
        scene.maybe_enable("PROGRAM_POINT_SIZE FRAMEBUFFER_SRGB")
        scene.maybe_enable("MULTISAMPLE", 0.9)
        scene.DepthMask(scene.chance(0.8))
        scene.ColorMask(*(scene.chance(0.95) for _ in range(4)))
        if scene.chance(0.15):
            scene.Clear(scene.one_of("COLOR_BUFFER_BIT DEPTH_BUFFER_BIT STENCIL_BUFFER_BIT"))
        mixed_program(scene)
        counts = scene.chance(0.3)
        if counts:
            scene.BeginQuery("SAMPLES_PASSED", 1)
        scene.DrawArraysInstanced(scene.one_of("TRIANGLES TRIANGLES " + MODES), 0, 4, scene.one_of([30, 300, 1500]))
        if counts:
            scene.EndQuery("SAMPLES_PASSED")
            scene.GetQueryObjectuiv(1, "QUERY_RESULT", "@4")
    scene.resolve(**formats)


def crowd(scene, number):
    """So many small triangles that threads share the geometry, in an order that shows."""
    scene.use_program(vertex="""void main() {
        vec4 centre = sin(gl_InstanceID * vec4(1.1, 2.3, 3.7, 4.3));
        vec4 corner = sin(gl_VertexID * vec4(2, 5, 1, 3) + centre);
        gl_Position = vec4(centre.xy + 0.08 * corner.xy, round(2 * centre.z) / 3, 1);
        gl_FrontColor = abs(centre.zwxy);
    }""")
    scene.Clear("DEPTH_BUFFER_BIT")
    scene.Enable("BLEND" if number % 2 else "DEPTH_TEST")
    scene.BlendFunc("SRC_ALPHA", "ONE_MINUS_SRC_ALPHA")
    scene.DrawArraysInstanced("TRIANGLE_STRIP", 0, 6, 2000)
    scene.read("RGBA", "UNSIGNED_BYTE", 4)


def fixed_function(scene, _):
    scene.new_framebuffer(COLOR_ATTACHMENT0="RGBA32F")
    for matrix in ("TEXTURE", "PROJECTION", "MODELVIEW"):
        scene.MatrixMode(matrix)
        scene.Rotatef(scene.real(-720, 720), *scene.reals(3, -1, 1))
        scene.Scaled(*scene.reals(3, 0.7, 1.3))
    scene.maybe_enable("LIGHTING LIGHT0 LIGHT1", 0.85)
    scene.maybe_enable("FOG NORMALIZE RESCALE_NORMAL COLOR_MATERIAL")
    for light in ("LIGHT0", "LIGHT1"):
        scene.Lightfv(light, "POSITION", floats(*scene.reals(3, -2, 2), scene.below(2)))
        scene.Lightfv(light, "SPOT_DIRECTION", floats(*scene.reals(3, -1, 1)))
        scene.Lightf(light, "SPOT_CUTOFF", scene.one_of([180, scene.real(30, 90)]))
        for name in ("SPOT_EXPONENT", "LINEAR_ATTENUATION", "QUADRATIC_ATTENUATION"):
            scene.Lightf(light, name, scene.real())
        for name in ("AMBIENT", "DIFFUSE", "SPECULAR"):
            scene.Lightfv(light, name, floats(*scene.reals(4)))
            scene.Materialfv(scene.one_of("FRONT BACK"), name, floats(*scene.reals(4)))
    scene.Materialf("FRONT_AND_BACK", "SHININESS", scene.real(0, 40))
    for name in ("TWO_SIDE", "LOCAL_VIEWER"):
        scene.LightModeli(f"LIGHT_MODEL_{name}", scene.chance())
    scene.LightModeli("LIGHT_MODEL_COLOR_CONTROL", scene.one_of("SINGLE_COLOR SEPARATE_SPECULAR_COLOR"))
    scene.Fogi("FOG_MODE", scene.one_of("LINEAR EXP EXP2"))
    scene.Fogf("FOG_END", scene.real(1, 4))
    scene.Fogf("FOG_DENSITY", scene.real())
    for unit in (0, 1):
        scene.ActiveTexture(f"TEXTURE{unit}")
        scene.BindTexture("TEXTURE_2D", 1 + unit)
        random_texture(scene, scene.one_of("RGBA8 RGB8 LUMINANCE8_ALPHA8 INTENSITY8"))
        scene.maybe_enable("TEXTURE_2D TEXTURE_GEN_S TEXTURE_GEN_T", 0.6)
        for axis in "ST":
            mode = scene.one_of("OBJECT_LINEAR EYE_LINEAR SPHERE_MAP REFLECTION_MAP NORMAL_MAP")
            scene.TexGeni(axis, "TEXTURE_GEN_MODE", mode)
        scene.TexEnvi("TEXTURE_ENV", "TEXTURE_ENV_MODE", scene.one_of("MODULATE DECAL BLEND ADD COMBINE COMBINE"))
        scene.TexEnvi("TEXTURE_ENV", "COMBINE_RGB", scene.one_of("ADD_SIGNED INTERPOLATE SUBTRACT DOT3_RGB"))
        scene.TexEnvfv("TEXTURE_ENV", "TEXTURE_ENV_COLOR", floats(*scene.reals(4)))
    scene.primitives(vertices=30)
    scene.read()


def pixel_path(scene, _):
    """What the GL layer computes itself: transfers, zooms, evaluators and scaled blits."""
    scene.Map2f("MAP2_VERTEX_3", 0, 1, 3, 3, 0, 1, 9, 3, floats(*scene.reals(27, -1, 1)))
    scene.Map2f("MAP2_COLOR_4", 0, 1, 4, 2, 0, 1, 8, 2, floats(*scene.reals(16)))
    scene.maybe_enable("MAP2_VERTEX_3 MAP2_COLOR_4", 1)
    scene.MapGrid2f(7, 0, 1, 7, 0, 1)
    scene.EvalMesh2("FILL", 0, 7, 0, 7)
    for channel in ("RED", "GREEN", "BLUE"):
        scene.PixelTransferf(f"{channel}_SCALE", scene.real(0.5, 1.5))
        scene.PixelTransferf(f"{channel}_BIAS", scene.real(-0.2, 0.2))
    for kind in "BYTE SHORT UNSIGNED_SHORT INT UNSIGNED_INT UNSIGNED_SHORT_4_4_4_4 UNSIGNED_INT_2_10_10_10_REV".split():
        scene.RasterPos2f(*scene.reals(2, -0.9, 0.7))
        scene.PixelZoom(*scene.reals(2, -3, 3))
        scene.DrawPixels(8, 8, "RGBA", kind, scene.noise(1024))
        scene.read("RGBA", kind)
    scene.CopyPixels(5, 5, 20, 20, "COLOR")
    scene.new_framebuffer(COLOR_ATTACHMENT0=scene.one_of("RGBA8 RGBA16F"))
    scene.BindFramebuffer("READ_FRAMEBUFFER", 0)
    scene.BlitFramebuffer(*(scene.below(HEIGHT) for _ in range(4)), 0, 0, WIDTH, HEIGHT, "COLOR_BUFFER_BIT", "LINEAR")
    scene.BindFramebuffer("READ_FRAMEBUFFER", 1)
    scene.read("RGBA", "HALF_FLOAT")


def wild_values(scene, name):
    """Numbers beyond a conversion's range, which x86 and Arm would each treat in a way of their own."""
    wild = [float("nan"), float("inf"), -float("inf"), 3e38, -3e9, 5e9, 70000.0, 1e-40, -0.0, 0.5]
    scene.new_framebuffer(COLOR_ATTACHMENT0=name)
    scene.ClearColor(*wild[:4])
    scene.Clear("COLOR_BUFFER_BIT")
    scene.TexImage2D("TEXTURE_2D", 0, name, 8, 8, 0, "RGBA", "FLOAT", floats(*(scene.one_of(wild) for _ in range(256))))
    scene.GenerateMipmap("TEXTURE_2D")
    random_sampling(scene)
    scene.use_program(fragment="""uniform sampler2D image; uniform vec4 wild; out vec4 color;
        void main() { color = texture(image, gl_TexCoord[0].xy * wild.xy, wild.z) + gl_Color * wild.w; }""")
    for _ in range(40):
        scene.uniform("wild", *(scene.one_of(wild + [1.0] * 10) for _ in range(4)))
        scene.LineWidth(abs(scene.one_of(wild[1:7] + [1.0] * 30)))
        scene.Begin(scene.one_of("TRIANGLES LINE_LOOP POINTS"))
        for _ in range(3):
            scene.Color4f(*scene.reals(4))
            scene.TexCoord2f(*scene.reals(2))
            scene.Vertex4f(*(scene.one_of(wild) if scene.chance(0.1) else value
                             for value in scene.reals(3, -1, 1) + [1]))
        scene.End()
        scene.read("RGBA", "UNSIGNED_BYTE", 4)


def function(scene, number):
    """NaNs become one number, since their payloads are outside the promise."""
    scene.new_framebuffer(COLOR_ATTACHMENT0="RGBA32F")
    scene.use_program(fragment=f"""#extension GL_ARB_shading_language_packing : require
        out vec4 color;
        void main() {{
            vec4 x = gl_TexCoord[0] * vec4(0.5, 1, 3, 2), y = gl_TexCoord[1] * vec4(3, 0.2, 1, -1);
            vec4 result = {FUNCTIONS[number]};
            color = mix(result, vec4(12345), isnan(result));
        }}""")
    scene.primitives()
    scene.read()


def make_scene(family, case):
    scene = Scene(f"{family.__name__}-{case}".lower().replace("_", "-"), 4 * (family is crowd and case >= 2))
    family(scene, case)
    return scene.name, "\n".join(scene.lines) + "\n"


def scenes():
    """Each scene's lines, by its name."""
    families = {
        color_format: COLOR_FORMATS, compressed_format: BLOCK_SIZES, depth_format: DEPTH_FORMATS,
        filtering: range(36), blending: range(15), rasterising: range(40), crowd: range(4), fixed_function: range(20),
        pixel_path: range(4), wild_values: ["RGBA8", "RGBA16", "RGBA8_SNORM", "RGB10_A2", "SRGB8_ALPHA8"],
        function: range(len(FUNCTIONS)), mixed: range(12), **stages.FAMILIES}
    return dict(make_scene(family, case) for family, cases in families.items() for case in cases)


def mixed_scenes(count):
    return dict(make_scene(mixed, case) for case in range(count))
