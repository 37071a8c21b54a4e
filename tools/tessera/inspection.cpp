// Turns the options into the driver's environment variables.
#include "inspection.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <system_error>

#include "output.h"
#include "supervisor.h"

namespace tessera::tool {
namespace {

bool isPixel(const std::string& text) {
    constexpr unsigned kLargest = 16383;
    unsigned x = 0, y = 0;
    return std::sscanf(text.c_str(), "%5u,%5u", &x, &y) == 2 && x <= kLargest && y <= kLargest &&
           text == std::to_string(x) + "," + std::to_string(y);
}

// In `--report scene.py game`, the user has forgotten to name the page.
bool holdsOtherThanPage(const std::string& path) {
    std::error_code missing;
    if (!std::filesystem::is_regular_file(path, missing) || std::filesystem::is_empty(path)) return false;
    const std::filesystem::path ending = std::filesystem::canonical(path).extension();
    std::string firstWord;
    std::ifstream(path) >> std::setw(16) >> firstWord;
    return ending != ".html" && ending != ".htm" && firstWord != "<!DOCTYPE";
}

// A bad path should not show only after a long run, and an old page should not pass for a new one.
std::string emptiedReport(const std::string& path, const std::vector<std::string>& inputs) {
    requireReplaceable("--report", path, inputs);
    if (holdsOtherThanPage(path))
        throw std::runtime_error("--report " + path + " would replace a file that is not a page: name a FILE.html");
    if (!std::ofstream(path)) throw std::system_error(errno, std::generic_category(), "--report " + path);
    return std::filesystem::absolute(path);
}

// As for a report. A JSON file may be a project, which is no list of findings.
void emptyFindingsFile(const std::string& path, const std::vector<std::string>& inputs) {
    if (!path.ends_with(".json") && !path.ends_with(".sarif"))
        throw std::runtime_error("--findings " + path + ": name a .json or .sarif file");
    requireReplaceable("--findings", path, inputs);
    std::string start, word;
    if (std::error_code missing; path.ends_with(".json") && std::filesystem::is_regular_file(path, missing)) {
        std::ifstream file(path);
        while (start.size() < 8 && file >> std::setw(16) >> word) start += word;
    }
    if (!start.empty() && start != "[]" && !start.starts_with(R"([{"name")"))
        throw std::runtime_error("--findings " + path + " would replace a file that holds something else");
    if (!std::ofstream(path)) throw std::system_error(errno, std::generic_category(), "--findings " + path);
}

bool conclude(const Inspection& inspection, const std::vector<Finding>& findings) {
    if (const std::string& path = inspection.findings; !path.empty())
        replaceFile(path, path.ends_with(".sarif") ? findingsAsSarif(findings) : findingsAsJson(findings));
    if (inspection.check == "strict") return findings.empty();
    return inspection.check != "fail" || std::ranges::count(findings, "fault", &Finding::severity) == 0;
}

}  // namespace

void beginInspection(const Inspection& inspection, const std::vector<std::string>& inputs) {
    const auto& [check, ignored, findings, pixel, report, frame] = inspection;
    if (!check.empty() && check != "warn" && check != "fail" && check != "strict")
        throw std::runtime_error("--check=" + check + ": write --check, --check=fail or --check=strict");
    if (!pixel.empty() && !isPixel(pixel))
        throw std::runtime_error("--pixel " + pixel + ": write X,Y, with each from 0 to 16383");
    if (frame != 0 && pixel.empty() && report.empty()) throw std::runtime_error("--frame needs --pixel or --report");

    const bool checks = !check.empty() || !findings.empty();
    if (!ignored.empty() && !checks) throw std::runtime_error("--ignore needs --check");
    if (!findings.empty()) emptyFindingsFile(findings, inputs);

    if (checks) setenv("TESSERA_CHECK", "1", 1);
    for (const std::string& rule : ignored) {
        const char* others = std::getenv("TESSERA_IGNORE");
        setenv("TESSERA_IGNORE", (others ? others + (";" + rule) : rule).c_str(), 1);
    }
    if (!pixel.empty()) setenv("TESSERA_PIXEL", pixel.c_str(), 1);
    if (!report.empty()) setenv("TESSERA_REPORT", emptiedReport(report, inputs).c_str(), 1);
    if (!pixel.empty() || !report.empty()) setenv("TESSERA_FRAME", std::to_string(frame).c_str(), 1);
    if (check == "fail" || check == "strict" || !findings.empty() || !report.empty())
        continueUnderSupervision([&](const std::vector<Finding>& found) { return conclude(inspection, found); });
}

}  // namespace tessera::tool
