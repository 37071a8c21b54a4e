// Findings for other programs to read: as JSON, or as SARIF for a code host's annotations.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace tessera::tool {

struct Finding {
    std::string severity;  // "fault" or "hint", or "failure" if the driver could not write its report
    std::string name, file;
    unsigned line = 0, column = 0;  // from 1, or 0 without a place
    std::string message, when;
};

// As the driver sends them to its supervisor.
std::vector<Finding> parseRecords(const std::string& bytes);

std::string findingsAsJson(std::span<const Finding> findings);
std::string findingsAsSarif(std::span<const Finding> findings);

}  // namespace tessera::tool
