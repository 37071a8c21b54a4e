// Loads and draws a sketch.
#include "tools/workbench/sketch.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "tools/kit/image.h"
#include "tools/workbench/model.h"
#include "tools/workbench/sources.h"

namespace tessera::workbench {
namespace {

struct VertexPart {
    GLint components;
    size_t offset;
    const void* pointer() const { return reinterpret_cast<const void*>(offset); }
};

// By Meaning.
constexpr VertexPart kVertexParts[] = {{3, offsetof(Vertex, position)},
                                       {3, offsetof(Vertex, normal)},
                                       {4, offsetof(Vertex, color)},
                                       {2, offsetof(Vertex, uv)},
                                       {3, offsetof(Vertex, tangent)}};

const VertexPart& partOf(Meaning meaning) { return kVertexParts[static_cast<size_t>(meaning)]; }

std::string plainName(const std::string& name) {
    return name.starts_with(kGeneratedPrefix) ? name.substr(kGeneratedPrefix.size()) : name;
}

// A vec3 named "view" is not the view matrix.
bool suits(Meaning meaning, const UniformType& type) {
    const bool wantsMatrix = meaning >= Meaning::Model && meaning <= Meaning::NormalMatrix;
    return type.kind != UniformType::Kind::Sampler && wantsMatrix == (type.columns > 1);
}

bool isFed(const Uniform& uniform) {
    return uniform.meaning || uniform.chosen || uniform.type.kind == UniformType::Kind::Sampler;
}

Image testCard() {
    return paint({256, 256}, [](vec2 uv) {
        const ivec2 cell = 8.0f * uv;
        return vec3(0.3f + 0.7f * uv, 0.6f) * ((cell.x + cell.y) % 2 == 0 ? 1.0f : 0.6f);
    });
}

void feedBuiltInAttributes() {
    glVertexPointer(3, GL_FLOAT, sizeof(Vertex), partOf(Meaning::Position).pointer());
    glNormalPointer(GL_FLOAT, sizeof(Vertex), partOf(Meaning::Normal).pointer());
    glColorPointer(4, GL_FLOAT, sizeof(Vertex), partOf(Meaning::Color).pointer());
    glTexCoordPointer(2, GL_FLOAT, sizeof(Vertex), partOf(Meaning::TextureCoordinate).pointer());
    for (const GLenum array : {GL_VERTEX_ARRAY, GL_NORMAL_ARRAY, GL_COLOR_ARRAY, GL_TEXTURE_COORD_ARRAY})
        glEnableClientState(array);
}

// Over the viewer's left shoulder, so that shaders that read gl_LightSource[0] show a model's form.
void placeBuiltInLight() {
    const vec4 toLight = {glm::normalize(vec3(-1, 1.5f, 2)), 0}, gloss = vec4(0.5f);
    loadFixedMatrices(mat4(1), mat4(1));
    glLightfv(GL_LIGHT0, GL_POSITION, &toLight.x);
    glMaterialfv(GL_FRONT_AND_BACK, GL_SPECULAR, &gloss.x);
    glMaterialf(GL_FRONT_AND_BACK, GL_SHININESS, 32);
}

}  // namespace

bool drawsModel(const Options& options) { return !options.model.empty() || hasVertexShader(options.shaders); }

Camera framingCamera(ivec2 size) {
    const float narrowing = std::min(1.0f, static_cast<float>(size.x) / static_cast<float>(size.y));
    return {.distance = 1.08f / std::sin(std::atan(narrowing * std::tan(Camera::kFieldOfView / 2)))};
}

Sketch::Objects::~Objects() {
    glDeleteProgram(program);
    glDeleteVertexArrays(1, &vertexArray);
    glDeleteBuffers(2, buffers.data());
    glDeleteTextures(static_cast<GLsizei>(textures.size()), textures.data());
}

Sketch::Sketch(const Options& options) : drawsModel_(drawsModel(options)) {
    objects_.program = buildProgram(readShaders(options), notes);
    uniforms = listUniforms(objects_.program);
    loadGeometry(options);
    feedAttributes(options);
    loadTextures(options);
    chooseValues(options);
    placeBuiltInLight();
}

void Sketch::loadGeometry(const Options& options) {
    Shape shape = loadModel(!options.model.empty() ? options.model : drawsModel_ ? "knot" : "square");
    if (drawsModel_) fitIntoUnitBall(shape);
    indexCount_ = static_cast<GLsizei>(shape.indices.size());
    glGenVertexArrays(1, &objects_.vertexArray);
    glBindVertexArray(objects_.vertexArray);
    glGenBuffers(2, objects_.buffers.data());
    const auto upload = [](GLenum target, GLuint buffer, std::span<const std::byte> bytes) {
        glBindBuffer(target, buffer);
        glBufferData(target, std::ssize(bytes), bytes.data(), GL_STATIC_DRAW);
    };
    upload(GL_ARRAY_BUFFER, objects_.buffers[0], std::as_bytes(std::span(shape.vertices)));
    upload(GL_ELEMENT_ARRAY_BUFFER, objects_.buffers[1], std::as_bytes(std::span(shape.indices)));
}

void Sketch::feedAttributes(const Options& options) {
    feedBuiltInAttributes();
    GLint count = 0;
    glGetProgramiv(objects_.program, GL_ACTIVE_ATTRIBUTES, &count);
    for (GLint index = 0; index < count; ++index) {
        std::array<char, 1025> buffer = {};
        GLint size = 0;
        GLenum type = 0;
        glGetActiveAttrib(objects_.program, index, buffer.size(), nullptr, &size, &type, buffer.data());
        const std::string name = buffer.data();
        const GLint location = glGetAttribLocation(objects_.program, name.c_str());
        if (location < 0) continue;
        const std::optional<Meaning> meaning = meaningOf(plainName(name), Storage::Attribute, options.meanings);
        if (!meaning) {
            throw std::runtime_error("say what the attribute " + name + " is, with --bind " + name + "= and one of " +
                                     meaningNames(Storage::Attribute));
        }
        const VertexPart& part = partOf(*meaning);
        glVertexAttribPointer(location, part.components, GL_FLOAT, GL_FALSE, sizeof(Vertex), part.pointer());
        glEnableVertexAttribArray(location);
    }
}

void Sketch::loadTextures(const Options& options) {
    std::map<const Uniform*, std::string> files;
    for (const auto& [name, file] : options.textures) {
        const Uniform* sampler = findUniform(uniforms, name);
        if (!sampler || sampler->type.token != GL_SAMPLER_2D)
            throw std::runtime_error("--texture " + name + ": the shaders use no such sampler2D. They use " +
                                     describe(uniforms));
        files[sampler] = file;
    }
    for (Uniform& sampler : uniforms) {
        if (sampler.type.kind != UniformType::Kind::Sampler) continue;
        sampler.value[0] = static_cast<double>(objects_.textures.size());
        GLuint& texture = objects_.textures.emplace_back();
        if (sampler.type.token != GL_SAMPLER_2D) {
            notes += "note: " + sampler.name + " reads black: only a sampler2D can be given a texture\n";
            continue;
        }
        const bool isGiven = files.contains(&sampler);
        if (!isGiven)
            notes += "note: " + sampler.name + " shows a test card; choose with --texture " + sampler.name + "=FILE\n";
        const Image image = isGiven ? loadImage(files[&sampler]) : testCard();
        texture = mipmappedTexture(image);
        if (glGetError() != GL_NO_ERROR) throw std::runtime_error(files[&sampler] + " is too large for a texture");
        textureSizes_[sampler.name] = image.size;
    }
}

void Sketch::chooseValues(const Options& options) {
    for (Uniform& uniform : uniforms) {
        const std::optional<Meaning> meaning = meaningOf(plainName(uniform.name), Storage::Uniform, options.meanings);
        if (meaning && suits(*meaning, uniform.type)) {
            uniform.meaning = meaning;
        } else if (options.meanings.contains(uniform.name)) {
            throw std::runtime_error("--bind " + uniform.name + ": that does not suit a " + uniform.type.name);
        }
        const auto size = textureSizes_.find(samplerMeasuredBy(uniform.name).value_or(""));
        if (size != textureSizes_.end()) uniform.assign(vec4(size->second, 1, 0));
    }
    for (const auto& [name, meaning] : options.meanings) {
        // Without a vertex shader it may name an input of the fragment shader, which GL cannot list.
        if (hasVertexShader(options.shaders) && !findUniform(uniforms, name) &&
            glGetAttribLocation(objects_.program, name.c_str()) < 0)
            notes += "note: --bind " + name + ": the shaders use no attribute or uniform of that name\n";
    }
    for (const auto& [name, text] : options.values) setFromText(uniforms, name, text);

    for (size_t i = 0; i < uniforms.size(); i += uniforms[i].elementsLeft) {
        const Uniform& uniform = uniforms[i];
        if (!isFed(uniform) && uniform.value == decltype(uniform.value){})
            notes += "note: " + describe({&uniform, 1}) + " is zero; choose with --set " + uniform.name + "=VALUE\n";
    }
}

void Sketch::feedUniforms(const Moment& moment) {
    const float distance = moment.camera.distance;
    const mat4 view = drawsModel_ ? moment.camera.view() : mat4(1);
    const mat4 projection = drawsModel_ ? Camera::projection(moment.size, distance / 20, 2 * distance + 4) : mat4(1);
    loadFixedMatrices(view, projection);
    for (Uniform& uniform : uniforms) {
        if (!uniform.meaning) continue;
        switch (*uniform.meaning) {
        case Meaning::Model: uniform.assign(mat4(1)); break;
        case Meaning::Projection: uniform.assign(projection); break;
        case Meaning::View:
        case Meaning::ModelView: uniform.assign(view); break;
        case Meaning::ViewProjection:
        case Meaning::ModelViewProjection: uniform.assign(projection * view); break;
        case Meaning::NormalMatrix: uniform.assign(mat4(normalMatrix(view))); break;
        case Meaning::Camera: uniform.assign(vec4(moment.camera.eye(), 1)); break;
        case Meaning::Time: uniform.value[0] = moment.time; break;
        case Meaning::TimeStep: uniform.value[0] = moment.timeStep; break;
        case Meaning::Frame: uniform.value[0] = moment.frame; break;
        case Meaning::Resolution: uniform.assign(vec4(moment.size, 1, 0)); break;
        case Meaning::Mouse: uniform.assign(moment.mouse); break;
        default: break;
        }
    }
    // One that nobody has given a value stays unset, for --check to find.
    for (const Uniform& uniform : uniforms) {
        if (isFed(uniform) || uniform.value != decltype(uniform.value){}) uniform.upload();
    }
}

void Sketch::draw(const Moment& moment) {
    glViewport(0, 0, moment.size.x, moment.size.y);
    glClearColor(0.11f, 0.13f, 0.18f, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    (drawsModel_ ? glEnable : glDisable)(GL_DEPTH_TEST);
    glUseProgram(objects_.program);
    glBindVertexArray(objects_.vertexArray);
    for (auto unit = static_cast<GLuint>(objects_.textures.size()); unit-- > 0;) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glBindTexture(GL_TEXTURE_2D, objects_.textures[unit]);
    }
    feedUniforms(moment);
    glDrawElements(GL_TRIANGLES, indexCount_, GL_UNSIGNED_INT, nullptr);
}

std::vector<std::string> Sketch::tellStory(const Moment& moment, ivec2 pixel) {
    const auto collect = [](GLenum source, GLenum, GLuint, GLenum, GLsizei, const GLchar* line, const void* lines) {
        if (source == GL_DEBUG_SOURCE_THIRD_PARTY)
            static_cast<std::vector<std::string>*>(const_cast<void*>(lines))->emplace_back(line);
    };
    std::vector<std::string> lines;
    const std::string request = "tessera pixel " + std::to_string(pixel.x) + "," + std::to_string(pixel.y);
    glDebugMessageCallback(collect, &lines);
    glEnable(GL_DEBUG_OUTPUT);
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, request.c_str());
    draw(moment);
    glPopDebugGroup();
    glDebugMessageCallback(nullptr, nullptr);
    glDisable(GL_DEBUG_OUTPUT);
    return lines;
}

}  // namespace tessera::workbench
