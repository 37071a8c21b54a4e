#include "pipeline/stages/fragment_stage.h"

#include <algorithm>

#include "pipeline/output/blend.h"
#include "pipeline/output/compare.h"
#include "pipeline/stages/draw_record.h"
#include "pipeline/stages/interpolation.h"
#include "pipeline/stages/shader_host.h"
#include "support/settings.h"

namespace tessera::pipeline {
namespace {

using ir::Bool;
using ir::Float;
using ir::Int;
using ir::Word4;

Bool anySample(const Coverage& coverage) {
    Bool any(false);
    for (const Bool covered : coverage)
        if (covered.present()) any = any | covered;
    return any;
}

class FragmentHost final : public ShaderHost {
public:
    FragmentHost(const Shader& shader, const Variant& variant, const Fragments& fragments, const Interpolator& inputs,
                 const Foresight* foresight)
        : ShaderHost(shader, variant, fragments.bindings, fragments.wholeBlock),
          source_(shader.source()),
          tests_(variant.modes.tests),
          fragments_(fragments),
          interpolator_(inputs),
          foresight_(foresight) {
        for (unsigned component = 0; component < varying::kCount; ++component)
            if (shader.usage().inputs[component])
                inputs_[component] = inputs.varying(component, source_.layout.inputModes[component]);
    }

    Bool discarded() const { return discarded_.get(); }

private:
    Int input(ir::InputSlot slot) override { return inputs_[slot.component]; }

    Int system(SystemValue value) override {
        const float center = source_.layout.integerPixelCenters ? 0.0f : 0.5f;
        switch (value) {
        case SystemValue::FragCoordX: return bitsOf(toFloat(fragments_.x) + center);
        case SystemValue::FragCoordY: return bitsOf(row() + center);
        case SystemValue::FragCoordZ:
            return bitsOf(clampDepth(tests_, fragments_.bindings, interpolator_.atCenter(kDepth)));
        case SystemValue::FragCoordW: return bitsOf(interpolator_.atCenter(kInverseW));
        case SystemValue::FrontFacing: return interpolator_.flags() & primitive_flag::kFrontFacing;
        case SystemValue::PointCoordX: return bitsOf(interpolator_.spriteCoordinate(0));
        case SystemValue::PointCoordY: return bitsOf(interpolator_.spriteCoordinate(1));
        default: return 0;
        }
    }

    Float row() const {
        if (!source_.layout.originUpperLeft) return toFloat(fragments_.y);
        const Float height = rasterConstant(fragments_.bindings, offsetof(RasterConstants, framebufferHeight));
        return height - toFloat(fragments_.y + 1);
    }

    void command(ir::Op /*discard*/) override { discarded_.set(Bool(true)); }
    // A shader may rely on its discard to end a loop.
    void enterLoopAfterCommand(ir::Region loop) override { loop.exitIf(discarded()); }

    Bool goesOn() override {
        if (foresight_ != nullptr || debugging(DebugFlag::NoFastPaths)) return Bool(true);
        return ballot(anySample(fragments_.covered) & !discarded()) != 0;
    }

    Word4 lookUp(size_t rank, const ir::TextureRequest& request) override {
        const bool isForeseen = foresight_ != nullptr && rank < 32 && (foresight_->textures >> rank & 1) != 0;
        if (!isForeseen || request.op == ir::TextureOp::Size) return ShaderHost::lookUp(rank, request);
        visitTexels(sampler(rank), descriptor(rank), request,
                    [&](Int x, Int y) { foresight_->visit(rank, x, y, anySample(fragments_.covered)); });
        return {0, 0, 0, 0};
    }

    const ShaderSource& source_;
    const TestMode& tests_;
    const Fragments& fragments_;
    const Interpolator& interpolator_;
    const Foresight* foresight_;
    Components inputs_;
    ir::Variable<Bool> discarded_;
};

struct ShaderResults {
    Components outputs;
    Bool discarded;
};

Bool anyInQuad(const Coverage& coverage) {
    Int count = countSamples(coverage);
    count = count | quadSwizzle(count, {1, 0, 3, 2});
    return (count | quadSwizzle(count, {2, 3, 0, 1})) != 0;
}

ShaderResults runShader(const Shader& shader, const Variant& variant, const Fragments& fragments,
                        const Interpolator& interpolator, const Foresight* foresight = nullptr) {
    const auto run = [&]() -> ShaderResults {
        FragmentHost host(shader, variant, fragments, interpolator, foresight);
        return {host.run(), host.discarded()};
    };
    const std::vector<ir::Instruction>& code = shader.source().code.code;
    if (std::none_of(code.begin(), code.end(), [](const auto& each) { return each.op == ir::Op::Loop; })) return run();

    // Far outside a primitive its inputs are wild, and a loop over them could run for any time.
    std::vector<std::pair<unsigned, ir::Variable<Int>>> kept;
    for (unsigned component = 0; component < fragment_output::kCount; ++component)
        if (shader.usage().outputs[component]) kept.emplace_back(component, ir::Variable<Int>());
    const ir::Variable<Bool> discarded;
    when(anyInQuad(fragments.covered), [&] {
        const ShaderResults results = run();
        for (const auto& [component, variable] : kept) variable.set(results.outputs[component]);
        discarded.set(results.discarded);
    });
    ShaderResults results = {{}, discarded.get()};
    for (const auto& [component, variable] : kept) results.outputs[component] = variable.get();
    return results;
}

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
    for (unsigned sample = 0; sample < kMultisampleCount && coverage[sample].present(); ++sample) {
        const auto word = [&](unsigned plane) { return TargetWord{target, plane, sample, layout.elementBytes()}; };
        TexelWords stored;
        for (unsigned plane = 0; reads && plane < layout.planes(); ++plane) stored[plane] = pixels.load(word(plane));
        if (reads || sample == 0) merged = mergeColor(mode.color, mode.format, inputs, stored);
        for (unsigned plane = 0; plane < layout.planes(); ++plane)
            pixels.store(word(plane), merged[plane], coverage[sample]);
    }
}

}  // namespace

Coverage shadeFragments(const Shader& shader, const Variant& variant, const Linkage& linkage,
                        const Fragments& fragments) {
    const FragmentMode& mode = variant.modes.fragment;
    const TestMode& tests = variant.modes.tests;
    const Interpolator interpolator(mode, linkage, fragments.primitive, fragments.x, fragments.y, fragments.covered);
    const ShaderResults results = runShader(shader, variant, fragments, interpolator);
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

    Coverage coverage;
    for (unsigned sample = 0; sample < tests.samples; ++sample) {
        coverage[sample] = fragments.covered[sample] & survives;
        const float threshold = (static_cast<float>(sample) + 0.5f) / kMultisampleCount;
        if (mode.alphaToCoverage) coverage[sample] = coverage[sample] & (floatFromBits(alpha) > threshold);
    }
    if (linkage.testsLate) {
        SampleDepths depths = interpolator.depths(tests);
        if (outputs[fragment_output::kDepth].present()) depths.fill(floatFromBits(outputs[fragment_output::kDepth]));
        coverage = testSamples(tests, fragments.bindings, fragments.pixels, interpolator.flags(), depths, coverage);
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

void foreseeLookups(const Shader& shader, const Variant& variant, const Linkage& linkage, const Fragments& fragments,
                    const Foresight& foresight) {
    const Interpolator interpolator(variant.modes.fragment, linkage, fragments.primitive, fragments.x, fragments.y,
                                    fragments.covered);
    runShader(shader, variant, fragments, interpolator, &foresight);
}

}  // namespace tessera::pipeline
