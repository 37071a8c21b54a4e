// The pixel transfer operations: scale and bias, index arithmetic, and maps.
#include <algorithm>
#include <cmath>

#include "gl/pixel/convert.h"
#include "gl/pixel/pixel_run.h"

namespace tessera::gl {
namespace {

const std::vector<double>& mapOf(const PixelState& state, PixelMapName first, size_t channel = 0) {
    return state.maps[static_cast<size_t>(first) + channel].values;
}

// Maps that take an index have a power of two of entries.
double lookUpIndex(const std::vector<double>& map, double index) { return map[indexBits(index) & (map.size() - 1)]; }

void scaleAndBias(std::span<double> values, double scale, double bias) {
    for (double& value : values) value = value * scale + bias;
}

void shiftAndOffset(const PixelTransferMode& mode, std::span<double> indices) {
    scaleAndBias(indices, std::ldexp(1.0, std::clamp(mode.indexShift, -64, 64)), mode.indexOffset);
}

void transferColors(const PixelState& state, PixelRun& run) {
    for (size_t channel = 0; channel < 4; ++channel) {
        scaleAndBias(run.channel(channel), state.transfer.scale[channel], state.transfer.bias[channel]);
        if (!state.transfer.mapColor) continue;
        const std::vector<double>& map = mapOf(state, PixelMapName::RedToRed, channel);
        const auto last = static_cast<double>(map.size() - 1);
        for (double& value : run.channel(channel)) value = map[std::lround(clampToUnit(value) * last)];
    }
}

void transferIndices(const PixelState& state, PixelRun& run) {
    shiftAndOffset(state.transfer, run.channel(kIndexChannel));
    for (size_t i = 0; i < run.count; ++i) {
        const double index = run.channels[kIndexChannel][i];
        for (size_t channel = 0; channel < 4; ++channel) {
            run.channels[channel][i] = lookUpIndex(mapOf(state, PixelMapName::IndexToRed, channel), index);
        }
    }
}

void transferStencil(const PixelState& state, std::span<double> indices) {
    shiftAndOffset(state.transfer, indices);
    if (!state.transfer.mapStencil) return;
    for (double& index : indices) index = lookUpIndex(mapOf(state, PixelMapName::StencilToStencil), index);
}

bool changesPixels(const PixelTransferMode& mode, PixelKind kind) {
    constexpr PixelTransferMode kNone;
    if (kind == PixelKind::Index) return true;
    if (kind == PixelKind::Color) return mode.mapColor || mode.scale != kNone.scale || mode.bias != kNone.bias;
    return (hasDepth(kind) && (mode.depthScale != 1 || mode.depthBias != 0)) ||
           (hasStencil(kind) && (mode.mapStencil || mode.indexShift != 0 || mode.indexOffset != 0));
}

}  // namespace

Conversion transferConversion(const PixelState& state, PixelKind kind) {
    return {.transfer = changesPixels(state.transfer, kind) ? &state : nullptr};
}

void transferRun(const PixelState& state, PixelKind kind, PixelRun& run) {
    if (kind == PixelKind::Color) transferColors(state, run);
    if (kind == PixelKind::Index) transferIndices(state, run);
    if (hasDepth(kind)) scaleAndBias(run.channel(kDepthChannel), state.transfer.depthScale, state.transfer.depthBias);
    if (hasStencil(kind)) transferStencil(state, run.channel(kStencilChannel));
}

}  // namespace tessera::gl
