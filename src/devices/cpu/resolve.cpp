#include "devices/cpu/resolve.h"

#include <cstring>

#include "pipeline/formats/resolve_rule.h"
#include "support/tasks/scheduler.h"
#include "support/wide_vectors.h"

namespace tessera::cpu {
namespace {

template <uint32_t kSamples, size_t kStep>
void resolveRun(const uint32_t* __restrict from, size_t perSample, uint32_t* __restrict to, size_t words,
                bool averages) {
    if (!averages) {
        for (size_t i = 0; i < words; i += kStep) to[i] = from[i];
        return;
    }
    for (size_t i = 0; i < words; i += kStep)
        to[i] = pipeline::rules::meanOfBytes<uint32_t>(kSamples,
                                                       [&](uint32_t sample) { return from[i + sample * perSample]; });
}

template <uint32_t kSamples>
void resolveAreaOf(const pipeline::Resolve& resolve, const Bounds& area) {
    const Image &source = Image::of(*resolve.source), &destination = Image::of(*resolve.destination);
    const size_t words = 2 * static_cast<size_t>(area.right - area.left + 1);
    const size_t perSample = source.memory().sampleStride / sizeof(uint32_t);
    withWideVectors([&] {
        for (int32_t y = area.bottom; y <= area.top; ++y) {
            const auto* from = reinterpret_cast<const uint32_t*>(source.address(0, resolve.sourceLayer, area.left, y));
            auto* to = reinterpret_cast<uint32_t*>(destination.address(0, resolve.destinationLayer, area.left, y));
            if (y % 2 != 0 || y == area.top) {
                resolveRun<kSamples, 2>(from, perSample, to, words, resolve.averages);
            } else {
                resolveRun<kSamples, 1>(from, perSample, to, words, resolve.averages);
                ++y;
            }
        }
    });
}

void resolveArea(const pipeline::Resolve& resolve, const Bounds& area) {
    constexpr std::array kBySamples = {resolveAreaOf<2>, resolveAreaOf<4>, resolveAreaOf<8>, resolveAreaOf<16>};
    kBySamples[std::countr_zero(resolve.source->shape().samples) - 1](resolve, area);
}

}  // namespace

void resolveTexels(const pipeline::Resolve& resolve) {
    Image &source = Image::of(*resolve.source), &destination = Image::of(*resolve.destination);
    destination.deferral().complete();
    const Bounds tiles = tilesOf(resolve.area);
    const auto resolveRow = [&](size_t row) {
        const auto y = static_cast<uint32_t>(tiles.bottom + row);
        const auto partOf = [&](uint32_t x) { return boundsOfTile(x, y) & resolve.area; };
        // Long runs of a row are read sooner than those of one tile.
        Bounds run = {0, 0, -1, -1};
        for (auto x = static_cast<uint32_t>(tiles.left); x <= static_cast<uint32_t>(tiles.right); ++x) {
            const Bounds part = partOf(x);
            if (const std::optional<uint32_t> value = source.valueOf(0, {x, y, resolve.sourceLayer})) {
                resolveArea(resolve, std::exchange(run, {0, 0, -1, -1}));
                destination.clear(0, resolve.destinationLayer, part, *value, ~0u);
                continue;
            }
            const bool isWhole = part == (boundsOfTile(x, y) & destination.bounds());
            destination.prepare(0, {x, y, resolve.destinationLayer}, isWhole ? TileUse::Overwrite : TileUse::Modify);
            run = {run.empty() ? part.left : run.left, part.bottom, part.right, part.top};
        }
        resolveArea(resolve, run);
    };
    const size_t rows = tiles.top - tiles.bottom + 1;
    constexpr size_t kPixelsWorthSharing = 1 << 16;
    if (resolve.area.area() >= kPixelsWorthSharing) return parallelFor(rows, resolveRow);
    for (size_t row = 0; row < rows; ++row) resolveRow(row);
}

}  // namespace tessera::cpu
