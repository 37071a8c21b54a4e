// Shader files, completed into a program: a version, Shadertoy's frame, and a vertex shader if there is none.
#pragma once

#include <string>
#include <vector>

#include "tools/workbench/options.h"

namespace tessera::workbench {

struct ShaderFile {
    std::string path;
    GLenum stage = 0;
    // Three source strings, so that the driver's line numbers in `text` are the file's own.
    std::string before, text, after;
};

std::vector<ShaderFile> readShaders(const Options& options);

// The names in a generated vertex shader begin with this, which keeps them apart from the user's.
constexpr std::string_view kGeneratedPrefix = "tessera_";

// Whether the vertex shader is one of the user's.
bool hasVertexShader(const std::vector<std::string>& paths);

// Appends the warnings to `log`. Throws the errors, each with its file, line and column, and the line itself.
GLuint buildProgram(const std::vector<ShaderFile>& files, std::string& log);

}  // namespace tessera::workbench
