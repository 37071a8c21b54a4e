// Shaders in SPIR-V: loading a module, and choosing its entry point and constants.
#include <algorithm>

#include "gl/program/compiler.h"

namespace tessera::gl {

struct SpirvBinary {
    std::string bytes;
    spirv::Summary summary;
};

std::span<const GLenum> shaderBinaryFormats(const Context& context) {
    static constexpr GLenum kFormats[] = {GL_SHADER_BINARY_FORMAT_SPIR_V};
    return std::span(kFormats).first(context.knows(kFormats[0]) ? 1 : 0);
}

void ShaderBinary(Context& context, GLsizei count, const GLuint* shaders, GLenum binaryFormat, const void* binary,
                  GLsizei length) {
    require(count >= 0 && length >= 0, GL_INVALID_VALUE, "the count {} or the length {} is negative", count, length);
    requireEnum(std::ranges::count(shaderBinaryFormats(context), binaryFormat) != 0, binaryFormat,
                "shader binary format");
    std::vector<ShaderObject*> objects;
    for (const GLuint name : nameList(count, shaders)) objects.push_back(&getShader(context, name));
    const std::string_view bytes(static_cast<const char*>(binary), binary ? static_cast<size_t>(length) : 0);
    spirv::Summary summary = spirv::summarize(bytes);
    require(summary.fault.empty(), GL_INVALID_VALUE, "the binary is not a SPIR-V module: {}", summary.fault);

    const auto loaded = std::make_shared<const SpirvBinary>(SpirvBinary{std::string(bytes), std::move(summary)});
    for (ShaderObject* shader : objects) {
        shader->binary = loaded;
        shader->text = shader->compiledText = nullptr;
        shader->compilation = nullptr;
        shader->isCompiling = shader->compiled = false;
        shader->log.clear();
    }
}

void SpecializeShader(Context& context, GLuint shader, const GLchar* pEntryPoint, GLuint numSpecializationConstants,
                      const GLuint* pConstantIndex, const GLuint* pConstantValue) {
    ShaderObject& object = getShader(context, shader);
    require(object.binary != nullptr, GL_INVALID_OPERATION, "shader {} holds no SPIR-V", shader);
    finishCompile(context, object);
    require(!object.compiled, GL_INVALID_OPERATION, "shader {} is already specialized", shader);
    require(pEntryPoint && (numSpecializationConstants == 0 || (pConstantIndex && pConstantValue)), GL_INVALID_VALUE,
            "the entry point or an array of constants is null");

    const spirv::Summary& summary = object.binary->summary;
    const std::string_view name = pEntryPoint;
    const auto isNamed = [&](const spirv::Summary::EntryPoint& each) { return each.name == name; };
    require(std::ranges::any_of(summary.entryPoints, isNamed), GL_INVALID_VALUE, "the module has no entry point '{}'",
            name);
    require(std::ranges::any_of(summary.entryPoints,
                                [&](const auto& each) { return isNamed(each) && each.stage == object.stage; }),
            GL_INVALID_OPERATION, "the entry point '{}' is not of the shader's type", name);
    ShaderText source = {.stage = object.stage, .module = object.binary->bytes, .specialization = {pEntryPoint}};
    for (GLuint i = 0; i < numSpecializationConstants; ++i) {
        require(std::ranges::binary_search(summary.constantIds, pConstantIndex[i]), GL_INVALID_VALUE,
                "the module has no specialization constant {}", pConstantIndex[i]);
        source.specialization.constants.push_back({pConstantIndex[i], pConstantValue[i]});
    }
    object.log.clear();
    specializeShader(context, object, std::make_shared<const ShaderText>(std::move(source)));
}

}  // namespace tessera::gl
