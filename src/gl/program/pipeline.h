// Program pipeline objects, and which program serves each stage.
#pragma once

#include "gl/program/executable.h"

namespace tessera::gl {

// It counts as a user of each of its programs.
struct ProgramPipeline : Object {
    using Object::Object;

    void releasePrograms(ShareGroup& group);

    std::array<std::shared_ptr<Program>, pipeline::kStageCount> stages;
    std::shared_ptr<Program> active;  // which glUniform sets
    bool validated = false;
    std::string log;
};

Object* findPipeline(Context& context, GLuint name);

// The current program, or else the bound pipeline's. Null unless it has a shader for the stage.
Program* programFor(const Context& context, pipeline::Stage stage);

// The programs that a draw runs, in the order of their stages.
class ProgramChain {
public:
    explicit ProgramChain(const ProgramPipeline& pipeline);
    std::span<const Program* const> programs() const { return {programs_.data(), count_}; }

private:
    std::array<const Program*, pipeline::kStageCount> programs_ = {};
    size_t count_ = 0;
};

// Why it cannot draw, or with `dispatches` why it cannot dispatch. Empty if it can. Samplers are not looked at.
std::string pipelineFault(const Context& context, const ProgramPipeline& pipeline, bool dispatches);

}  // namespace tessera::gl
