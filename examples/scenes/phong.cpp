// Phong lighting on a textured triangle, cube and ball, with a switch for every choice in the model.
#include <cmath>
#include <fstream>
#include <iterator>

#include "examples/support/scene.h"

namespace gallery::phong_scene {
namespace {

// Both stages have this. Positions and directions are in world space or in view space: the picture is the same.
constexpr const char* kLighting = R"(#version 330 core
const int kDirectional = 0, kPoint = 1, kSpot = 2;
struct Light {
    int kind;
    vec3 position, direction, ambient, diffuse, specular;
    float falloff, innerCosine, outerCosine;
};
struct Material {
    vec3 ambient, diffuse, specular;
    float shininess;
};
uniform Light light;
uniform Material material;
uniform vec3 eye;
uniform bool perVertex, blinn;

void shade(vec3 place, vec3 normal, out vec3 scattered, out vec3 mirrored) {
    vec3 n = normalize(normal), toEye = normalize(eye - place), toLight = -light.direction;
    float strength = 1.0;
    if (light.kind != kDirectional) {
        vec3 path = light.position - place;
        toLight = normalize(path);
        strength = 1.0 / (1.0 + light.falloff * dot(path, path));
    }
    if (light.kind == kSpot) strength *= smoothstep(light.outerCosine, light.innerCosine, dot(-toLight, light.direction));

    float facing = max(dot(n, toLight), 0.0);
    float alignment = blinn ? dot(n, normalize(toLight + toEye)) : dot(reflect(-toLight, n), toEye);
    float highlight = facing > 0.0 ? pow(max(alignment, 0.0), material.shininess) : 0.0;
    scattered = light.ambient * material.ambient + strength * facing * light.diffuse * material.diffuse;
    mirrored = strength * highlight * light.specular * material.specular;
}
)";

constexpr const char* kVertexShader = R"(
in vec3 position, normal;
in vec2 uv;
uniform mat4 modelViewProjection, toLightingSpace;
uniform mat3 normalMatrix;
out Surface { vec3 place, normal, scattered, mirrored; vec2 uv; } surface;
void main() {
    surface.place = (toLightingSpace * vec4(position, 1)).xyz;
    surface.normal = normalMatrix * normal;
    surface.uv = uv;
    shade(surface.place, surface.normal, surface.scattered, surface.mirrored);
    gl_Position = modelViewProjection * vec4(position, 1);
})";

constexpr const char* kFragmentShader = R"(
uniform sampler2D picture;
in Surface { vec3 place, normal, scattered, mirrored; vec2 uv; } surface;
out vec4 color;
void main() {
    vec3 scattered = surface.scattered, mirrored = surface.mirrored;
    if (!perVertex) shade(surface.place, surface.normal, scattered, mirrored);
    color = vec4(texture(picture, surface.uv).rgb * scattered + mirrored, 1);
})";

// The pixels of a 24-bit BMP go to GL as they are: blue first, the bottom row first, and rows padded to four bytes.
GLuint loadBmpTexture(const std::string& path) {
    const ivec2 size = loadImage(path).size;
    std::ifstream file(path, std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    const size_t pixelBytes = static_cast<size_t>(3 * size.x + 3) / 4 * 4 * size.y;
    const std::string pixels = bytes.substr(bytes.size() - pixelBytes);

    const GLuint texture = createTexture(GL_TEXTURE_2D, GL_REPEAT, true);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, size.x, size.y, 0, GL_BGR, GL_UNSIGNED_BYTE, pixels.data());
    glGenerateMipmap(GL_TEXTURE_2D);
    return texture;
}

Shape triangle() {
    return withNormalsFromTriangles({{{{-1, -1, 0}, {0, 0}}, {{1, -1, 0}, {1, 0}}, {{0, 1, 0}, {0.5f, 1}}}, {0, 1, 2}});
}

class Phong : public Scene {
public:
    Phong() { camera = {.target = {0, 0.6f, 0}, .distance = 6.9f, .yaw = 0.15f, .pitch = 0.4f}; }

    void draw(const Frame& frame) override {
        const mat4 space = inViewSpace_ ? frame.view : mat4(1);
        program_.use();
        setLight(space, frame);
        program_.set("material.ambient", vec3(ambient_ ? 1 : 0));
        program_.set("material.diffuse", vec3(diffuse_ ? 1 : 0));
        program_.set("material.specular", vec3(specular_ ? 0.6f : 0));
        program_.set("material.shininess", 24.0f);
        program_.set("perVertex", perVertex_);
        program_.set("blinn", blinn_);

        const auto drawMesh = [&](const Mesh& mesh, GLuint texture, const mat4& model) {
            program_.setTexture("picture", 0, texture);
            program_.set("modelViewProjection", frame.projection * frame.view * model);
            program_.set("toLightingSpace", space * model);
            program_.set("normalMatrix", properNormals_ ? normalMatrix(space * model) : mat3(space * model));
            mesh.draw();
        };
        const mat4 shape = scaling(vec3(0.75f) * (squashed_ ? vec3(1.25f, 0.45f, 0.6f) : vec3(1)));
        drawMesh(ground_, concrete_, scaling(vec3(4)));
        drawMesh(triangle_, crate_, translation({-2, 0.75f, 0}) * shape);
        drawMesh(cube_, crate_, translation({0, 0.75f, 0}) * shape * rotation(0.7f * frame.time, kAxisY));
        drawMesh(ball_, enamel_, translation({2, 0.75f, 0}) * shape);
    }

    void onKey(char key) override {
        switch (key) {
        case 'a': ambient_ = !ambient_; break;
        case 'd': diffuse_ = !diffuse_; break;
        case 's': specular_ = !specular_; break;
        case 'v': perVertex_ = !perVertex_; break;
        case 'b': blinn_ = !blinn_; break;
        case 'w': inViewSpace_ = !inViewSpace_; break;
        case 'l': lightKind_ = (lightKind_ + 1) % 3; break;
        case 'q': squashed_ = !squashed_; break;
        case 'n': properNormals_ = !properNormals_; break;
        default: break;
        }
    }

private:
    void setLight(const mat4& space, const Frame& frame) const {
        const vec3 position = {1.5f * std::cos(frame.time), 3, 3.2f};
        program_.set("eye", vec3(space * vec4(frame.eye, 1)));
        program_.set("light.kind", lightKind_);
        program_.set("light.position", vec3(space * vec4(position, 1)));
        program_.set("light.direction", mat3(space) * glm::normalize(vec3(0, 0.4f, 0) - position));
        program_.set("light.ambient", vec3(0.2f, 0.22f, 0.28f));
        program_.set("light.diffuse", vec3(1.4f, 1.3f, 1.15f));
        program_.set("light.specular", vec3(1.4f));
        program_.set("light.falloff", 0.015f);
        program_.set("light.innerCosine", std::cos(0.5f));
        program_.set("light.outerCosine", std::cos(0.65f));
    }

    Program program_{std::string(kLighting) + kVertexShader, std::string(kLighting) + kFragmentShader};
    Mesh ground_{ground(8)}, triangle_{triangle()}, cube_{cube()}, ball_{sphere(32)};
    GLuint crate_ = loadBmpTexture(GALLERY_ASSETS "/crate.bmp");
    GLuint concrete_ =
        mipmappedTexture(paint({256, 256}, [](vec2 uv) { return vec3(0.4f + 0.3f * noise(uv, 16, 4)); }));
    GLuint enamel_ = mipmappedTexture(Image({1, 1}, {30, 100, 200, 255}));
    bool ambient_ = true, diffuse_ = true, specular_ = true;
    bool perVertex_ = false, blinn_ = false, inViewSpace_ = false, squashed_ = false, properNormals_ = true;
    int lightKind_ = 2;
};

const bool kExhibited = exhibit<Phong>(
    {"phong", Api::Core33, "Phong and Blinn-Phong lighting, term by term",
     "a, d, s: ambient, diffuse and specular terms    v: per vertex or per fragment    b: Phong or Blinn-Phong\n"
     "l: directional, point or spot light    w: world or view space\n"
     "q: a non-uniform scale    n: normals by their own matrix, or wrongly by the model's"});

}  // namespace
}  // namespace gallery::phong_scene
