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
    bool opaque = false;  // every sample that passes earlyTests gets new colours that do not depend on the old
    // It matters to the shader which samples are covered: for a centroid, a mask of them, or its writes to memory.
    bool seesCoverage = false;
    bool flat = false;           // an input comes from the provoking vertex
    uint8_t fetchedTargets = 0;  // a bit each
    // The shader runs once for each covered sample, and its inputs may then be taken at the sample too.
    bool runsPerSample = false, interpolatesAtSample = false;
    bool geometryWritesMemory = false;  // in a stage before rasterisation

    // Tests that change nothing, and pass at least the samples that the draw shades.
    TestMode harmlessTests() const;

private:
    void linkFragments(const Shader& fragment, const FragmentMode& mode);
};

}  // namespace tessera::pipeline
