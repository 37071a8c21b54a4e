#include "tools/workbench/program.h"

#include <algorithm>
#include <stdexcept>

#include "tools/workbench/stages.h"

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

void feedBuiltInAttributes() {
    glVertexPointer(3, GL_FLOAT, sizeof(Vertex), partOf(Meaning::Position).pointer());
    glNormalPointer(GL_FLOAT, sizeof(Vertex), partOf(Meaning::Normal).pointer());
    glColorPointer(4, GL_FLOAT, sizeof(Vertex), partOf(Meaning::Color).pointer());
    glTexCoordPointer(2, GL_FLOAT, sizeof(Vertex), partOf(Meaning::TextureCoordinate).pointer());
    for (const GLenum array : {GL_VERTEX_ARRAY, GL_NORMAL_ARRAY, GL_COLOR_ARRAY, GL_TEXTURE_COORD_ARRAY})
        glEnableClientState(array);
}

}  // namespace

std::string plainName(const std::string& name) {
    return name.starts_with(kGeneratedPrefix) ? name.substr(kGeneratedPrefix.size()) : name;
}

Program::Program(GLuint linked, std::vector<Uniform>& all) : object(linked) {
    GLuint samplers = 0, images = 0;
    const auto known = std::ssize(all);
    for (const Uniform& uniform : listUniforms(object)) {
        const auto isSame = [&](const Uniform& other) {
            return other.name == uniform.name && other.type.token == uniform.type.token;
        };
        auto index = static_cast<size_t>(std::find_if(all.begin(), all.begin() + known, isSame) - all.begin());
        if (std::cmp_equal(index, known)) {
            index = all.size();
            all.push_back(uniform);
        }
        Use& use = uses.emplace_back(Use{index, uniform.location});
        if (uniform.type.isNumeric()) continue;
        use.binding = static_cast<GLuint>(uniform.value[0]);
        // OpenGL ES fixes an image's unit in the shader.
        const bool isImage = uniform.type.kind == UniformType::Kind::Image;
        use.unit = !isImage ? samplers++ : use.binding != 0 || images == 0 ? use.binding : 7 - images;
        images += isImage && use.binding == 0 ? 1 : 0;
        if (!isImage || use.unit != use.binding) glProgramUniform1i(object, use.location, static_cast<GLint>(use.unit));
    }
}

void Program::feedAttributes(const Model& model, const Assignments& bindings) {
    glBindVertexArray(vertexArray);
    model.bindBuffers();
    feedBuiltInAttributes();
    GLint count = 0;
    glGetProgramiv(object, GL_ACTIVE_ATTRIBUTES, &count);
    for (GLint index = 0; index < count; ++index) {
        std::array<char, 1025> buffer = {};
        GLint size = 0;
        GLenum type = 0;
        glGetActiveAttrib(object, index, buffer.size(), nullptr, &size, &type, buffer.data());
        const std::string& name = attributes.emplace_back(buffer.data());
        const GLint location = glGetAttribLocation(object, name.c_str());
        if (location < 0) continue;
        const std::optional<Meaning> meaning = meaningOf(plainName(name), Storage::Attribute, bindings);
        if (!meaning) {
            throw std::runtime_error("say what the attribute " + name + " is, with --bind " + name + "= and one of " +
                                     meaningNames(Storage::Attribute));
        }
        const VertexPart& part = partOf(*meaning);
        glVertexAttribPointer(location, part.components, GL_FLOAT, GL_FALSE, sizeof(Vertex), part.pointer());
        glEnableVertexAttribArray(location);
    }
}

}  // namespace tessera::workbench
