// The state that kernels are specialised on besides their shaders, reduced so that equal behaviour has equal bytes.
#pragma once

#include <vector>

#include "pipeline/sampling/sampler.h"
#include "pipeline/state.h"

namespace tessera::pipeline {

enum class PrimitiveKind : uint8_t { Point, Line, Polygon };

PrimitiveKind kindOf(Topology topology);

using Shaders = std::array<const Shader*, kStageCount>;

inline const Shader* shaderOf(const Shaders& shaders, Stage stage) { return shaders[static_cast<size_t>(stage)]; }

struct VertexMode {
    uint8_t clipMask = 0, cullMask = 0;
    bool depthZeroToOne = false, depthClamp = false, clampColor = false;
    bool pointSize = false, layered = false, edgeFlags = false;  // which outputs the rasteriser needs
    bool choosesView = false;
};

// The tests that decide which samples a fragment writes.
struct TestMode {
    uint8_t samples = 1, groups = 1;  // a pixel has this many groups of so many samples
    bool perSample = false;           // coverage and depth are taken at each sample, not at the centre
    std::array<uint8_t, 2> sampleMask = {1};
    bool polygonStipple = false, depthClamp = false;
    bool clampsByView = false;          // each primitive may have another depth range
    Format depthFormat, stencilFormat;  // without channels if that test does nothing
    Compare depthTest = Compare::Always;
    bool depthWrite = false, stencilWrite = false, countsSamples = false;
    std::array<StencilMode, 2> stencil;

    unsigned allSamples() const { return unsigned{samples} * groups; }
    // The pattern at which coverage is taken.
    unsigned coveredSamples() const { return perSample ? allSamples() : 1; }
    bool usesDepth() const { return depthFormat.hasDepth(); }
    bool usesStencil() const { return stencilFormat.hasStencil(); }
    bool hasEffects() const { return depthWrite || stencilWrite || countsSamples; }
};

struct TargetMode {
    Format format;  // without channels if it is neither written nor fetched
    ColorMode color;

    bool isWritten() const { return format.channels != Channels::None && color.writeMask != 0; }
};

struct FragmentMode {
    bool rasterizes = false, shadesSamples = false;
    bool flatShading = false, twoSidedColor = false, smooth = false;
    uint8_t pointCoordReplaces = 0;
    bool clampColor = false, alphaToCoverage = false, alphaToOne = false;
    Compare alphaTest = Compare::Always;
    uint8_t attachedTargets = 0;  // a bit each
    std::array<TargetMode, kMaxColorTargets> targets;
};

struct DrawModes {
    VertexMode vertex;
    TestMode tests;
    FragmentMode fragment;
};

// The one whose outputs reach the rasteriser.
template <class Shaders>
const Shader& lastVertexStage(const Shaders& shaders) {
    const Shader* geometry = shaders[indexOf(Stage::Geometry)];
    return geometry != nullptr ? *geometry : *shaders[indexOf(Stage::Vertex)];
}

// `kind` is what reaches the rasteriser.
DrawModes modesOf(const DrawState& state, PrimitiveKind kind);

struct AttributeKey {
    uint8_t slot = 0;
    AttributeMode mode;
    bool instanced = false;
    bool isEdgeFlag = false;
    bool isHuge = false;  // its elements span 2 GiB or more
};

struct Variant {
    DrawModes modes;
    ComponentSet captured;
    std::vector<AttributeKey> attributes;
    std::array<std::vector<SamplerKey>, kStageCount> samplers;  // in the order of ShaderUsage::textures
};

}  // namespace tessera::pipeline
