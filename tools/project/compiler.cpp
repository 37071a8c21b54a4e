#include "tools/project/compiler.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "tools/project/shadertoy.h"

#define CALL(function) reinterpret_cast<decltype(&function)>(findFunction_(#function))

namespace tessera::tool {
namespace {

// Of a shader or a program, whichever the functions are for.
std::string infoLog(GLuint object, PFNGLGETSHADERIVPROC getInteger, PFNGLGETSHADERINFOLOGPROC getLog) {
    GLint length = 0;
    getInteger(object, GL_INFO_LOG_LENGTH, &length);
    std::string log(length, '\0');
    getLog(object, length, &length, log.data());
    log.resize(length);
    return log;
}

}  // namespace

std::vector<std::string> Compiler::textsOf(const Pass& pass, Defines offers) const {
    Defines defines = pass.defines;
    defines.merge(channelTypes(pass));
    offers.insert(project_.offers.begin(), project_.offers.end());
    std::vector<std::string> texts;
    texts.reserve(pass.shaders.size());
    for (const Shader& shader : pass.shaders) texts.push_back(shader.text(defines, offers));
    return texts;
}

// Empty strings go before the text, so that the lines above its first #line have the file's number too.
GLuint Compiler::compile(const Shader& shader, const std::string& text, std::vector<Diagnostic>& diagnostics) const {
    constexpr size_t kLongestLabel = 255;
    const std::string& path = project_.sources.files[shader.file].path;
    std::vector<const char*> strings(shader.file + 1, "");
    strings.back() = text.c_str();
    const GLuint object = CALL(glCreateShader)(shader.stage);
    CALL(glObjectLabel)(GL_SHADER, object, -1, path.c_str() + path.size() - std::min(path.size(), kLongestLabel));
    CALL(glShaderSource)(object, static_cast<GLsizei>(strings.size()), strings.data(), nullptr);
    CALL(glCompileShader)(object);
    const std::string log = infoLog(object, CALL(glGetShaderiv), CALL(glGetShaderInfoLog));
    std::ranges::move(parseInfoLog(log, project_.sources, shader.file), std::back_inserter(diagnostics));
    return object;
}

Build Compiler::build(const Pass& pass, const std::vector<std::string>& texts) const {
    Build build = {CALL(glCreateProgram)()};
    for (size_t i = 0; i < texts.size(); ++i) {
        const GLuint shader = compile(pass.shaders[i], texts[i], build.diagnostics);
        CALL(glAttachShader)(build.program, shader);
        CALL(glDeleteShader)(shader);
    }
    GLint linked = GL_FALSE;
    if (std::ranges::none_of(build.diagnostics, &Diagnostic::isError)) {
        CALL(glLinkProgram)(build.program);
        CALL(glGetProgramiv)(build.program, GL_LINK_STATUS, &linked);
        const std::string log = infoLog(build.program, CALL(glGetProgramiv), CALL(glGetProgramInfoLog));
        std::ranges::move(parseInfoLog(log, project_.sources, pass.shaders[0].file),
                          std::back_inserter(build.diagnostics));
    }
    if (!linked) CALL(glDeleteProgram)(std::exchange(build.program, 0));
    return build;
}

size_t Compiler::countErrors(const Pass& pass) const {
    std::vector<Diagnostic> diagnostics;
    CALL(glPushDebugGroup)(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "tessera ignore compile-error");
    CALL(glDeleteShader)(compile(pass.shaders.back(), textsOf(pass).back(), diagnostics));
    CALL(glPopDebugGroup)();
    return std::ranges::count_if(diagnostics, &Diagnostic::isError);
}

void Compiler::findCubeChannels(Pass& pass) const {
    for (int i = 0; pass.isShadertoy && i < kChannelCount; ++i) {
        const std::string name = channelName(i);
        const auto given = pass.channels.find(name);
        const bool mayBeCube = given == pass.channels.end() || (given->second.kind == Channel::Kind::File &&
                                                                given->second.shape == Channel::Shape::Flat);
        if (!mayBeCube || !pass.shaders.back().words->has(name)) continue;
        const size_t errors = countErrors(pass);
        if (errors == 0) return;
        Pass trial = pass;
        trial.channels[name].shape = Channel::Shape::Cube;
        if (countErrors(trial) < errors) pass = std::move(trial);
    }
}

}  // namespace tessera::tool
