// The command lines of `tessera render` and `tessera view`.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "tools/tessera/output.h"
#include "tools/workbench/sketch.h"

namespace tessera::workbench {
namespace {

constexpr const char* kRenderExamples = R"(Examples:
  tessera render waves.frag --time 2.5 --set speed=3 -o waves.png
  tessera render toon.vert toon.frag --model bunny.obj --texture skin=fur.jpg -o bunny.png
  tessera render waves.frag --check --pixel 400,300 --report waves.html
  tessera render waves.frag --frames 300 --shard $SLURM_ARRAY_TASK_ID/8 -o frames/waves.png
  tessera render waves.frag --frames 300 --size 640x360 -o - |
      ffmpeg -f rawvideo -pix_fmt rgb24 -s 640x360 -r 30 -i - waves.mp4)";

constexpr const char* kViewExamples = R"(Example:
  tessera view toon.vert toon.frag --model bunny.obj

Save a file to reload it. Drag to orbit, scroll to zoom, and click a pixel for its story.
Keys: space pauses, s writes a screenshot, h hides the controls, q quits.)";

// Parses "AxB" or "A/B".
std::optional<ivec2> parsePair(const std::string& text, char separator) {
    ivec2 pair;
    char found = 0;
    std::istringstream stream(text);
    if (stream >> pair.x >> found >> pair.y && found == separator && stream.eof()) return pair;
    return std::nullopt;
}

void addAssignments(CLI::App& command, const char* flag, Assignments& assignments, const char* form,
                    const std::string& help) {
    const auto store = [&assignments, flag, form](const std::string& item) {
        const size_t sign = item.find('=');
        if (sign == std::string::npos) throw CLI::ValidationError(flag, "'" + item + "' is not " + form);
        assignments[item.substr(0, sign)] = item.substr(sign + 1);
    };
    command.add_option(flag, help)->each(store)->type_name(form)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void addSharedOptions(CLI::App& command, Options& options) {
    constexpr int kLargest = 16384;
    const auto setSize = [&options](const std::string& text) {
        options.size = parsePair(text, 'x').value_or(ivec2(0));
        if (options.size != glm::clamp(options.size, 1, kLargest))
            throw CLI::ValidationError("--size", "'" + text + "' is not WxH, with each from 1 to 16384");
    };
    const auto setThreads = [](unsigned count) { setenv("TESSERA_THREADS", std::to_string(count).c_str(), 1); };
    command
        .add_option("shaders", options.shaders,
                    "Shader files: .frag alone fills the picture; .vert and .geom draw a model")
        ->required()
        ->type_name("FILE");
    command.add_option("--model", options.model,
                       "An OBJ, glTF, PLY or STL file, or knot, sphere, cube, torus or square");
    command.add_option_function<std::string>("--size", setSize, "The picture's size, 800x600 by default")
        ->type_name("WxH");
    command.add_option("--time", options.time, "Seconds at the first frame");
    addAssignments(command, "--set", options.values, "NAME=VALUE", "A uniform: 0.5, 1,0,0, true or #ff8000");
    addAssignments(command, "--texture", options.textures, "NAME=FILE", "A sampler's picture: PNG, JPEG, BMP or TGA");
    addAssignments(command, "--bind", options.meanings, "NAME=MEANING",
                   "What to feed to a name, such as position or mvp");
    command.add_option_function<unsigned>("--threads", setThreads,
                                          "Threads that render; 0, the default, uses every core");
    command.add_flag("--es", options.es, "Read a file without #version as WebGL does");
    command.add_option("--samples", options.samples, "Samples per pixel: 4 for a model and 1 without, by default")
        ->check(CLI::IsMember({1, 4}));
}

void addSequenceOptions(CLI::App& command, Options& options) {
    const auto setShard = [&options](const std::string& text) {
        const ivec2 shard = parsePair(text, '/').value_or(ivec2(0));
        if (shard.y < 1 || shard.y > 1000000 || shard.x < 0 || shard.x > shard.y)
            throw CLI::ValidationError("--shard", "'" + text + "' is not I/N, with I from 0 to N");
        options.shard = shard.x;
        options.shardCount = shard.y;
    };
    command.add_option("-o,--output", options.output, "A PNG file, or - for raw RGB on standard output");
    addInspectionOptions(command, options.inspection);
    CLI::Option* frames =
        command.add_option("--frames", options.frames, "Write NAME-0000.png and so on")->check(CLI::Range(1, 10000000));
    command.add_option("--fps", options.framesPerSecond, "Frames in a second of time, 30 by default")
        ->check(CLI::Range(0.001, 100000.0));
    command.add_option_function<std::string>("--shard", setShard, "Only every Nth frame. I counts from 0 or from 1")
        ->type_name("I/N")
        ->needs(frames)
        ->excludes("--pixel", "--report");
}

int parseAndRun(int argc, char** argv) {
    CLI::App app("Tessera's shader workbench", "tessera");
    app.require_subcommand(1);
    Options options;
    CLI::App* renderCommand = app.add_subcommand("render", "Draw shaders to pictures or video, without a window");
    addSharedOptions(*renderCommand->footer(kRenderExamples), options);
    addSequenceOptions(*renderCommand, options);
    CLI::App* viewCommand = app.add_subcommand("view", "Show shaders in a window, and reload them when they are saved");
    addSharedOptions(*viewCommand->footer(kViewExamples), options);
    viewCommand->add_option("-o,--output", options.output,
                            "Where screenshots go, screenshot.png by default; an existing file is kept");
    CLI11_PARSE(app, argc, argv);

    const bool multisampled = options.samples == 0 ? drawsModel(options) : options.samples > 1;
    options.samples = multisampled ? 4 : 0;
    if (*viewCommand && options.output.empty()) options.output = "screenshot.png";
    *renderCommand ? render(options) : view(options);
    return EXIT_SUCCESS;
}

}  // namespace
}  // namespace tessera::workbench

int main(int argc, char** argv) {
    tessera::tool::reportFailedWrites();
    return tessera::tool::runCommandLine([&] { return tessera::workbench::parseAndRun(argc, argv); });
}
