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

// The text is UTF-8, even if the file is UTF-16.
ShaderFile readFile(const std::string& path);
// A byte-order mark is only allowed at the very start of a shader.
std::string withoutMark(std::string_view text);

// "phong.vert.glsl" counts as "phong.vert".
std::filesystem::path withoutGlsl(std::filesystem::path path);
bool isShaderName(const std::string& path);
// From the file's ending. Shadertoy's shaders are saved as plain .glsl, which is a fragment shader.
GLenum stageOf(const std::string& path);

// Of a shader or a program, whichever the functions are for.
std::string infoLog(GLuint object, PFNGLGETSHADERIVPROC getInteger, PFNGLGETSHADERINFOLOGPROC getLog);

}  // namespace tessera::tool
