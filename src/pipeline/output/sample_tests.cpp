#include "pipeline/output/sample_tests.h"

#include "pipeline/formats/texel.h"
#include "pipeline/geometry/inputs.h"
#include "pipeline/output/compare.h"
#include "pipeline/stages/draw_record.h"

namespace tessera::pipeline {
namespace {

using ir::Bool;
using ir::Float;
using ir::Int;

Int applyStencilOp(StencilOp op, Int stored, Int reference) {
    switch (op) {
    case StencilOp::Zero: return 0;
    case StencilOp::Replace: return reference;
    case StencilOp::Increment: return min(stored + 1, 0xff);
    case StencilOp::Decrement: return max(stored - 1, 0);
    case StencilOp::Invert: return ~stored;
    case StencilOp::IncrementWrap: return stored + 1;
    case StencilOp::DecrementWrap: return stored - 1;
    case StencilOp::Keep: break;
    }
    return stored;
}

// Returns whether the stencil test passes.
Bool testStencil(const TestMode& mode, ir::Pointer bindings, const PixelAccess& pixels, Bool front, unsigned sample,
                 Bool covered, Bool depthPasses, Int exported) {
    const auto constant = [&](size_t member) {
        const size_t offset = offsetof(OutputConstants, stencil) + member;
        return select(front, outputConstant(bindings, offset),
                      outputConstant(bindings, offset + sizeof(StencilConstants)));
    };
    const Int reference = exported.present() ? exported & 0xff : constant(offsetof(StencilConstants, reference));
    const Int readMask = constant(offsetof(StencilConstants, readMask));
    const TexelLayout layout = layoutOf(mode.stencilFormat);
    const TargetWord word = {kStencilAttachment, layout.stencil.offset / 32u, sample, layout.elementBytes()};
    const Int stored = pixels.load(word) & 0xff;

    // Where both faces have one mode, the builder makes their code one.
    std::array<Bool, 2> passed;
    std::array<Int, 2> updated;
    for (unsigned face = 0; face < 2; ++face) {
        const StencilMode& stencil = mode.stencil[face];
        const auto apply = [&](StencilOp op) { return applyStencilOp(op, stored, reference); };
        passed[face] = passes(stencil.compare, reference & readMask, stored & readMask);
        updated[face] = select(passed[face], select(depthPasses, apply(stencil.pass), apply(stencil.depthFail)),
                               apply(stencil.fail));
    }
    if (mode.stencilWrite) {
        const Int changed = (select(front, updated[0], updated[1]) ^ stored);
        pixels.store(word, stored ^ (changed & constant(offsetof(StencilConstants, writeMask))), covered);
    }
    return select(front, passed[0], passed[1]);
}

Int encodeDepth(const TestMode& mode, ir::Pointer bindings, Int flags, Float depth) {
    const Format format = {Channels::Depth, mode.depthFormat.packing, mode.depthFormat.encoding};
    // Encoding a normalised depth clamps it anyway.
    if (mode.depthClamp || format.encoding == Encoding::Float) depth = clampDepth(mode, bindings, flags, depth);
    return encodeTexel(format, {bitsOf(depth), 0, 0, 0})[0];
}

}  // namespace

SampleDepths depthsAtSamples(const TestMode& mode, const SampleGroup& group, const Plane& depth, Float x, Float y) {
    return depthsAtSamples(mode, depth.at(x, y), [&](unsigned sample) { return depth.toSample(group.offset(sample)); });
}

SampleDepths depthsAtSamples(const TestMode& mode, Float atCentre, FunctionRef<Float(unsigned)> toSample) {
    SampleDepths depths;
    depths.fill(atCentre);
    for (unsigned sample = 0; mode.perSample && sample < mode.samples; ++sample)
        depths[sample] = atCentre + toSample(sample);
    return depths;
}

Float clampDepth(const TestMode& mode, ir::Pointer bindings, Int flags, Float depth) {
    if (!mode.depthClamp) return saturate(depth);
    const Int view = mode.clampsByView ? flags >> primitive_flag::kViewShift & (kMaxViewports - 1) : Int(0);
    const ir::Pointer first = loadPointer(bindings, bound(offsetof(Bindings, raster)));
    const Int distance = view * uint32_t{sizeof(RasterSetup)};
    const Float low = floatFromBits(load(first, distance, {offsetof(RasterConstants, minDepth), ir::Memory::Stable}));
    const Float high = floatFromBits(load(first, distance, {offsetof(RasterConstants, maxDepth), ir::Memory::Stable}));
    return clamp(depth, low, high);
}

Bool passesStipple(ir::Pointer bindings, Int flags, Int x, Int y) {
    const ir::Pointer raster = loadPointer(bindings, bound(offsetof(Bindings, raster)));
    const Int row = load(raster, (y & 31) << 2, bound(offsetof(RasterConstants, polygonStipple)));
    return ((row >> x & 1) != 0) | ((flags & primitive_flag::kFilledPolygon) == 0);
}

Coverage testSamples(const TestMode& mode, ir::Pointer bindings, const PixelAccess& pixels, Int flags,
                     const SampleDepths& depths, const Coverage& covered, Int stencilReference) {
    const Bool front = (flags & primitive_flag::kFrontFacing) != 0;
    Coverage passed;
    for (unsigned sample = 0; sample < mode.samples; ++sample) {
        const TargetWord word = {kDepthAttachment, 0, sample, 4};
        Int depth;
        Bool depthPasses(true);
        if (mode.usesDepth()) {
            depth = encodeDepth(mode, bindings, flags, depths[sample]);
            const Int stored = pixels.load(word);
            depthPasses = mode.depthFormat.encoding == Encoding::Float
                              ? passes(mode.depthTest, floatFromBits(depth), floatFromBits(stored))
                              : passes(mode.depthTest, depth, stored);
        }
        passed[sample] = covered[sample] & depthPasses;
        if (mode.usesStencil())
            passed[sample] = passed[sample] & testStencil(mode, bindings, pixels, front, sample, covered[sample],
                                                          depthPasses, stencilReference);
        if (mode.depthWrite) pixels.store(word, depth, passed[sample]);
    }
    return passed;
}

Bool anySample(const Coverage& coverage) {
    Bool any(false);
    for (const Bool covered : coverage)
        if (covered.present()) any = any | covered;
    return any;
}

Int countSamples(const Coverage& coverage) {
    Int count = 0;
    for (const Bool covered : coverage)
        if (covered.present()) count = select(covered, count + 1, count);
    return count;
}

}  // namespace tessera::pipeline
