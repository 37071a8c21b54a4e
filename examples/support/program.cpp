// Compiles and links programs.
#include "examples/support/program.h"

#include <array>
#include <stdexcept>

namespace gallery {
namespace {

void check(GLuint object, GLenum step, PFNGLGETSHADERIVPROC getStatus, PFNGLGETSHADERINFOLOGPROC getLog) {
    GLint succeeded = GL_FALSE;
    getStatus(object, step, &succeeded);
    if (succeeded) return;
    std::array<char, 4096> log = {};
    getLog(object, log.size(), nullptr, log.data());
    throw std::runtime_error(std::string("a shader was refused:\n") + log.data());
}

GLuint compile(GLenum stage, const char* source) {
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    check(shader, GL_COMPILE_STATUS, glGetShaderiv, glGetShaderInfoLog);
    return shader;
}

}  // namespace

Program::Program(const std::vector<Shader>& shaders) : name_(glCreateProgram()) {
    for (const Shader& shader : shaders) glAttachShader(name_, compile(shader.stage, shader.source.c_str()));
    glBindAttribLocation(name_, kPosition, "position");
    glBindAttribLocation(name_, kNormal, "normal");
    glBindAttribLocation(name_, kUv, "uv");
    glBindAttribLocation(name_, kTangent, "tangent");
    glLinkProgram(name_);
    check(name_, GL_LINK_STATUS, glGetProgramiv, glGetProgramInfoLog);
}

void Program::setTexture(const char* sampler, int unit, GLuint texture) const {
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    set(sampler, unit);
}

}  // namespace gallery
