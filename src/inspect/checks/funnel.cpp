// Counts primitives from their captured positions, and samples with an occlusion counter.
#include "inspect/checks/funnel.h"

#include <algorithm>
#include <bit>

#include "inspect/wording.h"
#include "pipeline/stages/variant.h"
#include "support/text.h"

namespace tessera::inspect {
namespace {

using namespace pipeline;

// A position, and then the clip and cull distances that are in use.
struct Corner {
    std::span<const uint32_t> words;
    double operator[](size_t i) const { return std::bit_cast<float>(words[i]); }
};

uint32_t planesOutside(const RasterState& raster, Corner corner) {
    const double w = corner[3];
    uint32_t planes = 0;
    const auto require = [&](bool inside) { planes = planes << 1 | (inside ? 0 : 1); };
    require(w > 0);
    for (size_t axis = 0; axis < (raster.depthClamp ? 2 : 3); ++axis) {
        require(corner[axis] >= (axis == 2 && raster.depthZeroToOne ? 0 : -w));
        require(corner[axis] <= w);
    }
    for (size_t i = 4; i < corner.words.size(); ++i) require(corner[i] >= 0);
    return planes;
}

bool isCulled(const RasterState& raster, Corner a, Corner b, Corner c) {
    const double area =
        a[0] * (b[1] * c[3] - c[1] * b[3]) - b[0] * (a[1] * c[3] - c[1] * a[3]) + c[0] * (a[1] * b[3] - b[1] * a[3]);
    return area != 0 && ((area > 0) != raster.frontIsClockwise ? raster.cullFront : raster.cullBack);
}

}  // namespace

PrimitiveCounts countPrimitives(Replayer& replayer, const DrawState& state, const DrawCall& call) {
    const RasterState& raster = state.raster;
    std::vector<unsigned> components = {0, 1, 2, 3};
    uint32_t distances = raster.clipMask;
    for (const Shader* shader : std::span(state.shaders).first(kFragment))
        if (shader) distances = raster.clipMask | shader->source().layout.cullMask;
    for (unsigned i = 0; i < kMaxClipDistances && !raster.discard; ++i) {
        if (distances >> i & 1) components.push_back(varying::kClipDistance + i);
    }
    const size_t corners = static_cast<size_t>(kindOf(finalTopology(state, call))) + 1;
    const size_t stride = components.size();

    auto [assembled, words] = replayer.capture(state, call, components);
    PrimitiveCounts counts = {assembled};
    if (!words.empty()) std::copy_n(words.begin(), 4, counts.firstPosition.begin());
    for (; !words.empty(); words = words.subspan(corners * stride)) {
        const auto corner = [&, words = words](size_t i) { return Corner{words.subspan(i * stride, stride)}; };
        uint32_t outside = ~0u;
        for (size_t i = 0; i < corners; ++i) outside &= planesOutside(raster, corner(i));
        if (outside != 0) {
            ++counts.clipped;
        } else if (corners == 3 && isCulled(raster, corner(0), corner(1), corner(2))) {
            ++counts.culled;
        }
    }
    return counts;
}

SampleCounts countStages(Replayer& replayer, const DrawState& state, const DrawCall& call, Rect area,
                         Shader* coverage) {
    const RasterState& raster = state.raster;
    const OutputState& output = state.output;
    DrawState partial = withoutEffects(state);
    partial.shaders[kFragment] = coverage;
    partial.raster.cullFront = partial.raster.cullBack = false;
    setScissors(partial, area);
    partial.output.alphaTest = partial.output.depthTest = Compare::Always;
    partial.output.alphaToCoverage = partial.output.stencilTest = false;

    SampleCounts counts;
    uint64_t left = counts.covered = replayer.countSamples(partial, call);
    const auto after = [&](bool mayReject) {
        return left = mayReject && left != 0 ? replayer.countSamples(partial, call) : left;
    };

    partial.raster.cullFront = raster.cullFront;
    partial.raster.cullBack = raster.cullBack;
    counts.afterCulling = after(raster.cullFront || raster.cullBack);
    partial.raster.scissor = raster.scissor;
    partial.furtherViews = state.furtherViews;
    narrowScissors(partial, area);
    const auto isNarrower = [&](const View& view) { return view.scissor != area; };
    counts.afterScissor =
        after(partial.raster.scissor != area || std::ranges::any_of(partial.furtherViews, isNarrower));
    const Shader* shader = partial.shaders[kFragment] = state.shaders[kFragment];
    counts.afterShader = after(shader && shader->usage().discards);
    partial.output.alphaTest = output.alphaTest;
    partial.output.alphaToCoverage = output.alphaToCoverage;
    counts.afterAlpha = after(output.alphaTest != Compare::Always || output.alphaToCoverage);
    partial.output.stencilTest = output.stencilTest;
    counts.afterStencil = after(output.stencilTest);
    return counts;
}

std::string rejectingStage(const SampleCounts& counts, const DrawState& state) {
    const RasterState& raster = state.raster;
    const OutputState& output = state.output;
    if (counts.afterCulling == 0) {
        return text("face culling ({}, where the front is {})",
                    !raster.cullFront ? "GL_BACK"
                    : raster.cullBack ? "GL_FRONT_AND_BACK"
                                      : "GL_FRONT",
                    raster.frontIsClockwise ? "GL_CW" : "GL_CCW");
    }
    if (const Rect& box = raster.scissor; counts.afterScissor == 0)
        return text("the scissor test ({}x{} at {},{})", box.width, box.height, box.x, box.y);
    if (counts.afterShader == 0) return "the fragment shader's discard";
    if (counts.afterAlpha == 0 && output.alphaTest == Compare::Always) return "alpha to coverage";
    if (counts.afterAlpha == 0)
        return text("the alpha test ({} {})", nameOf(output.alphaTest), spellFloat(output.alphaReference));
    if (counts.afterStencil != 0 && state.framebuffer.depth.image && output.depthTest != Compare::Always)
        return text("the depth test ({})", nameOf(output.depthTest));
    const auto describe = [](const StencilFace& face) {
        return text("{} {} with mask {:#x}", nameOf(face.mode.compare), face.reference, face.readMask);
    };
    const std::string front = describe(output.stencil[0]), back = describe(output.stencil[1]);
    return text("the stencil test ({}{})", front, front == back ? "" : ", and for back faces " + back);
}

}  // namespace tessera::inspect
