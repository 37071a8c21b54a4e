#include "pipeline/stages/fragment_host.h"

#include <algorithm>
#include <bit>

#include "pipeline/formats/texel.h"
#include "pipeline/stages/draw_record.h"
#include "pipeline/stages/interpolation.h"
#include "support/settings.h"

namespace tessera::pipeline {
namespace {

using ir::Bool;
using ir::Float;
using ir::Int;
using ir::Word4;

class FragmentHost final : public ShaderHost {
public:
    explicit FragmentHost(const FragmentInvocation& invocation)
        : ShaderHost(invocation.shader, invocation.variant, invocation.fragments.bindings,
                     invocation.fragments.wholeBlock),
          invocation_(invocation),
          layout_(invocation.shader.source().layout),
          tests_(invocation.variant.modes.tests),
          fragments_(invocation.fragments),
          interpolator_(invocation.interpolator),
          foresight_(invocation.foresight) {
        for (unsigned component = 0; component < varying::kCount; ++component)
            if (invocation.shader.usage().inputs[component])
                inputs_[component] = interpolator_.varying(component, layout_.inputModes[component]);
    }

    Bool discarded() const { return discarded_.get(); }

private:
    Int input(ir::InputSlot slot) override { return inputs_[slot.component]; }

    Int system(SystemValue value) override {
        const float center = layout_.integerPixelCenters ? 0.0f : 0.5f;
        switch (value) {
        case SystemValue::FragCoordX: return bitsOf(toFloat(fragments_.x) + windowOffset(center, 0));
        case SystemValue::FragCoordY: return bitsOf(row() + windowOffset(center, 1));
        case SystemValue::FragCoordZ: {
            const Float depth = interpolator_.atCenter(kDepth);
            return bitsOf(clampDepth(tests_, fragments_.bindings, interpolator_.flags(), depth));
        }
        case SystemValue::FragCoordW: return bitsOf(interpolator_.atCenter(kInverseW));
        case SystemValue::FrontFacing: return interpolator_.flags() & primitive_flag::kFrontFacing;
        case SystemValue::PointCoordX: return bitsOf(interpolator_.spriteCoordinate(0));
        case SystemValue::PointCoordY: return bitsOf(interpolator_.spriteCoordinate(1));
        case SystemValue::SampleId: return tests_.perSample ? samples().numberInPixel(invocation_.sample) : Int(0);
        case SystemValue::SamplePositionX: return bitsOf(samples().offset(invocation_.sample).x + 0.5f);
        case SystemValue::SamplePositionY: return bitsOf(samples().offset(invocation_.sample).y + 0.5f);
        case SystemValue::SampleMaskIn: return coverageMask();
        case SystemValue::SampleCount: return tests_.allSamples();
        case SystemValue::HelperInvocation: return select(anySample(fragments_.covered), Int(0), Int(1));
        default: return 0;
        }
    }

    const SampleGroup& samples() const { return interpolator_.samples(); }

    Float windowOffset(float center, unsigned axis) const {
        if (!invocation_.linkage.interpolatesAtSample) return center;
        const PixelOffset offset = samples().offset(invocation_.sample);
        return (axis == 0 ? offset.x : layout_.originUpperLeft ? -offset.y : offset.y) + center;
    }

    Int coverageMask() const {
        Int mask = 0;
        for (unsigned sample = 0; sample < (tests_.perSample ? tests_.samples : 1); ++sample)
            mask = select(fragments_.covered[sample], mask | 1u << sample, mask);
        return tests_.perSample ? mask << samples().numberInPixel(0) : mask;
    }

    Int fragmentInput(const ir::Instruction& instruction) override {
        if (instruction.op == ir::Op::ReadTarget) return fetch(instruction.immediate / 4)[instruction.immediate % 4];
        const unsigned component = std::bit_cast<ir::InputSlot>(instruction.immediate).component;
        const ir::Value first = instruction.operands[0], second = instruction.operands[1];
        VaryingMode mode = layout_.inputModes[component];
        mode.centroid = true;
        if (first == ir::kNoValue) return interpolator_.varying(component, mode);
        if (second == ir::kNoValue)
            return interpolator_.varying(component, mode, samples().offsetOf(ir::as<Int>(first)));
        return interpolator_.varying(component, mode, {ir::as<Float>(first), ir::as<Float>(second)});
    }

    Word4 fetch(unsigned target) {
        const Format format = invocation_.variant.modes.fragment.targets[target].format;
        if (format.channels == Channels::None) return {0, 0, 0, 0};
        const TexelLayout layout = layoutOf(format);
        TexelWords stored;
        for (unsigned plane = 0; plane < layout.planes(); ++plane) {
            for (unsigned sample = 0; sample < tests_.samples; ++sample) {
                const Int word = fragments_.pixels.load({target, plane, sample, layout.elementBytes()});
                stored[plane] = sample == 0 ? word : select(invocation_.sample == sample, word, stored[plane]);
            }
        }
        return decodeTexel(format, stored);
    }

    Bool mayWrite() override {
        const Bool isCovered = anySample(fragments_.covered);
        return isCovered & !discarded();
    }

    Float row() const {
        if (!layout_.originUpperLeft) return toFloat(fragments_.y);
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
        if (!isForeseen || !readsTexels(request.op)) return ShaderHost::lookUp(rank, request);
        visitTexels(sampler(rank), descriptor(rank), request,
                    [&](Int x, Int y) { foresight_->visit(rank, x, y, anySample(fragments_.covered)); });
        return {0, 0, 0, 0};
    }

    const FragmentInvocation& invocation_;
    const ShaderLayout& layout_;
    const TestMode& tests_;
    const Fragments& fragments_;
    const Interpolator& interpolator_;
    const Foresight* foresight_;
    Components inputs_;
    ir::Variable<Bool> discarded_;
};

Bool anyInQuad(const Coverage& coverage) {
    Int count = countSamples(coverage);
    count = count | quadSwizzle(count, {1, 0, 3, 2});
    return (count | quadSwizzle(count, {2, 3, 0, 1})) != 0;
}

}  // namespace

FragmentResults runFragmentShader(const FragmentInvocation& invocation) {
    const Shader& shader = invocation.shader;
    const auto run = [&]() -> FragmentResults {
        FragmentHost host(invocation);
        return {host.run(), host.discarded()};
    };
    const std::vector<ir::Instruction>& code = shader.source().code.code;
    if (std::none_of(code.begin(), code.end(), [](const auto& each) { return each.op == ir::Op::Loop; })) return run();

    // Far outside a primitive its inputs are wild, and a loop over them could run for any time.
    std::vector<std::pair<unsigned, ir::Variable<Int>>> kept;
    for (unsigned component = 0; component < fragment_output::kCount; ++component)
        if (shader.usage().outputs[component]) kept.emplace_back(component, ir::Variable<Int>());
    const ir::Variable<Bool> discarded;
    when(anyInQuad(invocation.fragments.covered), [&] {
        const FragmentResults results = run();
        for (const auto& [component, variable] : kept) variable.set(results.outputs[component]);
        discarded.set(results.discarded);
    });
    FragmentResults results = {{}, discarded.get()};
    for (const auto& [component, variable] : kept) results.outputs[component] = variable.get();
    return results;
}

}  // namespace tessera::pipeline
