// Turns a project's passes into steps, with their programs and canvases.
#include <algorithm>
#include <bit>
#include <stdexcept>

#include "tools/project/compiler.h"
#include "tools/project/glsl_viewer.h"
#include "tools/workbench/sketch.h"
#include "tools/workbench/stages.h"

#define EGL_NO_X11
#include <EGL/egl.h>

namespace tessera::workbench {
namespace {

using Role = Pass::Role;

constexpr int kCubeSide = 1024;  // as on Shadertoy
constexpr int kModelSamples = 4;

tool::Compiler compilerFor(const Project& project) {
    return {project, [](const char* name) { return reinterpret_cast<void*>(eglGetProcAddress(name)); }};
}

int patchCornersOf(const Pass& pass) {
    const tool::Shader *control = findStage(pass, GL_TESS_CONTROL_SHADER),
                       *evaluation = findStage(pass, GL_TESS_EVALUATION_SHADER);
    if (!evaluation) return 0;
    const bool takesQuads =
        control ? control->words->hasSequence({"vertices", "=", "4"}) : evaluation->words->has("quads");
    return takesQuads ? 4 : 3;
}

std::string describeErrors(const Pass& pass, const Project& project, std::span<const tool::Diagnostic> diagnostics) {
    std::string log = asText(diagnostics);
    for (const tool::Shader& shader : pass.shaders) {
        if (shader.head == "#version 120\n" && shader.words->has("precision") && !shader.words->has("GL_ES"))
            log +=
                project.sources.files[shader.file].path + ": note: --es reads a file without #version as WebGL does\n";
    }
    const std::string what = project.passes.size() > 1 ? "the shaders of " + pass.name : "the shaders";
    return what + " have errors\n" + log.substr(0, log.find_last_not_of('\n') + 1);
}

}  // namespace

void Sketch::plan() {
    if (project_.passes.empty()) project_.passes.push_back(defaultScene(project_));
    if (environment_) project_.offers.insert({{"SCENE_CUBEMAP", "u_cubeMap"}, {"SCENE_SH_ARRAY", "u_SH"}});
    const auto hasRole = [&](Role role) { return std::ranges::count(project_.passes, role, &Pass::role) != 0; };
    if (environment_ && drawsModel_ && !hasRole(Role::Background) && hasRole(Role::Scene))
        project_.passes.insert(std::ranges::find(project_.passes, Role::Scene, &Pass::role),
                               environmentBackground(project_));

    // A scene that is read back as a texture has one sample, so that its colours, depths and normals agree.
    const int samples = options_.samples != 0 ? options_.samples : drawsModel_ ? kModelSamples : 1;
    const GLenum format = isDeep_ ? GL_RGBA32F : GL_RGBA8;
    Canvas* scene = nullptr;
    if (hasRole(Role::Post)) {
        picture_ = &addCanvas("Image", {format});
        scene = &addCanvas("u_scene", {.hasDepth = true});
    } else if (hasRole(Role::Scene)) {
        scene = picture_ = &addCanvas("Image", {.format = format, .hasDepth = true, .samples = samples});
    }

    for (Pass& pass : project_.passes) {
        compilerFor(project_).findCubeChannels(pass);
        switch (pass.role) {
        case Role::Compute: addStep(pass, nullptr); break;
        case Role::Buffer: addStep(pass, &addCanvas(pass.name, {.isDouble = true}, &pass)); break;
        case Role::Cube:
            addStep(pass, &addCanvas(pass.name, {GL_RGBA16F, GL_TEXTURE_CUBE_MAP, false, true, 1, ivec2(kCubeSide)}));
            break;
        case Role::PyramidInput: addStep(pass, &addCanvas(pass.name, {}, &pass)); break;
        case Role::PyramidLevel: planPyramid(pass); break;
        case Role::SceneBuffer:
            addStep(steps_.end(), pass, &addCanvas(pass.name, {.hasDepth = true}, &pass), drawsModel_).clears = true;
            break;
        case Role::Background: addStep(pass, scene).clears = true; break;
        case Role::Scene:
            if (!findStage(pass, GL_FRAGMENT_SHADER))
                throw std::runtime_error("there is no fragment shader: name a .frag file");
            addStep(steps_.end(), pass, scene, drawsModel_).clears = !hasRole(Role::Background);
            break;
        case Role::Post: addStep(pass, picture_); break;
        }
    }
    if (scene) planAspects(*std::ranges::find(project_.passes, Role::Scene, &Pass::role));
    if (hasRole(Role::Post)) putSceneFirst();
}

// Each is drawn only if something reads it.
void Sketch::planAspects(const Pass& scene) {
    const auto isOfScene = [](const Step& step) { return step.pass.role >= Role::SceneBuffer; };
    const auto add = [&](Aspect aspect, const char* name, const CanvasKind& kind) {
        if (!isSampled(name) || scene.channels.contains(name)) return;
        Step& step = addStep(std::ranges::find_if(steps_, isOfScene), aspectOf(scene, project_, aspect),
                             &addCanvas(name, kind), drawsModel_);
        step.clears = true;
        // The floor casts no shadow, and nor does a picture without a model.
        if (aspect == Aspect::Depth)
            std::erase_if(step.batches,
                          [&](const Batch& batch) { return batch.mesh == &model_.floor || !drawsModel_; });
    };
    add(Aspect::Normal, "u_sceneNormal", {.hasDepth = true});
    add(Aspect::Position, "u_scenePosition", {.hasDepth = true});
    add(Aspect::Depth, "u_lightShadowMap", {.format = GL_NONE, .size = ivec2(tool::kShadowMapSize)});
}

// Down by halves from the input, and up again. Each level on the way up joins the one of its size on the way down
// with the last result.
void Sketch::planPyramid(const Pass& levels) {
    std::vector<Canvas*> descent = {steps_.back().canvas};
    const CanvasKind whole = descent[0]->kind;
    const ivec2 size = whole.size.x > 0 ? whole.size : ivec2(glm::dvec2(options_.size) * whole.scale);
    pyramidLevels_ = std::max(static_cast<int>(std::bit_width(static_cast<unsigned>(std::min(size.x, size.y)))) - 1, 1);
    const auto addLevel = [&](const std::string& name, int depth, Canvas* input, Canvas* coarser) {
        CanvasKind kind = whole;
        kind.size = whole.size.x > 0 ? glm::max(whole.size >> depth, 1) : whole.size;
        kind.scale = std::ldexp(whole.scale, -depth);
        Step& step = addStep(levels, &addCanvas(name, kind));
        step.input = input;
        step.coarser = coarser;
        step.depth = depth;
        return step.canvas;
    };
    for (int depth = 1; depth <= pyramidLevels_; ++depth)
        descent.push_back(addLevel(levels.name + " down " + std::to_string(depth), depth, descent.back(), nullptr));
    Canvas* coarser = descent.back();
    for (int depth = pyramidLevels_; depth-- > 0;)
        coarser = addLevel(depth == 0 ? levels.name : levels.name + " up " + std::to_string(depth), depth,
                           descent[depth], coarser);
}

// Buffers that filter the scene then see this frame's, where in glslViewer they are a frame behind.
void Sketch::putSceneFirst() {
    const auto isOfScene = [](const Step& step) {
        return step.pass.role >= Role::SceneBuffer && step.pass.role != Role::Post;
    };
    for (const Step& buffer : steps_) {
        const auto readsBuffer = [&](const Step& step) { return isOfScene(step) && samples(step, buffer.pass.name); };
        if (buffer.pass.role < Role::SceneBuffer && std::ranges::any_of(steps_, readsBuffer)) return;
    }
    const auto rank = [&](const Step& step) { return step.pass.role == Role::Compute ? 0 : isOfScene(step) ? 1 : 2; };
    steps_.sort([&](const Step& a, const Step& b) { return rank(a) < rank(b); });
}

Sketch::Step& Sketch::addStep(std::list<Step>::iterator before, Pass pass, Canvas* canvas, bool drawsModel) {
    addVertexShader(pass, project_, options_.meanings, drawsModel);
    const int patchCorners = patchCornersOf(pass);
    Step& step = *steps_.insert(before, {std::move(pass), canvas, drawsModel, false, patchCorners});
    const auto addBatch = [&](const Mesh* mesh) { step.batches.push_back({&programFor(step.pass, mesh), mesh}); };
    if (!drawsModel) {
        addBatch(canvas ? &model_.square : nullptr);
        return step;
    }
    for (const Mesh& mesh : model_.meshes) addBatch(&mesh);
    if (project_.hasFloor) addBatch(&model_.floor);
    return step;
}

Program& Sketch::programFor(const Pass& pass, const Mesh* mesh) {
    const tool::Compiler compiler = compilerFor(project_);
    const std::vector<std::string> texts = compiler.textsOf(pass, mesh ? mesh->macros : tool::Defines());
    if (const auto known = programs_.find(texts); known != programs_.end()) return known->second;
    const tool::Build build = compiler.build(pass, texts);
    if (build.program == 0) throw std::runtime_error(describeErrors(pass, project_, build.diagnostics));
    for (const tool::Diagnostic& warning : build.diagnostics) addOnce(tool::asText({&warning, 1}));
    Program& program = programs_.try_emplace(texts, build.program, uniforms).first->second;
    if (mesh) program.feedAttributes(model_, options_.meanings);
    storage_.add(program);
    return program;
}

Canvas& Sketch::addCanvas(const std::string& name, CanvasKind kind, const Pass* sizedLike) {
    if (sizedLike) {
        kind.size = {sizedLike->width, sizedLike->height};
        kind.scale = sizedLike->scale;
    }
    return canvases_.emplace_back(name, kind);
}

bool Sketch::samples(const Step& step, const std::string& name) const {
    return std::ranges::any_of(step.batches, [&](const Batch& batch) {
        return std::ranges::any_of(batch.program->uses,
                                   [&](const Program::Use& use) { return uniforms[use.uniform].name == name; });
    });
}

bool Sketch::isSampled(const std::string& name) const {
    return std::ranges::any_of(steps_, [&](const Step& step) { return samples(step, name); });
}

}  // namespace tessera::workbench
