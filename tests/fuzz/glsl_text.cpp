// Any text, as GLSL of every stage: the compiler gives a program or an error, and never crashes or hangs.
#include <cstdlib>

#include "choices.h"
#include "glsl/harness.h"

namespace tessera::fuzz {
namespace {

// A line that starts with // and a stage's name begins that stage's text.
constexpr std::string_view kSamples[] = {
    R"(#version 120
#define BLEND(a,b) mix(a,b,0.5)
#if defined(BLEND) && __VERSION__ > 110
struct Light { vec3 direction; float gain[2]; bool on; };
#endif
uniform Light lights[2]; uniform mat3x2 warp = mat3x2(1); attribute mat2 pair; varying vec4 tint[];
float shade(const Light light, inout int i) { if (!light.on) return 0.0; return light.gain[i++] * dot(gl_Normal, light.direction); }
void main() { for (int i = 0; i < 2; ++i) tint[1][i] += shade(lights[i], i);
  gl_TexCoord[2].st = BLEND(warp * gl_Vertex.xyz, pair[1]); gl_Position = ftransform(); }
//fragment
#version 120
uniform sampler2D maps[2]; varying vec4 tint[2]; const float weights[] = float[](1, 2, 3, 4, 5);
void main() { int i = int(tint[1].x); while (i > 0) { if (--i == 3) discard; }
  gl_FragData[0] = i > 1 ? texture2DProj(maps[i], gl_TexCoord[2], weights[i]) : gl_Fog.color; })",
    R"(#version 330
#extension GL_ARB_shading_language_420pack : enable
layout(location = 1) in uvec2 id; layout(std140, row_major, binding = 2) uniform Bones { mat4 bones[4]; } sets[2];
out Data { flat uint kind; vec2 uv[]; } data;
void main() { vec2 corners[] = {{0, 1}, {2, 3}}; data.kind = id.x << 3 | ~id.y % 5u; data.uv[1] = corners[gl_VertexID];
  gl_ClipDistance[1] = corners.length(); gl_Position = inverse(sets[1].bones[id.x])[gl_InstanceID]; }
//geometry
#version 330
layout(lines) in; layout(line_strip, max_vertices = 4) out; in Data { flat uint kind; vec2 uv[2]; } data[]; noperspective out vec3 uv;
void main() { for (int i = 0; i < gl_in.length(); i++) { switch (data[i].kind) { case 1u: continue; case 2u: gl_Layer = i; default: break; }
  uv = vec3(data[i].uv[1], gl_in[i].gl_ClipDistance[1]); gl_Position = gl_in[i].gl_Position; EmitVertex(); } EndPrimitive(); }
//fragment
#version 330
layout(origin_upper_left) in vec4 gl_FragCoord; noperspective in vec3 uv; uniform sampler2DShadow depth; uniform isamplerBuffer list; out vec4 color;
void main() { do { color += textureOffset(depth, uv, ivec2(1, -1)); } while (modf(color.x, color.y) < texelFetch(list, gl_PrimitiveID).r); })",
    R"(#version 300 es
struct Pair { mediump vec2 a; float b; }; invariant out Pair pair; in vec4 position;
void main() { pair = Pair(unpackHalf2x16(uint(position.w)), (1.0, 2.0)); gl_Position = position; }
//fragment
#version 300 es
precision highp float; struct Pair { mediump vec2 a; float b; }; in Pair pair; uniform lowp sampler3D volume; layout(location = 0) out vec4 colors[2];
void main() { colors[1] = textureGrad(volume, pair.a.xyx, dFdx(vec3(pair.b)), vec3(0)); gl_FragDepth = float(pair == pair ^^ gl_FrontFacing); })",
    R"(#version 430
layout(location = 0) in dvec3 far; layout(location = 2) out Data { vec2 uv[2][2]; } data; subroutine float Ease(float t);
layout(index = 3) subroutine(Ease) float square(float t) { precise float s = fma(t, t, 0); return s; } subroutine uniform Ease ease[2];
void main() { int e; data.uv[1][gl_VertexID] = vec2(frexp(far.z * 2.5lf, e), ease[e](findMSB(e))); gl_Position = vec4(far, 1); }
//control
#version 430
layout(vertices = 4) out; layout(location = 2) in Data { vec2 uv[2][2]; } data[]; out vec2 uv[]; patch out float weights[3];
void main() { uv[gl_InvocationID] = data[gl_InvocationID].uv[1][0]; gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position;
  barrier(); weights[gl_InvocationID] = uv[3].x; gl_TessLevelOuter[gl_InvocationID] = gl_PatchVerticesIn; }
//evaluation
#version 430
layout(quads, fractional_odd_spacing, cw) in; in vec2 uv[]; patch in float weights[3]; out vec2 place;
void main() { place = uv[gl_PrimitiveID] * weights[1]; gl_Position = gl_in[2].gl_Position * gl_TessCoord.x; }
//geometry
#version 430
layout(triangles, invocations = 2) in; layout(points, max_vertices = 2) out; in vec2 place[]; out vec2 at; layout(stream = 1) out int id;
void main() { at = place[gl_InvocationID]; gl_ViewportIndex = 1; EmitStreamVertex(0); id = 1; EmitStreamVertex(1); }
//fragment
#version 430
#extension GL_EXT_shader_framebuffer_fetch : enable
layout(early_fragment_tests) in; layout(depth_less) out float gl_FragDepth; sample in vec2 at; uniform samplerCubeArray skies[2]; inout vec4 color;
void main() { color += textureGather(skies[gl_SampleID], interpolateAtOffset(at, gl_SamplePosition).xyxy, 2); gl_SampleMask[0] = gl_SampleMaskIn[0]; })",
    R"(#version 430
layout(local_size_x = 8, local_size_y = 2) in; struct Item { dmat2x3 m; uint keys[300]; bool on; }; shared uvec4 sums[gl_WorkGroupSize.x][2];
layout(std430, row_major, binding = 1) restrict buffer List { readonly int first; Item items[]; } lists[2];
layout(binding = 0, offset = 8) uniform atomic_uint counts[2]; layout(r32ui) coherent uniform uimage2DArray marks[2];
uint next(atomic_uint counter) { return atomicCounterIncrement(counter); }
void main() { uint i = gl_LocalInvocationIndex; Item item = lists[i & 1u].items[lists[0].items.length() - 1];
  atomicMax(sums[i][0][i], item.keys[next(counts[i])]); memoryBarrierShared(); barrier(); lists[1].items[gl_NumWorkGroups.x] = item;
  imageAtomicCompSwap(marks[i], ivec3(gl_GlobalInvocationID) % imageSize(marks[0]), 0u, sums[0][1].x); })",
    R"(#version 460
#extension GL_ARB_shading_language_include : require
#include <light>
layout(location = kFirst, component = 2) in vec2 st; layout(xfb_buffer = 1, xfb_stride = 64) out;
layout(xfb_offset = 8, location = 4) out Data { Light light; layout(xfb_offset = 48) float gain[2]; } data[2];
layout(xfb_buffer = 0) out gl_PerVertex { layout(xfb_offset = 16) vec4 gl_Position; float gl_CullDistance[2]; };
layout(location = 0) out Pair { vec2 a; layout(location = 0, component = 3) float b; };
layout(std140, align = 32) uniform Lights { layout(offset = 16 * kFirst) Light lights[2]; layout(align = 4) int count; };
void main() { data[1].light = lights[gl_DrawID]; a = st; gl_CullDistance[count] = gl_BaseVertex; }
//fragment
#version 460
#extension GL_ARB_shader_stencil_export : require
#extension GL_EXT_texture_shadow_lod : require
layout(location = 0) in Pair { vec2 a; layout(location = 0, component = 3) float b; };; layout(binding = 0) uniform atomic_uint hits;
uniform samplerCubeArrayShadow depths; uniform sampler2DMS many; layout(location = 0, component = 1) out vec3 color;
void main() { color = vec3(fwidthCoarse(a), textureLod(depths, a.xyxy, b, 1));
  if (anyInvocation(gl_HelperInvocation)) gl_FragStencilRefARB = int(atomicCounterCompSwap(hits, 1, textureSamples(many))); })",
};

constexpr glsl::Options kDesktop = {.maxVersion = 460, .lint = true}, kEs = {.api = glsl::Api::Es, .maxVersion = 320};

void check(const std::vector<glsl::Source>& sources, const glsl::Options& options) {
    static const glsl::Includes kIncludes = {
        {{"/lib/light",
          "#ifndef LIGHT\n#define LIGHT\n#include \"../first\"\nstruct Light { float f; dvec2 d; };\n#endif"},
         {"/first", "#include <light>\n#line 7 __FILE__\nconst int kFirst = 2;"}},
        {"/lib"}};
    const glsl::Built built = glsl::build(sources, {}, options, kIncludes);
    if (built.program.has_value() ==
        (built.log.starts_with("error: ") || built.log.find("\nerror: ") != std::string::npos ||
         built.log.find("): error: ") != std::string::npos)) {
        std::abort();
    }
}

void compileEveryWay(std::string text) {
    std::vector<glsl::Source> sources;
    for (const auto& [mark, stage] : {std::pair{"\n//fragment", pipeline::Stage::Fragment},
                                      {"\n//geometry", pipeline::Stage::Geometry},
                                      {"\n//evaluation", pipeline::Stage::TessEvaluation},
                                      {"\n//control", pipeline::Stage::TessControl}}) {
        if (const size_t start = text.find(mark); start != std::string::npos) {
            sources.push_back({stage, text.substr(start)});
            text.resize(start);
        }
    }
    if (sources.empty()) {
        check({glsl::fragment(text)}, kDesktop);
        check({{pipeline::Stage::Compute, text}}, {.maxVersion = 460, .trace = true});
        check({{pipeline::Stage::Compute, text}}, kEs);
        check({glsl::geometry(text), glsl::vertex("#version 150\nvoid main() {}")}, kDesktop);
        check({glsl::vertex(text), glsl::fragment("void main() {}")}, kEs);
    }
    sources.push_back(glsl::vertex(text));
    check(sources, kDesktop);
}

}  // namespace
}  // namespace tessera::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    tessera::fuzz::compileEveryWay(tessera::fuzz::programText({data, size}, tessera::fuzz::kSamples));
    return 0;
}
