#include "pipeline/stages/linkage.h"

#include "pipeline/output/blend.h"

namespace tessera::pipeline {
namespace {

ComponentSet span(unsigned first, unsigned count) { return ComponentSet((uint64_t{1} << count) - 1) << first; }

template <class Predicate>
ComponentSet inputsWhere(const Shader& shader, const Predicate& holds) {
    ComponentSet inputs = shader.usage().inputs;
    for (unsigned component = 0; component < varying::kCount; ++component)
        if (!holds(shader.source().layout.inputModes[component])) inputs.reset(component);
    return inputs;
}

ComponentSet withBackColors(const ComponentSet& inputs, const FragmentMode& mode) {
    if (!mode.twoSidedColor) return inputs;
    return inputs | (inputs & span(varying::kColor, 8)) << (varying::kBackColor - varying::kColor);
}

VertexLayout rasterLayout(const Shader& last, const Shader* fragment, const Variant& variant) {
    const VertexMode& mode = variant.modes.vertex;
    const auto isScreenLinear = [](VaryingMode input) { return input.interpolation == Interpolation::NoPerspective; };
    ComponentSet wanted, screenLinear;
    if (fragment != nullptr) {
        wanted = withBackColors(fragment->usage().inputs, variant.modes.fragment);
        screenLinear = withBackColors(inputsWhere(*fragment, isScreenLinear), variant.modes.fragment);
    }
    if (mode.pointSize) wanted.set(varying::kPointSize);
    if (mode.layered) wanted.set(varying::kLayer);
    if (mode.choosesView) wanted.set(varying::kViewportIndex);

    ComponentSet components = (wanted & last.usage().outputs) | variant.captured;
    if (screenLinear.any()) components.set(varying::kPosition + 3);
    components |= ComponentSet(mode.clipMask) << varying::kClipDistance;
    if (mode.edgeFlags && last.source().stage == Stage::Vertex) components.set(varying::kEdgeFlag);
    return VertexLayout(components, screenLinear);
}

uint8_t targetsWritten(const Shader& shader, const FragmentMode& mode) {
    uint8_t targets = 0;
    for (unsigned target = 0; target < kMaxColorTargets; ++target) {
        const unsigned slot = shader.source().layout.broadcastColor ? 0 : target;
        const bool hasOutput = (shader.usage().outputs & span(fragment_output::kColor + 4 * slot, 4)).any();
        if (hasOutput && mode.targets[target].isWritten()) targets |= 1u << target;
    }
    return targets;
}

bool readsAnyTarget(const FragmentMode& mode) {
    for (const TargetMode& target : mode.targets)
        if (target.isWritten() && readsTarget(target.color, target.format)) return true;
    return false;
}

bool interpolatesAtCentroid(const Shader& shader) {
    const auto asksForIt = [](const ir::Instruction& each) {
        return each.op == ir::Op::InputAt && each.operands[0] == ir::kNoValue;
    };
    return inputsWhere(shader, [](VaryingMode input) { return input.centroid; }).any() ||
           std::ranges::any_of(shader.source().code.code, asksForIt);
}

bool asksForSamples(const Shader& shader) {
    const ShaderUsage& usage = shader.usage();
    return shader.source().layout.runsPerSample || usage.reads(SystemValue::SampleId) ||
           usage.reads(SystemValue::SamplePositionX) || usage.reads(SystemValue::SamplePositionY) ||
           inputsWhere(shader, [](VaryingMode input) { return input.sample; }).any();
}

// Runs ahead of the depth writes of earlier primitives in the same draw. Those only make an ordering test stricter.
// How far ahead depends on the threads, so it must not reject samples whose absence the shader could notice.
TestMode rejectionOnly(TestMode tests, bool shaderNeedsAllSamples) {
    if (shaderNeedsAllSamples || tests.stencilWrite || (tests.depthWrite && tests.depthTest == Compare::NotEqual)) {
        tests.depthFormat = {};
        tests.depthTest = Compare::Always;
    }
    tests.stencilFormat = {};
    tests.stencil = {};
    tests.depthWrite = tests.stencilWrite = tests.countsSamples = false;
    return tests;
}

}  // namespace

VertexLayout::VertexLayout(const ComponentSet& components, const ComponentSet& screenLinear)
    : components_(components), screenLinear_(screenLinear) {
    for (unsigned component = 0; component < varying::kCount; ++component) {
        if (!components_[component]) continue;
        offsets_[component] = static_cast<uint16_t>(stride_);
        stride_ += 4;
    }
    stride_ = (stride_ + 15) & ~15u;
}

void Linkage::linkFragments(const Shader& fragment, const FragmentMode& mode) {
    const ShaderUsage& usage = fragment.usage();
    const bool replacesDepth = usage.outputs[fragment_output::kDepth] && earlyTests.usesDepth();
    const bool replacesStencil = usage.outputs[fragment_output::kStencil] && earlyTests.usesStencil();
    const bool kills = usage.discards || mode.alphaTest != Compare::Always || mode.alphaToCoverage || mode.smooth ||
                       (usage.outputs[fragment_output::kSampleMask] && earlyTests.perSample);
    // These see the samples that fail the tests too.
    const bool seesRejected = usage.writesMemory() || (usage.reads(SystemValue::SampleMaskIn) && earlyTests.perSample);
    const bool hasTests = earlyTests.usesDepth() || earlyTests.usesStencil();

    writtenTargets = targetsWritten(fragment, mode);
    fetchedTargets = usage.readTargets & mode.attachedTargets;
    testsLate = !fragment.source().layout.earlyTests &&
                (replacesDepth || replacesStencil || (kills && earlyTests.hasEffects()) || (seesRejected && hasTests));
    shades = writtenTargets != 0 || testsLate || usage.writesMemory();
    opaque = shades && !kills && !testsLate && !usage.writesMemory() && writtenTargets == mode.attachedTargets &&
             fetchedTargets == 0 && !readsAnyTarget(mode);
    interpolatesAtSample = earlyTests.perSample && (mode.shadesSamples || asksForSamples(fragment));
    runsPerSample = interpolatesAtSample || (earlyTests.samples > 1 && fetchedTargets != 0);
    seesCoverage = seesRejected || usage.reads(SystemValue::HelperInvocation) ||
                   (earlyTests.perSample && interpolatesAtCentroid(fragment));

    const auto isFlat = [&](VaryingMode input) {
        return input.interpolation == Interpolation::Flat ||
               (input.interpolation == Interpolation::ShadeModel && mode.flatShading);
    };
    flat = inputsWhere(fragment, isFlat).any() || (usage.inputs & span(varying::kLayer, 2)).any() ||
           usage.inputs[varying::kViewportIndex];
    if (testsLate) earlyTests = rejectionOnly(earlyTests, replacesDepth || seesCoverage);
}

Linkage::Linkage(const Shaders& shaders, const Variant& variant) : earlyTests(variant.modes.tests) {
    if (shaderOf(shaders, Stage::Compute) != nullptr) return;
    const FragmentMode& mode = variant.modes.fragment;
    const Shader* fragment = mode.rasterizes ? shaderOf(shaders, Stage::Fragment) : nullptr;
    if (fragment != nullptr) linkFragments(*fragment, mode);

    const Shader &vertex = *shaderOf(shaders, Stage::Vertex), *geometry = shaderOf(shaders, Stage::Geometry);
    geometryWritesMemory = vertex.usage().writesMemory() || (geometry != nullptr && geometry->usage().writesMemory());
    layout = rasterLayout(lastVertexStage(shaders), shades ? fragment : nullptr, variant);
    if (geometry != nullptr) {
        geometryInput = VertexLayout(vertex.usage().outputs & geometry->usage().inputs);
        geometryOutput = VertexLayout(ComponentSet(geometry->usage().outputs).set(kBeginsStrip));
    }
}

TestMode Linkage::harmlessTests() const { return rejectionOnly(earlyTests, seesCoverage); }

}  // namespace tessera::pipeline
