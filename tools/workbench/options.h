// What `tessera render` and `tessera view` are asked to draw. Throughout the workbench, a failure is a
// std::runtime_error with a message for the user.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/kit/gl.h"
#include "tools/project/project.h"

namespace CLI {
class App;
}

namespace tessera::workbench {

using namespace kit;
using tool::Channel, tool::Inputs, tool::Pass, tool::Project, tool::Sampling;

using Assignments = std::map<std::string, std::string>;

struct Options {
    std::vector<std::string> shaders;
    tool::ProjectOptions project;
    std::string model;  // a file or a built-in shape
    std::string environment;
    std::string controls;                 // the file of saved values, which need not exist
    std::set<std::string> loosePictures;  // the samplers of those that were given without a name
    Assignments values, meanings;
    std::optional<vec3> camera;
    ivec2 size = {800, 600};
    int samples = 0;  // 0 leaves the choice to the sketch
    double time = 0;
    int count = 1 << 16;  // of points, and of the elements of a buffer's open array
    std::optional<glm::uvec3> groups;
};

// They are complete once the command has been parsed.
void addOptions(CLI::App& command, Options& options);

// Parses "AxB" or "A/B".
std::optional<ivec2> parsePair(const std::string& text, char separator);

}  // namespace tessera::workbench
