// One draw of the application, as the parts of the debugger see it.
#pragma once

#include <map>

#include "inspect/replayer.h"
#include "inspect/trace/traced_program.h"

namespace tessera::inspect {

// What is known about one successful link.
struct ProgramNotes {
    TracedProgram& traced(const gl::ObservedProgram& program);

    uint64_t serial = 0;
    std::set<unsigned> setUniforms;  // indices into its reflection
    bool uniformsChecked = false;
    std::set<std::string> incompleteSamplers;  // those that have been reported
    uint32_t prints = 0;

private:
    std::unique_ptr<TracedProgram> traced_;
};

// The stages that have no markers, by their shader's identity.
using UntracedStages = std::map<std::array<uint64_t, 2>, StageCode>;

struct Draw {
    // Null unless a stage is GLSL.
    TracedProgram* program() const;
    const gl::ObservedProgram& linked() const;  // if there are notes
    std::string shaderNames() const;
    std::string title() const;  // "draw 3", and the debug group that it is in
    std::string when() const;   // "frame 0, draw 3"

    const gl::ObservedContext& context;
    const pipeline::DrawState& state;
    const pipeline::DrawCall& call;
    Replayer& replayer;
    ProgramNotes* notes;
    UntracedStages& untraced;
    uint64_t frame, number;
    bool isOfPixels;
};

}  // namespace tessera::inspect
