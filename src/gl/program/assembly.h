// The program objects of ARB_vertex_program and ARB_fragment_program.
#pragma once

#include "gl/fixed/state_bindings.h"
#include "gl/program/program_state.h"
#include "gl/texture/units.h"
#include "languages/arb/assemble.h"

namespace tessera::gl {

// A program string that has loaded, with its constant block.
class AssemblyCode {
public:
    // Throws arb::LoadError.
    AssemblyCode(std::string_view string, pipeline::Stage stage);

    // Each brings its part of the block up to date. gatherState says whether that changed anything.
    void copyParameters(const std::vector<Vector4>& environment, const std::vector<Vector4>& local);
    bool gatherState(const Context& context);

    std::span<const std::byte> block() const { return std::as_bytes(std::span(constants_.values)); }

    const std::string source;
    const uint32_t blockIndex;
    std::shared_ptr<pipeline::Shader> shader;
    std::vector<TextureUse> samplers;
    arb::Counts counts;

private:
    arb::Constants constants_;
    StateBindings bindings_;
    std::vector<float> state_;            // whole values, of which the block takes parts
    std::vector<uint32_t> stateSources_;  // for each of Constants::state, where its first float is
};

struct AssemblyProgram : Object {
    AssemblyProgram(GLuint objectName, GLenum programTarget) : Object(objectName), target(programTarget) {}

    GLenum target;
    std::unique_ptr<AssemblyCode> code;  // null until a string has loaded
    std::vector<Vector4> local;          // grows to hold what is set
};

}  // namespace tessera::gl
