// What follows from a draw's shaders and variant taken together.
#pragma once

#include "pipeline/stages/records.h"
#include "pipeline/stages/variant.h"

namespace tessera::pipeline {

// In Linkage::geometryOutput, where edge flags have no other meaning.
constexpr unsigned kBeginsStrip = varying::kEdgeFlag;

struct Linkage {
    Linkage(const Shaders& shaders, const Variant& variant);

    VertexLayout layout;                         // for the rasteriser and for capture
    VertexLayout geometryInput, geometryOutput;  // with a geometry shader

    uint8_t writtenTargets = 0;  // a bit each
    bool shades = false;         // the fragment shader has to run
    // The tests need the shader's results. earlyTests then change nothing, and reject only what the late ones would.
    bool testsLate = false;
    TestMode earlyTests;
    bool opaque = false;    // every sample that passes earlyTests gets new colours that do not depend on the old
    bool centroid = false;  // an input depends on which samples are covered
    bool flat = false;      // an input comes from the provoking vertex

    // Tests that change nothing, and pass at least the samples that the draw shades.
    TestMode harmlessTests() const;
};

}  // namespace tessera::pipeline
