#include "tools/workbench/stages.h"

#include <algorithm>

#include "tools/workbench/meaning.h"

namespace tessera::workbench {
namespace {

using tool::Shader;

constexpr const char* kDefaultScene = R"(#version 330
uniform sampler2D u_baseColorMap, u_emissiveMap;
uniform vec3 u_camera, u_light;
in vec3 v_position, v_normal;
in vec4 v_color;
in vec2 v_texcoord;
out vec4 color;
void main() {
    vec3 toEye = normalize(u_camera - v_position), toLight = normalize(u_light);
    vec3 normal = faceforward(normalize(v_normal + 1e-20), -toEye, v_normal);
    vec3 base = v_color.rgb, glow = vec3(0);
#ifdef MATERIAL_BASECOLORMAP
    base *= pow(texture(u_baseColorMap, v_texcoord).rgb, vec3(2.2));
#endif
#ifdef MATERIAL_EMISSIVE
    glow = MATERIAL_EMISSIVE;
#endif
#ifdef MATERIAL_EMISSIVEMAP
    glow *= pow(texture(u_emissiveMap, v_texcoord).rgb, vec3(2.2));
#endif
    float light = 0.2 + 0.1 * normal.y + 0.7 * max(dot(normal, toLight), 0.0);
    float gloss = 0.15 * pow(max(dot(reflect(-toLight, normal), toEye), 0.0), 32.0);
    color = vec4(pow(base * light + gloss + glow, vec3(1.0 / 2.2)), 1);
})";

constexpr const char* kEnvironment = R"(#version 330
uniform samplerCube u_cubeMap;
uniform mat4 u_inverseViewMatrix, u_inverseProjectionMatrix;
in vec2 v_texcoord;
out vec4 color;
void main() {
    vec3 ray = mat3(u_inverseViewMatrix) * (u_inverseProjectionMatrix * vec4(2.0 * v_texcoord - 1.0, 1, 1)).xyz;
    color = vec4(pow(max(textureLod(u_cubeMap, ray, 0.0).rgb, 0.0), vec3(1.0 / 2.2)), 1);
})";

bool isOld(const Shader& shader) { return shader.version < 130; }

// Stages link only if they are of one kind of GLSL.
std::string versionLike(const Shader& shader) {
    return "#version " + std::to_string(shader.version) + (shader.isEs && !isOld(shader) ? " es\n" : "\n");
}

// Their types, by name.
std::map<std::string, std::string> inputsOf(const Shader& shader) {
    const tool::Words& words = *shader.words;
    std::map<std::string, std::string> inputs;
    int depth = 0;  // of parentheses, within which `in` marks a parameter
    for (size_t i = 0; i < words.size(); ++i) {
        depth = words[i] == ";" ? 0 : depth + (words[i] == "(") - (words[i] == ")");
        if (depth != 0 || (words[i] != "varying" && words[i] != "in")) continue;
        const size_t type = words[i + 1].ends_with('p') ? i + 2 : i + 1;  // after lowp, mediump or highp
        if (!words[type].starts_with("vec") && words[type] != "mat3") continue;
        for (size_t name = type + 1; name == type + 1 || words[name - 1] == ","; name += 2)
            inputs.emplace(words[name], words[type]);
    }
    return inputs;
}

// What a generated vertex shader can give to the next stage.
std::optional<std::string> expressionFor(const std::string& name, const std::string& type,
                                         const Assignments& bindings) {
    constexpr const char* kExpressions[] = {"tessera_position", "tessera_normal", "tessera_color", "tessera_uv",
                                            "tessera_tangent"};
    if (name == "v_lightCoord") return "tessera_lightMatrix * tessera_position";
    if (name == "v_tangentToWorld")
        return "tessera_tangent.xyz, cross(tessera_normal.xyz, tessera_tangent.xyz), tessera_normal.xyz";
    const std::optional<Meaning> meaning = meaningOf(name, Storage::Attribute, bindings);
    if (!meaning || type == "mat3") return std::nullopt;
    return kExpressions[static_cast<size_t>(*meaning)];
}

Pass passOf(Project& project, Pass::Role role, const char* name, const char* text) {
    return {role, name, {generatedShader(project.sources, GL_FRAGMENT_SHADER, "the generated fragment shader", text)}};
}

}  // namespace

const Shader* findStage(const Pass& pass, GLenum stage) {
    const auto found = std::ranges::find(pass.shaders, stage, &Shader::stage);
    return found != pass.shaders.end() ? &*found : nullptr;
}

void addVertexShader(Pass& pass, Project& project, const Assignments& bindings, bool drawsModel) {
    const Shader* next = nullptr;
    for (const GLenum stage :
         {GL_VERTEX_SHADER, GL_TESS_CONTROL_SHADER, GL_TESS_EVALUATION_SHADER, GL_GEOMETRY_SHADER, GL_FRAGMENT_SHADER})
        next = next ? next : findStage(pass, stage);
    if (!next || next->stage == GL_VERTEX_SHADER) return;

    std::string declarations = versionLike(*next) + (isOld(*next) ? "attribute" : "in") +
                               " vec4 tessera_position, tessera_normal, tessera_color, tessera_uv, tessera_tangent;\n"
                               "uniform mat4 tessera_mvp, tessera_lightMatrix;\n";
    // Tessellation works on the model as it is, and places its own vertices.
    const bool projects = drawsModel && !findStage(pass, GL_TESS_EVALUATION_SHADER);
    std::string statements = std::string("gl_Position = ") + (projects ? "tessera_mvp * " : "") + "tessera_position;\n";
    if (isOld(*next) && !next->isEs) statements += "gl_TexCoord[0] = tessera_uv; gl_FrontColor = tessera_color;\n";
    for (const auto& [name, type] : inputsOf(*next)) {
        const std::optional<std::string> expression = expressionFor(name, type, bindings);
        if (!expression) continue;
        declarations += (isOld(*next) ? "varying " : "out ") + type + " " + name + ";\n";
        statements += name + " = " + type + "(" + *expression + ");\n";
    }
    pass.shaders.push_back(generatedShader(project.sources, GL_VERTEX_SHADER, "the generated vertex shader",
                                           declarations + "void main() {\n" + statements + "}"));
}

Pass aspectOf(const Pass& scene, Project& project, Aspect aspect) {
    const Shader& fragment = *findStage(scene, GL_FRAGMENT_SHADER);
    const std::string input = isOld(fragment) ? "varying " : "in ",
                      color = isOld(fragment) ? "gl_FragColor" : "tessera_out";
    std::string text = versionLike(fragment) + (fragment.isEs ? "precision highp float;\n" : "") +
                       (isOld(fragment) ? "" : "out vec4 tessera_out;\n") + "uniform mat4 tessera_view;\n";
    if (aspect == Aspect::Depth) {
        text += "void main() {}";
    } else {
        const std::string name = aspect == Aspect::Normal ? "v_normal" : "v_position";
        text += input + inputsOf(fragment).try_emplace(name, "vec3").first->second + " " + name + ";\nvoid main() { " +
                color +
                (aspect == Aspect::Normal ? " = vec4(normalize((tessera_view * vec4(v_normal.xyz, 0)).xyz), 1); }"
                                          : " = tessera_view * vec4(v_position.xyz, 1); }");
    }
    constexpr const char* kNames[] = {"u_lightShadowMap", "u_sceneNormal", "u_scenePosition"};
    Pass pass = scene;
    pass.role = Pass::Role::SceneBuffer;
    pass.name = kNames[static_cast<size_t>(aspect)];
    pass.isShadertoy = false;
    std::erase_if(pass.shaders, [](const Shader& shader) { return shader.stage == GL_FRAGMENT_SHADER; });
    pass.shaders.push_back(generatedShader(project.sources, GL_FRAGMENT_SHADER, "the shader of " + pass.name, text));
    return pass;
}

Pass defaultScene(Project& project) { return passOf(project, Pass::Role::Scene, "Image", kDefaultScene); }

Pass environmentBackground(Project& project) {
    return passOf(project, Pass::Role::Background, "Background", kEnvironment);
}

}  // namespace tessera::workbench
