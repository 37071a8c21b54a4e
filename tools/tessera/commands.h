// The subcommands. Each returns the exit status, and throws std::runtime_error with a message for the user.
#pragma once

#include <string>
#include <vector>

#include "environment.h"
#include "tools/project/project.h"

namespace tessera::tool {

// Becomes the program, so its exit status and signals are the caller's. Returns only if it cannot be started.
int run(const DriverOptions& options, const std::vector<std::string>& command);
// Becomes tessera-render or tessera-view, which need libraries that this command does without.
int workbench(std::vector<std::string> arguments);
int env(const DriverOptions& options);
int info(const DriverOptions& options, bool listExtensions);

struct CheckOptions {
    std::vector<std::string> files;
    ProjectOptions project;
    bool es = false, json = false, sarif = false, together = false;
};

int check(const CheckOptions& options);

}  // namespace tessera::tool
