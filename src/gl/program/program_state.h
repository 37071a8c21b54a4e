// A context's programmable stages: the current GLSL program or pipeline, and the assembly programs behind it.
#pragma once

#include <deque>
#include <optional>

#include "gl/program/program.h"
#include "gl/value.h"

namespace tessera::gl {

struct AssemblyProgram;
struct ProgramPipeline;

struct SharedProgramState {
    NameTable<AssemblyProgram> assemblyPrograms;
    std::shared_ptr<AssemblyProgram> defaultVertex, defaultFragment;
    glsl::NamedStrings namedStrings;
};

// GL_VERTEX_PROGRAM_ARB or GL_FRAGMENT_PROGRAM_ARB.
struct AssemblyTarget {
    bool enabled = false;
    std::shared_ptr<AssemblyProgram> bound;
    std::vector<Vector4> environment;  // grows to hold what is set
};

// What glUniformSubroutinesuiv has set for a stage.
struct SubroutineChoice {
    uint64_t executable = 0;      // the serial of the one that it holds for
    std::vector<GLuint> indices;  // by location
};

// A program whose shaders are in the draw state.
struct BoundProgram {
    Executable* executable = nullptr;
    uint32_t firstBlock = 0;
};

struct ProgramState {
    explicit ProgramState(ShareGroup& shareGroup) : group(shareGroup) {}
    ~ProgramState();
    ProgramState(const ProgramState&) = delete;
    ProgramState& operator=(const ProgramState&) = delete;

    Executable* executable() const { return current ? current->executable.get() : nullptr; }

    ShareGroup& group;
    std::shared_ptr<Program> current;
    std::shared_ptr<ProgramPipeline> pipeline;  // which counts only without a current program
    NameTable<ProgramPipeline> pipelines;
    std::vector<BoundProgram> bound;  // out of date while dirty::kProgram is set
    std::array<SubroutineChoice, pipeline::kStageCount> subroutines;
    bool hasChosenSubroutines = false;

    std::optional<glsl::Options> compilerOptions;  // found by the first compile
    GLuint compilerThreads = ~0u;
    std::deque<std::weak_ptr<Task>> compilerTasks;  // from the oldest that may be unfinished
    // Some programs delete their shaders and build the same again for every frame, or every mesh. The latest is first.
    std::deque<std::shared_ptr<Compilation>> recentCompilations;
    std::deque<std::shared_ptr<Link>> recentLinks;

    AssemblyTarget vertexAssembly, fragmentAssembly;
    GLint errorPosition = -1;
    std::string errorString;  // GL_PROGRAM_ERROR_STRING_ARB
};

void resetSubroutines(Context& context);
// Writes the context's choices to the default block, which other contexts share.
void storeSubroutines(const ProgramState& state, Executable& executable);

// The one format of glGetProgramBinary. It is not in Khronos's registry.
constexpr GLenum kProgramBinaryFormat = 0x7e55;

}  // namespace tessera::gl
