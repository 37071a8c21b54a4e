#include "devices/cpu/kernels/tile_access.h"

#include "pipeline/stages/draw_record.h"

namespace tessera::cpu {

using ir::Int;
using ir::Pointer;
using pipeline::bound;
using pipeline::TargetWord;

PixelPosition positionInBlock() {
    const Int lane = ir::laneIndex();
    return {lane >> 1 & 3, (lane & 1) | (lane >> 3 << 1)};
}

PixelPosition positionInQuad() { return {ir::laneIndex() >> 1 & 1, ir::laneIndex() & 1}; }

Int TileAccess::lowestRow(Pointer targets, Int row) {
    return max(row, ir::load(targets, bound(offsetof(TileTargets, band.bottom))));
}

Int TileAccess::highestRow(Pointer targets, Int row) {
    return min(row, ir::load(targets, bound(offsetof(TileTargets, band.top))));
}

PixelPosition TileAccess::absolute(Pointer targets, const PixelPosition& inTile) {
    return {ir::load(targets, bound(offsetof(TileTargets, x))) + inTile.x,
            ir::load(targets, bound(offsetof(TileTargets, y))) + inTile.y};
}

Int TileAccess::firstSample() const { return ir::load(targets_, bound(offsetof(TileTargets, firstSample))); }

std::vector<Pointer> TileAccess::addresses(const TargetWord& word) const {
    const size_t target = offsetof(TileTargets, attachments) + word.attachment * sizeof(TileTarget);
    const auto stride = [&](size_t member) { return ir::load(targets_, bound(target + member)); };
    const Int pairStride = stride(offsetof(TileTarget, pairStride));
    const Pointer base = offsetByQuadwords(loadPointer(targets_, bound(target + offsetof(TileTarget, corner))),
                                           stride(offsetof(TileTarget, planeStride)) * word.plane +
                                               stride(offsetof(TileTarget, sampleStride)) * word.sample);
    std::vector<Pointer> runs;
    for (const PixelPosition& corner : corners_)
        runs.push_back(base + ((corner.y >> 1) * pairStride + corner.x * (2 * word.bytes)));
    if (corners_.size() == 1 && BlockShape(lanes_).height > 2) runs.push_back(runs[0] + pairStride);
    return runs;
}

Int TileAccess::load(const TargetWord& word) const {
    const std::vector<Pointer> runs = addresses(word);
    const ir::At at = {0, ir::Memory::Mutable, word.bytes};
    if (corners_.size() > 1) return loadQuads(runs, at);
    return runs.size() == 1 ? loadLanes(runs[0], at) : loadHalves(runs[0], runs[1], at);
}

void TileAccess::store(const TargetWord& word, Int value, ir::Bool where) const {
    const std::vector<Pointer> runs = addresses(word);
    const ir::At at = {0, ir::Memory::Mutable, word.bytes};
    if (corners_.size() > 1)
        for (uint32_t quad = 0; quad < runs.size(); ++quad) storeQuad(runs[quad], quad, value, where, at);
    else if (runs.size() == 1)
        storeLanes(runs[0], value, where, at);
    else
        storeHalves(runs[0], runs[1], value, where, at);
}

}  // namespace tessera::cpu
