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
        if (hasOutput && mode.targets[target].format.channels != Channels::None) targets |= 1u << target;
    }
    return targets;
}

bool readsAnyTarget(const FragmentMode& mode) {
    for (const TargetMode& target : mode.targets)
        if (target.format.channels != Channels::None && readsTarget(target.color, target.format)) return true;
    return false;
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

Linkage::Linkage(const Shaders& shaders, const Variant& variant) : earlyTests(variant.modes.tests) {
    const FragmentMode& mode = variant.modes.fragment;
    const Shader* fragment = mode.rasterizes ? shaderOf(shaders, Stage::Fragment) : nullptr;
    if (fragment != nullptr) {
        const bool replacesDepth = fragment->usage().outputs[fragment_output::kDepth] && earlyTests.usesDepth();
        const bool kills =
            fragment->usage().discards || mode.alphaTest != Compare::Always || mode.alphaToCoverage || mode.smooth;
        writtenTargets = targetsWritten(*fragment, mode);
        testsLate = replacesDepth || (kills && earlyTests.hasEffects());
        shades = writtenTargets != 0 || testsLate;
        opaque = shades && !kills && !testsLate && writtenTargets == mode.attachedTargets && !readsAnyTarget(mode);
        centroid =
            earlyTests.perSample && inputsWhere(*fragment, [](VaryingMode input) { return input.centroid; }).any();
        const auto isFlat = [&](VaryingMode input) {
            return input.interpolation == Interpolation::Flat ||
                   (input.interpolation == Interpolation::ShadeModel && mode.flatShading);
        };
        flat = inputsWhere(*fragment, isFlat).any() || (fragment->usage().inputs & span(varying::kLayer, 2)).any();
        if (testsLate) earlyTests = rejectionOnly(earlyTests, replacesDepth || centroid);
    }

    const Shader &vertex = *shaderOf(shaders, Stage::Vertex), *geometry = shaderOf(shaders, Stage::Geometry);
    layout = rasterLayout(geometry != nullptr ? *geometry : vertex, shades ? fragment : nullptr, variant);
    if (geometry != nullptr) {
        geometryInput = VertexLayout(vertex.usage().outputs & geometry->usage().inputs);
        geometryOutput = VertexLayout(ComponentSet(geometry->usage().outputs).set(kBeginsStrip));
    }
}

TestMode Linkage::harmlessTests() const { return rejectionOnly(earlyTests, centroid); }

}  // namespace tessera::pipeline
