#include "pipeline/stages/variant.h"

#include "pipeline/output/blend.h"

namespace tessera::pipeline {
namespace {

// What the rasteriser may draw for this kind of primitive, given the polygon modes.
struct Drawn {
    bool points, lines, polygons;
};

Drawn drawnAs(const RasterState& raster, PrimitiveKind kind) {
    const auto fills = [&](FillMode mode) {
        return kind == PrimitiveKind::Polygon && (raster.fill[0] == mode || raster.fill[1] == mode);
    };
    return {kind == PrimitiveKind::Point || fills(FillMode::Point),
            kind == PrimitiveKind::Line || fills(FillMode::Line), fills(FillMode::Fill)};
}

bool writesStencil(const StencilFace& face) {
    const StencilMode& mode = face.mode;
    return face.writeMask != 0 &&
           (mode.fail != StencilOp::Keep || mode.depthFail != StencilOp::Keep || mode.pass != StencilOp::Keep);
}

TestMode testModeOf(const DrawState& state, const Drawn& drawn) {
    const Framebuffer& framebuffer = state.framebuffer;
    const OutputState& output = state.output;
    TestMode mode;
    mode.samples = static_cast<uint8_t>(std::min(framebuffer.samples, kGroupSamples));
    mode.groups = static_cast<uint8_t>(framebuffer.samples / mode.samples);
    mode.perSample = mode.samples > 1 && state.raster.multisample;
    const unsigned mask = ((1u << framebuffer.samples) - 1) & (mode.perSample ? output.sampleMask : ~0u);
    mode.sampleMask = {static_cast<uint8_t>(mask), static_cast<uint8_t>(mask >> 8)};
    mode.polygonStipple = drawn.polygons && state.raster.polygonStippled;
    mode.depthClamp = state.raster.depthClamp;
    mode.countsSamples = state.queries.samplesPassed != nullptr;
    if (framebuffer.depth.image != nullptr && (output.depthTest != Compare::Always || output.depthWrite)) {
        mode.depthFormat = framebuffer.depth.format;
        mode.depthTest = output.depthTest;
        mode.depthWrite = output.depthWrite;
    }
    if (framebuffer.stencil.image != nullptr && output.stencilTest) {
        mode.stencilFormat = framebuffer.stencil.format;
        mode.stencil = {output.stencil[0].mode, output.stencil[1].mode};
        mode.stencilWrite = writesStencil(output.stencil[0]) || writesStencil(output.stencil[1]);
    }
    return mode;
}

FragmentMode fragmentModeOf(const DrawState& state, const Drawn& drawn, bool perSample) {
    const RasterState& raster = state.raster;
    const OutputState& output = state.output;
    FragmentMode mode;
    mode.rasterizes = true;
    mode.shadesSamples = perSample && raster.minSampleShading * static_cast<float>(state.framebuffer.samples) > 1;
    mode.flatShading = raster.flatShading;
    mode.twoSidedColor = raster.twoSidedColor;
    mode.smooth = !perSample && ((drawn.points && raster.pointSmooth && !raster.pointSprite) ||
                                 (drawn.lines && raster.lineSmooth) || (drawn.polygons && raster.polygonSmooth));
    mode.pointCoordReplaces = drawn.points ? raster.pointCoordReplaces : 0;
    mode.clampColor = output.clampColor;

    const Attachment& first = state.framebuffer.colors[0];
    if (first.image == nullptr || !first.format.isInteger()) {
        mode.alphaTest = output.alphaTest;
        mode.alphaToCoverage = perSample && output.alphaToCoverage;
        mode.alphaToOne = perSample && output.alphaToOne;
    }
    const Shader* shader = state.shaders[indexOf(Stage::Fragment)];
    const unsigned fetched = shader != nullptr ? shader->usage().readTargets : 0;
    for (unsigned target = 0; target < kMaxColorTargets; ++target) {
        const Attachment& attachment = state.framebuffer.colors[target];
        if (attachment.image == nullptr) continue;
        mode.attachedTargets |= 1u << target;
        const ColorMode color = canonicalColorMode(output.colors[target], attachment.format);
        if (color.writeMask != 0 || (fetched >> target & 1) != 0) mode.targets[target] = {attachment.format, color};
    }
    return mode;
}

}  // namespace

PrimitiveKind kindOf(Topology topology) {
    switch (topology) {
    case Topology::Points: return PrimitiveKind::Point;
    case Topology::Lines:
    case Topology::LineLoop:
    case Topology::LineStrip:
    case Topology::LinesAdjacency:
    case Topology::LineStripAdjacency: return PrimitiveKind::Line;
    default: return PrimitiveKind::Polygon;
    }
}

DrawModes modesOf(const DrawState& state, PrimitiveKind kind) {
    const RasterState& raster = state.raster;
    DrawModes modes;
    if (state.shaders[indexOf(Stage::Compute)] != nullptr) return modes;
    modes.vertex.clampColor = raster.clampVertexColor;
    if (raster.discard) return modes;

    const Drawn drawn = drawnAs(raster, kind);
    const Shader& last = lastVertexStage(state.shaders);
    modes.vertex.cullMask = last.source().layout.cullMask;
    modes.vertex.clipMask = raster.clipMask & ~modes.vertex.cullMask;
    modes.vertex.choosesView = last.usage().outputs[varying::kViewportIndex];
    modes.vertex.depthZeroToOne = raster.depthZeroToOne;
    modes.vertex.depthClamp = raster.depthClamp;
    modes.vertex.pointSize = drawn.points && raster.shaderPointSize;
    modes.vertex.layered = state.framebuffer.layers > 1;
    modes.vertex.edgeFlags = kind == PrimitiveKind::Polygon && (drawn.points || drawn.lines);
    modes.tests = testModeOf(state, drawn);
    modes.tests.clampsByView = raster.depthClamp && modes.vertex.choosesView;
    modes.fragment = fragmentModeOf(state, drawn, modes.tests.perSample);
    return modes;
}

}  // namespace tessera::pipeline
