// Reads shader files and info logs.
#include "shader_file.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

namespace tessera::tool {

namespace fs = std::filesystem;

fs::path withoutGlsl(fs::path path) { return path.extension() == ".glsl" ? path.replace_extension() : path; }

GLenum stageOf(const std::string& path) {
    const fs::path ending = withoutGlsl(path).extension();
    if (ending == ".vert" || ending == ".vs" || ending == ".vsh") return GL_VERTEX_SHADER;
    if (ending == ".geom" || ending == ".gs" || ending == ".gsh") return GL_GEOMETRY_SHADER;
    if (ending == ".frag" || ending == ".fs" || ending == ".fsh") return GL_FRAGMENT_SHADER;
    throw std::runtime_error(path + ": its ending must tell the stage: .vert, .geom or .frag");
}

ShaderFile readFile(const std::string& path) {
    std::ifstream stream(path, std::ios::binary);
    if (!stream || fs::is_directory(path))
        throw std::runtime_error(path + ": " + std::strerror(stream ? EISDIR : errno));
    std::ostringstream text;
    text << stream.rdbuf();
    return {path, text.str()};
}

std::string infoLog(GLuint object, PFNGLGETSHADERIVPROC getInteger, PFNGLGETSHADERINFOLOGPROC getLog) {
    GLint length = 0;
    getInteger(object, GL_INFO_LOG_LENGTH, &length);
    std::string log(length, '\0');
    getLog(object, length, &length, log.data());
    log.resize(length);
    return log;
}

}  // namespace tessera::tool
