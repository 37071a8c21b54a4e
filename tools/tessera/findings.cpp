// Reads and prints findings.
#include "findings.h"

#include <algorithm>
#include <cstdio>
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

std::string excerpt(const Finding& finding) {
    constexpr size_t kContext = 100;  // bytes on each side of the caret, for generated shaders with very long lines
    const size_t caret = std::min<size_t>(finding.column - 1, finding.sourceLine.size());
    const size_t start = caret - std::min(caret, kContext);
    std::string shown = finding.sourceLine.substr(start, caret - start + kContext), indent;
    std::replace_if(
        shown.begin(), shown.end(), [](unsigned char byte) { return byte < ' ' && byte != '\t'; }, ' ');
    for (const char byte : shown.substr(0, caret - start)) {
        if (!continuesCharacter(byte)) indent += byte == '\t' ? '\t' : ' ';
    }
    return "    " + shown + "\n    " + indent + "^\n";
}

}  // namespace

std::vector<Finding> parseInfoLog(const std::string& log, std::span<const ShaderFile> files) {
    std::vector<Finding> findings;
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
        Finding finding;
        size_t string = 0;
        int placeLength = 0;
        std::sscanf(line.c_str(), "%zu:%u(%u): %n", &string, &finding.line, &finding.column, &placeLength);
        const ShaderFile& file = files[std::min(string, files.size() - 1)];
        const size_t colon = line.find(": ", placeLength);
        finding.file = file.path;
        finding.severity = line.substr(placeLength, colon - placeLength);
        finding.message = line.substr(colon + 2);
        if (finding.line != 0) finding.sourceLine = lineOf(withoutMark(file.text), finding.line);
        findings.push_back(std::move(finding));
    }
    return findings;
}

std::string asText(std::span<const Finding> findings) {
    std::ostringstream text;
    for (const Finding& finding : findings) {
        text << finding.file << ':';
        if (finding.line != 0) text << finding.line << ':' << finding.column << ':';
        text << ' ' << finding.severity << ": " << finding.message << '\n';
        if (!finding.sourceLine.empty()) text << excerpt(finding);
    }
    return text.str();
}

std::string asJson(std::span<const Finding> findings) {
    auto list = nlohmann::ordered_json::array();
    for (const Finding& finding : findings) {
        list.push_back({{"file", finding.file},
                        {"line", finding.line},
                        {"column", finding.column},
                        {"severity", finding.severity},
                        {"message", finding.message}});
    }
    return list.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace tessera::tool
