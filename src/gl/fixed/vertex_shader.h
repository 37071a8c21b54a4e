// The fixed-function vertex stage, as IR.
#pragma once

#include "gl/fixed/generated_stage.h"
#include "gl/fixed/modes.h"

namespace tessera::gl {

enum class NormalScaling : uint8_t { None, Rescale, Normalize };

// Bytes alone. Whatever cannot affect the outputs keeps its default, so that equal code has one key.
struct VertexKey {
    struct Light {
        bool enabled = false, positional = false, attenuated = false, spot = false, spotFalloff = false;
    };
    struct Unit {
        uint8_t outputs = 0;  // a bit for each of s, t, r and q
        std::array<TexGenMode, 4> generation = {};
        MatrixShape matrix = MatrixShape::Identity;
    };

    MaterialMask materialFromColor = 0, materialFromAttributes = 0;
    uint8_t colorOutputs = 0;  // four bits for the primary colour, and four for the secondary
    bool fogOutput = false, fogFromCoordinate = false, clipVertex = false, pointSize = false;
    bool lighting = false, twoSided = false, localViewer = false, separateSpecular = false;
    bool projectiveModelview = false, attenuatedPoints = false, pointSizeArray = false;
    uint8_t padding = 0;  // keys are compared as bytes
    NormalScaling normalScaling = NormalScaling::None;
    std::array<Light, kMaxLights> lights;
    std::array<Unit, kMaxFixedTextureUnits> units;
};

GeneratedStage generateStage(const VertexKey& key);

}  // namespace tessera::gl
