#include "tools/project/glsl_viewer.h"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <stdexcept>
#include <utility>

namespace tessera::tool {
namespace {

using Role = Pass::Role;

// Each has a number after both names.
struct Family {
    Role role;
    const char *macro, *sampler;
};

constexpr Family kFamilies[] = {{Role::Buffer, "BUFFER_", "u_buffer"},
                                {Role::Buffer, "DOUBLE_BUFFER_", "u_doubleBuffer"},
                                {Role::PyramidInput, "PYRAMID_", "u_pyramid"},
                                {Role::SceneBuffer, "SCENE_BUFFER_", "u_sceneBuffer"}};
constexpr int kMostOfAFamily = 32;

// Each level is a blur of the one above, and on the way back fills that one's holes.
constexpr const char* kDefaultPyramid = R"(#version 120
uniform sampler2D u_pyramidTex0, u_pyramidTex1;
uniform bool u_pyramidUpscaling;
uniform vec2 u_resolution;
void main() {
    vec2 place = gl_FragCoord.xy / u_resolution;
    vec4 color = texture2D(u_pyramidTex0, place);
    if (u_pyramidUpscaling) color += (1.0 - color.a) * texture2D(u_pyramidTex1, place);
    gl_FragColor = color;
})";

// A file that defines the macro anywhere, even in a comment, uses it as a switch of its own.
bool asksFor(const Pass& scene, const std::string& macro) {
    const auto defines = [&](const Shader& shader) {
        const std::string definition = "define " + macro;
        for (size_t at = 0; (at = shader.body.find(definition, at)) != std::string::npos;) {
            at += definition.size();
            if (std::isspace(static_cast<unsigned char>(shader.body[at]))) return true;
        }
        return false;
    };
    return std::ranges::any_of(scene.shaders, [&](const Shader& shader) { return shader.words->testsMacro(macro); }) &&
           std::ranges::none_of(scene.shaders, defines);
}

bool mentions(const Pass& scene, std::string_view word) {
    return std::ranges::any_of(scene.shaders, [&](const Shader& shader) { return shader.words->has(word); });
}

// "uniform sampler2D u_buffer0; // 512x512", or "// 0.5" for half of the picture's size.
void readSize(Pass& pass, const Sources& sources) {
    constexpr int kLargest = 16384;
    for (const Shader& shader : pass.shaders) {
        const size_t at = shader.body.find(" " + pass.name + ";");
        if (at == std::string::npos) continue;
        const std::string rest = shader.body.substr(at, shader.body.find('\n', at) - at);
        int width = 0, height = 0, end = 0;
        if (std::sscanf(rest.c_str(), "%*[^;]; // %9dx%9d", &width, &height) == 2) {
            if (std::min(width, height) < 1 || std::max(width, height) > kLargest)
                throw std::runtime_error(sources.files[shader.file].path + ": each side of " + pass.name +
                                         " must be from 1 to " + std::to_string(kLargest));
            pass.width = width;
            pass.height = height;
        } else if (double scale = 0; std::sscanf(rest.c_str(), "%*[^;]; // %lf %n", &scale, &end) == 1 &&
                                     end == std::ssize(rest) && scale > 0 && scale <= 4) {
            pass.scale = scale;
        }
    }
}

Pass variantOf(const Pass& scene, Role role, const std::string& name, const std::string& macro) {
    Pass pass = {role, name, scene.shaders, {{macro, "1"}}};
    if (role != Role::SceneBuffer)
        std::erase_if(pass.shaders, [](const Shader& shader) { return shader.stage != GL_FRAGMENT_SHADER; });
    return pass;
}

Pass pyramidLevels(Project& project, const Pass& scene, const std::string& sampler) {
    Pass pass = variantOf(scene, Role::PyramidLevel, sampler, "PYRAMID_ALGORITHM");
    if (!asksFor(scene, "PYRAMID_ALGORITHM"))
        pass.shaders = {generatedShader(project.sources, GL_FRAGMENT_SHADER, "the default pyramid", kDefaultPyramid)};
    return pass;
}

}  // namespace

void addGlslViewerPasses(Project& project, Pass scene) {
    project.offers = {{"GLSLVIEWER", "1"}, {"PLATFORM_LINUX", "1"}};
    if (mentions(scene, "v_texcoord")) project.offers["MODEL_VERTEX_TEXCOORD"] = "v_texcoord";
    if (mentions(scene, "u_lightShadowMap")) {
        project.offers["LIGHT_SHADOWMAP"] = "u_lightShadowMap";
        project.offers["LIGHT_SHADOWMAP_SIZE"] = std::to_string(kShadowMapSize) + ".0";
    }
    project.hasFloor = asksFor(scene, "FLOOR");

    for (const Family& family : kFamilies) {
        for (int number = 0; number < kMostOfAFamily; ++number) {
            const std::string sampler = family.sampler + std::to_string(number);
            const std::string macro = family.macro + std::to_string(number);
            if (!mentions(scene, sampler) || !asksFor(scene, macro)) continue;
            Pass& pass = project.passes.emplace_back(variantOf(scene, family.role, sampler, macro));
            readSize(pass, project.sources);
            if (family.role != Role::PyramidInput) continue;
            pass.name += " input";
            project.passes.push_back(pyramidLevels(project, scene, sampler));
        }
    }
    if (asksFor(scene, "BACKGROUND"))
        project.passes.push_back(variantOf(scene, Role::Background, "Background", "BACKGROUND"));
    const bool readsScene = mentions(scene, "u_scene") || mentions(scene, "u_sceneDepth") ||
                            mentions(scene, "u_sceneNormal") || mentions(scene, "u_scenePosition") ||
                            mentions(scene, "u_sceneBuffer0");
    if (!readsScene || !asksFor(scene, "POSTPROCESSING")) return project.passes.push_back(std::move(scene));
    Pass post = variantOf(scene, Role::Post, std::exchange(scene.name, "u_scene"), "POSTPROCESSING");
    project.passes.push_back(std::move(scene));
    project.passes.push_back(std::move(post));
}

}  // namespace tessera::tool
