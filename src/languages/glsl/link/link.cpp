// Links a program. Stages are compiled from the last to the first, so that each computes only what the next one reads.
#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "ir/optimize.h"
#include "languages/glsl/compiler.h"
#include "languages/glsl/link/interface.h"
#include "languages/glsl/link/locations.h"
#include "languages/glsl/link/uniforms.h"
#include "languages/glsl/link/varyings.h"
#include "languages/glsl/lint.h"
#include "languages/glsl/text/includes.h"
#include "support/float_mode.h"

namespace tessera::glsl {
namespace {

// The length of a built-in output that the stage assigns, or 0.
uint32_t assignedLength(const LinkedStage& stage, std::string_view name) {
    return stage.assigns(name) ? stage.find(StorageClass::Out, name)->type->length : 0;
}

// An array that nothing uses or sizes has one element, which does not count.
uint32_t declaredLength(const LinkedStage& stage, std::string_view name) {
    const Variable* array = stage.find(stage.stage == Stage::Fragment ? StorageClass::In : StorageClass::Out, name);
    return array && (array->usage.referenced || array->type->length > 1) ? array->type->length : 0;
}

void checkOutputs(Linker& linker, const LinkedStage& stage, bool needsPosition) {
    linker.check(stage.stage != Stage::Vertex || !needsPosition || stage.assigns("gl_Position"), {},
                 "the vertex shader does not write gl_Position");
    const uint32_t clips = assignedLength(stage, "gl_ClipDistance"), culls = assignedLength(stage, "gl_CullDistance");
    linker.check(!stage.assigns("gl_ClipVertex") || clips + culls == 0, {},
                 "the {} shader writes both gl_ClipVertex and {}", stageName(stage.stage),
                 clips != 0 ? "gl_ClipDistance" : "gl_CullDistance");
    const uint32_t distances = declaredLength(stage, "gl_ClipDistance") + declaredLength(stage, "gl_CullDistance");
    linker.check(std::cmp_less_equal(distances, linker.limits.clipDistances), {},
                 "the {} shader has more than {} clip and cull distances", stageName(stage.stage),
                 linker.limits.clipDistances);
    linker.check(stage.streams <= 1 ||
                     stage.outputLayout[LayoutId::Primitive] == static_cast<int32_t>(pipeline::Topology::Points),
                 {}, "a geometry shader that uses a stream other than 0 must emit points");
    const bool assignsOwn = std::any_of(stage.globals.begin(), stage.globals.end(), [](const Variable& global) {
        return global.isInterface(StorageClass::Out) && !global.builtin && global.usage.assigned();
    });
    const bool assignsColor = stage.assigns("gl_FragColor") || stage.assigns("gl_SecondaryFragColorEXT");
    const bool assignsData = stage.assigns("gl_FragData") || stage.assigns("gl_SecondaryFragDataEXT");
    linker.check(assignsColor + assignsData + assignsOwn <= 1, {},
                 "fragment shaders can write only one of gl_FragColor, gl_FragData and outputs of their own");
}

// `stages` has a bit for each that the program has.
void checkStages(Linker& linker, const LinkRequest& request, uint8_t stages) {
    const bool isEs = !request.shaders.empty() && request.shaders[0]->language.es;
    linker.require((stages & kInCompute) == 0 || stages == kInCompute, {},
                   "a compute shader cannot be linked with other stages");
    uint8_t needed = (stages & (kInTessellation | kInGeometry)) != 0 ? kInVertex : 0;
    if (isEs) needed |= kInVertex | kInFragment | ((stages & kInTessellation) != 0 ? kInTessellation : 0);
    if (request.separable || stages == kInCompute) needed = 0;
    const bool mayEndInControl = !isEs && request.separable && (stages & kInControl) != 0;
    if (!request.capturedVaryings.empty() && (stages & (kInEvaluation | kInGeometry)) == 0 && !mayEndInControl)
        needed |= (stages & kInControl) != 0 ? kInEvaluation : kInVertex;
    for (unsigned stage = 0; stage < pipeline::kStageCount; ++stage) {
        linker.check(((needed & ~stages) >> stage & 1) == 0, {}, "the program has no {} shader",
                     stageName(static_cast<Stage>(stage)));
    }
}

std::vector<LinkedStage> joinStages(Linker& linker, const LinkRequest& request) {
    std::array<std::vector<const Shader*>, pipeline::kStageCount> shaders;
    uint8_t present = 0;
    for (const auto& shader : request.shaders) {
        const Language &first = request.shaders[0]->language, &own = shader->language;
        linker.require(first.spirv == own.spirv, {}, "shaders in GLSL and in SPIR-V cannot be linked together");
        linker.require(!own.spirv || (present & stageBit(own.stage)) == 0, {},
                       "a program can have only one {} shader in SPIR-V", stageName(own.stage));
        linker.require(first.es == own.es && (!own.es || first.version == own.version), {},
                       "shaders in {} and in {} cannot be linked together", first.name(), own.name());
        shaders[pipeline::indexOf(own.stage)].push_back(shader.get());
        present |= stageBit(own.stage);
    }
    checkStages(linker, request, present);

    // The rule is that of the program's newest shader.
    const bool needsPosition = std::ranges::none_of(request.shaders, [](const auto& shader) {
        return shader->language.has({140, 100});
    });
    std::vector<LinkedStage> stages;
    stages.reserve(std::popcount(present));
    for (const std::vector<const Shader*>& group : shaders) {
        if (group.empty()) continue;
        checkOutputs(linker, stages.emplace_back(joinShaders(linker, group)), needsPosition);
        checkVaryingLocations(linker, stages.back());
        checkDeclaredCapture(linker, stages.back());
        if (stages.size() > 1) checkInterface(linker, stages[stages.size() - 2], stages.back());
    }
    return stages;
}

bool asksForSamples(const Variable& global) {
    if (!global.isInterface(StorageClass::In) || !global.usage.referenced) return false;
    const auto isOfSample = [](const Field& member) { return member.varying.sample; };
    return global.qualifiers.varying.sample || global.name == "gl_SampleID" || global.name == "gl_SamplePosition" ||
           std::ranges::any_of(global.type->withoutArray().fields, isOfSample);
}

void describeFragmentStage(const LinkedStage& stage, pipeline::ShaderLayout& layout) {
    layout.broadcastColor = stage.assigns("gl_FragColor");
    if (const Variable* position = stage.find(StorageClass::In, "gl_FragCoord")) {
        layout.originUpperLeft = position->qualifiers.layout.has(LayoutId::OriginUpperLeft);
        layout.integerPixelCenters = position->qualifiers.layout.has(LayoutId::PixelCenterInteger);
    }
    layout.earlyTests = stage.inputLayout.has(LayoutId::EarlyFragmentTests);
    layout.runsPerSample = std::ranges::any_of(stage.globals, asksForSamples);
    layout.advancedBlendOps = static_cast<uint16_t>(std::max(stage.outputLayout[LayoutId::BlendSupport], 0));
}

void describeStage(Linker& linker, const LinkedStage& stage, pipeline::ShaderLayout& layout) {
    const LayoutQualifiers &in = stage.inputLayout, &out = stage.outputLayout;
    const auto narrow = [](int32_t value) { return static_cast<uint16_t>(value); };
    layout.cullMask = static_cast<uint8_t>(0xff00 >> assignedLength(stage, "gl_CullDistance"));
    switch (stage.stage) {
    case Stage::Vertex: break;
    case Stage::TessControl: layout.maxOutputVertices = narrow(out[LayoutId::Vertices]); break;
    case Stage::TessEvaluation:
        layout.tessellation = {static_cast<pipeline::TessDomain>(in[LayoutId::Domain]),
                               static_cast<pipeline::TessSpacing>(std::max(in[LayoutId::Spacing], 0)),
                               in[LayoutId::Clockwise] == 1, in.has(LayoutId::PointMode)};
        break;
    case Stage::Geometry:
        layout.inputTopology = static_cast<pipeline::Topology>(in[LayoutId::Primitive]);
        layout.outputTopology = static_cast<pipeline::Topology>(out[LayoutId::Primitive]);
        layout.maxOutputVertices = narrow(out[LayoutId::MaxVertices]);
        layout.invocations = narrow(std::max(in[LayoutId::Invocations], 1));
        break;
    case Stage::Fragment: describeFragmentStage(stage, layout); break;
    case Stage::Compute:
        layout.groupSize = {narrow(in[LayoutId::LocalSizeX]), narrow(in[LayoutId::LocalSizeY]),
                            narrow(in[LayoutId::LocalSizeZ])};
        layout.sharedBytes = static_cast<uint16_t>(4 * linker.sharedWords);
        linker.require(layout.groupInvocations() <= pipeline::kMaxGroupInvocations, {},
                       "a work group has {} invocations, and the limit is {}", layout.groupInvocations(),
                       pipeline::kMaxGroupInvocations);
        break;
    }
}

// Returns its code as it was before optimisation. `varyings` is the boundary behind it.
ir::Function compileStage(Linker& linker, const LinkRequest& request, const LinkedStage& stage, UniformTable& uniforms,
                          Varyings& varyings, pipeline::ShaderSource& source) {
    const Limits& limits = linker.limits;
    const std::vector<ComponentBinding> outputs =
        stage.stage == Stage::Fragment ? assignFragmentOutputs(linker, stage, request.outputs) : varyings.outputs();
    source.stage = stage.stage;
    describeStage(linker, stage, source.layout);
    const uint32_t vertices = source.layout.maxOutputVertices;
    linker.require(stage.stage != Stage::Geometry ||
                       std::cmp_less_equal(outputs.size() * vertices, limits.geometryTotalOutputComponents),
                   {}, "the geometry shader can emit more than {} components", limits.geometryTotalOutputComponents);
    ir::Function code = lower(
        linker, stage, outputs, [&](const Variable& global) { return uniforms.locate(stage, global); },
        [&](const Variable& output, uint32_t word) { return varyings.componentOf(output, word); });
    linker.require(stage.stage != Stage::TessControl ||
                       std::cmp_less_equal(varyings.wordsOfPatch(vertices), limits.controlTotalOutputComponents),
                   {}, "a patch has more than {} components", limits.controlTotalOutputComponents);
    uniforms.noteBlocks(stage.stage, code);
    source.code = ir::optimize(code);
    if (linker.reflection.prints && !linker.traces) removeMarkers(source.code);
    uniforms.resolve(stage.stage, source.code);
    return code;
}

void compileStages(Linker& linker, const LinkRequest& request, std::span<const LinkedStage> stages,
                   UniformTable& uniforms, Program& program) {
    Reflection& reflection = linker.reflection;
    // The boundary behind the stage in hand.
    std::optional<Varyings> varyings(std::in_place, linker, &stages.back());
    for (size_t i = stages.size(); i-- > 0;) {
        const LinkedStage& stage = stages[i];
        const LinkedStage* previous = i > 0 ? &stages[i - 1] : nullptr;
        const bool isLast = i + 1 == stages.size(), hasVaryings = stage.stage < Stage::Fragment;
        if (hasVaryings && (isLast || stages[i + 1].stage == Stage::Fragment))
            bindCapturedVaryings(linker, stage, request, *varyings);
        if (hasVaryings && isLast && request.separable)
            reflection.outerOutputs = varyings->expose(stage, StorageClass::Out);

        pipeline::ShaderSource& source = program.stages[pipeline::indexOf(stage.stage)].emplace();
        const ir::Function code = compileStage(linker, request, stage, uniforms, *varyings, source);
        if (hasVaryings && isLast) reflection.outputs = listVaryings(stage, StorageClass::Out, code, request.separable);
        if (stage.stage == Stage::Vertex) return assignAttributes(linker, stage, request.attributes, source.code);

        if (previous) checkInputsAreDeclared(linker, *previous, stage, code);
        varyings.emplace(linker, previous).connect(stage, source);
        if (previous) continue;
        if (request.separable) reflection.outerInputs = varyings->expose(stage, StorageClass::In);
        reflection.inputs = listVaryings(stage, StorageClass::In, code, request.separable);
    }
}

// Each shader numbers its own paths, so a number tells one only if the shaders agree on it.
void namePath(const LinkRequest& request, Diagnostic& diagnostic) {
    for (const auto& shader : request.shaders) {
        const std::string_view path = pathNumbered(shader->paths, diagnostic.string);
        if (path.empty()) continue;
        if (!diagnostic.path.empty() && diagnostic.path != path) diagnostic.column = 0;
        diagnostic.path = path;
    }
}

void forgetNames(Reflection& all) {
    const auto forget = [](auto&... lists) {
        (std::ranges::for_each(lists, [](auto& each) { each.name.clear(); }), ...);
    };
    forget(all.attributes, all.inputs, all.outputs, all.uniforms, all.bufferVariables, all.blocks, all.storageBlocks,
           all.capturedVaryings);
}

}  // namespace

LinkResult link(const LinkRequest& request, const Options& options) {
    const FloatModeScope floatMode;
    Linker linker(options.limits);
    linker.separable = request.separable;
    linker.traces = options.trace;
    LinkResult result = {Program()};
    attempt([&] {
        linker.require(!request.shaders.empty() || options.api == Api::Compatibility, {}, "the program has no shaders");
        const std::vector<LinkedStage> stages = joinStages(linker, request);
        if (options.lint) lintProgram(stages, linker);
        UniformTable uniforms(linker);
        for (const LinkedStage& stage : stages) uniforms.add(stage);
        uniforms.layOut();
        if (linker.failed() || stages.empty()) return;
        compileStages(linker, request, stages, uniforms, *result.program);
        uniforms.reflect();
        if (stages[0].language.spirv) forgetNames(linker.reflection);
        result.program->reflection = std::move(linker.reflection);
        result.program->trace = std::move(linker.trace);
    });
    if (linker.failed()) result.program.reset();
    result.diagnostics = linker.take();
    for (Diagnostic& each : result.diagnostics) namePath(request, each);
    return result;
}

}  // namespace tessera::glsl
