// The command line of `tessera view`.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdlib>

#include "tools/tessera/output.h"
#include "tools/view/viewer.h"

namespace tessera::workbench {
namespace {

constexpr const char* kExamples = R"(Example:
  tessera view toon.vert toon.frag bunny.obj

Save a file to reload it. Drag to orbit, scroll to zoom, and click a pixel for its story.
Keys: space pauses, r restarts, b shows the next buffer, s writes a screenshot, w saves the controls, h hides them,
and q quits. If the shaders read the keyboard, hold Ctrl with these.)";

int parseAndView(int argc, char** argv) {
    CLI::App command("Show shaders in a window, and reload them when they are saved", "tessera view");
    Options options;
    std::string screenshot = "screenshot.png";
    addOptions(*command.footer(kExamples), options);
    command.add_option("-o,--output", screenshot,
                       "Where screenshots go, screenshot.png by default; an existing file is kept");
    CLI11_PARSE(command, argc, argv);
    view(options, screenshot);
    return EXIT_SUCCESS;
}

}  // namespace
}  // namespace tessera::workbench

int main(int argc, char** argv) {
    tessera::tool::reportFailedWrites();
    return tessera::tool::runCommandLine([&] { return tessera::workbench::parseAndView(argc, argv); });
}
