#include "devices/cpu/tiles/late_varyings.h"

#include "devices/cpu/meshes/clusters.h"

namespace tessera::cpu {

using pipeline::PrimitiveRecord;

void LateVaryings::complete(const Draw& draw, uint32_t instance, std::span<const CoveredBlock> blocks,
                            std::span<PrimitiveRecord> records, Arena& arena) {
    // A triangle's blocks follow one another.
    if (visible_.size() <= records.size()) visible_.resize(records.size() + 1);
    size_t count = 0;
    const PrimitiveRecord* previous = nullptr;
    for (const CoveredBlock& block : blocks) {
        visible_[count] = const_cast<PrimitiveRecord*>(block.record);
        count += block.isFrom(records) & (block.record != previous);
        previous = block.record;
    }
    if (count == 0) return;

    triangles_.resize(count);
    ids_.resize(count);
    for (size_t i = 0; i < count; ++i) triangles_[i] = visible_[i]->id;
    const unsigned perTriangle = draw.verticesPerTriangle();
    cache_.gather(draw, draw.mesh->strips(), triangles_, perTriangle, ids_.data());
    const std::byte* const vertices = shadeVaryings(draw, instance, cache_.numbers(), arena);

    const size_t stride = draw.program->linkage().layout.stride();
    const uint16_t* slots = cache_.slots().data();
    for (size_t i = 0; i < count; ++i, slots += perTriangle) {
        const auto vertex = [&](unsigned corner) { return vertices + slots[corner] * stride; };
        PrimitiveRecord& record = *visible_[i];
        record.id = ids_[i];
        record.vertices = {vertex(0), vertex(1), vertex(2), vertex(perTriangle - 1)};
    }
}

}  // namespace tessera::cpu
