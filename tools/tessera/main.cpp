// The command line of `tessera`. Only this file includes CLI11, which is slow to compile.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>
#include <cstdlib>

#include "commands.h"
#include "inspection.h"
#include "output.h"

namespace tessera::tool {
namespace {

constexpr unsigned kMaxThreads = 256;

std::string checkDevice(const std::string& name) {
    const bool isNumbered =
        name.starts_with("cuda:") && name.size() > 5 && name.find_first_not_of("0123456789", 5) == std::string::npos;
    return name == "cpu" || name == "cuda" || isNumbered ? "" : name + " is no device: use cpu, cuda or cuda:N";
}

int parseAndRun(int argc, char** argv) {
    CLI::App app("Tessera, an OpenGL driver for machines without graphics hardware.", "tessera");
    app.set_version_flag("--version", "tessera " TESSERA_VERSION);
    app.require_subcommand(0, 1);

    DriverOptions options;
    const auto addSubcommand = [&](const char* name, const char* description) {
        CLI::App* subcommand = app.add_subcommand(name, description);
        subcommand->add_option("--threads", options.threads, "Threads that render; 0, the default, uses every core")
            ->check(CLI::Range(0u, kMaxThreads));
        subcommand->add_option("--device", options.device, "cpu, the default; cuda for the first GPU; or cuda:N")
            ->check(checkDevice);
        subcommand->add_flag("--standalone", options.standalone,
                             "Use our libEGL and libGL even if the system has libglvnd");
        return subcommand;
    };

    std::vector<std::string> command;
    CLI::App* runCommand = addSubcommand("run", "Run a program on Tessera: tessera run -- PROGRAM ARGS...");
    // The program's arguments are its own: CLI11 would split those in brackets and stop at a subcommand's name.
    runCommand->prefix_command();
    Inspection inspection;
    addInspectionOptions(*runCommand, inspection);
    runCommand->footer(
        "Examples:\n"
        "  tessera run -- glmark2\n"
        "  tessera run --check=fail -- python test_render.py\n"
        "  tessera run --pixel 400,300 --frame 10 --report frame.html -- ./game");

    CLI::App* envCommand = addSubcommand("env", "Print what `run` sets: eval \"$(tessera env)\"");

    bool listExtensions = false;
    CLI::App* infoCommand = addSubcommand("info", "Show what the driver offers here, or why it cannot start");
    infoCommand->add_flag("--extensions", listExtensions, "List every extension");
    infoCommand->footer("Example: tessera info --extensions | grep texture");

    CheckOptions checkOptions;
    CLI::App* checkCommand = app.add_subcommand("check", "Compile and link shaders, and explain what is wrong");
    checkCommand
        ->add_option("files", checkOptions.files,
                     "Ending in .vert, .tesc, .tese, .geom, .frag or .comp, or a Shadertoy project")
        ->required();
    addProjectOptions(*checkCommand, checkOptions.project);
    checkCommand->add_flag("--es", checkOptions.es, "Files without #version are GLSL ES, as in WebGL");
    checkCommand->add_flag("--json", checkOptions.json, "Print the findings as JSON");
    checkCommand->add_flag("--sarif", checkOptions.sarif, "Print the findings as SARIF")->excludes("--json");
    checkCommand->add_flag("--together", checkOptions.together, "Link all files as one program, whatever their names");
    checkCommand->footer(
        "Example: tessera check phong.vert phong.frag\n"
        "With several files for a stage, those whose names differ only in the ending are linked.");

    app.add_subcommand("render", "Draw shaders to pictures or video, without a window");
    app.add_subcommand("view", "Show shaders in a window, and reload them when they are saved");
    char** const end = argv + argc;
    if (argc > 1 && (argv[1] == std::string_view("render") || argv[1] == std::string_view("view")))
        return workbench({argv + 1, end});

    char** const separator = std::find(argv, end, std::string_view("--"));
    CLI11_PARSE(app, static_cast<int>(separator - argv), argv);

    if (*runCommand) {
        command = runCommand->remaining();
        if (separator != end) command.insert(command.end(), separator + (command.empty() ? 1 : 0), end);
        if (command.empty()) throw std::runtime_error("name a program to run: tessera run -- PROGRAM ARGS...");
        if (command[0].starts_with('-')) throw std::runtime_error("run has no option " + command[0]);
        beginInspection(inspection, command);
        return run(options, command);
    }
    reportFailedWrites();
    if (*checkCommand) return check(checkOptions);
    if (*envCommand) return env(options);
    if (*infoCommand) return info(options, listExtensions);
    std::fputs(app.help().c_str(), stderr);
    return EXIT_FAILURE;
}

}  // namespace
}  // namespace tessera::tool

int main(int argc, char** argv) {
    return tessera::tool::runCommandLine([&] { return tessera::tool::parseAndRun(argc, argv); });
}
