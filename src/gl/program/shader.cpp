// Shader objects.
#include <algorithm>
#include <cstring>

#include "gl/program/compiler.h"
#include "gl/program/program_state.h"

namespace tessera::gl {
namespace {

constexpr std::array<GLenum, pipeline::kStageCount> kShaderTypes = {GL_VERTEX_SHADER,          GL_TESS_CONTROL_SHADER,
                                                                    GL_TESS_EVALUATION_SHADER, GL_GEOMETRY_SHADER,
                                                                    GL_FRAGMENT_SHADER,        GL_COMPUTE_SHADER};

std::string joined(const ShaderObject& shader) {
    std::string source;
    if (shader.text) {
        for (const std::string& string : shader.text->strings) source += string;
    }
    return source;
}

}  // namespace

pipeline::Stage stageOf(const Context& context, GLenum type) {
    const auto* found = std::find(kShaderTypes.begin(), kShaderTypes.end(), type);
    requireEnum(found != kShaderTypes.end() && context.knows(type), type, "shader type");
    return static_cast<pipeline::Stage>(found - kShaderTypes.begin());
}

ShaderText gatherText(pipeline::Stage stage, GLsizei count, const GLchar* const* strings, const GLint* lengths) {
    require(count >= 0, GL_INVALID_VALUE, "the count {} is negative", count);
    require(strings != nullptr || count == 0, GL_INVALID_VALUE, "the array of strings is null");
    ShaderText source = {stage};
    for (GLsizei i = 0; i < count; ++i) {
        require(strings[i] != nullptr, GL_INVALID_OPERATION, "string {} is null", i);
        // Some clients count the terminator.
        const bool isCounted = lengths && lengths[i] >= 0;
        source.strings.emplace_back(strings[i], isCounted ? strnlen(strings[i], lengths[i]) : std::strlen(strings[i]));
    }
    return source;
}

GLuint CreateShader(Context& context, GLenum type) {
    const pipeline::Stage stage = stageOf(context, type);
    auto& names = context.shared->shadersAndPrograms;
    return names.create<ShaderObject>(names.reserve(), stage)->name;
}

GLboolean IsShader(Context& context, GLuint shader) { return findShader(context, shader) != nullptr; }

void ShaderSource(Context& context, GLuint shader, GLsizei count, const GLchar* const* string, const GLint* length) {
    ShaderObject& object = getShader(context, shader);
    object.text = std::make_shared<const ShaderText>(gatherText(object.stage, count, string, length));
    object.binary = nullptr;
}

void CompileShader(Context& context, GLuint shader) { compileShader(context, getShader(context, shader)); }

void GetShaderiv(Context& context, GLuint shader, GLenum pname, GLint* params) {
    queryShader(context, getShader(context, shader), pname).store(params);
}

Value queryShader(Context& context, ShaderObject& shader, GLenum name) {
    if (isOneOf(name, GL_COMPILE_STATUS, GL_INFO_LOG_LENGTH)) finishCompile(context, shader);
    switch (context.knows(name) ? name : GL_NONE) {
    case GL_SHADER_TYPE: return kShaderTypes[static_cast<size_t>(shader.stage)];
    case GL_DELETE_STATUS: return shader.deleted;
    case GL_COMPILE_STATUS: return shader.compiled;
    case GL_SPIR_V_BINARY: return shader.binary != nullptr;
    case GL_COMPLETION_STATUS_KHR: return isComplete(shader);
    case GL_INFO_LOG_LENGTH: return terminatedLength(shader.log);
    case GL_SHADER_SOURCE_LENGTH: return shader.text ? joined(shader).size() + 1 : 0;
    default: failEnum(name, "shader parameter");
    }
}

void GetShaderInfoLog(Context& context, GLuint shader, GLsizei bufSize, GLsizei* length, GLchar* infoLog) {
    ShaderObject& object = getShader(context, shader);
    finishCompile(context, object);
    returnString(object.log, bufSize, length, infoLog);
}

void GetShaderSource(Context& context, GLuint shader, GLsizei bufSize, GLsizei* length, GLchar* source) {
    returnString(joined(getShader(context, shader)), bufSize, length, source);
}

// Every precision is computed as IEEE single precision, or as a 32-bit integer.
void GetShaderPrecisionFormat(Context&, GLenum shadertype, GLenum precisiontype, GLint* range, GLint* precision) {
    requireEnum(isOneOf(shadertype, GL_VERTEX_SHADER, GL_FRAGMENT_SHADER), shadertype, "shader type");
    const bool isFloat = isOneOf(precisiontype, GL_LOW_FLOAT, GL_MEDIUM_FLOAT, GL_HIGH_FLOAT);
    requireEnum(isFloat || isOneOf(precisiontype, GL_LOW_INT, GL_MEDIUM_INT, GL_HIGH_INT), precisiontype, "precision");
    Value(isFloat ? std::array{127, 127} : std::array{31, 30}).store(range);
    Value(isFloat ? 23 : 0).store(precision);
}

// A hint, and the compiler holds nothing between compiles.
void ReleaseShaderCompiler(Context&) {}

// Zero makes every compile finish within its call. Any other count leaves them to the renderer's threads.
void MaxShaderCompilerThreadsKHR(Context& context, GLuint count) { context.program->compilerThreads = count; }

}  // namespace tessera::gl
