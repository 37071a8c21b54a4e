// What a set of shader files asks to be drawn: its passes, in order, and what each one reads.
#pragma once

#include "tools/project/sources.h"

namespace tessera::tool {

struct Sampling {
    enum class Filter : uint8_t { Nearest, Linear, Mipmap };
    Filter filter = Filter::Mipmap;
    bool repeats = true;
    bool flips = true;  // so that a picture's bottom row is at zero
    bool isSrgb = false;

    // False if the word is none of: nearest, linear, mipmap, repeat, clamp, flip, noflip, srgb.
    bool set(std::string_view word);
};

// What a sampler reads.
struct Channel {
    enum class Kind : uint8_t { StandIn, File, Pass, Keyboard };
    enum class Shape : uint8_t { Flat, Cube, Volume };
    Kind kind = Kind::StandIn;
    std::string source;  // a path, a pass's name, or what a stand-in takes the place of
    Sampling sampling;
    Shape shape = Shape::Flat;  // only for Shadertoy, whose shaders do not declare their samplers
};

struct Pass {
    enum class Role : uint8_t {
        Compute,
        Buffer,        // fills a texture, and may read what it held a frame ago
        Cube,          // the same for a cube map
        PyramidInput,  // with the next, filters a picture at all scales
        PyramidLevel,
        SceneBuffer,  // draws the scene once more, into a texture
        Background,
        Scene,  // the model, or else the whole picture
        Post,   // reads the scene as a texture, and fills the picture
    };
    Role role = Role::Scene;
    std::string name;
    std::vector<Shader> shaders;
    Defines defines;
    std::map<std::string, Channel> channels;  // by sampler
    bool isShadertoy = false;

    // Of its texture: a fixed size, or else a part of the picture's.
    int width = 0, height = 0;
    double scale = 1;
};

// With the settings that Shadertoy gives them at first.
Channel channelOf(const Pass& pass);
Channel keyboardChannel();

struct ProjectOptions {
    std::vector<std::string> includeFolders;
    Defines defines;
    std::string version;  // of files that name none
    // From --texture. A name is SAMPLER or PASS:SAMPLER, and a value is SOURCE[,SETTING...].
    std::map<std::string, std::string> textures;
};

struct Project {
    // `paths` are the stages of one program and compute shaders, or else one Shadertoy project. Throws
    // std::runtime_error, with the name of the file that is at fault.
    Project(const std::vector<std::string>& paths, const ProjectOptions& options, Inputs& inputs);

    // "A", "buffer-a" and "Buffer A" are one name. Null if there is no such pass.
    const Pass* findPass(const std::string& name) const;

    Sources sources;
    std::vector<Pass> passes;
    Defines offers;  // macros that tell shaders what they are given
    bool hasFloor = false;
    std::string notes;  // lines for the user

private:
    void addFiles(const std::vector<std::string>& paths, const std::string& version);
    void assignTexture(const std::string& name, const std::string& value);
};

// "NAME" or "NAME=VALUE", as after -D.
void addDefine(Defines& defines, const std::string& definition);

// A template, so that only the files with a command line include CLI11.
template <class Command>
void addProjectOptions(Command& command, ProjectOptions& options) {
    command.add_option("-I", options.includeFolders, "Another folder in which #include looks")
        ->type_name("FOLDER")
        ->allow_extra_args(false);
    command.add_option("-D", "Define a macro")
        ->each([&options](const std::string& definition) { addDefine(options.defines, definition); })
        ->type_name("NAME[=VALUE]")
        ->take_all();
}

}  // namespace tessera::tool
