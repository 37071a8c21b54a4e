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
    std::filesystem::path identity;  // the same for all paths to one file
};

// The compiler's own limit.
constexpr size_t kMostShaderBytes = 8 << 20;
std::string tooMuchSource();

// The text is UTF-8, even if the file is UTF-16.
ShaderFile readFile(const std::string& path);
// For text that came from elsewhere: what readFile() mends or refuses.
ShaderFile cleaned(ShaderFile file);
// A byte-order mark is only allowed at the very start of a shader.
std::string withoutMark(std::string_view text);

// "phong.vert.glsl" counts as "phong.vert".
std::filesystem::path withoutGlsl(std::filesystem::path path);
bool isShaderName(const std::string& path);
// From the file's ending. Shadertoy's shaders are saved as plain .glsl, which is a fragment shader.
GLenum stageOf(const std::string& path);
// Zero for another ending, where stageOf() throws.
GLenum findStage(const std::string& path);

}  // namespace tessera::tool
