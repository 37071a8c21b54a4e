// The lives of shaders and programs: names, attachment, linking, use and deletion.
#include "gl/program/program.h"

#include <algorithm>

#include "gl/draw/capture.h"
#include "gl/program/binary.h"
#include "gl/program/compiler.h"
#include "gl/program/executable.h"
#include "gl/program/program_state.h"
#include "gl/program/resources.h"
#include "support/text.h"

namespace tessera::gl {
namespace {

GlslObject& getObject(Context& context, GLuint name) {
    Object* object = context.shared->shadersAndPrograms.find(name);
    require(object != nullptr, GL_INVALID_VALUE, "{} is not the name of a shader or a program", name);
    return static_cast<GlslObject&>(*object);
}

// For the commands that need no result of a link, and so leave it running.
Program& getProgramAsItIs(Context& context, GLuint name) {
    GlslObject& object = getObject(context, name);
    require(typeid(object) == typeid(Program), GL_INVALID_OPERATION, "{} is a shader, not a program", name);
    return static_cast<Program&>(object);
}

template <class T>
std::shared_ptr<T> share(Context& context, const T& object) {
    return std::static_pointer_cast<T>(context.shared->shadersAndPrograms.share(object.name));
}

void eraseIfUnused(ShareGroup& group, GlslObject& object) {
    if (!object.deleted || object.users != 0) return;
    if (auto* program = dynamic_cast<Program*>(&object)) {
        for (const auto& shader : std::exchange(program->shaders, {})) release(group, *shader);
    }
    group.shadersAndPrograms.erase(object.name);
}

void markDeleted(Context& context, GlslObject& object) {
    object.deleted = true;
    eraseIfUnused(*context.shared, object);
}

const pipeline::ShaderLayout& stageLayout(const Program& program, pipeline::Stage stage, GLenum name) {
    require(program.linked && program.executable->has(stage), GL_INVALID_OPERATION,
            "program {} is not linked with the stage that has {}", program.name, Enum{name});
    return program.executable->shaders[pipeline::indexOf(stage)]->source().layout;
}

Value queryStageLayout(const Program& program, GLenum name) {
    using enum pipeline::Stage;
    constexpr GLenum kDomains[] = {GL_TRIANGLES, GL_QUADS, GL_ISOLINES};
    constexpr GLenum kSpacings[] = {GL_EQUAL, GL_FRACTIONAL_EVEN, GL_FRACTIONAL_ODD};
    const auto of = [&](pipeline::Stage stage) -> auto& { return stageLayout(program, stage, name); };
    switch (name) {
    case GL_TESS_CONTROL_OUTPUT_VERTICES: return of(TessControl).maxOutputVertices;
    case GL_TESS_GEN_MODE: return kDomains[static_cast<size_t>(of(TessEvaluation).tessellation.domain)];
    case GL_TESS_GEN_SPACING: return kSpacings[static_cast<size_t>(of(TessEvaluation).tessellation.spacing)];
    case GL_TESS_GEN_VERTEX_ORDER: return of(TessEvaluation).tessellation.clockwise ? GL_CW : GL_CCW;
    case GL_TESS_GEN_POINT_MODE: return of(TessEvaluation).tessellation.points;
    case GL_GEOMETRY_VERTICES_OUT: return of(Geometry).maxOutputVertices;
    case GL_GEOMETRY_INPUT_TYPE: return static_cast<GLenum>(of(Geometry).inputTopology);
    case GL_GEOMETRY_OUTPUT_TYPE: return static_cast<GLenum>(of(Geometry).outputTopology);
    case GL_GEOMETRY_SHADER_INVOCATIONS: return of(Geometry).invocations;
    case GL_COMPUTE_WORK_GROUP_SIZE: return of(Compute).groupSize;
    default: failEnum(name, "program parameter");
    }
}

Value queryObject(Context& context, GLhandleARB handle, GLenum name) {
    GlslObject& object = getObject(context, handle);
    auto* shader = dynamic_cast<ShaderObject*>(&object);
    if (name == GL_OBJECT_TYPE_ARB) return shader ? GL_SHADER_OBJECT_ARB : GL_PROGRAM_OBJECT_ARB;
    const bool isForShaders = isOneOf(name, GL_SHADER_TYPE, GL_COMPILE_STATUS, GL_SHADER_SOURCE_LENGTH);
    const bool isForPrograms =
        isOneOf(name, GL_LINK_STATUS, GL_VALIDATE_STATUS, GL_ATTACHED_SHADERS, GL_ACTIVE_UNIFORMS,
                GL_ACTIVE_UNIFORM_MAX_LENGTH, GL_ACTIVE_ATTRIBUTES, GL_ACTIVE_ATTRIBUTE_MAX_LENGTH);
    require(shader ? !isForPrograms : !isForShaders, GL_INVALID_OPERATION, "object {} has no {}", handle, Enum{name});
    return shader ? queryShader(context, *shader, name) : queryProgram(context, static_cast<Program&>(object), name);
}

}  // namespace

const glsl::Reflection& Program::reflection() const {
    static const glsl::Reflection kNothing;
    return linked ? executable->reflection : kNothing;
}

ShaderObject* findShader(Context& context, GLuint name) {
    return dynamic_cast<ShaderObject*>(context.shared->shadersAndPrograms.find(name));
}

Program* findProgram(Context& context, GLuint name) {
    return dynamic_cast<Program*>(context.shared->shadersAndPrograms.find(name));
}

ShaderObject& getShader(Context& context, GLuint name) {
    GlslObject& object = getObject(context, name);
    require(typeid(object) == typeid(ShaderObject), GL_INVALID_OPERATION, "{} is a program, not a shader", name);
    return static_cast<ShaderObject&>(object);
}

Program& getProgram(Context& context, GLuint name) {
    Program& program = getProgramAsItIs(context, name);
    if (program.link != nullptr) finishLink(context, program);
    return program;
}

Executable& getLinked(Context& context, GLuint name) {
    const Program& program = getProgram(context, name);
    require(program.linked, GL_INVALID_OPERATION, "program {} has not been linked successfully", name);
    return *program.executable;
}

void release(ShareGroup& group, GlslObject& object) {
    --object.users;
    eraseIfUnused(group, object);
}

void replaceUsed(ShareGroup& group, std::shared_ptr<Program>& used, Program* next) {
    std::shared_ptr<Program> shared;
    if (next) {
        shared = std::static_pointer_cast<Program>(group.shadersAndPrograms.share(next->name));
        ++next->users;
    }
    if (used) release(group, *used);
    used = std::move(shared);
}

void returnString(std::string_view string, GLsizei bufferSize, GLsizei* length, GLchar* buffer) {
    require(bufferSize >= 0, GL_INVALID_VALUE, "the buffer size {} is negative", bufferSize);
    size_t written = 0;
    if (buffer && bufferSize > 0) {
        written = string.copy(buffer, static_cast<size_t>(bufferSize) - 1);
        buffer[written] = '\0';
    }
    if (length) *length = static_cast<GLsizei>(written);
}

GLuint CreateProgram(Context& context) {
    auto& names = context.shared->shadersAndPrograms;
    return names.create<Program>(names.reserve())->name;
}

GLuint CreateShaderProgramv(Context& context, GLenum type, GLsizei count, const GLchar* const* strings) {
    auto source = std::make_shared<const ShaderText>(gatherText(stageOf(context, type), count, strings, nullptr));
    Program& program = getProgramAsItIs(context, CreateProgram(context));
    program.nextLink.separable = true;
    linkProgram(context, program, program.nextLink,
                {{startCompile(context, withIncludes(context, std::move(source)))}});
    return program.name;
}

GLboolean IsProgram(Context& context, GLuint program) { return findProgram(context, program) != nullptr; }

void DeleteShader(Context& context, GLuint shader) {
    if (shader != 0) markDeleted(context, getShader(context, shader));
}

void DeleteProgram(Context& context, GLuint program) {
    if (program != 0) markDeleted(context, getProgramAsItIs(context, program));
}

void AttachShader(Context& context, GLuint program, GLuint shader) {
    Program& owner = getProgramAsItIs(context, program);
    ShaderObject& added = getShader(context, shader);
    for (const auto& attached : owner.shaders) {
        require(attached.get() != &added, GL_INVALID_OPERATION, "shader {} is already attached", shader);
        require(!context.isEs() || attached->stage != added.stage, GL_INVALID_OPERATION,
                "shader {} of the same type is already attached", attached->name);
    }
    owner.shaders.push_back(share(context, added));
    ++added.users;
}

void DetachShader(Context& context, GLuint program, GLuint shader) {
    Program& owner = getProgramAsItIs(context, program);
    const std::shared_ptr<ShaderObject> removed = share(context, getShader(context, shader));
    require(std::erase(owner.shaders, removed) != 0, GL_INVALID_OPERATION, "shader {} is not attached", shader);
    release(*context.shared, *removed);
}

void GetAttachedShaders(Context& context, GLuint program, GLsizei maxCount, GLsizei* count, GLuint* shaders) {
    const Program& owner = getProgramAsItIs(context, program);
    const std::span<GLuint> names = nameList(maxCount, shaders);
    const size_t written = std::min(names.size(), owner.shaders.size());
    for (size_t i = 0; i < written; ++i) names[i] = owner.shaders[i]->name;
    Value(written).store(count);
}

void LinkProgram(Context& context, GLuint program) {
    Program& object = getProgramAsItIs(context, program);
    unlinkProgram(context, object);
    std::vector<LinkedShader> shaders;
    shaders.reserve(object.shaders.size());
    for (const auto& shader : object.shaders) shaders.push_back({shader->compilation, shader->name});
    linkProgram(context, object, object.nextLink, std::move(shaders));
}

void UseProgram(Context& context, GLuint program) {
    require(!isCapturing(context), GL_INVALID_OPERATION, "transform feedback is active and not paused");
    Program* next = program != 0 ? &getProgram(context, program) : nullptr;
    require(!next || next->linked, GL_INVALID_OPERATION, "program {} has not been linked successfully", program);
    resetSubroutines(context);
    if (context.program->current.get() == next) return;
    replaceUsed(*context.shared, context.program->current, next);
    context.markDirty(dirty::kProgram);
}

void ValidateProgram(Context& context, GLuint program) {
    Program& object = getProgram(context, program);
    if (!object.linked) {
        object.validated = false;
        if (object.log.empty()) object.log = "error: the program has not been linked\n";
        return;
    }
    const std::optional<unsigned> unit = conflictingUnit(object.executable->samplers);
    object.validated = !unit;
    object.log = unit ? text("error: samplers of different types are set to texture unit {}\n", *unit) : "";
}

void ProgramParameteri(Context& context, GLuint program, GLenum pname, GLint value) {
    Program& object = getProgram(context, program);
    requireEnum(isOneOf(pname, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_PROGRAM_SEPARABLE), pname, "program parameter");
    require(value == GL_FALSE || value == GL_TRUE, GL_INVALID_VALUE, "{} is neither GL_FALSE nor GL_TRUE", value);
    (pname == GL_PROGRAM_SEPARABLE ? object.nextLink.separable : object.retrievableAfterLink) = value == GL_TRUE;
}

Value queryProgram(Context& context, Program& program, GLenum name) {
    if (name == GL_COMPLETION_STATUS_KHR) return isComplete(program);
    finishLink(context, program);
    const glsl::Reflection& reflection = program.reflection();
    const LinkInputs& inputs = program.linked ? program.executable->inputs : program.nextLink;
    const auto longestOf = [&](GLenum interface) { return longestName(resourcesOf(program, interface)); };
    requireEnum(context.knows(name), name, "program parameter");
    switch (name) {
    case GL_DELETE_STATUS: return program.deleted;
    case GL_LINK_STATUS: return program.linked;
    case GL_VALIDATE_STATUS: return program.validated;
    case GL_INFO_LOG_LENGTH: return terminatedLength(program.log);
    case GL_ATTACHED_SHADERS: return program.shaders.size();
    case GL_ACTIVE_ATTRIBUTES: return reflection.attributes.size();
    case GL_ACTIVE_ATTRIBUTE_MAX_LENGTH: return reflection.attributes.empty() ? 0 : longestOf(GL_PROGRAM_INPUT);
    case GL_ACTIVE_UNIFORMS: return reflection.uniforms.size();
    case GL_ACTIVE_UNIFORM_MAX_LENGTH: return longestOf(GL_UNIFORM);
    case GL_ACTIVE_UNIFORM_BLOCKS: return reflection.blocks.size();
    case GL_ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH: return longestOf(GL_UNIFORM_BLOCK);
    case GL_ACTIVE_ATOMIC_COUNTER_BUFFERS: return reflection.counterBuffers.size();
    case GL_TRANSFORM_FEEDBACK_VARYINGS: return reflection.capturedVaryings.size();
    case GL_TRANSFORM_FEEDBACK_VARYING_MAX_LENGTH: return longestOf(GL_TRANSFORM_FEEDBACK_VARYING);
    case GL_TRANSFORM_FEEDBACK_BUFFER_MODE:
        return inputs.captureSeparately ? GL_SEPARATE_ATTRIBS : GL_INTERLEAVED_ATTRIBS;
    case GL_PROGRAM_SEPARABLE: return program.linked && program.nextLink.separable;
    case GL_PROGRAM_BINARY_RETRIEVABLE_HINT: return program.retrievable;
    case GL_PROGRAM_BINARY_LENGTH: return program.linked ? encodeBinary(inputs).size() : 0;
    default: return queryStageLayout(program, name);
    }
}

void GetProgramiv(Context& context, GLuint program, GLenum pname, GLint* params) {
    queryProgram(context, getProgramAsItIs(context, program), pname).store(params);
}

void GetProgramInfoLog(Context& context, GLuint program, GLsizei bufSize, GLsizei* length, GLchar* infoLog) {
    returnString(getProgram(context, program).log, bufSize, length, infoLog);
}

// ---- ARB_shader_objects, whose handles are the same names

void DeleteObjectARB(Context& context, GLhandleARB obj) {
    if (obj != 0) markDeleted(context, getObject(context, obj));
}

GLhandleARB GetHandleARB(Context& context, GLenum pname) {
    requireEnum(pname == GL_PROGRAM_OBJECT_ARB, pname, "kind of handle");
    return nameOf(context.program->current);
}

void GetObjectParameterivARB(Context& context, GLhandleARB obj, GLenum pname, GLint* params) {
    queryObject(context, obj, pname).store(params);
}

void GetObjectParameterfvARB(Context& context, GLhandleARB obj, GLenum pname, GLfloat* params) {
    queryObject(context, obj, pname).store(params);
}

void GetInfoLogARB(Context& context, GLhandleARB obj, GLsizei maxLength, GLsizei* length, GLcharARB* infoLog) {
    const auto getLog = findShader(context, obj) != nullptr ? GetShaderInfoLog : GetProgramInfoLog;
    getLog(context, obj, maxLength, length, infoLog);
}

void GetAttachedObjectsARB(Context& context, GLhandleARB containerObj, GLsizei maxCount, GLsizei* count,
                           GLhandleARB* obj) {
    GetAttachedShaders(context, containerObj, maxCount, count, obj);
}

}  // namespace tessera::gl
