// The driver's info logs, turned into messages about files.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "shader_file.h"

namespace tessera::tool {

struct Finding {
    std::string file;
    unsigned line = 0, column = 0;  // from 1, or 0 if it concerns the whole program
    std::string severity, message;
    std::string sourceLine;

    bool isError() const { return severity == "error"; }
};

// The number of a source string in the log is the index of its file. A line without one is laid to the first file.
std::vector<Finding> parseInfoLog(const std::string& log, std::span<const ShaderFile> files);

// As a C compiler prints them, with the source line and a caret.
std::string asText(std::span<const Finding> findings);
std::string asJson(std::span<const Finding> findings);

}  // namespace tessera::tool
