// Shader and program objects. They share one table of names.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gl/context.h"
#include "gl/value.h"
#include "languages/glsl/compiler.h"
#include "languages/spirv/compiler.h"

namespace tessera::gl {

class Compilation;
class Executable;
class Link;
struct SpirvBinary;

struct ShaderText {
    pipeline::Stage stage = pipeline::Stage::Vertex;
    std::vector<std::string> strings;
    glsl::Includes includes;
    // In place of the strings: the bytes of a SPIR-V module, and what glSpecializeShader chose.
    std::string module;
    spirv::Specialization specialization;

    bool operator==(const ShaderText&) const = default;
};

// A name outlives its deletion while it has users: programs for a shader, contexts and pipelines for a program.
struct GlslObject : Object {
    using Object::Object;

    std::string log;
    unsigned users = 0;
    bool deleted = false;
};

struct ShaderObject final : GlslObject {
    ShaderObject(GLuint objectName, pipeline::Stage shaderStage) : GlslObject(objectName), stage(shaderStage) {}

    pipeline::Stage stage;
    std::shared_ptr<const ShaderText> text, compiledText;
    std::shared_ptr<const SpirvBinary> binary;  // in place of the text
    std::shared_ptr<Compilation> compilation;   // the last
    bool isCompiling = false;                   // and so `compiled` and the log are not known yet
    bool compiled = false;
};

// All that a link depends on, and so what a program binary holds.
struct LinkInputs {
    std::vector<std::shared_ptr<const ShaderText>> texts;
    std::vector<glsl::LocationBinding> attributes, outputs;
    std::vector<std::string> capturedVaryings;
    bool captureSeparately = false, separable = false;
};

struct Program final : GlslObject {
    using GlslObject::GlslObject;

    // The interface of the last link, which is empty if that failed.
    const glsl::Reflection& reflection() const;

    std::vector<std::shared_ptr<ShaderObject>> shaders;
    LinkInputs nextLink;                     // but for its texts, which the shaders have
    std::shared_ptr<Executable> executable;  // of the last link that succeeded: a current program goes on using it
    std::shared_ptr<Link> link;              // one whose results the other members do not have yet
    bool linked = false, validated = false;
    bool retrievable = false, retrievableAfterLink = false;
};

// Null if the name is not that of such an object.
ShaderObject* findShader(Context& context, GLuint name);
Program* findProgram(Context& context, GLuint name);

// GL_INVALID_VALUE for an unknown name, and GL_INVALID_OPERATION for an object of the other kind. A program's link is
// finished first, but not a shader's compile.
ShaderObject& getShader(Context& context, GLuint name);
Program& getProgram(Context& context, GLuint name);
// GL_INVALID_OPERATION too if its last link failed.
Executable& getLinked(Context& context, GLuint name);

// Drops one user of a shader or program, and its name if it is then deleted and unused.
void release(ShareGroup& group, GlslObject& object);
// Changes the program that a context or pipeline uses. `next` may be null.
void replaceUsed(ShareGroup& group, std::shared_ptr<Program>& used, Program* next);

// Of a shader type, such as GL_VERTEX_SHADER. GL_INVALID_ENUM for any other.
pipeline::Stage stageOf(const Context& context, GLenum type);
// The arguments of glShaderSource.
ShaderText gatherText(pipeline::Stage stage, GLsizei count, const GLchar* const* strings, const GLint* lengths);

std::span<const GLenum> shaderBinaryFormats(const Context& context);

// What glGetShaderiv and glGetProgramiv answer.
Value queryShader(Context& context, ShaderObject& shader, GLenum name);
Value queryProgram(Context& context, Program& program, GLenum name);

// With its terminator, but 0 for an empty string.
inline size_t terminatedLength(std::string_view string) { return string.empty() ? 0 : string.size() + 1; }

// What every query of a string does: writes as much as fits, with a terminator, and the length without it.
void returnString(std::string_view string, GLsizei bufferSize, GLsizei* length, GLchar* buffer);

}  // namespace tessera::gl
