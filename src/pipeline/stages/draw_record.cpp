#include "pipeline/stages/draw_record.h"

#include <algorithm>

namespace tessera::pipeline {

RasterConstants describeRaster(const RasterState& raster, const Framebuffer& framebuffer) {
    const Viewport& viewport = raster.viewport;
    const std::array<float, 2> half = {viewport.width / 2, viewport.height / 2};
    const std::array<float, 2> center = {viewport.x + half[0], viewport.y + half[1]};

    RasterConstants constants;
    for (unsigned axis = 0; axis < 2; ++axis) {
        const float scale = axis == 1 && raster.flipY ? -half[axis] : half[axis];
        constants.scale[axis] = scale * kSubpixels;
        constants.offset[axis] = center[axis] * kSubpixels;
        // An empty viewport still places points and wide lines.
        const float divisor = scale != 0 ? scale : 1;
        const float low = (kGuardBandLow - center[axis]) / divisor, high = (kGuardBandHigh - center[axis]) / divisor;
        constants.guardLow[axis] = std::min(low, high);
        constants.guardHigh[axis] = std::max(low, high);
    }
    const float depthRange = viewport.far - viewport.near;
    constants.scale[2] = raster.depthZeroToOne ? depthRange : depthRange / 2;
    constants.offset[2] = raster.depthZeroToOne ? viewport.near : (viewport.near + viewport.far) / 2;
    constants.minDepth = std::min(viewport.near, viewport.far);
    constants.maxDepth = std::max(viewport.near, viewport.far);
    constants.framebufferHeight = static_cast<float>(framebuffer.height);
    constants.clipPlanes = raster.clipPlanes;
    constants.polygonStipple = raster.polygonStipple;
    return constants;
}

OutputConstants describeOutput(const OutputState& output) {
    const auto describeFace = [](const StencilFace& face) {
        return StencilConstants{face.reference, face.readMask, face.writeMask};
    };
    return {
        output.alphaReference, output.blendColor, {describeFace(output.stencil[0]), describeFace(output.stencil[1])}};
}

}  // namespace tessera::pipeline
