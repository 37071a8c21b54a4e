// The options that `tessera render` and `tessera view` share.
#include "tools/workbench/options.h"

#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdlib>
#include <sstream>

namespace tessera::workbench {
namespace {

namespace fs = std::filesystem;

void addAssignments(CLI::App& command, const char* flag, Assignments& assignments, const char* form,
                    const std::string& help) {
    const auto store = [&assignments, flag, form](const std::string& item) {
        const size_t sign = item.find('=');
        if (sign == std::string::npos) throw CLI::ValidationError(flag, "'" + item + "' is not " + form);
        assignments[item.substr(0, sign)] = item.substr(sign + 1);
    };
    command.add_option(flag, help)->each(store)->type_name(form)->take_all();
}

bool hasEnding(const fs::path& path, std::initializer_list<std::string_view> endings) {
    return std::ranges::count(endings, tool::simplified(path.extension().string())) != 0;
}

// As in glslViewer, pictures among the files are u_tex0, u_tex1 and so on, without mipmaps.
void sortFiles(Options& options) {
    for (const std::string& path : std::exchange(options.shaders, {})) {
        if (hasEnding(path, {"png", "jpg", "jpeg", "bmp", "tga", "gif", "hdr", "exr"})) {
            const std::string sampler = "u_tex" + std::to_string(options.loosePictures.size());
            options.loosePictures.insert(sampler);
            options.project.textures.emplace(sampler, path + ",linear");
        } else if (!hasEnding(path, {"obj", "gltf", "glb", "ply", "stl"})) {
            options.shaders.push_back(path);
        } else if (!std::exchange(options.model, path).empty()) {
            throw std::runtime_error(path + " is a second model, and only one is drawn");
        }
    }
}

std::string controlsFileFor(const std::vector<std::string>& shaders) {
    if (shaders.empty()) return "";
    const auto isFragment = [](const std::string& path) { return tool::findStage(path) == GL_FRAGMENT_SHADER; };
    const auto fragment = std::ranges::find_if(shaders, isFragment);
    const fs::path named = fragment != shaders.end() ? *fragment : shaders[0];
    return (fs::is_directory(named) ? named / "Image" : tool::withoutGlsl(named)).replace_extension(".controls.json");
}

void addInputOptions(CLI::App& command, Options& options) {
    command.add_option("files", options.shaders, "Shaders or a Shadertoy project, and perhaps a model and pictures")
        ->type_name("FILE");
    tool::addProjectOptions(command, options.project);
    command.add_flag_callback(
        "--es", [&options] { options.project.version = "100"; }, "Read a file without #version as WebGL does");
    command.add_option("--model", options.model,
                       "An OBJ, glTF, PLY or STL file, or knot, sphere, cube, torus, square or points");
    addAssignments(command, "--texture", options.project.textures, "NAME=FILE",
                   "What a sampler reads. After commas may come nearest, linear, clamp, noflip, srgb, cube or volume");
    command
        .add_option("--environment", options.environment, "A panorama or cube map that surrounds and lights a model")
        ->type_name("FILE");
    addAssignments(command, "--set", options.values, "NAME=VALUE", "A uniform: 0.5, 1,0,0, true or #ff8000");
    command.add_option("--controls", options.controls, "Values that view has saved; NAME.controls.json by default")
        ->type_name("FILE");
    addAssignments(command, "--bind", options.meanings, "NAME=MEANING",
                   "What to feed to a name, such as position or mvp");
}

void addDrawingOptions(CLI::App& command, Options& options) {
    constexpr int kLargest = 16384;
    const auto setSize = [&options](const std::string& text) {
        options.size = parsePair(text, 'x').value_or(ivec2(0));
        if (options.size != glm::clamp(options.size, 1, kLargest))
            throw CLI::ValidationError("--size", "'" + text + "' is not WxH, with each from 1 to 16384");
    };
    const auto setCamera = [&options](const std::array<float, 3>& place) {
        options.camera = {place[0], place[1], place[2]};
        if (!std::isnormal(glm::length(*options.camera)))
            throw CLI::ValidationError("--camera", "it looks at the origin, and must stand somewhere else");
    };
    const auto setGroups = [&options](const std::vector<unsigned>& counts) {
        options.groups.emplace(1);
        std::ranges::copy(counts, &options.groups->x);
    };
    const auto setThreads = [](unsigned count) { setenv("TESSERA_THREADS", std::to_string(count).c_str(), 1); };
    command.add_option_function<std::string>("--size", setSize, "The picture's size, 800x600 by default")
        ->type_name("WxH");
    command.add_option("--time", options.time, "Seconds at the first frame");
    command
        .add_option_function<std::array<float, 3>>("--camera", setCamera, "Where it stands. A model has a radius of 1")
        ->delimiter(',')
        ->type_name("X,Y,Z");
    command.add_option("--samples", options.samples, "Samples per pixel: 4 for a model and 1 without, by default")
        ->check(CLI::IsMember({1, 2, 4, 8, 16}));
    command.add_option("--count", options.count, "Points, and elements of a buffer's open array; 65536 by default")
        ->check(CLI::Range(1, 1 << 28));
    command.add_option_function<std::vector<unsigned>>("--groups", setGroups, "Work groups of compute shaders")
        ->delimiter(',')
        ->expected(1, 3)
        ->check(CLI::Range(1, 65535))
        ->type_name("X,Y,Z");
    command.add_option_function<unsigned>("--threads", setThreads,
                                          "Threads that render; 0, the default, uses every core");
}

}  // namespace

std::optional<ivec2> parsePair(const std::string& text, char separator) {
    ivec2 pair;
    char found = 0;
    std::istringstream stream(text);
    if (stream >> pair.x >> found >> pair.y && found == separator && stream.eof()) return pair;
    return std::nullopt;
}

void addOptions(CLI::App& command, Options& options) {
    options.project.version = "120";
    addInputOptions(command, options);
    addDrawingOptions(command, options);
    command.callback([&options] {
        sortFiles(options);
        if (options.shaders.empty() && options.model.empty()) throw CLI::RequiredError("A shader or a model");
        if (options.controls.empty()) options.controls = controlsFileFor(options.shaders);
    });
}

}  // namespace tessera::workbench
