#include "tools/workbench/memory.h"

#include <algorithm>
#include <stdexcept>

namespace tessera::workbench {
namespace {

constexpr std::pair<std::string_view, GLenum> kImageFormats[] = {{"rgba32f", GL_RGBA32F},
                                                                 {"rgba16f", GL_RGBA16F},
                                                                 {"rgba16", GL_RGBA16},
                                                                 {"rgba8", GL_RGBA8},
                                                                 {"rgb10_a2", GL_RGB10_A2},
                                                                 {"rg32f", GL_RG32F},
                                                                 {"rg16f", GL_RG16F},
                                                                 {"rg16", GL_RG16},
                                                                 {"rg8", GL_RG8},
                                                                 {"r32f", GL_R32F},
                                                                 {"r16f", GL_R16F},
                                                                 {"r16", GL_R16},
                                                                 {"r8", GL_R8},
                                                                 {"r32ui", GL_R32UI},
                                                                 {"r32i", GL_R32I},
                                                                 {"rgba32ui", GL_RGBA32UI},
                                                                 {"rgba32i", GL_RGBA32I},
                                                                 {"rgba16ui", GL_RGBA16UI},
                                                                 {"rgba8ui", GL_RGBA8UI},
                                                                 {"rg32ui", GL_RG32UI},
                                                                 {"r8ui", GL_R8UI},
                                                                 {"r11f_g11f_b10f", GL_R11F_G11F_B10F},
                                                                 {"rgba8_snorm", GL_RGBA8_SNORM}};

GLint propertyOf(GLuint program, GLenum interface, GLuint index, GLenum property) {
    GLint value = 0;
    glGetProgramResourceiv(program, interface, index, 1, &property, 1, nullptr, &value);
    return value;
}

GLuint countOf(GLuint program, GLenum interface) {
    GLint count = 0;
    glGetProgramInterfaceiv(program, interface, GL_ACTIVE_RESOURCES, &count);
    return static_cast<GLuint>(count);
}

}  // namespace

// GL's own size counts one element of an open array.
GLsizeiptr StorageBuffers::sizeOf(GLuint program, GLuint index) const {
    GLsizeiptr stride = 0;
    for (GLuint variable = 0; variable < countOf(program, GL_BUFFER_VARIABLE); ++variable) {
        const auto get = [&](GLenum property) { return propertyOf(program, GL_BUFFER_VARIABLE, variable, property); };
        if (std::cmp_not_equal(get(GL_BLOCK_INDEX), index)) continue;
        if (get(GL_ARRAY_SIZE) == 0) stride = get(GL_ARRAY_STRIDE);
        if (get(GL_TOP_LEVEL_ARRAY_SIZE) == 0 && get(GL_TOP_LEVEL_ARRAY_STRIDE) != 0)
            stride = get(GL_TOP_LEVEL_ARRAY_STRIDE);
    }
    return propertyOf(program, GL_SHADER_STORAGE_BLOCK, index, GL_BUFFER_DATA_SIZE) + stride * (count_ - 1);
}

void StorageBuffers::add(const Program& program) {
    for (GLuint index = 0; index < countOf(program.object, GL_SHADER_STORAGE_BLOCK); ++index) {
        std::array<char, 1025> name = {};
        glGetProgramResourceName(program.object, GL_SHADER_STORAGE_BLOCK, index, name.size(), nullptr, name.data());
        const GLint binding = propertyOf(program.object, GL_SHADER_STORAGE_BLOCK, index, GL_BUFFER_BINDING);
        const auto isSame = [&](const Block& block) {
            return block.name == name.data() || (binding > 0 && block.binding == binding);
        };
        const auto found = std::ranges::find_if(blocks_, isSame);
        Block& block = found != blocks_.end() ? *found : blocks_.emplace_back(Block{name.data(), binding});
        block.size = std::max(block.size, sizeOf(program.object, index));
        glNamedBufferData(block.buffer, block.size, nullptr, GL_DYNAMIC_COPY);
        if (glGetError() == GL_OUT_OF_MEMORY)
            throw std::runtime_error("there is no memory for " + block.name + ": lower --count");
        glShaderStorageBlockBinding(program.object, index, index);
        bindings_[&program].push_back(&block);
    }
}

void StorageBuffers::bind(const Program& program) const {
    if (!isUsedBy(program)) return;
    for (GLuint index = 0; const Block* block : bindings_.at(&program))
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, index++, block->buffer);
}

void StorageBuffers::erase() const {
    for (const Block& block : blocks_) glClearNamedBufferData(block.buffer, GL_R8, GL_RED, GL_UNSIGNED_BYTE, nullptr);
}

GLenum formatOfImage(const Pass& pass, const std::string& name) {
    for (const tool::Shader& shader : pass.shaders) {
        GLenum format = GL_NONE;
        for (size_t i = 0; i < shader.words->size(); ++i) {
            const std::string& word = (*shader.words)[i];
            if (word == name && format != GL_NONE) return format;
            if (word == ";") format = GL_NONE;
            for (const auto& [spelling, token] : kImageFormats) format = word == spelling ? token : format;
        }
    }
    return GL_RGBA32F;
}

}  // namespace tessera::workbench
