// One draw or dispatch of the application, as the parts of the debugger see it.
#pragma once

#include <map>

#include "inspect/replayer.h"
#include "inspect/trace/traced_program.h"

namespace tessera::inspect {

struct Draw;

// What is known about one successful link.
struct ProgramNotes {
    // In a pipeline, its inputs depend on the program before it.
    TracedProgram& traced(const gl::ObservedProgram& program, const Draw* producer = nullptr);

    uint64_t serial = 0;
    std::set<unsigned> setUniforms;  // indices into its reflection
    bool uniformsChecked = false;
    uint32_t prints = 0;

private:
    std::map<uint64_t, std::unique_ptr<TracedProgram>> traced_;  // by the producer's serial
};

// The stages that have no markers, by their shader's identity.
using UntracedStages = std::map<std::array<uint64_t, 2>, StageCode>;

struct Draw {
    // Null unless it has just one GLSL program.
    TracedProgram* program() const;
    const gl::ObservedProgram& linked() const { return *observed; }  // if there are notes
    // Draws that have one each: its parts, itself, or none.
    std::span<const Draw> byProgram() const;
    // The one of those that has this stage, or else itself.
    const Draw& at(pipeline::Stage stage) const;
    bool isDispatch() const { return state.shaders[kCompute] != nullptr; }
    std::string shaderNames() const;
    std::string title() const;  // "draw 3" or "dispatch 1", and the debug group that it is in
    std::string when() const;   // "frame 0, draw 3"

    const gl::ObservedContext& context;
    const pipeline::DrawState& state;
    const pipeline::DrawCall& call;
    Replayer& replayer;
    UntracedStages& untraced;
    uint64_t frame, number;
    bool isOfPixels;

    const gl::ObservedProgram* observed = nullptr;
    ProgramNotes* notes = nullptr;
    const Draw* producer = nullptr;  // of a part: the one before it
    const Draw* parts = nullptr;     // of a draw with several programs, each with the state of a ProgramPart
    size_t partCount = 0;
    bool isOpaque = false;  // it has GLSL programs that are too large to be taken apart
};

}  // namespace tessera::inspect
