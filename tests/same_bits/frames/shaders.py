"""Random GLSL: vertex shaders that move their vertices in many ways, and fragment shaders that look up a shadow."""

from .meshes import PER_INSTANCE

VERTEX_INPUTS = f"""#extension GL_ARB_shading_language_420pack : require
    layout(location = {PER_INSTANCE}) in vec4 perInstance;
    layout(std140) uniform Block {{ vec4 shifts[8]; }};
    layout(binding = 1) uniform sampler2D heights;
    uniform mat4 model, camera, toShadow;
    uniform vec4 bend, table[4];
    """
# Each changes `p`, the position in the mesh's own space. `bend` is between -1 and 1.
DEFORMATIONS = [
    "p.z += 0.3 * sin(5 * p.x + 3 * bend.x) * cos(4 * p.y);",
    "p.xy = mat2(cos(p.z + bend.y), sin(p.z + bend.y), -sin(p.z + bend.y), cos(p.z + bend.y)) * p.xy;",
    "p.x = abs(p.x + bend.x) - 0.5;",
    "p.xyz = max(min(p.xyz, 0.7 + bend.xyz / 3), -0.6);",
    "p.xyz /= 1.5 + p.x * bend.z;",
    "p.z += 0.02 / (p.x + bend.x);",
    "p.xyz = normalize(p.xyz + bend.xyz / 2);",
    "p.xyz += gl_Normal * bend.w / 2;",
    "p.z += sqrt(p.x + 0.8 + bend.x) / 2;",
    "p.z += pow(abs(p.y), 2 + bend.x) - exp(-4 * dot(p.xy, p.xy)) + log(p.x + 2) / 4;",
    "p.z += atan(p.y, p.x) / 6 + tan(p.x + bend.y) / 30;",
    "p.xyz += fract(2 * p.yzx + bend.xyz) / 4 - floor(3 * p.zxy) / 9;",
    "p.xyz += mix(bend.xyz, sign(p.xyz) / 3, smoothstep(-0.5, 0.5, p.y)) * step(bend.w, p.x);",
    "p.xyz = reflect(p.xyz, normalize(bend.xyz)) + cross(p.xyz, bend.wzy) / 3;",
    "p *= 1.5 + p.x * bend.x;",
    "p.w += p.y * bend.y;",
    "if (p.x > bend.x) p.z += 0.6; else p.y *= 0.5;",
    "if (bend.y > 0) p.xyz = p.yzx;",
    "if (gl_Color.a > 0.95) p.xyz *= 3;",
    "p.z += isnan(p.x) || isinf(p.y) ? 1.0 : 0.0; p = mix(p, vec4(1), isnan(p));",
    "for (int i = 0; i < 3; ++i) p.xyz += table[i].xyz * sin(p.yzx * i) / 4;",
    "for (float t = p.x; t < 1 && t > -2; t += 0.6) p.z += 0.15;",
    "for (int i = 0; i < int(3 + 3 * bend.z); ++i) { if (p.y > 0.8) break; p.y += 0.2; }",
    "p.z += float(gl_VertexID % 5) / 12 + gl_VertexID * bend.x / 2000;",
    "p.x += float((gl_VertexID >> 2 & 3) - int(3 * p.y)) / 9;",
    "p.xy += gl_InstanceID * bend.zw;",
    "p.xyz = p.xyz * perInstance.w + perInstance.xyz;",
    "p.xyz += table[int(gl_Color.a * 3.99)].xyz / 3;",
    "p.xyz += table[gl_InstanceID & 3].xyz;",
    "p.xyz += shifts[1].xyz + p.yzx * shifts[6].w;",
    "p.xyz += shifts[int(gl_Color.a * 7.99)].xyz / 3;",
    "p.z += textureLod(heights, p.xy + bend.xy, 0).r - 0.5;",
    "p.xyz += texelFetch(heights, ivec2(gl_VertexID & 3, gl_InstanceID & 3), 0).rgb / 3;"]
PROJECTIONS = ["gl_Position = camera * (model * p);"] * 3 + ["gl_Position = gl_ModelViewProjectionMatrix * p;"] * 3 + [
    "gl_Position = gl_ProjectionMatrix * gl_ModelViewMatrix * p;",
    "gl_Position = camera * model * p; gl_Position /= abs(gl_Position.w);",
    "gl_Position = camera * model * p; gl_Position.z = min(gl_Position.z, gl_Position.w);"]
CLIPPINGS = ["gl_ClipVertex = gl_ModelViewMatrix * p;", "gl_ClipDistance[0] = p.x + p.z + 0.5;"]
# What a fragment shader may do besides shading. Most do nothing.
EFFECTS = [""] * 12 + ["if (tint.a < 0.3) discard;", "if (fract(gl_FragCoord.x / 5) < 0.2) discard;",
                       "if (texture(heights, 9 * tint.rg).g < 0.4) discard;",
                       "gl_FragDepth = gl_FragCoord.z - tint.a / 99;"]


def position_code(scene):
    steps = [scene.one_of(DEFORMATIONS) for _ in range(scene.one_of([0, 1, 1, 2, 3]))]
    return " ".join(["vec4 p = gl_Vertex;", *steps, scene.one_of(PROJECTIONS), scene.one_of(CLIPPINGS)])


def lookup_code(scene, shadow_map):
    """The function `lit`, of `c`, a point's place in the map and its depth from the light."""
    kind, compares = shadow_map.sampler, shadow_map.compares
    address = {"2D": "{}", "2DArray": "vec3({}, layer)", "Cube": "vec3((2 * ({}) - 1) * vec2(1.05, -1.05), 1)"}[kind]

    def tap(place, offset=None):
        """With a level of its own where the language allows, so that branches and vertex shaders can use it."""
        place = address.format(place)
        place = f"vec{3 if kind == '2D' else 4}({place}, c.z)" if compares else place
        function, rest = ("texture", "") if compares and kind != "2D" else ("textureLod", ", level")
        if offset and kind != "Cube" and rest:
            function, rest = function + "Offset", f"{rest}, ivec2{offset}"
        call = f"{function}(shadow, {place}{rest})"
        return call if compares else f"near({call}.r, c.z)"

    bodies = [f"return {tap('c.xy')};"] * 2 + [
        f"return ({tap('c.xy', (-8, 7))} + {tap('c.xy', (1, 0))} + {tap('c.xy', (3, -4))}) / 3;",
        f"""float sum = 0; for (int i = 0; i < 9; ++i) sum += {tap('c.xy + vec2(i % 3 - 1, i / 3 - 1) / 170')};
            return sum / 9;""",
        f"float first = {tap('c.xy')}; return (first + {tap('c.xy + first / 9')}) / 2;",
        f"return {tap('c.xy')} > 0.5 ? 1.0 : {tap('c.yx')} / 2;",
        f"float t = 0; while (t < 1 && {tap('c.xy + t / 9')} < 0.5) t += 0.3; return 1 - t;"]
    if kind == "2D":
        bodies += ["return textureProj(shadow, place);" if compares else "return near(texture(shadow, c.xy).r, c.z);"]
    if kind != "Cube" and not compares:
        texel = "ivec2(clamp(c.xy, 0, 0.999) * textureSize(shadow, 0).xy)"
        texel = texel if kind == "2D" else f"ivec3({texel}, layer)"
        bodies += [f"return near(texelFetch(shadow, {texel}, 0).r, c.z);"] * 3
    # Most of the result of `near` is the shadow, and the rest shows the low bits of the depth.
    return f"""uniform sampler{kind}{'Shadow' * compares} shadow; uniform float layer, level;
        float near(float depth, float own) {{ return 0.8 * step(own, depth) + 0.2 * fract(4099 * depth); }}
        float lit(vec4 place) {{ vec3 c = place.xyz / place.w; {scene.one_of(bodies)} }}
        """


def programs(scene, shadow_map):
    """The sources of a program that draws depth, and of one that draws the same positions lit."""
    position, lookup = position_code(scene), lookup_code(scene, shadow_map)
    varyings = f"{scene.one_of(['', '', '', 'flat', 'centroid', 'noperspective'])} {{0}} vec4 tint; {{0}} vec4 place;"
    vertex = VERTEX_INPUTS + varyings.format("out")
    fragment = "#extension GL_ARB_shading_language_420pack : require\nlayout(binding = 1) uniform sampler2D heights;"
    fragment += varyings.format("in")
    effect = scene.one_of(EFFECTS)
    depth = (f"{vertex} void main() {{ {position} tint = gl_Color; }}",
             f"{fragment} void main() {{ {effect} gl_FragColor = vec4(1); }}")
    lighting = """place = toShadow * (model * p); tint = gl_Color;
        tint.rgb *= 0.15 + 0.35 * abs(normalize(mat3(model) * gl_Normal).z);"""
    if scene.chance(0.15):
        return depth, (f"{vertex} {lookup} void main() {{ {position} {lighting} tint.rgb *= 0.2 + lit(place); }}",
                       f"{fragment} void main() {{ {effect} gl_FragColor = tint; }}")
    extra = scene.one_of(["0", "0", "0", "float(gl_PrimitiveID % 7) / 40", "float(gl_FrontFacing) / 9",
                          "fwidth(tint.r)", "fwidth(lit(place)) / 4"])
    return depth, (f"{vertex} void main() {{ {position} {lighting} }}", f"""{fragment} {lookup} void main() {{
        gl_FragColor = vec4(tint.rgb * (0.2 + lit(place)) + {extra}, tint.a); {effect} }}""")
