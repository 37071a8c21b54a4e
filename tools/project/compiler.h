// Has the driver compile and link a project's passes, in the current context.
#pragma once

#include <functional>

#include "tools/project/diagnostics.h"
#include "tools/project/project.h"

namespace tessera::tool {

struct Build {
    GLuint program = 0;  // zero after an error
    std::vector<Diagnostic> diagnostics;
};

class Compiler {
public:
    // `findFunction` is as eglGetProcAddress, since `tessera` links no GL library.
    Compiler(const Project& project, std::function<void*(const char*)> findFunction)
        : project_(project), findFunction_(std::move(findFunction)) {}

    // One for each of the pass's shaders. `offers` come before the project's own.
    std::vector<std::string> textsOf(const Pass& pass, Defines offers = {}) const;
    Build build(const Pass& pass, const std::vector<std::string>& texts) const;

    // A lone Shadertoy file does not say which of its channels are cube maps. They are those that compile only so.
    void findCubeChannels(Pass& pass) const;

private:
    GLuint compile(const Shader& shader, const std::string& text, std::vector<Diagnostic>& diagnostics) const;
    size_t countErrors(const Pass& pass) const;

    const Project& project_;
    std::function<void*(const char*)> findFunction_;
};

}  // namespace tessera::tool
