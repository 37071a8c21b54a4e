// A linked program, with a vertex array that feeds its attributes.
#pragma once

#include "tools/workbench/model.h"
#include "tools/workbench/uniforms.h"

namespace tessera::workbench {

struct Program {
    // Its uniforms join `all`, which has one entry for a name and a type, whichever programs use it.
    Program(GLuint linked, std::vector<Uniform>& all);

    void feedAttributes(const Model& model, const Assignments& bindings);

    struct Use {
        size_t uniform;  // in `all`
        GLint location;
        GLuint unit = 0;     // of a sampler or an image
        GLuint binding = 0;  // that its declaration gives it
    };

    ProgramObject object;
    VertexArrayObject vertexArray{glCreateVertexArrays};
    std::vector<Use> uses;
    std::vector<std::string> attributes;
};

// Without the prefix of generated shaders.
std::string plainName(const std::string& name);

}  // namespace tessera::workbench
