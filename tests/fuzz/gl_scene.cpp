#include "gl_scene.h"

#include <array>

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
    "",
};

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
    GenVertexArrays(context, kObjects, names.data());
    BindVertexArray(context, names[0]);
    GenBuffers(context, kObjects, names.data());
    for (const GLuint name : names) {
        BindBuffer(context, GL_ARRAY_BUFFER, name);
        BufferData(context, GL_ARRAY_BUFFER, sizeof vertices, vertices.data(), GL_STATIC_DRAW);
    }
    for (const GLuint attribute : {0, 1}) {
        VertexAttribPointer(context, attribute, 4, GL_FLOAT, GL_FALSE, 0, nullptr);
        EnableVertexAttribArray(context, attribute);
    }
    BindBuffer(context, GL_ELEMENT_ARRAY_BUFFER, names[0]);
    BufferData(context, GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices.data(), GL_STATIC_DRAW);
    BindBufferBase(context, GL_UNIFORM_BUFFER, 0, names[1]);
    BindBufferBase(context, GL_TRANSFORM_FEEDBACK_BUFFER, 0, names[2]);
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

void makeProgram(Context& context) {
    const GLuint program = CreateProgram(context);
    for (const size_t stage : {0, 1}) {
        const GLuint shader = CreateShader(context, stage == 0 ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
        ShaderSource(context, shader, 1, &kStrings[stage], nullptr);
        CompileShader(context, shader);
        AttachShader(context, program, shader);
    }
    const char* captured = "seen";
    TransformFeedbackVaryings(context, program, 1, &captured, GL_INTERLEAVED_ATTRIBS);
    LinkProgram(context, program);
    UseProgram(context, program);
    if (context.isCompatibility()) UseProgram(context, 0);
}

}  // namespace

void buildScene(Context& context) {
    makeBuffers(context);
    makeImages(context);
    makeProgram(context);
    for (const auto generate : {GenQueries, GenSamplers, GenTransformFeedbacks}) {
        std::array<GLuint, kObjects> names = {};
        generate(context, kObjects, names.data());
    }
}

std::span<const char* const> sceneStrings() { return kStrings; }

}  // namespace tessera::fuzz
