// From covered samples to written pixels, as IR.
#pragma once

#include "pipeline/output/pixel_access.h"
#include "pipeline/stages/linkage.h"

namespace tessera::pipeline {

struct Fragments {
    ir::Pointer bindings;  // the draw's Bindings
    const PrimitiveAccess& primitive;
    const PixelAccess& pixels;
    ir::Int x, y;
    Coverage covered;         // what passed Linkage::earlyTests
    bool wholeBlock = false;  // the vector is 4 by 4 pixels of one primitive
};

// Interpolates, shades, runs the tests that had to wait for the shader, and blends. Returns the samples that passed.
Coverage shadeFragments(const Shader& shader, const Variant& variant, const Linkage& linkage,
                        const Fragments& fragments);

struct Foresight {
    uint32_t textures;  // as foreseeableTextures() gives them
    // For each texel that is read from one of those. It matters only where the fragment is covered.
    FunctionRef<void(size_t rank, ir::Int x, ir::Int y, ir::Bool isCovered)> visit;
};

// Runs no more of the shader than leads to those lookups, and writes no pixel.
void foreseeLookups(const Shader& shader, const Variant& variant, const Linkage& linkage, const Fragments& fragments,
                    const Foresight& foresight);

}  // namespace tessera::pipeline
