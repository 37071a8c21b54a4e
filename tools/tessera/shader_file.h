// Shaders as files. Failures throw std::runtime_error with the file's name.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

#include <filesystem>
#include <string>

namespace tessera::tool {

struct ShaderFile {
    std::string path, text;
};

ShaderFile readFile(const std::string& path);

// "phong.vert.glsl" counts as "phong.vert".
std::filesystem::path withoutGlsl(std::filesystem::path path);
// From the file's ending.
GLenum stageOf(const std::string& path);

// Of a shader or a program, whichever the functions are for.
std::string infoLog(GLuint object, PFNGLGETSHADERIVPROC getInteger, PFNGLGETSHADERINFOLOGPROC getLog);

}  // namespace tessera::tool
