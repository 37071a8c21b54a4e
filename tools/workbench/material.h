// A model's own materials, and the names by which shaders ask for their parts.
#pragma once

#include <memory>

#include "tools/workbench/texture.h"

struct aiMaterial;
struct aiScene;

namespace tessera::workbench {

struct Material {
    enum class Part : uint8_t { BaseColor, Emissive, Specular, Metallic, Roughness, Normal, Occlusion, Shininess };
    struct Map {
        std::shared_ptr<const Texture> texture;
        bool repeats = true;
    };

    // What a uniform or a sampler of this name asks for, if anything.
    static std::optional<Part> valueNamed(const std::string& name);
    static std::optional<Part> mapNamed(const std::string& name);
    // What a map that changes nothing would hold.
    static vec4 neutral(Part part);

    // glslViewer's, which LYGIA reads.
    tool::Defines macros() const;

    std::string name;
    std::map<Part, vec4> values;
    std::map<Part, Map> maps;
};

// Reads each texture once. One that is missing gets a note and a stand-in.
class MaterialReader {
public:
    MaterialReader(const aiScene& scene, std::string path, Inputs& inputs, std::string& notes)
        : scene_(scene), path_(std::move(path)), inputs_(inputs), notes_(notes) {}

    Material read(const aiMaterial& source);

private:
    Texture load(std::string name, Material::Part part);

    const aiScene& scene_;
    std::string path_;
    Inputs& inputs_;
    std::string& notes_;
    std::map<std::string, std::shared_ptr<const Texture>> textures_;
};

// In capitals, with an underscore for every other character.
std::string macroName(const std::string& name);

}  // namespace tessera::workbench
