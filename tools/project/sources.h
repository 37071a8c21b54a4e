// A project's shader files, and each shader as one text with its includes in place.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "tools/project/shader_file.h"
#include "tools/project/words.h"

namespace tessera::tool {

using Defines = std::map<std::string, std::string>;

// Every file that was read or looked for. A change to one calls for loading again.
using Inputs = std::set<std::string>;

struct Sources {
    // The index of a file is its source string number, in #line and so in the driver's messages.
    std::vector<ShaderFile> files;
    // Of #include lines that cannot be followed. One counts only if the compiler reaches it, so it is left to an
    // #error, whose text is kProblem and an index into these.
    std::vector<std::string> problems;
    static constexpr std::string_view kProblem = "tessera_problem_";

    std::vector<std::string> includeFolders;
    Inputs& inputs;

    // Each file is read once.
    unsigned read(const std::string& path);
    unsigned add(ShaderFile file);
};

struct Shader {
    GLenum stage = 0;
    unsigned file = 0;
    unsigned version = 110;
    bool isEs = false;
    std::string head;  // up to the end of #version
    std::string body;
    std::shared_ptr<const Words> words;

    // With all of `defines`, and with those of `offers` that it mentions and has no meaning of its own for.
    std::string text(const Defines& defines, const Defines& offers) const;
};

// The files follow one another in one shader. `version`, such as "300 es", is for a file that names none; without
// it the choice is the driver's.
Shader expandIncludes(Sources& sources, GLenum stage, const std::vector<unsigned>& files, const std::string& version,
                      bool replacesVersion = false);

// Code that the tools write themselves.
Shader generatedShader(Sources& sources, GLenum stage, const std::string& name, const std::string& text);

}  // namespace tessera::tool
