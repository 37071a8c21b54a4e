// A context's programmable stages: the current GLSL program, and the assembly programs behind it.
#pragma once

#include <deque>
#include <optional>

#include "gl/program/program.h"
#include "gl/value.h"

namespace tessera::gl {

struct AssemblyProgram;

struct SharedProgramState {
    NameTable<AssemblyProgram> assemblyPrograms;
    std::shared_ptr<AssemblyProgram> defaultVertex, defaultFragment;
};

// GL_VERTEX_PROGRAM_ARB or GL_FRAGMENT_PROGRAM_ARB.
struct AssemblyTarget {
    bool enabled = false;
    std::shared_ptr<AssemblyProgram> bound;
    std::vector<Vector4> environment;  // grows to hold what is set
};

struct ProgramState {
    explicit ProgramState(ShareGroup& shareGroup) : group(shareGroup) {}
    ~ProgramState();
    ProgramState(const ProgramState&) = delete;
    ProgramState& operator=(const ProgramState&) = delete;

    Executable* executable() const { return current ? current->executable.get() : nullptr; }

    ShareGroup& group;
    std::shared_ptr<Program> current;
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

// The one format of glGetProgramBinary. It is not in Khronos's registry.
constexpr GLenum kProgramBinaryFormat = 0x7e55;

}  // namespace tessera::gl
