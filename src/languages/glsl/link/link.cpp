// Links a program. Stages are compiled from the last to the first, so that each computes only what the next one reads.
#include <algorithm>
#include <optional>

#include "ir/optimize.h"
#include "languages/glsl/compiler.h"
#include "languages/glsl/link/locations.h"
#include "languages/glsl/link/uniforms.h"
#include "languages/glsl/link/varyings.h"
#include "languages/glsl/lint.h"
#include "support/float_mode.h"

namespace tessera::glsl {
namespace {

void checkOutputs(Linker& linker, const LinkedStage& stage, bool needsPosition) {
    linker.check(stage.stage != Stage::Vertex || !needsPosition || stage.assigns("gl_Position"), {},
                 "the vertex shader does not write gl_Position");
    linker.check(!stage.assigns("gl_ClipVertex") || !stage.assigns("gl_ClipDistance"), {},
                 "the {} shader writes both gl_ClipVertex and gl_ClipDistance", stageName(stage.stage));
    const bool assignsOwn = std::any_of(stage.globals.begin(), stage.globals.end(), [](const Variable& global) {
        return global.isInterface(StorageClass::Out) && !global.builtin && global.usage.assigned();
    });
    const bool assignsColor = stage.assigns("gl_FragColor") || stage.assigns("gl_SecondaryFragColorEXT");
    const bool assignsData = stage.assigns("gl_FragData") || stage.assigns("gl_SecondaryFragDataEXT");
    linker.check(assignsColor + assignsData + assignsOwn <= 1, {},
                 "fragment shaders can write only one of gl_FragColor, gl_FragData and outputs of their own");
}

std::vector<LinkedStage> joinStages(Linker& linker, const LinkRequest& request) {
    std::array<std::vector<const Shader*>, pipeline::kStageCount> shaders;
    for (const auto& shader : request.shaders) {
        const Language &first = request.shaders[0]->language, &own = shader->language;
        linker.require(first.es == own.es && (!own.es || first.version == own.version), {},
                       "shaders in {} and in {} cannot be linked together", first.name(), own.name());
        shaders[static_cast<size_t>(own.stage)].push_back(shader.get());
    }
    const auto has = [&](Stage stage) { return !shaders[static_cast<size_t>(stage)].empty(); };
    const bool isEs = !request.shaders.empty() && request.shaders[0]->language.es;
    linker.check(has(Stage::Vertex) || !(isEs || has(Stage::Geometry) || !request.capturedVaryings.empty()), {},
                 "the program has no vertex shader");
    linker.check(has(Stage::Fragment) || !isEs, {}, "the program has no fragment shader");

    // The rule is that of the program's newest shader.
    const bool needsPosition = std::ranges::none_of(request.shaders, [](const auto& shader) {
        return shader->language.has({140, 100});
    });
    std::vector<LinkedStage> stages;
    stages.reserve(shaders.size());
    for (const std::vector<const Shader*>& group : shaders) {
        if (group.empty()) continue;
        checkOutputs(linker, stages.emplace_back(joinShaders(linker, group)), needsPosition);
        if (stages.size() > 1) checkInterface(linker, stages[stages.size() - 2], stages.back());
    }
    return stages;
}

void describeStage(const LinkedStage& stage, pipeline::ShaderSource& source) {
    source.stage = stage.stage;
    source.layout.broadcastColor = stage.assigns("gl_FragColor");
    if (const Variable* position = stage.find(StorageClass::In, "gl_FragCoord")) {
        source.layout.originUpperLeft = position->qualifiers.layout.has(LayoutId::OriginUpperLeft);
        source.layout.integerPixelCenters = position->qualifiers.layout.has(LayoutId::PixelCenterInteger);
    }
    if (stage.stage != Stage::Geometry) return;
    source.layout.inputTopology = static_cast<pipeline::Topology>(stage.inputLayout[LayoutId::Primitive]);
    source.layout.outputTopology = static_cast<pipeline::Topology>(stage.outputLayout[LayoutId::Primitive]);
    source.layout.maxOutputVertices = stage.outputLayout[LayoutId::MaxVertices];
}

void compileStages(Linker& linker, const LinkRequest& request, std::span<const LinkedStage> stages,
                   UniformTable& uniforms, Program& program) {
    // The boundary behind the stage in hand.
    std::optional<Varyings> varyings(std::in_place, linker, &stages.back());
    for (size_t i = stages.size(); i-- > 0;) {
        const LinkedStage& stage = stages[i];
        const bool isFragment = stage.stage == Stage::Fragment;
        const bool feedsRasterizer = !isFragment && (i + 1 == stages.size() || stages[i + 1].stage == Stage::Fragment);
        if (feedsRasterizer) bindCapturedVaryings(linker, stage, request, *varyings);
        const std::vector<ComponentBinding> outputs =
            isFragment ? assignFragmentOutputs(linker, stage, request.outputs) : varyings->outputs();

        pipeline::ShaderSource& source = program.stages[static_cast<size_t>(stage.stage)].emplace();
        describeStage(stage, source);
        linker.require(outputs.size() * source.layout.maxOutputVertices <=
                           static_cast<size_t>(linker.limits.geometryTotalOutputComponents),
                       {}, "the geometry shader can emit more than {} components",
                       linker.limits.geometryTotalOutputComponents);
        const ir::Function code =
            lower(linker, stage, outputs, [&](const Variable& each) { return uniforms.locate(each); });
        if (i > 0) checkInputsAreDeclared(linker, stages[i - 1], stage, code);
        source.code = ir::optimize(code);
        if (linker.reflection.prints && !linker.traces) removeMarkers(source.code);
        uniforms.resolve(stage.stage, source.code);
        if (stage.stage == Stage::Vertex) return assignAttributes(linker, stage, request.attributes, source.code);
        varyings.emplace(linker, i > 0 ? &stages[i - 1] : nullptr).connect(stage, source);
    }
}

}  // namespace

LinkResult link(const LinkRequest& request, const Options& options) {
    const FloatModeScope floatMode;
    Linker linker(options.limits);
    linker.traces = options.trace;
    LinkResult result = {Program()};
    attempt([&] {
        linker.require(!request.shaders.empty() || options.api == Api::Compatibility, {}, "the program has no shaders");
        const std::vector<LinkedStage> stages = joinStages(linker, request);
        if (options.lint) lintProgram(stages, linker);
        UniformTable uniforms(linker);
        for (const LinkedStage& stage : stages) uniforms.add(stage);
        uniforms.layOutBlocks();
        if (linker.failed() || stages.empty()) return;
        compileStages(linker, request, stages, uniforms, *result.program);
        uniforms.reflect();
        result.program->reflection = std::move(linker.reflection);
        result.program->trace = std::move(linker.trace);
    });
    if (linker.failed()) result.program.reset();
    result.diagnostics = linker.take();
    return result;
}

}  // namespace tessera::glsl
