// Where the driver is, and the environment variables that make programs use it and no other.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tessera::tool {

struct DriverOptions {
    std::optional<unsigned> threads;
    std::optional<std::string> device;
    bool standalone = false;  // even if the system has libglvnd
};

struct Variable {
    std::string name, value;
};

std::filesystem::path commandPath();
// Found from the command's own path, so that a build tree or an installation can be moved.
std::filesystem::path libraryFolder();

std::vector<Variable> driverEnvironment(const DriverOptions& options);
// For the programs that this process starts.
void exportDriverEnvironment(const DriverOptions& options);
// For this process too.
void applyDriverEnvironment(const DriverOptions& options);

}  // namespace tessera::tool
