// A shader's text by lines, and places in it.
#pragma once

#include <string>
#include <vector>

#include "shader/module.h"

namespace tessera::inspect {

inline bool isWordCharacter(char c) {
    return (c >= '0' && c <= '9') || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

struct SourceLine {
    uint32_t number = 0;  // as #line has it. 0 marks code that a tool has generated
    std::string text;
    uint32_t file = 0;  // in Listing::files
};

struct Listing {
    // Blanks the #line directives in `sources`, so that the compiler's numbers become indices into `strings`.
    Listing(std::string title, pipeline::Stage shaderStage, std::vector<std::string>& sources);

    const std::string& name() const { return files[0]; }

    // The shader's own name, and then those that comments give: #line 1 2 // noise.glsl
    std::vector<std::string> files;
    pipeline::Stage stage;
    std::vector<std::vector<SourceLine>> strings;
};

// Empty where there is no source, as in fixed function.
struct Spot {
    const Listing* listing = nullptr;
    const SourceLine* line = nullptr;
    uint32_t column = 0;

    explicit operator bool() const { return line != nullptr; }
    const std::string& file() const { return listing->files[line->file]; }
    std::string token() const;
    std::string code() const;     // the line, without indentation and cut to a readable length
    std::string excerpt() const;  // the same around the column, with a caret on a second line
};

}  // namespace tessera::inspect
