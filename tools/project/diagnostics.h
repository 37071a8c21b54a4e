// The driver's info logs, turned into messages about files.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tools/project/sources.h"

namespace tessera::tool {

struct Diagnostic {
    std::string file;
    unsigned line = 0, column = 0;  // from 1, or 0 if it concerns the whole program
    std::string severity, message;
    std::string sourceLine;

    bool isError() const { return severity == "error"; }
    bool operator==(const Diagnostic&) const = default;
};

// A line that names no source string is laid to `mainFile`.
std::vector<Diagnostic> parseInfoLog(const std::string& log, const Sources& sources, unsigned mainFile);

// As a C compiler prints them, with the source line and a caret.
std::string asText(std::span<const Diagnostic> diagnostics);
std::string asJson(std::span<const Diagnostic> diagnostics);

}  // namespace tessera::tool
