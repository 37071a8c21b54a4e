#include "tools/project/diagnostics.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

namespace tessera::tool {
namespace {

// Empty if #line may have changed the numbers.
std::string lineOf(std::string_view text, unsigned number) {
    if (text.find("#line") != std::string_view::npos) return "";
    for (; number > 1; --number) {
        text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
        text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
    }
    return std::string(text.substr(0, text.find_first_of("\r\n")));
}

bool continuesCharacter(char byte) { return (byte & 0xc0) == 0x80; }

std::string excerpt(const Diagnostic& diagnostic) {
    constexpr size_t kContext = 100;  // bytes on each side of the caret, for generated shaders with very long lines
    const size_t caret = std::min<size_t>(diagnostic.column - 1, diagnostic.sourceLine.size());
    const size_t start = caret - std::min(caret, kContext);
    std::string shown = diagnostic.sourceLine.substr(start, caret - start + kContext), indent;
    std::replace_if(
        shown.begin(), shown.end(), [](unsigned char byte) { return byte < ' ' && byte != '\t'; }, ' ');
    for (const char byte : shown.substr(0, caret - start)) {
        if (!continuesCharacter(byte)) indent += byte == '\t' ? '\t' : ' ';
    }
    return "    " + shown + "\n    " + indent + "^\n";
}

}  // namespace

std::vector<Diagnostic> parseInfoLog(const std::string& log, const Sources& sources, unsigned mainFile) {
    const std::string problem = "#error " + std::string(Sources::kProblem);
    std::vector<Diagnostic> diagnostics;
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
        Diagnostic diagnostic;
        size_t string = mainFile;
        int placeLength = 0;
        std::sscanf(line.c_str(), "%zu:%u(%u): %n", &string, &diagnostic.line, &diagnostic.column, &placeLength);
        const ShaderFile& file = sources.files[string < sources.files.size() ? string : mainFile];
        const size_t colon = line.find(": ", placeLength);
        diagnostic.file = file.path;
        diagnostic.severity = line.substr(placeLength, colon - placeLength);
        diagnostic.message = line.substr(colon + 2);
        if (diagnostic.line != 0) diagnostic.sourceLine = lineOf(withoutMark(file.text), diagnostic.line);
        const bool isOfAddedCode = diagnostic.line == 0 && diagnostic.column != 0;
        if (isOfAddedCode && !diagnostic.isError()) continue;
        if (diagnostic.message.starts_with(problem)) {
            const size_t index = std::strtoul(diagnostic.message.c_str() + problem.size(), nullptr, 10);
            if (index < sources.problems.size()) diagnostic.message = sources.problems[index];
            // What follows is only the lack of all that the file declares.
            diagnostics.push_back(std::move(diagnostic));
            break;
        }
        diagnostics.push_back(std::move(diagnostic));
    }
    return diagnostics;
}

std::string asText(std::span<const Diagnostic> diagnostics) {
    std::ostringstream text;
    for (const Diagnostic& diagnostic : diagnostics) {
        text << diagnostic.file << ':';
        if (diagnostic.line != 0) text << diagnostic.line << ':' << diagnostic.column << ':';
        text << ' ' << diagnostic.severity << ": " << diagnostic.message << '\n';
        if (!diagnostic.sourceLine.empty()) text << excerpt(diagnostic);
    }
    return text.str();
}

std::string asJson(std::span<const Diagnostic> diagnostics) {
    auto list = nlohmann::ordered_json::array();
    for (const Diagnostic& diagnostic : diagnostics) {
        list.push_back({{"file", diagnostic.file},
                        {"line", diagnostic.line},
                        {"column", diagnostic.column},
                        {"severity", diagnostic.severity},
                        {"message", diagnostic.message}});
    }
    return list.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace tessera::tool
