#include "tools/project/shader_file.h"

#include <iconv.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace tessera::tool {

namespace fs = std::filesystem;

namespace {

// Notepad and PowerShell save UTF-16.
bool isUtf16(std::string_view bytes) { return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"); }

// It stops at the limit, since the file may be huge, or a pipe without an end.
std::string readWithinLimit(const std::string& path, std::istream& stream) {
    std::string bytes;
    for (char block[1 << 16]; stream.read(block, sizeof block).gcount() > 0;) {
        bytes.append(block, stream.gcount());
        if (bytes.size() > kMostShaderBytes * (isUtf16(bytes) ? 2 : 1))
            throw std::runtime_error(path + ": " + tooMuchSource());
    }
    if (stream.bad()) throw std::runtime_error(path + ": " + std::strerror(errno));
    return bytes;
}

std::string decode(const std::string& path, std::string bytes) {
    if (!isUtf16(bytes)) return bytes;
    std::string text(2 * bytes.size(), '\0');
    char *from = bytes.data(), *to = text.data();
    size_t left = bytes.size(), room = text.size();
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (reinterpret_cast<intptr_t>(converter) != -1) {
        iconv(converter, &from, &left, &to, &room);
        iconv_close(converter);
    }
    if (left != 0) throw std::runtime_error(path + ": it cannot be read as UTF-16; save it as UTF-8");
    return text.substr(0, text.size() - room);
}

// Text that is copied from a web page has no-break spaces, which GLSL lacks.
std::string withPlainSpaces(std::string_view text) {
    constexpr std::string_view kNoBreakSpace = "\u00a0";
    std::string plain;
    for (size_t at = 0; (at = text.find(kNoBreakSpace)) != std::string::npos;
         text.remove_prefix(at + kNoBreakSpace.size()))
        plain.append(text.substr(0, at)).push_back(' ');
    return plain.append(text);
}

// GL ends a string at a zero byte, so whatever follows one would be lost in silence.
void requireWhole(const ShaderFile& file) {
    const size_t zero = file.text.find('\0');
    if (file.text.find_first_not_of('\0', zero) == std::string::npos) return;
    const auto line = 1 + std::ranges::count(std::string_view(file.text).substr(0, zero), '\n');
    throw std::runtime_error(file.path + ": line " + std::to_string(line) +
                             " has a zero byte; remove it, or save the file as UTF-8");
}

std::string endingOf(const fs::path& path) {
    std::string ending = path.extension();
    for (char& letter : ending) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return ending;
}

}  // namespace

GLenum findStage(const std::string& path) {
    const std::string ending = endingOf(withoutGlsl(path));
    if (ending.empty() && endingOf(path) == ".glsl") return GL_FRAGMENT_SHADER;
    if (ending == ".vert" || ending == ".vs" || ending == ".vsh") return GL_VERTEX_SHADER;
    if (ending == ".tesc" || ending == ".tcs") return GL_TESS_CONTROL_SHADER;
    if (ending == ".tese" || ending == ".tes") return GL_TESS_EVALUATION_SHADER;
    if (ending == ".comp" || ending == ".csh") return GL_COMPUTE_SHADER;
    if (ending == ".geom" || ending == ".gs" || ending == ".gsh") return GL_GEOMETRY_SHADER;
    if (ending == ".frag" || ending == ".fs" || ending == ".fsh") return GL_FRAGMENT_SHADER;
    return 0;
}

fs::path withoutGlsl(fs::path path) { return endingOf(path) == ".glsl" ? path.replace_extension() : path; }

bool isShaderName(const std::string& path) { return findStage(path) != 0 || endingOf(path) == ".glsl"; }

GLenum stageOf(const std::string& path) {
    if (const GLenum stage = findStage(path)) return stage;
    throw std::runtime_error(path + ": its ending must tell the stage: .vert, .tesc, .tese, .geom, .frag or .comp");
}

ShaderFile readFile(const std::string& path) {
    std::ifstream stream(path, std::ios::binary);
    if (!stream || fs::is_directory(path))
        throw std::runtime_error(path + ": " + std::strerror(stream ? EISDIR : errno));
    return cleaned({path, decode(path, readWithinLimit(path, stream))});
}

ShaderFile cleaned(ShaderFile file) {
    file.text = withPlainSpaces(file.text);
    requireWhole(file);
    file.text.resize(std::min(file.text.find('\0'), file.text.size()));
    return file;
}

std::string withoutMark(std::string_view text) {
    return std::string(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0));
}

std::string tooMuchSource() {
    return "a shader may have at most " + std::to_string(kMostShaderBytes >> 20) + " MiB (" +
           std::to_string(kMostShaderBytes) + " bytes) of source";
}

}  // namespace tessera::tool
