// A GLSL program whose uniforms are set by name.
#pragma once

#include <string>
#include <vector>

#include "tools/kit/gl.h"

namespace gallery {

using namespace kit;

// The locations of the attributes with these names, in every program.
enum Attribute : GLuint { kPosition, kNormal, kUv, kTangent };

class Program {
public:
    struct Shader {
        GLenum stage;
        std::string source;
    };

    // These throw the info log if a step fails.
    explicit Program(const std::vector<Shader>& shaders);
    Program(const std::string& vertexSource, const std::string& fragmentSource)
        : Program(std::vector<Shader>{{GL_VERTEX_SHADER, vertexSource}, {GL_FRAGMENT_SHADER, fragmentSource}}) {}

    void use() const { glUseProgram(name_); }

    // The program must be in use.
    void set(const char* uniform, int value) const { glUniform1i(find(uniform), value); }
    void set(const char* uniform, float value) const { glUniform1f(find(uniform), value); }
    void set(const char* uniform, vec2 value) const { glUniform2fv(find(uniform), 1, &value[0]); }
    void set(const char* uniform, vec3 value) const { glUniform3fv(find(uniform), 1, &value[0]); }
    void set(const char* uniform, vec4 value) const { glUniform4fv(find(uniform), 1, &value[0]); }
    void set(const char* uniform, const mat3& value) const {
        glUniformMatrix3fv(find(uniform), 1, false, &value[0][0]);
    }
    void set(const char* uniform, const mat4& value) const {
        glUniformMatrix4fv(find(uniform), 1, false, &value[0][0]);
    }
    // Binds a two-dimensional texture to a unit, and points the sampler at it.
    void setTexture(const char* sampler, int unit, GLuint texture) const;

    GLint find(const char* uniform) const { return glGetUniformLocation(name_, uniform); }

private:
    GLuint name_;
};

}  // namespace gallery
