// Sorts files into passes, and applies the user's choice of textures.
#include "tools/project/project.h"

#include <algorithm>
#include <regex>
#include <stdexcept>

#include "tools/project/glsl_viewer.h"
#include "tools/project/shadertoy.h"

namespace tessera::tool {
namespace {

bool isNamed(const Pass& pass, const std::string& name) {
    const std::string own = simplified(pass.name), wanted = simplified(name);
    return own == wanted || own == "buffer" + wanted;
}

}  // namespace

bool Sampling::set(std::string_view word) {
    if (word == "nearest" || word == "linear" || word == "mipmap") {
        filter = word == "nearest" ? Filter::Nearest : word == "linear" ? Filter::Linear : Filter::Mipmap;
    } else if (word == "repeat" || word == "clamp") {
        repeats = word == "repeat";
    } else if (word == "flip" || word == "noflip") {
        flips = word == "flip";
    } else if (word == "srgb") {
        isSrgb = true;
    } else {
        return false;
    }
    return true;
}

void addDefine(Defines& defines, const std::string& definition) {
    std::smatch match;
    if (definition.size() > 4096 ||
        !std::regex_match(definition, match, std::regex(R"(([A-Za-z_]\w*(?:\([\w, ]*\))?)(?:=([^\\\r\n]*))?)")))
        throw std::runtime_error("-D " + definition + ": write NAME or NAME=VALUE, on one line");
    defines[match[1]] = match[2].matched ? match.str(2) : "1";
}

Project::Project(const std::vector<std::string>& paths, const ProjectOptions& options, Inputs& inputs)
    : sources{.includeFolders = options.includeFolders, .inputs = inputs} {
    const auto toy =
        std::ranges::find_if(paths, [](const std::string& path) { return findShadertoyProject(path).has_value(); });
    if (toy == paths.end()) {
        addFiles(paths, options.version);
    } else {
        for (const std::string& path : paths) {
            if (findShadertoyProject(path) != findShadertoyProject(*toy))
                throw std::runtime_error(*toy + " is a whole Shadertoy project, so " + path + " cannot join it");
        }
        addShadertoyProject(*this, *findShadertoyProject(*toy));
    }
    for (Pass& pass : passes) pass.defines.insert(options.defines.begin(), options.defines.end());
    for (const auto& [name, value] : options.textures) assignTexture(name, value);
}

const Pass* Project::findPass(const std::string& name) const {
    const auto found = std::ranges::find_if(passes, [&](const Pass& pass) { return isNamed(pass, name); });
    return found != passes.end() ? &*found : nullptr;
}

void Project::addFiles(const std::vector<std::string>& paths, const std::string& version) {
    Pass scene = {.name = "Image"};
    for (const std::string& path : paths) {
        const GLenum stage = stageOf(path);
        const unsigned file = sources.read(path);
        Shader shader = expandIncludes(sources, stage, {file}, version);
        if (stage == GL_COMPUTE_SHADER) {
            passes.push_back({Pass::Role::Compute, path, {std::move(shader)}});
        } else if (isForShadertoy(shader)) {
            scene.isShadertoy = true;
            scene.shaders.push_back(shadertoyShader(sources, {file}, Pass::Role::Scene));
        } else {
            scene.shaders.push_back(std::move(shader));
        }
    }
    if (scene.isShadertoy) {
        passes.push_back(std::move(scene));
    } else if (!scene.shaders.empty()) {
        addGlslViewerPasses(*this, std::move(scene));
    }
}

void Project::assignTexture(const std::string& name, const std::string& value) {
    // Settings are taken from the end, since a file's name may have commas too.
    Channel channel = {Channel::Kind::File, value};
    std::vector<std::string> settings;
    for (size_t comma = 0; (comma = channel.source.rfind(',')) != std::string::npos; channel.source.resize(comma)) {
        const std::string word = channel.source.substr(comma + 1);
        if (word == "cube" || word == "volume") {
            channel.shape = word == "cube" ? Channel::Shape::Cube : Channel::Shape::Volume;
        } else if (Sampling().set(word)) {
            settings.push_back(word);
        } else {
            break;
        }
    }
    if (std::error_code missing; !std::filesystem::exists(channel.source, missing)) {
        if (const Pass* pass = findPass(channel.source)) channel = channelOf(*pass);
        if (channel.source == "keyboard") channel = keyboardChannel();
    }
    for (const std::string& word : settings) channel.sampling.set(word);

    const size_t colon = name.find(':');
    const std::string sampler = name.substr(colon + 1);
    if (colon != std::string::npos && !findPass(name.substr(0, colon)))
        throw std::runtime_error("--texture " + name + ": there is no pass called " + name.substr(0, colon));
    for (Pass& pass : passes) {
        if (colon == std::string::npos || isNamed(pass, name.substr(0, colon))) pass.channels[sampler] = channel;
    }
}

Channel channelOf(const Pass& pass) {
    return {Channel::Kind::Pass,
            pass.name,
            {Sampling::Filter::Linear, false},
            pass.role == Pass::Role::Cube ? Channel::Shape::Cube : Channel::Shape::Flat};
}

Channel keyboardChannel() { return {Channel::Kind::Keyboard, "keyboard", {Sampling::Filter::Nearest, false}}; }

}  // namespace tessera::tool
