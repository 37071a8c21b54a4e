#include "devices/cpu/tiles/quad_packer.h"

namespace tessera::cpu {

template <unsigned PerVector, bool SeparatesOverlaps>
size_t QuadPacker::packAs(std::span<const CoveredBlock> blocks) {
    constexpr BlockShape kShape(4 * PerVector);
    const uint64_t before = vectorsBefore_;
    size_t count = 0;
    const auto fillVector = [&] {
        for (; count % PerVector != 0; ++count) (quads_[count] = quads_[count - 1]).mask = 0;
    };
    for (const CoveredBlock block : blocks) {
        for (unsigned corner = 0; corner < 3; ++corner) __builtin_prefetch(block.record->vertices[corner]);
        Taken& taken = taken_[kShape.indexAt(block.x, block.y)];
        uint64_t shared = 0;
        if constexpr (SeparatesOverlaps) {
            shared = taken.vector == before + count / PerVector ? taken.mask : 0;
            if ((shared & block.mask) != 0) fillVector();
        }
#pragma GCC unroll 4
        for (unsigned i = 0; i < PerVector; ++i) {
            const uint64_t samples = block.mask >> 4 * i & 0xf * CoveredBlock::kEverySample;
            quads_[count] = {block.record, static_cast<uint16_t>(block.x + i % 2 * 2),
                             static_cast<uint16_t>(block.y + i / 2 * 2),
                             static_cast<uint32_t>(samples | samples >> 28)};
            count += samples != 0 ? 1 : 0;
        }
        if constexpr (SeparatesOverlaps) taken = {before + (count - 1) / PerVector, shared | block.mask};
    }
    fillVector();
    vectorsBefore_ += count / PerVector;
    return count;
}

std::span<const CoveredQuad> QuadPacker::pack(std::span<const CoveredBlock> blocks, bool separatesOverlaps) {
    const auto pack =
        perVector_ == 4   ? (separatesOverlaps ? &QuadPacker::packAs<4, true> : &QuadPacker::packAs<4, false>)
        : perVector_ == 2 ? (separatesOverlaps ? &QuadPacker::packAs<2, true> : &QuadPacker::packAs<2, false>)
                          : &QuadPacker::packAs<1, false>;
    return {quads_.data(), (this->*pack)(blocks)};
}

}  // namespace tessera::cpu
