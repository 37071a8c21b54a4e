// Reads, completes, compiles and links shader files.
#include "tools/workbench/sources.h"

#include <algorithm>
#include <stdexcept>

#include "tools/tessera/conventions.h"
#include "tools/tessera/findings.h"
#include "tools/workbench/meaning.h"

namespace tessera::workbench {
namespace {

using tool::stageOf;
using tool::Words;

ShaderFile readShader(const std::string& path, bool es) {
    ShaderFile file = {.path = path, .stage = stageOf(path), .text = tool::withoutMark(tool::readFile(path).text)};
    if (file.stage != GL_VERTEX_SHADER && file.stage != GL_GEOMETRY_SHADER && file.stage != GL_FRAGMENT_SHADER)
        throw std::runtime_error(path + ": only .vert, .geom and .frag files are drawn; tessera check takes this one");
    if (tool::adoptShadertoy(file.stage, file.text)) {
        file.before = tool::kShadertoyHeader;
        file.after = tool::kShadertoyMain;
    } else if (!Words(file.text).hasVersion()) {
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
        for (size_t name = type + 1; words[type].starts_with("vec") && (name == type + 1 || words[name - 1] == ",");
             name += 2)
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

// Empty strings go before the text, so that the linker's messages give file `index` the number index + 1.
bool attach(GLuint program, const ShaderFile& file, size_t index, std::string& log) {
    std::vector<tool::ShaderFile> parts(index + 1, {file.path, ""});
    parts.front().text = file.before;
    parts.push_back({file.path, file.text});
    if (!file.after.empty()) parts.push_back({"the main() added to " + file.path, file.after});
    std::vector<const char*> strings;
    for (const tool::ShaderFile& part : parts) strings.push_back(part.text.c_str());

    const GLuint shader = glCreateShader(file.stage);
    constexpr size_t kLongestLabel = 255;
    glObjectLabel(GL_SHADER, shader, -1,
                  file.path.c_str() + file.path.size() - std::min(file.path.size(), kLongestLabel));
    glShaderSource(shader, static_cast<GLsizei>(strings.size()), strings.data(), nullptr);
    glCompileShader(shader);
    GLint compiled = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    log += asText(parseInfoLog(tool::infoLog(shader, glGetShaderiv, glGetShaderInfoLog), parts));
    if (!compiled && file.before == "#version 120\n" && Words(file.text).has("precision") &&
        !Words(file.text).has("GL_ES"))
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
    const auto fragment =
        std::find_if(files.begin(), files.end(), [](auto& file) { return file.stage == GL_FRAGMENT_SHADER; });
    if (fragment == files.end()) throw std::runtime_error("there is no fragment shader: name a .frag file");
    if (!hasVertexShader(options.shaders)) files.push_back(vertexShaderFor(*fragment, options.meanings));
    return files;
}

GLuint buildProgram(const std::vector<ShaderFile>& files, std::string& log) {
    const GLuint program = glCreateProgram();
    bool compiled = true;
    std::vector<tool::ShaderFile> parts = {{files.front().path, files.front().before}};
    for (size_t i = 0; i < files.size(); ++i) {
        compiled &= attach(program, files[i], i, log);
        parts.push_back({files[i].path, files[i].text});
    }
    GLint linked = GL_FALSE;
    if (compiled) {
        glLinkProgram(program);
        glGetProgramiv(program, GL_LINK_STATUS, &linked);
        log += asText(parseInfoLog(tool::infoLog(program, glGetProgramiv, glGetProgramInfoLog), parts));
    }
    if (linked) return program;
    glDeleteProgram(program);
    throw std::runtime_error("the shaders have errors\n" + log.substr(0, log.find_last_not_of('\n') + 1));
}

}  // namespace tessera::workbench
