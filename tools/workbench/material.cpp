#include "tools/workbench/material.h"

#include <assimp/material.h>
#include <assimp/scene.h>

#include <algorithm>
#include <cctype>
#include <regex>

namespace tessera::workbench {
namespace {

namespace fs = std::filesystem;
using Part = Material::Part;

struct Property {
    const char* macro;
    const char* stems;  // a regular expression, in lower case and without underscores
    const char* key;    // Assimp's
    int components;
    std::array<aiTextureType, 2> maps;
};

// By Part. An OBJ file's normal map is read as one of heights.
constexpr Property kProperties[] = {
    {"BASECOLOR", "basecolou?r|albedo|diffuse", "$clr.diffuse", 4, {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE}},
    {"EMISSIVE", "emissi(ve|on)", "$clr.emissive", 3, {aiTextureType_EMISSIVE}},
    {"SPECULAR", "specular", "$clr.specular", 3, {aiTextureType_SPECULAR}},
    {"METALLIC", "metal(lic|ness)(roughness)?", "$mat.metallicFactor", 1, {aiTextureType_METALNESS}},
    {"ROUGHNESS", "roughness", "$mat.roughnessFactor", 1, {aiTextureType_DIFFUSE_ROUGHNESS}},
    {"NORMAL", "normal", "", 0, {aiTextureType_NORMALS, aiTextureType_HEIGHT}},
    {"OCCLUSION", "(ambient)?occlusion|ao", "", 0, {aiTextureType_LIGHTMAP, aiTextureType_AMBIENT_OCCLUSION}},
    {"SHININESS", "shininess", "$mat.shininess", 1, {}},
};

std::vector<std::regex> patternsBetween(const std::string& before, const std::string& after) {
    std::vector<std::regex> patterns;
    for (const Property& property : kProperties) patterns.emplace_back(before + "(" + property.stems + ")" + after);
    return patterns;
}

std::optional<Part> firstMatch(const std::vector<std::regex>& patterns, const std::string& name) {
    const std::string plain = tool::simplified(name);
    const auto found = std::ranges::find_if(patterns, [&](const auto& each) { return std::regex_match(plain, each); });
    return found != patterns.end() ? std::optional(static_cast<Part>(found - patterns.begin())) : std::nullopt;
}

std::string literalOf(vec4 value, int components) {
    std::string list;
    for (int i = 0; i < components; ++i)
        list += (i == 0 ? "" : ", ") + std::to_string(std::isfinite(value[i]) ? value[i] : 0);
    return components == 1 ? list : "vec" + std::to_string(components) + "(" + list + ")";
}

}  // namespace

std::optional<Part> Material::valueNamed(const std::string& name) {
    static const auto kPatterns = patternsBetween("u?(mat(erial)?)?", "(colou?r|factor)?");
    return firstMatch(kPatterns, name);
}

std::optional<Part> Material::mapNamed(const std::string& name) {
    static const auto kPatterns = patternsBetween("u?(mat(erial)?)?(t|tex(ture)?)?", "(map|tex(ture)?|sampler)?[01]?");
    static const std::regex kTheTexture("u?(tex(ture)?0?|map|sampler)");
    return std::regex_match(tool::simplified(name), kTheTexture) ? Part::BaseColor : firstMatch(kPatterns, name);
}

vec4 Material::neutral(Part part) { return part == Part::Normal ? vec4(0.5f, 0.5f, 1, 1) : vec4(1); }

tool::Defines Material::macros() const {
    tool::Defines macros = {{"MATERIAL_NAME_" + macroName(name), "1"}};
    for (const auto& [part, value] : values) {
        const Property& property = kProperties[static_cast<size_t>(part)];
        macros[std::string("MATERIAL_") + property.macro] = literalOf(value, property.components);
    }
    for (const auto& [part, map] : maps) {
        const std::string macro = kProperties[static_cast<size_t>(part)].macro;
        macros["MATERIAL_" + macro + "MAP"] = "u_" + tool::simplified(macro) + "Map";
    }
    return macros;
}

Material MaterialReader::read(const aiMaterial& source) {
    aiString text;
    source.Get(AI_MATKEY_NAME, text);
    Material material = {text.C_Str()};
    // Assimp makes one up for a file that has none.
    if (material.name == AI_DEFAULT_MATERIAL_NAME) return material;
    for (size_t i = 0; i < std::size(kProperties); ++i) {
        const Property& property = kProperties[i];
        const auto part = static_cast<Part>(i);
        vec4 value(1);
        if (unsigned count = 4; property.components != 0 &&
                                aiGetMaterialFloatArray(&source, property.key, 0, 0, &value.x, &count) == AI_SUCCESS)
            material.values[part] = property.components == 1 ? vec4(value.x) : value;
        for (const aiTextureType type : property.maps) {
            std::array<aiTextureMapMode, 3> modes = {};
            if (type == aiTextureType_NONE || material.maps.contains(part) ||
                source.GetTexture(type, 0, &text, nullptr, nullptr, nullptr, nullptr, modes.data()) != AI_SUCCESS)
                continue;
            std::shared_ptr<const Texture>& texture = textures_[text.C_Str()];
            if (!texture) texture = std::make_shared<Texture>(load(text.C_Str(), part));
            material.maps[part] = {texture, modes[0] != aiTextureMapMode_Clamp};
        }
    }
    return material;
}

// Models name their textures with Windows's backslashes, with an address's escapes, or by a path on the artist's disk.
Texture MaterialReader::load(std::string name, Part part) {
    if (const aiTexture* packed = scene_.GetEmbeddedTexture(name.c_str()); packed && packed->mHeight == 0) {
        const std::string_view bytes(reinterpret_cast<const char*>(packed->pcData), packed->mWidth);
        return textureOf(decodeTexels(bytes, "a texture in " + path_), GL_TEXTURE_2D, {}, name);
    }
    std::ranges::replace(name, '\\', '/');
    const fs::path folder = fs::path(path_).parent_path();
    for (const fs::path& path : {folder / name, folder / std::regex_replace(name, std::regex("%20"), " "),
                                 folder / fs::path(name).filename()}) {
        inputs_.insert(path);
        if (std::error_code missing; fs::is_regular_file(path, missing))
            return loadTexture(path, GL_TEXTURE_2D, {}, inputs_);
    }
    notes_ += "note: " + path_ + " needs the texture " + name + ", which is not there; a stand-in is used\n";
    return part == Part::BaseColor ? testCard(GL_TEXTURE_2D) : plainTexture(Material::neutral(part));
}

std::string macroName(const std::string& name) {
    std::string macro = name;
    for (char& letter : macro) {
        const auto byte = static_cast<unsigned char>(letter);
        letter = std::isalnum(byte) ? static_cast<char>(std::toupper(byte)) : '_';
    }
    return macro;
}

}  // namespace tessera::workbench
