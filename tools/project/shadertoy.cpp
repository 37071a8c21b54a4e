// Our main() stands before the user's code, so that no macro of theirs can change it. All that follows their code is
// one call, in names of our own. Both are on line 0, which warnings and a pixel's story leave out.
#include "tools/project/shadertoy.h"

namespace tessera::tool {
namespace {

struct Input {
    const char *type, *name, *size = "";
};

constexpr Input kInputs[] = {
    {"vec3", "iResolution"},
    {"float", "iTime"},
    {"float", "iTimeDelta"},
    {"float", "iFrameRate"},
    {"int", "iFrame"},
    {"vec4", "iMouse"},
    {"vec4", "iDate"},
    {"float", "iSampleRate"},
    {"float", "iChannelTime", "[4]"},
    {"vec3", "iChannelResolution", "[4]"},
    {"highp tessera_iChannel0", "iChannel0"},
    {"highp tessera_iChannel1", "iChannel1"},
    {"highp tessera_iChannel2", "iChannel2"},
    {"highp tessera_iChannel3", "iChannel3"},
};

constexpr const char* kMain =
    "precision highp float; precision highp int; precision highp sampler3D; precision highp sampler2D; "
    "precision highp samplerCube; out vec4 shadertoyColor; vec4 tessera_color; vec2 tessera_place; "
    "vec3 tessera_origin, tessera_ray; uniform mat3 tessera_cubeFace; uniform vec2 tessera_resolution; "
    "void tessera_shade(); void main() { tessera_color = vec4(0, 0, 0, 1); tessera_place = gl_FragCoord.xy; ";
constexpr const char* kRay =
    "tessera_origin = vec3(0); tessera_ray = normalize(tessera_cubeFace * vec3(2. * tessera_place / tessera_resolution "
    "- 1., 1)); ";

// Names that Shadertoy has had, and that saved shaders still use.
constexpr std::pair<const char*, const char*> kNames[] = {{"HW_PERFORMANCE", "0"},
                                                          {"iGlobalTime", "iTime"},
                                                          {"iGlobalFrame", "iFrame"},
                                                          {"texture2D", "texture"},
                                                          {"textureCube", "texture"}};

}  // namespace

// Shaders that are made short, or that run elsewhere too, define main as mainImage.
bool lacksMain(const Words& words) { return !words.hasSequence({"void", "main", "("}) || words.definesMacro("main"); }

bool isForShadertoy(const Shader& shader) {
    return shader.stage == GL_FRAGMENT_SHADER && shader.words->has("mainImage") && lacksMain(*shader.words);
}

Shader shadertoyShader(Sources& sources, const std::vector<unsigned>& files, Pass::Role role) {
    Shader shader = expandIncludes(sources, GL_FRAGMENT_SHADER, files, "300 es", true);
    const Words& words = *shader.words;
    const bool isCube = role == Pass::Role::Cube;
    const std::string unnumbered = "#line 0 " + std::to_string(shader.file) + "\n";

    std::string before;
    for (const auto& [name, meaning] : kNames) {
        if (words.has(name) && !words.declares(name) && !words.definesMacro(name))
            before += unnumbered + "#ifndef " + name + "\n#define " + name + " " + meaning + "\n#endif\n";
    }
    before += unnumbered + kMain + (isCube ? kRay : "") + "tessera_shade(); shadertoyColor = " +
              (role == Pass::Role::Scene ? "vec4(tessera_color.rgb, 1)" : "tessera_color") + "; }";
    for (const auto& [type, name, size] : kInputs) {
        if (!words.declares(name)) before += std::string(" uniform ") + type + " " + name + size + ";";
    }
    shader.body = before + "\n" + shader.body + "\n#undef void\n" + unnumbered + "void tessera_shade() { " +
                  (isCube ? "mainCubemap(tessera_color, tessera_place, tessera_origin, tessera_ray); }\n"
                          : "mainImage(tessera_color, tessera_place); }\n");
    return shader;
}

Defines channelTypes(const Pass& pass) {
    constexpr const char* kTypes[] = {"sampler2D", "samplerCube", "sampler3D"};
    Defines types;
    for (int i = 0; pass.isShadertoy && i < kChannelCount; ++i) {
        const auto channel = pass.channels.find(channelName(i));
        types["tessera_" + channelName(i)] =
            kTypes[channel == pass.channels.end() ? 0 : static_cast<size_t>(channel->second.shape)];
    }
    return types;
}

}  // namespace tessera::tool
