// A GL object that is deleted with its owner, so that a failed reload leaks nothing.
#pragma once

#include <utility>

#include "tools/kit/gl.h"

namespace tessera::workbench {

template <void (*kDelete)(GLsizei, const GLuint*)>
class Object {
public:
    Object() = default;
    // As in Texture(glCreateTextures, GL_TEXTURE_2D).
    template <class Create, class... Arguments>
    explicit Object(Create* create, Arguments... arguments) {
        create(arguments..., 1, &name_);
    }
    explicit Object(GLuint name) : name_(name) {}
    Object(Object&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
    Object& operator=(Object&& other) noexcept {
        std::swap(name_, other.name_);
        return *this;
    }
    ~Object() {
        if (name_ != 0) kDelete(1, &name_);
    }

    operator GLuint() const { return name_; }

private:
    GLuint name_ = 0;
};

inline void deleteProgram(GLsizei, const GLuint* program) { glDeleteProgram(*program); }

using BufferObject = Object<glDeleteBuffers>;
using FramebufferObject = Object<glDeleteFramebuffers>;
using ProgramObject = Object<deleteProgram>;
using SamplerObject = Object<glDeleteSamplers>;
using TextureObject = Object<glDeleteTextures>;
using VertexArrayObject = Object<glDeleteVertexArrays>;

}  // namespace tessera::workbench
