// Reads, completes, compiles and links shader files.
#include "tools/workbench/sources.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <regex>
#include <sstream>
#include <system_error>

#include "tools/workbench/meaning.h"

namespace tessera::workbench {
namespace {

constexpr std::pair<std::string_view, GLenum> kEndings[] = {
    {".vert", GL_VERTEX_SHADER},   {".vs", GL_VERTEX_SHADER},   {".vsh", GL_VERTEX_SHADER},
    {".geom", GL_GEOMETRY_SHADER}, {".gs", GL_GEOMETRY_SHADER}, {".gsh", GL_GEOMETRY_SHADER},
    {".frag", GL_FRAGMENT_SHADER}, {".fs", GL_FRAGMENT_SHADER}, {".fsh", GL_FRAGMENT_SHADER},
};

constexpr const char* kShadertoyHeader = R"(#version 300 es
precision highp float;
precision highp int;
uniform vec3 iResolution, iChannelResolution[4];
uniform float iTime, iTimeDelta;
uniform int iFrame;
uniform vec4 iMouse, iDate;
uniform highp sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
out vec4 shadertoyColor;
)";

constexpr const char* kShadertoyMain = R"(
void main() {
    vec4 color = vec4(0, 0, 0, 1);
    mainImage(color, gl_FragCoord.xy);
    shadertoyColor = vec4(color.rgb, 1);
})";

// "blur.vert.glsl" is a vertex shader, and "blur.glsl" a fragment shader.
GLenum stageOf(const std::filesystem::path& path) {
    const bool isGeneric = path.extension() == ".glsl";
    const std::string ending = (isGeneric ? path.stem() : path).extension();
    for (const auto& [known, stage] : kEndings) {
        if (ending == known) return stage;
    }
    if (isGeneric) return GL_FRAGMENT_SHADER;
    throw std::runtime_error(path.string() + ": a shader's name must end in .vert, .geom, .frag or .glsl");
}

std::string readText(const std::string& path) {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    std::ifstream file(path, std::ios::binary);
    if (!file || std::filesystem::is_directory(path))
        throw std::system_error(file ? EISDIR : errno, std::generic_category(), "cannot read " + path);
    std::string text(std::istreambuf_iterator<char>(file), {});
    return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

// The words and punctuation of a text, without its comments. That is enough to recognise its conventions.
class Words {
public:
    explicit Words(std::string_view text) {
        const auto isLetter = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
        while (!text.empty()) {
            size_t length = std::max<size_t>(1, std::find_if_not(text.begin(), text.end(), isLetter) - text.begin());
            if (text.starts_with("//")) {
                length = text.find_first_of("\r\n");
            } else if (text.starts_with("/*")) {
                length = std::min(text.find("*/", 2), text.size()) + 2;
            } else if (!std::isspace(static_cast<unsigned char>(text[0]))) {
                words_.emplace_back(text.substr(0, length));
            }
            text.remove_prefix(std::min(length, text.size()));
        }
    }

    size_t size() const { return words_.size(); }
    std::string operator[](size_t index) const { return index < words_.size() ? words_[index] : ""; }
    bool has(std::string_view word) const { return std::find(words_.begin(), words_.end(), word) != words_.end(); }
    bool hasVersion() const { return (*this)[0] == "#" && (*this)[1] == "version"; }

private:
    std::vector<std::string> words_;
};

ShaderFile readShader(const std::string& path, bool es) {
    ShaderFile file = {.path = path, .stage = stageOf(path), .text = readText(path)};
    const Words words(file.text);
    if (file.stage == GL_FRAGMENT_SHADER && words.has("mainImage") && !words.has("main")) {
        // The header brings a version of its own.
        if (const size_t at = file.text.find("#version"); words.hasVersion() && at != std::string::npos)
            file.text.replace(at, 2, "//");
        file.before = kShadertoyHeader;
        file.after = kShadertoyMain;
    } else if (!words.hasVersion()) {
        file.before = es ? "#version 100\n" : "#version 120\n";
    }
    return file;
}

// What a generated vertex shader can give to a fragment shader's input, as a vec4.
std::optional<std::string> expressionFor(const std::string& name, const Assignments& bindings) {
    constexpr const char* kExpressions[] = {"tessera_position", "tessera_normal", "tessera_color", "tessera_uv",
                                            "tessera_tangent"};
    const std::optional<Meaning> meaning = meaningOf(name, Storage::Attribute, bindings);
    if (!meaning) return std::nullopt;
    return kExpressions[static_cast<size_t>(*meaning)];
}

// Has the fragment shader's version, and writes each of its inputs that has a known meaning.
ShaderFile vertexShaderFor(const ShaderFile& fragment, const Assignments& bindings) {
    const Words words(fragment.before + fragment.text);
    const std::string version = words[2];
    const bool isEs = words[3] == "es", isOld = version < "130";
    std::string declarations = "#version " + version + (isEs ? " es\n" : "\n") + (isOld ? "attribute" : "in") +
                               " vec4 tessera_position, tessera_normal, tessera_color, tessera_uv, tessera_tangent;\n"
                               "uniform mat4 tessera_mvp;\n";
    std::string statements = "gl_Position = tessera_mvp * tessera_position;\n";
    if (isOld && version != "100") statements += "gl_TexCoord[0] = tessera_uv; gl_FrontColor = tessera_color;\n";

    std::map<std::string, std::string> inputs;
    int depth = 0;  // of parentheses, within which `in` marks a parameter
    for (size_t i = 0; i < words.size(); ++i) {
        depth += (words[i] == "(") - (words[i] == ")");
        if (depth != 0 || (words[i] != "varying" && words[i] != "in")) continue;
        const size_t type = words[i + 1].ends_with('p') ? i + 2 : i + 1;  // after lowp, mediump or highp
        for (size_t name = type + 1; words[type].starts_with("vec") && (name == type + 1 || words[name - 1] == ","); name += 2)
            inputs.emplace(words[name], words[type]);
    }
    for (const auto& [name, type] : inputs) {
        const std::optional<std::string> expression = expressionFor(name, bindings);
        if (!expression) continue;
        declarations += (isOld ? "varying " : "out ") + type + " " + name + ";\n";
        statements += name + " = " + type + "(" + *expression + ");\n";
    }
    return {"the generated vertex shader", GL_VERTEX_SHADER, "", declarations + "void main() {\n" + statements + "}"};
}

std::string infoLog(GLuint object, PFNGLGETSHADERIVPROC getInteger, PFNGLGETSHADERINFOLOGPROC getLog) {
    GLint length = 0;
    getInteger(object, GL_INFO_LOG_LENGTH, &length);
    std::string log(static_cast<size_t>(length), '\0');
    getLog(object, length, &length, log.data());
    return log.substr(0, static_cast<size_t>(length));
}

// The line, and under it a caret. Tabs stay tabs, and a character of several bytes takes one column.
std::string excerpt(const std::string& text, size_t lineNumber, size_t column) {
    std::istringstream lines(text);
    std::string line, margin;
    for (size_t i = 0; i < lineNumber; ++i) {
        if (!std::getline(lines, line)) return {};
    }
    if (line.ends_with('\r')) line.pop_back();
    for (const char byte : line.substr(0, column - 1)) {
        if ((byte & 0xc0) != 0x80) margin += byte == '\t' ? '\t' : ' ';
    }
    return line + "\n" + margin + "^\n";
}

// The driver writes "STRING:LINE(COLUMN): error: cause".
std::string explained(const std::string& log, const ShaderFile& file) {
    std::istringstream messages(log);
    std::string result;
    for (std::string message; std::getline(messages, message);) {
        unsigned string = 0, line = 0, column = 0;
        const bool isLocated = std::sscanf(message.c_str(), "%u:%u(%u): ", &string, &line, &column) == 3;
        if (isLocated) message.erase(0, message.find(' ') + 1);
        const bool isInFile = isLocated && string == 1;
        const std::string place = isInFile ? ":" + std::to_string(line) + ":" + std::to_string(column) : "";
        result += file.path + place + ": " + message + "\n" + (isInFile ? excerpt(file.text, line, column) : "");
    }
    return result;
}

bool attach(GLuint program, const ShaderFile& file, std::string& log) {
    const GLuint shader = glCreateShader(file.stage);
    const char* strings[] = {file.before.c_str(), file.text.c_str(), file.after.c_str()};
    glShaderSource(shader, file.after.empty() ? 2 : 3, strings, nullptr);
    glCompileShader(shader);
    GLint compiled = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    log += explained(infoLog(shader, glGetShaderiv, glGetShaderInfoLog), file);
    if (!compiled && file.before == "#version 120\n" && Words(file.text).has("precision") && !Words(file.text).has("GL_ES"))
        log += file.path + ": note: --es reads a file without #version as WebGL does\n";
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return compiled;
}

}  // namespace

bool hasVertexShader(const std::vector<std::string>& paths) {
    return std::any_of(paths.begin(), paths.end(), [](const auto& path) { return stageOf(path) == GL_VERTEX_SHADER; });
}

std::vector<ShaderFile> readShaders(const Options& options) {
    std::vector<ShaderFile> files;
    for (const std::string& path : options.shaders) files.push_back(readShader(path, options.es));
    const auto fragment = std::find_if(files.begin(), files.end(), [](auto& file) { return file.stage == GL_FRAGMENT_SHADER; });
    if (fragment == files.end()) throw std::runtime_error("there is no fragment shader: name a .frag file");
    if (!hasVertexShader(options.shaders)) files.push_back(vertexShaderFor(*fragment, options.meanings));
    return files;
}

GLuint buildProgram(const std::vector<ShaderFile>& files, std::string& log) {
    const GLuint program = glCreateProgram();
    bool compiled = true;
    std::string paths;
    for (const ShaderFile& file : files) {
        compiled &= attach(program, file, log);
        paths += (paths.empty() ? "" : " and ") + file.path;
    }
    GLint linked = GL_FALSE;
    if (compiled) {
        glLinkProgram(program);
        glGetProgramiv(program, GL_LINK_STATUS, &linked);
        std::istringstream messages(infoLog(program, glGetProgramiv, glGetProgramInfoLog));
        for (std::string message; std::getline(messages, message);) log += "linking " + paths + ": " + message + "\n";
    }
    if (linked) return program;
    glDeleteProgram(program);
    throw std::runtime_error("the shaders have errors\n" + log.substr(0, log.find_last_not_of('\n') + 1));
}

}  // namespace tessera::workbench
