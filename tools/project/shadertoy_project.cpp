// Reads a project from Shadertoy's JSON, or from a folder with a file for each tab.
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>
#include <stdexcept>

#include "tools/project/shadertoy.h"

namespace tessera::tool {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

// In the order in which they run.
constexpr std::array kTabs = {"Common", "Buffer A", "Buffer B", "Buffer C", "Buffer D", "Cube A", "Image", "Sound"};
enum Tab : uint8_t { kCommon, kFirstBuffer, kCube = kFirstBuffer + 4, kImage, kSound };

std::optional<Tab> tabNamed(const std::string& name) {
    static const std::regex kShortForms("^buf(?=[a-d]$)");
    std::string plain = simplified(name.substr(0, 32));
    plain = plain == "cubemap" || plain == "cubemapa" ? "cubea" : std::regex_replace(plain, kShortForms, "buffer");
    const auto* found = std::ranges::find(kTabs, plain, simplified);
    return found != kTabs.end() ? std::optional(static_cast<Tab>(found - kTabs.begin())) : std::nullopt;
}

std::optional<Tab> tabOfFile(const fs::path& path) {
    return findStage(path) == GL_FRAGMENT_SHADER ? tabNamed(withoutGlsl(path).stem()) : std::nullopt;
}

bool isJson(const fs::path& path) { return simplified(path.extension().string()) == "json"; }

std::set<fs::path> filesIn(const fs::path& folder) {
    std::set<fs::path> files;
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, unreadable))
        files.insert(folder / entry.path().filename());
    return files;
}

class Reader {
public:
    Reader(Project& project, fs::path folder) : project_(project), folder_(std::move(folder)) {}

    void readFolder() {
        std::vector<fs::path> exports;
        for (const fs::path& path : filesIn(folder_)) {
            if (const std::optional<Tab> tab = tabOfFile(path)) files_[*tab] = project_.sources.read(path);
            if (isJson(path) && !path.string().ends_with(".controls.json")) exports.push_back(path);
        }
        if (!files_.contains(kImage) && exports.size() == 1) return readExport(exports[0]);
        if (!files_.contains(kImage))
            throw std::runtime_error(folder_.string() + " is a folder, but has no Image.glsl and no one JSON file");
        if (!readListedInputs()) chooseInputs();
        addPasses();
    }

    void readExport(const fs::path& path) {
        project_.sources.inputs.insert(path);
        try {
            const Json document = Json::parse(readFile(path).text, limitDepth);
            const Json& shader = firstShaderOf(document, path);
            for (const Json& pass : shader.at("renderpass")) readCode(pass, path);
            for (const Json& pass : shader.at("renderpass")) {
                for (const Json& input : pass.value("inputs", Json::array())) readInput(tabOf(pass), input);
            }
            if (!files_.contains(kImage)) throw std::invalid_argument("it has no image pass");
        } catch (const Json::exception& error) {
            const std::string cause = error.what();
            refuse(path, cause.substr(cause.find("] ") + 2));
        } catch (const std::invalid_argument& error) {
            refuse(path, error.what());
        }
        addPasses();
    }

private:
    [[noreturn]] static void refuse(const fs::path& path, const std::string& cause) {
        throw std::runtime_error(path.string() + " is not a Shadertoy project: " + cause);
    }

    static bool limitDepth(int depth, Json::parse_event_t, Json&) {
        if (depth > 64) throw std::invalid_argument("it is nested too deeply");
        return true;
    }

    // The site's API, its editor and its export of a whole account each wrap a shader differently.
    const Json& firstShaderOf(const Json& document, const fs::path& path) {
        if (document.contains("Shader")) return document["Shader"];
        const Json& list = document.contains("shaders") ? document["shaders"] : document;
        if (!list.is_array()) return list;
        if (list.size() > 1)
            project_.notes += "note: " + path.string() + " has " + std::to_string(list.size()) +
                              " shaders, of which the first is used\n";
        return list.at(0).contains("Shader") ? list[0]["Shader"] : list[0];
    }

    static Tab tabOf(const Json& pass) {
        const std::string type = pass.value("type", ""), name = pass.value("name", "");
        const std::optional<Tab> tab = tabNamed(type != "buffer" && !type.empty() ? type
                                                : name.empty()                    ? "Buffer A"
                                                                                  : name);
        if (!tab) throw std::invalid_argument("it has a pass of type '" + type + "' called '" + name + "'");
        return *tab;
    }

    void readCode(const Json& pass, const fs::path& path) {
        const Tab tab = tabOf(pass);
        files_[tab] = project_.sources.add(cleaned({path.string() + " (" + kTabs[tab] + ")", pass.at("code")}));
        if (tab == kCommon || tab > kCube) return;
        for (const Json& output : pass.value("outputs", Json::array())) outputs_[output.at("id").dump()] = tab;
    }

    void readInput(Tab tab, const Json& input) {
        const int index = input.at("channel");
        if (index < 0 || index >= kChannelCount) throw std::invalid_argument("there is no " + channelName(index));
        const std::string type = input.value("ctype", input.value("type", "texture"));
        const std::string address = input.value("src", input.value("filepath", ""));
        const auto output = outputs_.find(input.value("id", Json()).dump());
        const bool isOutput = output != outputs_.end() && (type == "buffer" || type == "cubemap");
        Channel& channel = channels_[tab][channelName(index)] =
            isOutput ? channelFor(kTabs[output->second], "") : channelFor(type, address);

        const Json sampler = input.value("sampler", Json::object());
        const auto isOn = [&](const char* key) {
            return sampler.contains(key) && (sampler[key] == true || sampler[key] == "true");
        };
        for (const char* key : {"filter", "wrap"}) channel.sampling.set(sampler.value(key, ""));
        if (sampler.contains("vflip")) channel.sampling.flips = isOn("vflip");
        channel.sampling.isSrgb = isOn("srgb");
    }

    // Exporters that write a folder list the inputs in its README.md, under a heading for each tab:
    //  * **iChannel0**: [texture](https://shadertoy.com/media/a/1f7d.jpg) _(mipmap, repeat, vflipped)_
    bool readListedInputs() {
        static const std::regex kInput(
            R"(\s*\* \*\*(iChannel[0-3])\*\*: \[?([\w ]*\w)(?:\]\(([^)]*)\))?(?: _\((.*)\)_)?\s*)");
        const fs::path path = folder_ / "README.md";
        project_.sources.inputs.insert(path);
        if (std::error_code missing; !fs::is_regular_file(path, missing)) return false;
        std::istringstream lines(readFile(path).text);
        Tab tab = kCommon;  // which has no inputs
        for (std::string line; std::getline(lines, line);) {
            if (line.starts_with("### ")) tab = tabNamed(line).value_or(kCommon);
            std::smatch match;
            if (tab == kCommon || line.size() > 1024 || !std::regex_match(line, match, kInput)) continue;
            Channel& channel = channels_[tab][match[1]] = channelFor(match[2], match[3]);
            if (match[4].matched) channel.sampling.flips = false;
            std::istringstream settings(match[4]);
            for (std::string word; std::getline(settings >> std::ws, word, ',');)
                channel.sampling.set(word == "vflipped" ? "flip" : word);
        }
        return !channels_.empty();
    }

    // With no word on them, every pass has Buffer A on its first channel, and so on, and then the cube map.
    void chooseInputs() {
        std::map<std::string, Channel> channels;
        for (int i = 0; i < kChannelCount; ++i) {
            if (files_.contains(static_cast<Tab>(kFirstBuffer + i)))
                channels[channelName(i)] = channelFor(kTabs[kFirstBuffer + i], "");
        }
        for (int i = 0; i < kChannelCount && files_.contains(kCube); ++i) {
            if (channels.emplace(channelName(i), channelFor(kTabs[kCube], "")).second) break;
        }
        for (const auto& [tab, file] : files_) channels_[tab] = channels;
    }

    // The site's media are never fetched. One is used if it lies in the project, by its path or by its name.
    Channel channelFor(const std::string& type, const std::string& address) {
        static const std::regex kPreview(R"((buffer|cubemap)0([0-3])\.png)");
        if (type == "keyboard") return keyboardChannel();
        const std::string name = fs::path(address).filename();
        Tab tab = type == "cubemap" ? kCommon : tabNamed(type).value_or(kCommon);
        if (std::smatch match; name.size() < 32 && std::regex_match(name, match, kPreview))
            tab = match[1] == "cubemap" ? kCube : static_cast<Tab>(kFirstBuffer + std::stoi(match[2]));
        if (tab != kCommon) return channelOf({tab == kCube ? Pass::Role::Cube : Pass::Role::Buffer, kTabs[tab]});

        Channel channel = {Channel::Kind::StandIn, address.empty() ? "the " + type : address};
        channel.shape = type == "cubemap"  ? Channel::Shape::Cube
                        : type == "volume" ? Channel::Shape::Volume
                                           : Channel::Shape::Flat;
        if (type != "texture" && channel.shape == Channel::Shape::Flat) return channel;
        for (const fs::path& path :
             {folder_ / fs::path(address).relative_path(), folder_ / "media/a" / name, folder_ / name}) {
            project_.sources.inputs.insert(path);
            if (std::error_code missing; fs::is_regular_file(path, missing))
                return {Channel::Kind::File, path, {}, channel.shape};
        }
        return channel;
    }

    void addPasses() {
        for (const auto& [tab, file] : files_) {
            if (tab == kSound) project_.notes += "note: the Sound tab is not played\n";
            if (tab == kCommon || tab == kSound) continue;
            const Pass::Role role = tab == kImage  ? Pass::Role::Scene
                                    : tab == kCube ? Pass::Role::Cube
                                                   : Pass::Role::Buffer;
            std::vector<unsigned> files = {file};
            if (files_.contains(kCommon)) files.insert(files.begin(), files_[kCommon]);
            project_.passes.push_back(
                {role, kTabs[tab], {shadertoyShader(project_.sources, files, role)}, {}, channels_[tab], true});
        }
    }

    Project& project_;
    fs::path folder_;
    std::map<Tab, unsigned> files_;
    std::map<Tab, std::map<std::string, Channel>> channels_;
    std::map<std::string, Tab> outputs_;  // by their ids in the JSON
};

}  // namespace

std::optional<fs::path> findShadertoyProject(const fs::path& path) {
    if (std::error_code missing; isJson(path) || fs::is_directory(path, missing)) return path;
    if (!tabOfFile(path) || !fs::exists(path)) return std::nullopt;
    for (const fs::path& file : filesIn(path.parent_path())) {
        if (tabOfFile(file) == kImage && lacksMain(Words(readFile(file).text))) return path.parent_path();
    }
    return std::nullopt;
}

void addShadertoyProject(Project& project, const fs::path& path) {
    if (!isJson(path) || fs::is_directory(path)) {
        project.sources.inputs.insert(path.empty() ? "." : path);  // whose time changes when a tab is added
        return Reader(project, path).readFolder();
    }
    Reader(project, path.parent_path()).readExport(path);
}

}  // namespace tessera::tool
