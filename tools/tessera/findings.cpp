#include "findings.h"

#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

namespace tessera::tool {
namespace {

using Document = nlohmann::ordered_json;

std::string printed(const Document& document) {
    return document.dump(2, ' ', false, Document::error_handler_t::replace) + '\n';
}

std::string uriOf(const std::string& path) {
    std::string uri = path.starts_with('/') ? "file://" : "";
    for (const unsigned char byte : path) {
        char escape[4];
        std::snprintf(escape, sizeof escape, "%%%02X", byte);
        const bool isPlain =
            std::isalnum(byte) || std::string_view("/.-_~").find(static_cast<char>(byte)) != std::string_view::npos;
        uri += isPlain ? std::string(1, static_cast<char>(byte)) : escape;
    }
    return uri;
}

// A shader that a program has not labelled with its file has only a name.
Document locationOf(const Finding& finding) {
    if (std::error_code missing; !std::filesystem::exists(finding.file, missing))
        return {{"logicalLocations", {{{"name", finding.file + ":" + std::to_string(finding.line)}}}}};
    Document place = {{"artifactLocation", {{"uri", uriOf(finding.file)}}}};
    if (finding.line != 0)
        place["region"] = {{"startLine", finding.line}, {"startColumn", std::max(finding.column, 1u)}};
    return {{"physicalLocation", place}};
}

}  // namespace

std::vector<Finding> parseRecords(const std::string& bytes) {
    std::istringstream stream(bytes);
    const auto field = [&] {
        std::string text;
        std::getline(stream, text, '\0');
        return text;
    };
    const auto number = [&] { return static_cast<unsigned>(std::strtoul(field().c_str(), nullptr, 10)); };
    std::vector<Finding> findings;
    while (stream.peek() != EOF) findings.push_back({field(), field(), field(), number(), number(), field(), field()});
    return findings;
}

std::string findingsAsJson(std::span<const Finding> findings) {
    Document list = Document::array();
    for (const Finding& finding : findings) {
        list.push_back({{"name", finding.name},
                        {"severity", finding.severity},
                        {"file", finding.file},
                        {"line", finding.line},
                        {"column", finding.column},
                        {"message", finding.message},
                        {"when", finding.when}});
    }
    return printed(list);
}

std::string findingsAsSarif(std::span<const Finding> findings) {
    Document rules = Document::array(), results = Document::array();
    std::set<std::string> names;
    for (const Finding& finding : findings) {
        if (names.insert(finding.name).second) rules.push_back({{"id", finding.name}});
        Document result = {
            {"ruleId", finding.name},
            {"level", finding.severity == "fault" ? "error" : "note"},
            {"message", {{"text", finding.message + (finding.when.empty() ? "" : ", at " + finding.when)}}}};
        if (!finding.file.empty()) result["locations"] = Document::array({locationOf(finding)});
        results.push_back(result);
    }
    const Document tool = {{"driver", {{"name", "Tessera"}, {"version", TESSERA_VERSION}, {"rules", rules}}}};
    return printed({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Document::array({{{"tool", tool}, {"results", results}}})}});
}

}  // namespace tessera::tool
