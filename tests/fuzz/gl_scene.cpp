#include "gl_scene.h"

#include <array>
#include <cstdio>
#include <cstdlib>

#include "gl/value.h"

namespace tessera::fuzz {
namespace {

using namespace gl;

constexpr const char* kStrings[] = {
    R"(#version 300 es
    layout(location = 0) in vec4 position;
    layout(location = 1) in vec4 extra;
    uniform vec4 offsets[4];
    uniform int index;
    uniform Block { vec4 rows[8]; };
    out vec4 seen;
    void main() {
        seen = extra + rows[index];
        gl_Position = position + offsets[index + gl_InstanceID];
        gl_PointSize = seen.x;
    })",
    R"(#version 300 es
    precision highp float;
    uniform sampler2D picture;
    in vec4 seen;
    layout(location = 0) out vec4 color[2];
    void main() {
        color[0] = texture(picture, seen.xy);
        color[1] = texelFetch(picture, ivec2(seen.zw), int(seen.x));
    })",
    R"(#version 150
    layout(triangles) in;
    layout(line_strip, max_vertices = 3) out;
    void main() { for (int i = 0; i < 4; ++i) { gl_Position = gl_in[i].gl_Position; gl_Layer = i; EmitVertex(); } })",
    "void main() { gl_Position = ftransform(); gl_FrontColor = gl_LightSource[1].diffuse; }",
    "!!ARBvp1.0\nEND",
    "!!ARBfp1.0 MOV result.color,1;END",
    "position",
    "extra",
    "offsets[2]",
    "index",
    "Block",
    "picture",
    "seen",
    "color",
    "gl_Position",
    "gl_NextBuffer",
    "gl_SkipComponents2",
    "Store",
    "words[0]",
    "canvas",
    "choose",
    "halved",
    "",
};

// These follow a #version of OpenGL 4.3 or ES 3.2. Every index comes from an input or a uniform, and may be anything.
constexpr const char* kResources = R"(
    precision highp float;
    layout(std430, binding = 0) buffer Store { ivec4 place; uint words[]; };
    layout(binding = 0, r32ui) uniform highp uimage2D canvas;
    layout(binding = 0) uniform highp sampler2D picture;
)";

struct StageText {
    GLenum stage;
    const char* text;
};

constexpr StageText kComputeStage = {GL_COMPUTE_SHADER, R"(
    layout(local_size_x = 5, local_size_y = 3) in;
    layout(binding = 0) uniform atomic_uint counter;
    uniform int index;
    shared uint partial[15];
    void main() {
        partial[gl_LocalInvocationIndex] = words[index + int(gl_GlobalInvocationID.x)] + atomicCounterIncrement(counter);
        barrier();
        atomicAdd(words[place.x], partial[index] + uint(words.length()) + gl_NumWorkGroups.y);
        imageStore(canvas, place.yz + index, uvec4(textureGather(picture, vec2(place.zw))));
    })"};

constexpr StageText kDrawStages[] = {
    {GL_VERTEX_SHADER, R"(
    layout(location = 0) in vec4 position;
    #ifdef GL_ES
    layout(location = 1) in vec4 extra;
    #define choose(value) value
    #else
    layout(location = 1) in dvec4 extra;
    subroutine vec4 Choice(vec4 value);
    subroutine(Choice) vec4 same(vec4 value) { return value; }
    subroutine(Choice) vec4 halved(vec4 value) { return value / 2; }
    subroutine uniform Choice choose;
    out gl_PerVertex { vec4 gl_Position; };
    #endif
    layout(location = 0) out vec4 corner;
    void main() { gl_Position = position; corner = choose(position) + vec4(extra) / 8.0; })"},
    {GL_FRAGMENT_SHADER, R"(
    layout(location = 0) sample in vec4 corner;
    layout(location = 0) out vec4 color;
    #ifdef GL_ES
    layout(blend_support_all_equations) out;
    #endif
    void main() {
        color = corner + float(imageAtomicMax(canvas, ivec2(corner.xy * 9.0), words[gl_SampleID + place.w]));
        gl_SampleMask[0] = place.x;
    })"},
    {GL_TESS_CONTROL_SHADER, R"(
    layout(vertices = 3) out;
    layout(location = 0) in vec4 corner[];
    layout(location = 0) out vec4 point[];
    uniform vec4 offsets[4];
    void main() {
        point[gl_InvocationID] = corner[gl_InvocationID + gl_PatchVerticesIn - 3];
        gl_TessLevelOuter[gl_InvocationID] = offsets[gl_InvocationID].x + 2.0;
        barrier();
        gl_TessLevelInner[0] = point[gl_PrimitiveID].x + 3.0;
    })"},
    {GL_TESS_EVALUATION_SHADER, R"(
    layout(triangles, fractional_even_spacing) in;
    layout(location = 0) in vec4 point[];
    layout(location = 0) out vec4 corner;
    #ifndef GL_ES
    out gl_PerVertex { vec4 gl_Position; };
    #endif
    void main() { gl_Position = corner = mat3x4(point[0], point[1], point[2]) * gl_TessCoord; })"},
};

constexpr StageText kStreamStage = {GL_GEOMETRY_SHADER, R"(
    layout(triangles, invocations = 2) in;
    layout(points, max_vertices = 4) out;
    layout(location = 0) in vec4 point[];
    layout(location = 0) out vec4 corner;
    layout(location = 1, stream = 1) out vec4 seen;
    out gl_PerVertex { vec4 gl_Position; };
    void main() {
        gl_Position = corner = point[gl_InvocationID];
        gl_ViewportIndex = int(corner.x * 20);
        EmitStreamVertex(0);
        seen = point[2];
        EmitStreamVertex(1);
    })"};

constexpr GLuint kObjects = 4;
constexpr GLsizei kTextureSize = 8;
constexpr std::array<GLenum, 4> kTextureTargets = {GL_TEXTURE_2D, GL_TEXTURE_2D_ARRAY, GL_TEXTURE_CUBE_MAP,
                                                   GL_TEXTURE_3D};

void makeBuffers(Context& context) {
    std::array<float, 256> vertices = {};
    std::array<uint8_t, 256> indices = {};
    for (size_t i = 0; i < vertices.size(); ++i) {
        vertices[i] = i % 4 == 3 ? 1 : static_cast<float>(i * i % 13) / 5 - 1.2f;
        indices[i] = static_cast<uint8_t>(i * 7 % 40);
    }
    std::array<GLuint, kObjects> names = {};
    if (!context.isEs1()) {
        GenVertexArrays(context, kObjects, names.data());
        BindVertexArray(context, names[0]);
    }
    GenBuffers(context, kObjects, names.data());
    for (const GLuint name : names) {
        BindBuffer(context, GL_ARRAY_BUFFER, name);
        BufferData(context, GL_ARRAY_BUFFER, sizeof vertices, vertices.data(), GL_STATIC_DRAW);
    }
    BindBuffer(context, GL_ELEMENT_ARRAY_BUFFER, names[0]);
    BufferData(context, GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices.data(), GL_STATIC_DRAW);
    if (context.isEs1()) {
        VertexPointer(context, 4, GL_FLOAT, 0, nullptr);
        return EnableClientState(context, GL_VERTEX_ARRAY);
    }
    for (const GLuint attribute : {0, 1}) {
        VertexAttribPointer(context, attribute, 4, GL_FLOAT, GL_FALSE, 0, nullptr);
        EnableVertexAttribArray(context, attribute);
    }
    BindBufferBase(context, GL_UNIFORM_BUFFER, 0, names[1]);
    BindBufferBase(context, GL_TRANSFORM_FEEDBACK_BUFFER, 0, names[2]);
    BindBufferBase(context, GL_TRANSFORM_FEEDBACK_BUFFER, 1, names[1]);
    BindBufferBase(context, GL_SHADER_STORAGE_BUFFER, 0, names[2]);
    BindBufferBase(context, GL_ATOMIC_COUNTER_BUFFER, 0, names[1]);
}

void makeImages(Context& context) {
    std::array<GLuint, 2 * kObjects> textures = {};
    GenTextures(context, textures.size(), textures.data());
    for (size_t i = 0; i < kTextureTargets.size(); ++i) {
        const GLenum target = kTextureTargets[i];
        BindTexture(context, target, textures[i]);
        if (target == GL_TEXTURE_2D) {
            TexImage2D(context, target, 0, GL_RGBA, kTextureSize, kTextureSize, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
            GenerateMipmap(context, target);
        } else if (target == GL_TEXTURE_CUBE_MAP) {
            TexStorage2D(context, target, 2, GL_RGBA16F, kTextureSize, kTextureSize);
        } else {
            TexStorage3D(context, target, 2, GL_RGBA8, kTextureSize, kTextureSize, kTextureSize);
        }
    }
    BindTexture(context, GL_TEXTURE_2D, textures[kTextureTargets.size()]);
    TexStorage2D(context, GL_TEXTURE_2D, 2, GL_R32UI, kTextureSize, kTextureSize);
    BindImageTexture(context, 0, textures[kTextureTargets.size()], 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);
    BindTexture(context, GL_TEXTURE_2D, textures[0]);

    std::array<GLuint, kObjects> names = {};
    GenRenderbuffers(context, kObjects, names.data());
    BindRenderbuffer(context, GL_RENDERBUFFER, names[0]);
    RenderbufferStorage(context, GL_RENDERBUFFER, GL_DEPTH24_STENCIL8, kTextureSize, kTextureSize);
    GenFramebuffers(context, kObjects, names.data());
    BindFramebuffer(context, GL_FRAMEBUFFER, names[0]);
    FramebufferTexture2D(context, GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, textures[0], 0);
    FramebufferRenderbuffer(context, GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_RENDERBUFFER, 1);
    BindFramebuffer(context, GL_FRAMEBUFFER, 0);
}

void attachShader(Context& context, GLuint program, GLenum stage, std::initializer_list<const char*> strings) {
    const GLuint shader = CreateShader(context, stage);
    ShaderSource(context, shader, static_cast<GLsizei>(strings.size()), strings.begin(), nullptr);
    CompileShader(context, shader);
    AttachShader(context, program, shader);
}

// A scene that does not link would leave most calls nothing to reach.
void link(Context& context, GLuint program, std::initializer_list<const char*> captured) {
    TransformFeedbackVaryings(context, program, static_cast<GLsizei>(captured.size()), captured.begin(),
                              GL_INTERLEAVED_ATTRIBS);
    LinkProgram(context, program);
    GLint linked = GL_FALSE;
    GetProgramiv(context, program, GL_LINK_STATUS, &linked);
    if (linked) return;
    std::array<char, 1024> log = {};
    GetProgramInfoLog(context, program, log.size(), nullptr, log.data());
    std::fprintf(stderr, "the scene's program %u does not link: %s\n", program, log.data());
    std::abort();
}

void build(Context& context, GLuint program, std::span<const StageText> stages,
           std::initializer_list<const char*> captured = {}) {
    const char* version = context.isEs() ? "#version 320 es\n" : "#version 430\n";
    for (const auto& [stage, text] : stages) attachShader(context, program, stage, {version, kResources, text});
    link(context, program, captured);
}

void makePlainProgram(Context& context, GLuint program) {
    attachShader(context, program, GL_VERTEX_SHADER, {kStrings[0]});
    attachShader(context, program, GL_FRAGMENT_SHADER, {kStrings[1]});
    link(context, program, {"seen"});
}

// It has a program for each stage, and the last of them for compute.
void makePipeline(Context& context, std::span<const GLuint> programs) {
    std::array<GLuint, kObjects> pipelines = {};
    GenProgramPipelines(context, kObjects, pipelines.data());
    BindProgramPipeline(context, pipelines[0]);
    const auto add = [&](size_t index, const StageText& stage, GLbitfield bit,
                         std::initializer_list<const char*> captured) {
        ProgramParameteri(context, programs[index], GL_PROGRAM_SEPARABLE, GL_TRUE);
        build(context, programs[index], {&stage, 1}, captured);
        UseProgramStages(context, pipelines[0], bit, programs[index]);
    };
    add(0, kDrawStages[0], GL_VERTEX_SHADER_BIT, {"corner"});
    add(1, kDrawStages[1], GL_FRAGMENT_SHADER_BIT, {});
    if (!context.isEs()) add(2, kStreamStage, GL_GEOMETRY_SHADER_BIT, {"corner", "gl_NextBuffer", "seen"});
    add(3, kComputeStage, GL_COMPUTE_SHADER_BIT, {});
}

// Linking takes longer than most inputs' calls, so only the chosen programs have shaders.
void makePrograms(Context& context, ScenePrograms kind) {
    std::array<GLuint, kObjects> programs = {};
    for (GLuint& program : programs) program = CreateProgram(context);
    switch (kind) {
    case ScenePrograms::Plain:
        makePlainProgram(context, programs[0]);
        if (context.isCompatibility()) return;
        break;
    case ScenePrograms::Compute: build(context, programs[0], {&kComputeStage, 1}); break;
    case ScenePrograms::Tessellation: build(context, programs[0], kDrawStages, {"corner"}); break;
    case ScenePrograms::Pipeline: return makePipeline(context, programs);
    }
    UseProgram(context, programs[0]);
}

}  // namespace

void buildScene(Context& context, ScenePrograms programs) {
    makeBuffers(context);
    if (context.isEs1()) return;  // which has no shaders, and few kinds of images
    makeImages(context);
    makePrograms(context, programs);
    for (const auto generate : {GenQueries, GenSamplers, GenTransformFeedbacks}) {
        std::array<GLuint, kObjects> names = {};
        generate(context, kObjects, names.data());
    }
}

std::span<const char* const> sceneStrings() { return kStrings; }

}  // namespace tessera::fuzz
