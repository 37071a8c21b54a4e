#include "pipeline/stages/fragment_stage.h"

#include "pipeline/output/blend.h"
#include "pipeline/output/compare.h"
#include "pipeline/stages/draw_record.h"
#include "pipeline/stages/fragment_host.h"
#include "pipeline/stages/interpolation.h"
#include "support/settings.h"

namespace tessera::pipeline {
namespace {

using ir::Bool;
using ir::Float;
using ir::Int;
using ir::Word4;

// An alpha that the shader does not write is one.
Word4 colorAt(const Components& outputs, unsigned first, bool isInteger, bool clamps) {
    Word4 color = {0, 0, 0, isInteger ? Int(1) : ir::bitsOf(1.0f)};
    for (unsigned i = 0; i < 4; ++i) {
        if (outputs[first + i].present()) color[i] = outputs[first + i];
        if (clamps && !isInteger) color[i] = bitsOf(saturate(floatFromBits(color[i])));
    }
    return color;
}

// Targets of these encodings clamp what they are given.
bool clampsItself(Format format) { return format.encoding == Encoding::Unorm || format.encoding == Encoding::Srgb; }

void writeTarget(unsigned target, const TargetMode& mode, const BlendInputs& inputs, const PixelAccess& pixels,
                 const Coverage& coverage) {
    const TexelLayout layout = layoutOf(mode.format);
    const bool reads = readsTarget(mode.color, mode.format);
    TexelWords merged;
    for (unsigned sample = 0; sample < kGroupSamples && coverage[sample].present(); ++sample) {
        const auto word = [&](unsigned plane) { return TargetWord{target, plane, sample, layout.elementBytes()}; };
        TexelWords stored;
        for (unsigned plane = 0; reads && plane < layout.planes(); ++plane) stored[plane] = pixels.load(word(plane));
        if (reads || sample == 0) merged = mergeColor(mode.color, mode.format, inputs, stored);
        for (unsigned plane = 0; plane < layout.planes(); ++plane)
            pixels.store(word(plane), merged[plane], coverage[sample]);
    }
}

Coverage shadeAndWrite(const FragmentInvocation& invocation) {
    const Shader& shader = invocation.shader;
    const Linkage& linkage = invocation.linkage;
    const Fragments& fragments = invocation.fragments;
    const Interpolator& interpolator = invocation.interpolator;
    const FragmentMode& mode = invocation.variant.modes.fragment;
    const TestMode& tests = invocation.variant.modes.tests;
    const FragmentResults results = runFragmentShader(invocation);
    const Components& outputs = results.outputs;

    const Float smoothing = mode.smooth ? interpolator.smoothCoverage() : Float(1.0f);
    const auto finalAlpha = [&](Int alpha) {
        if (mode.alphaToOne) return Float(1.0f);
        return mode.smooth ? floatFromBits(alpha) * smoothing : floatFromBits(alpha);
    };
    const Int alpha = colorAt(outputs, fragment_output::kColor, false, mode.clampColor)[3];
    const Float reference =
        floatFromBits(outputConstant(fragments.bindings, offsetof(OutputConstants, alphaReference)));
    const Bool survives =
        (!results.discarded) & (smoothing > 0.0f) & passes(mode.alphaTest, finalAlpha(alpha), reference);

    const SampleGroup& samples = interpolator.samples();
    Coverage coverage;
    for (unsigned sample = 0; sample < tests.samples; ++sample) {
        coverage[sample] = fragments.covered[sample] & survives;
        const Float threshold =
            (toFloat(samples.numberInPixel(sample)) + 0.5f) * (1.0f / static_cast<float>(tests.allSamples()));
        if (mode.alphaToCoverage) coverage[sample] = coverage[sample] & (floatFromBits(alpha) > threshold);
        if (const Int mask = outputs[fragment_output::kSampleMask]; mask.present() && tests.perSample)
            coverage[sample] = coverage[sample] & samples.isInMask(mask, sample);
    }
    if (linkage.testsLate) {
        SampleDepths depths = interpolator.depths(tests);
        if (outputs[fragment_output::kDepth].present()) depths.fill(floatFromBits(outputs[fragment_output::kDepth]));
        coverage = testSamples(tests, fragments.bindings, fragments.pixels, interpolator.flags(), depths, coverage,
                               outputs[fragment_output::kStencil]);
    }

    const auto write = [&](unsigned target) {
        const Format format = mode.targets[target].format;
        const bool clamps = mode.clampColor && (mode.smooth || !clampsItself(format));
        const unsigned slot = shader.source().layout.broadcastColor ? 0 : target;
        BlendInputs inputs = {colorAt(outputs, fragment_output::kColor + 4 * slot, format.isInteger(), clamps)};
        if (!format.isInteger()) inputs.source[3] = bitsOf(finalAlpha(inputs.source[3]));
        const Word4 second = colorAt(outputs, fragment_output::kSecondSource, false, clamps);
        for (unsigned i = 0; i < 4; ++i) {
            inputs.secondSource[i] = i == 3 ? finalAlpha(second[i]) : floatFromBits(second[i]);
            inputs.constant[i] =
                floatFromBits(outputConstant(fragments.bindings, offsetof(OutputConstants, blendColor), i));
        }
        writeTarget(target, mode.targets[target], inputs, fragments.pixels, coverage);
    };
    const bool mayAllBeGone = shader.usage().discards && !debugging(DebugFlag::NoFastPaths);
    when(mayAllBeGone ? ballot(anySample(coverage)) != 0 : Bool(true), [&] {
        for (unsigned target = 0; target < kMaxColorTargets; ++target)
            if ((linkage.writtenTargets >> target & 1) != 0) write(target);
    });
    return coverage;
}

// One copy of the shader serves all samples: in each turn of a loop, only one of them counts as covered.
Coverage shadeEachSample(const FragmentInvocation& pixel) {
    const TestMode& tests = pixel.variant.modes.tests;
    const ir::Variable<Int> passedMask;
    ir::forRange(0, uint32_t{tests.samples}, 1, [&](Int current) {
        Fragments fragments = pixel.fragments;
        for (unsigned sample = 0; sample < tests.samples; ++sample)
            fragments.covered[sample] = fragments.covered[sample] & (current == sample);
        when(ballot(anySample(fragments.covered)) != 0, [&] {
            Interpolator interpolator = pixel.interpolator;
            if (pixel.linkage.interpolatesAtSample) interpolator.moveTo(interpolator.samples().offset(current));
            const Bool passes = anySample(
                shadeAndWrite({pixel.shader, pixel.variant, pixel.linkage, fragments, interpolator, current}));
            const Int mask = passedMask.get();
            passedMask.set(select(passes, mask | Int(1) << current, mask));
        });
    });
    Coverage passed;
    for (unsigned sample = 0; sample < tests.samples; ++sample) passed[sample] = (passedMask.get() & 1u << sample) != 0;
    return passed;
}

}  // namespace

Coverage shadeFragments(const Shader& shader, const Variant& variant, const Linkage& linkage,
                        const Fragments& fragments) {
    const Interpolator interpolator(variant.modes.fragment, linkage, fragments);
    const FragmentInvocation invocation = {shader, variant, linkage, fragments, interpolator};
    return linkage.runsPerSample ? shadeEachSample(invocation) : shadeAndWrite(invocation);
}

void foreseeLookups(const Shader& shader, const Variant& variant, const Linkage& linkage, const Fragments& fragments,
                    const Foresight& foresight) {
    const Interpolator interpolator(variant.modes.fragment, linkage, fragments);
    runFragmentShader({shader, variant, linkage, fragments, interpolator, 0, &foresight});
}

}  // namespace tessera::pipeline
