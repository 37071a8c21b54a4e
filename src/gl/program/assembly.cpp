// The API of ARB_vertex_program, ARB_fragment_program and EXT_gpu_program_parameters.
#include "gl/program/assembly.h"

#include <algorithm>
#include <map>

#include "gl/fixed/generated_stage.h"
#include "support/settings.h"
#include "support/text.h"

namespace tessera::gl {
namespace {

using arb::Counts;
using pipeline::Stage;

// The draw's resources that GLSL leaves free while an assembly program has the stage.
constexpr uint32_t kVertexBlock = kFixedSceneBlock, kFragmentBlock = kFixedFragmentBlock,
                   kFirstTexture = kFirstFixedTexture;

struct CountQueries {
    uint32_t Counts::*count;
    GLenum used, nativeUsed, limit, nativeLimit;
    bool fragmentOnly = false;
};

constexpr CountQueries kCountQueries[] = {
    {&Counts::instructions, GL_PROGRAM_INSTRUCTIONS_ARB, GL_PROGRAM_NATIVE_INSTRUCTIONS_ARB,
     GL_MAX_PROGRAM_INSTRUCTIONS_ARB, GL_MAX_PROGRAM_NATIVE_INSTRUCTIONS_ARB},
    {&Counts::temporaries, GL_PROGRAM_TEMPORARIES_ARB, GL_PROGRAM_NATIVE_TEMPORARIES_ARB,
     GL_MAX_PROGRAM_TEMPORARIES_ARB, GL_MAX_PROGRAM_NATIVE_TEMPORARIES_ARB},
    {&Counts::parameters, GL_PROGRAM_PARAMETERS_ARB, GL_PROGRAM_NATIVE_PARAMETERS_ARB, GL_MAX_PROGRAM_PARAMETERS_ARB,
     GL_MAX_PROGRAM_NATIVE_PARAMETERS_ARB},
    {&Counts::attributes, GL_PROGRAM_ATTRIBS_ARB, GL_PROGRAM_NATIVE_ATTRIBS_ARB, GL_MAX_PROGRAM_ATTRIBS_ARB,
     GL_MAX_PROGRAM_NATIVE_ATTRIBS_ARB},
    {&Counts::addressRegisters, GL_PROGRAM_ADDRESS_REGISTERS_ARB, GL_PROGRAM_NATIVE_ADDRESS_REGISTERS_ARB,
     GL_MAX_PROGRAM_ADDRESS_REGISTERS_ARB, GL_MAX_PROGRAM_NATIVE_ADDRESS_REGISTERS_ARB},
    {&Counts::arithmeticInstructions, GL_PROGRAM_ALU_INSTRUCTIONS_ARB, GL_PROGRAM_NATIVE_ALU_INSTRUCTIONS_ARB,
     GL_MAX_PROGRAM_ALU_INSTRUCTIONS_ARB, GL_MAX_PROGRAM_NATIVE_ALU_INSTRUCTIONS_ARB, true},
    {&Counts::textureInstructions, GL_PROGRAM_TEX_INSTRUCTIONS_ARB, GL_PROGRAM_NATIVE_TEX_INSTRUCTIONS_ARB,
     GL_MAX_PROGRAM_TEX_INSTRUCTIONS_ARB, GL_MAX_PROGRAM_NATIVE_TEX_INSTRUCTIONS_ARB, true},
    {&Counts::textureIndirections, GL_PROGRAM_TEX_INDIRECTIONS_ARB, GL_PROGRAM_NATIVE_TEX_INDIRECTIONS_ARB,
     GL_MAX_PROGRAM_TEX_INDIRECTIONS_ARB, GL_MAX_PROGRAM_NATIVE_TEX_INDIRECTIONS_ARB, true},
};

AssemblyTarget& targetOf(Context& context, GLenum target) {
    requireEnum(isOneOf(target, GL_VERTEX_PROGRAM_ARB, GL_FRAGMENT_PROGRAM_ARB), target, "program target");
    return target == GL_VERTEX_PROGRAM_ARB ? context.program->vertexAssembly : context.program->fragmentAssembly;
}

std::string_view sourceOf(const AssemblyProgram& program) {
    return program.code ? std::string_view(program.code->source) : std::string_view();
}

Value queryAssembly(const AssemblyProgram& program, GLenum name) {
    const bool isFragment = program.target == GL_FRAGMENT_PROGRAM_ARB;
    Counts limits = arb::kLimits;
    if (isFragment) limits.addressRegisters = 0;
    for (const CountQueries& row : kCountQueries) {
        if (row.fragmentOnly && !isFragment) continue;
        if (isOneOf(name, row.used, row.nativeUsed)) return program.code ? program.code->counts.*row.count : 0;
        if (isOneOf(name, row.limit, row.nativeLimit)) return limits.*row.count;
    }
    switch (name) {
    case GL_PROGRAM_LENGTH_ARB: return sourceOf(program).size();
    case GL_PROGRAM_FORMAT_ARB: return GL_PROGRAM_FORMAT_ASCII_ARB;
    case GL_PROGRAM_BINDING_ARB: return program.name;
    case GL_PROGRAM_UNDER_NATIVE_LIMITS_ARB: return true;
    case GL_MAX_PROGRAM_LOCAL_PARAMETERS_ARB: return arb::kLocalParameters;
    case GL_MAX_PROGRAM_ENV_PARAMETERS_ARB: return arb::kEnvironmentParameters;
    default: failEnum(name, "parameter of this program target");
    }
}

// program.env or program.local. What has never been set is zero, and takes no memory.
struct ParameterBank {
    std::vector<Vector4>& vectors;
    uint32_t limit;

    void set(Context& context, GLuint first, GLsizei count, const GLfloat* values) const {
        require(count >= 0, GL_INVALID_VALUE, "the count {} is negative", count);
        const size_t end = size_t{first} + static_cast<size_t>(count);
        require(end <= limit, GL_INVALID_VALUE, "parameter {} is beyond the last, {}", end - 1, limit - 1);
        require(values != nullptr || count == 0, GL_INVALID_VALUE, "the values are null");
        if (vectors.size() < end) vectors.resize(end);
        for (size_t index = first; index < end; ++index, values += 4) std::copy_n(values, 4, vectors[index].begin());
        context.markDirty(dirty::kUniforms);
    }

    Value get(GLuint index) const {
        require(index < limit, GL_INVALID_VALUE, "parameter {} is beyond the last, {}", index, limit - 1);
        return index < vectors.size() ? vectors[index] : Vector4{};
    }
};

ParameterBank environmentOf(Context& context, GLenum target) {
    return {targetOf(context, target).environment, arb::kEnvironmentParameters};
}

ParameterBank localsOf(Context& context, GLenum target) {
    return {targetOf(context, target).bound->local, arb::kLocalParameters};
}

}  // namespace

AssemblyCode::AssemblyCode(std::string_view string, Stage stage)
    : source(string), blockIndex(stage == Stage::Vertex ? kVertexBlock : kFragmentBlock) {
    arb::Program program = arb::assemble(source, {stage, blockIndex, kFirstTexture});
    shader = std::make_shared<pipeline::Shader>(std::move(program.shader));
    counts = program.counts;
    constants_ = std::move(program.constants);
    for (const arb::Sampler& sampler : program.samplers) {
        samplers.push_back({static_cast<uint8_t>(kFirstTexture + sampler.unit), static_cast<uint8_t>(sampler.unit),
                            sampler.kind, pipeline::Encoding::Float, sampler.shadow});
    }
    std::map<std::string_view, uint32_t> starts;
    for (const arb::StateCopy& copy : constants_.state) {
        const auto [start, isNew] = starts.try_emplace(copy.name, state_.size());
        if (isNew) state_.resize(state_.size() + bindings_.bind(copy.name, 4 * start->second));
        stateSources_.push_back(start->second + copy.first);
    }
}

void AssemblyCode::copyParameters(const std::vector<Vector4>& environment, const std::vector<Vector4>& local) {
    for (const arb::ParameterCopy& copy : constants_.parameters) {
        const std::vector<Vector4>& bank = copy.local ? local : environment;
        float* destination = &constants_.values[copy.destination];
        for (uint32_t index = copy.first; index < copy.first + copy.count; ++index)
            destination = std::copy_n((index < bank.size() ? bank[index] : Vector4{}).begin(), 4, destination);
    }
}

bool AssemblyCode::gatherState(const Context& context) {
    if (!bindings_.gather(context, reinterpret_cast<std::byte*>(state_.data()))) return false;
    for (size_t i = 0; i < stateSources_.size(); ++i) {
        const arb::StateCopy& copy = constants_.state[i];
        std::copy_n(&state_[stateSources_[i]], copy.count, &constants_.values[copy.destination]);
    }
    return true;
}

// ---- Objects

void GenProgramsARB(Context& context, GLsizei n, GLuint* programs) {
    context.shared->program->assemblyPrograms.generate(n, programs);
}

GLboolean IsProgramARB(Context& context, GLuint program) {
    return context.shared->program->assemblyPrograms.find(program) != nullptr;
}

void BindProgramARB(Context& context, GLenum target, GLuint program) {
    SharedProgramState& shared = *context.shared->program;
    AssemblyTarget& binding = targetOf(context, target);
    const auto& fallback = target == GL_VERTEX_PROGRAM_ARB ? shared.defaultVertex : shared.defaultFragment;
    auto object = program != 0 ? shared.assemblyPrograms.share(program) : fallback;
    if (!object) object = shared.assemblyPrograms.create(program, target);
    require(object->target == target, GL_INVALID_OPERATION, "program {} is a {}", program, Enum{object->target});
    if (binding.bound == object) return;
    binding.bound = std::move(object);
    context.markDirty(dirty::kProgram);
}

void DeleteProgramsARB(Context& context, GLsizei n, const GLuint* programs) {
    NameTable<AssemblyProgram>& names = context.shared->program->assemblyPrograms;
    for (const GLuint name : nameList(n, programs)) {
        const AssemblyProgram* program = names.find(name);
        if (program && targetOf(context, program->target).bound.get() == program)
            BindProgramARB(context, program->target, 0);
        names.erase(name);
    }
}

void ProgramStringARB(Context& context, GLenum target, GLenum format, GLsizei len, const void* string) {
    AssemblyProgram& program = *targetOf(context, target).bound;
    requireEnum(format == GL_PROGRAM_FORMAT_ASCII_ARB, format, "program format");
    require(len >= 0, GL_INVALID_VALUE, "the length {} is negative", len);
    const std::string_view source(static_cast<const char*>(string), string ? static_cast<size_t>(len) : 0);
    if (debugging(DebugFlag::Shaders)) logLine(text("assembling program {}:\n{}", program.name, source));

    ProgramState& state = *context.program;
    try {
        const Stage stage = target == GL_VERTEX_PROGRAM_ARB ? Stage::Vertex : Stage::Fragment;
        program.code = std::make_unique<AssemblyCode>(source, stage);
    } catch (const arb::LoadError& error) {
        state.errorPosition = static_cast<GLint>(error.position);
        state.errorString = error.message;
        if (debugging(DebugFlag::Shaders)) logLine(error.message);
        fail(GL_INVALID_OPERATION, "{}", error.message);
    }
    state.errorPosition = -1;
    state.errorString.clear();
    context.markDirty(dirty::kProgram);
}

void GetProgramivARB(Context& context, GLenum target, GLenum pname, GLint* params) {
    queryAssembly(*targetOf(context, target).bound, pname).store(params);
}

void GetProgramStringARB(Context& context, GLenum target, GLenum pname, void* string) {
    const std::string_view source = sourceOf(*targetOf(context, target).bound);
    requireEnum(pname == GL_PROGRAM_STRING_ARB, pname, "string of a program");
    if (string) source.copy(static_cast<char*>(string), source.size());
}

// ---- Parameters

void ProgramEnvParameters4fvEXT(Context& context, GLenum target, GLuint index, GLsizei count, const GLfloat* params) {
    environmentOf(context, target).set(context, index, count, params);
}

void ProgramLocalParameters4fvEXT(Context& context, GLenum target, GLuint index, GLsizei count, const GLfloat* params) {
    localsOf(context, target).set(context, index, count, params);
}

void ProgramEnvParameter4fARB(Context& context, GLenum target, GLuint index, GLfloat x, GLfloat y, GLfloat z,
                              GLfloat w) {
    environmentOf(context, target).set(context, index, 1, Vector4{x, y, z, w}.data());
}

void ProgramLocalParameter4fARB(Context& context, GLenum target, GLuint index, GLfloat x, GLfloat y, GLfloat z,
                                GLfloat w) {
    localsOf(context, target).set(context, index, 1, Vector4{x, y, z, w}.data());
}

Value GetProgramEnvParameter(Context& context, GLenum target, GLuint index) {
    return environmentOf(context, target).get(index);
}

Value GetProgramLocalParameter(Context& context, GLenum target, GLuint index) {
    return localsOf(context, target).get(index);
}

}  // namespace tessera::gl
